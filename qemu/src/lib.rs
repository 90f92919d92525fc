//! The host side of sb16: builds boot floppies, plays them in an emulator and renders scenes.
//!
//! A [`piece::Piece`] is a scene with its sounds, and renders on the host. [`disk::Contents`] puts
//! files on a [`floppy`] beside the [`kernel`]. An [`emulator`] boots that, to [`run`] it or to
//! [`capture`] what the card plays.

pub mod audio;
pub mod bench;
pub mod capture;
mod demo;
pub mod disk;
pub mod emulator;
pub mod floppy;
mod input;
pub mod interrupt;
pub mod iso;
pub mod kernel;
pub mod output;
pub mod piece;
pub mod run;
