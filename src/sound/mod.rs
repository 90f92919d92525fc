//! Sounds in memory, and the files they come from.

mod error;
mod fold;
mod pcm;
mod riff;
mod wav;
mod wav_format;

pub use error::SoundError;
pub use pcm::{Samples, Sound};
pub use wav::Wav;
