//! A Sound Blaster 16 driver and an integer spatial mixer, with no OS, heap or FPU.

#![no_std]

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
pub mod sound;
pub mod spatial;

pub use format::{Bits, Channels, Format};
pub use text::LineError;
