//! The inside of the `sb16` program. It is a library only so that this workspace's tests can drive
//! emulators; nothing in it is promised to other crates.
//!
//! Each module uses only those in the rows below it.
//!
//! | Module | Job |
//! |---|---|
//! | `cli` | the commands |
//! | `bench`, [`capture`] | boot a disk, to measure or record it |
//! | [`disk`], `demo`, `page` | choose files, and write and read images; wrap one for a browser |
//! | [`emulator`], `scene` | play a scene, in an emulated PC or on the host |
//! | [`audio`], [`kernel`], [`dos`] | convert and plot sounds; hold the kernel and decode its log; hold `SB16.EXE` |
//! | `host` | files, signals and the terminal |

// These panic on a closed stream, and pass control characters on: use `host::terminal`.
#![warn(clippy::print_stdout, clippy::print_stderr)]

pub mod audio;
mod bench;
pub mod capture;
mod cli;
mod demo;
pub mod disk;
pub mod dos;
pub mod emulator;
mod host;
pub mod kernel;
mod page;
mod scene;

pub use cli::main;
