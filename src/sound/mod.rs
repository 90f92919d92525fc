//! Sounds in memory, and the files they come from.

mod adpcm;
mod creative;
mod encoded;
mod encoding;
mod error;
mod file;
mod fold;
#[cfg(feature = "alloc")]
mod leak;
mod long;
#[cfg(feature = "music")]
mod module;
mod pcm;
mod riff;
mod sample;
mod sink;
mod tags;
mod unroll;
mod voc;
mod voc_blocks;
mod wav;

pub(crate) use adpcm::Bookmark;
pub use encoded::Encoded;
pub(crate) use encoded::Run;
pub use error::SoundError;
pub use file::SoundFile;
pub use long::LongWav;
pub use pcm::{Samples, Sound};
pub use unroll::LoopDirection;
