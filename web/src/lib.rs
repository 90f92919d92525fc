//! The PC inside the page: the disk's own screens, driver and mixer, on a software Sound Blaster.
//!
//! All of it runs in the browser's audio thread. A page that is opened from a file cannot share
//! memory between threads, so the screens could not reach a mixer anywhere else. The PC's clock is
//! virtual, and runs only when more sound is wanted.
//!
//! `exports.rs` makes the WebAssembly module of this, and `page/` has the scripts round it.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod check;
mod console;
mod disk;
mod pc;
mod resampler;
mod speaker;

pub use check::Faults;
pub use pc::Pc;
pub use speaker::{Frame, RATE_HZ};
