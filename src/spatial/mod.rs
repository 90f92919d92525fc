//! Spatial audio.

mod params;

pub use params::{MAX_REFLECTIONS, Params, Path, SPEED_OF_SOUND};
