//! The parts of the kernel and of `SB16.EXE` that need no hardware, where host tests can reach them.
//!
//! There are six layers, and each uses only those before it: [`display`], [`hardware`], [`disk`] with
//! [`fat`] and [`sounds`], [`context`], [`doctor`] and [`ui`]. The other modules use none of them.

#![no_std]
#![forbid(unsafe_code)]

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
pub mod sounds;
pub mod spectrum;
pub mod text;
pub mod ui;
