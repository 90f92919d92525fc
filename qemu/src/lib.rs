//! The host side of sb16: builds boot floppies, plays them in an emulator and renders scenes.
//!
//! A [`piece::Piece`] is a scene with its sounds, and renders on the host. [`contents::Contents`] puts
//! files on a [`floppy`] beside the [`kernel`]. An [`emulator`] boots that, to [`run`] it or to
//! [`capture`] what the card plays.

pub mod audio;
pub mod bench;
pub mod capture;
pub mod contents;
pub mod convert;
mod demo;
pub mod disk;
pub mod emulator;
pub mod fit;
pub mod floppy;
mod input;
pub mod interrupt;
pub mod iso;
pub mod kernel;
pub mod output;
pub mod piece;
pub mod plot;
pub mod progress;
pub mod run;
mod usage;
