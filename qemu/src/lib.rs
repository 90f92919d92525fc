//! The host side of sb16: builds boot floppies, plays them in an emulator and renders scenes.

pub mod floppy;
pub mod kernel;
