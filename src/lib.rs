//! A Sound Blaster 16 driver and an integer spatial mixer, with no OS, heap or FPU.

#![no_std]

#[cfg(feature = "sim")]
extern crate alloc;
#[cfg(test)]
extern crate std;

mod choices;
mod format;
mod slot;
mod text;

pub mod config;
pub mod driver;
pub mod mixer;
pub mod reverb;
pub mod scene;
pub mod signal;
#[cfg(feature = "sim")]
pub mod sim;
pub mod sound;
pub mod spatial;

pub use format::{Bits, Channels, Format};
pub use text::LineError;
