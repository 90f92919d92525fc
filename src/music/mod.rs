//! A player for MOD and S3M modules, with no heap. It reads the file where it lies.
//!
//! A [`Module`] is the parsed file. A [`Tracker`] plays some or all of its channels, at the song
//! time that a [`Cursor`] gives.
//!
//! ```
//! use sb16::music::{Cursor, Module, ModuleError, Tracker};
//!
//! /// The first 256 frames at 22,050 Hz.
//! fn opening(file: &[u8]) -> Result<[[i16; 256]; 2], ModuleError> {
//!     let module = Module::parse(file)?;
//!     let mut tracker = Tracker::new(&module, u32::MAX);
//!     let [mut left, mut right] = [[0; 256]; 2];
//!     let at = Cursor { frame: 0, phase_q15: 0, step_q15: 2 << 15, is_looped: false };
//!     tracker.render(at, &mut left, Some(&mut right));
//!     Ok([left, right])
//! }
//! assert_eq!(opening(b"RIFF"), Err(ModuleError::UnknownKind));
//! ```

mod buses;
mod cell;
mod channel;
mod error;
mod foreign;
#[cfg(all(feature = "x86", target_arch = "x86"))]
mod i386;
mod length;
mod loops;
mod module;
mod oscillator;
mod period;
mod playhead;
mod protracker;
mod sample;
mod scream_tracker;
mod tracker;
mod voice;

pub use channel::ChannelState;
pub use error::ModuleError;
pub use module::Module;
pub use tracker::{Cursor, Tracker};

/// Song time is counted in frames of this rate, whatever the output's rate.
pub const RATE_HZ: u32 = 44_100;

const MAX_CHANNELS: usize = 32;
/// The rows of a pattern.
const ROWS: u8 = 64;
/// The loudest volume of a channel or a song.
const FULL_VOLUME: u8 = 64;
