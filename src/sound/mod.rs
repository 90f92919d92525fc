//! Sounds in memory, and the files they come from.

mod pcm;

pub use pcm::{Samples, Sound};
