//! The parts of the kernel, `SB16.EXE` and the page that need no hardware, where host tests can reach them.
//!
//! There are six layers, and each uses only those before it: [`display`], [`hardware`], [`disk`] with
//! [`fat`] and [`sounds`], [`context`], [`doctor`] and [`ui`]. `software_pc` is one kind of hardware,
//! and the other modules use none of them.

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "sim")]
extern crate alloc;

pub mod context;
pub mod disk;
pub mod display;
pub mod doctor;
pub mod engine_size;
pub mod fat;
pub mod hardware;
pub mod level;
pub mod pitch;
pub mod profile;
#[cfg(feature = "sim")]
pub mod software_pc;
pub mod sounds;
pub mod spectrum;
pub mod text;
pub mod ui;
