//! The `sb16` engine as a C library. `docs/c.md` is its manual.
//!
//! `sb16.h` is generated from this crate, so the comments on public items are written for C.

#![no_std]
#![expect(non_camel_case_types, reason = "the types have their C names")]
#![expect(clippy::missing_safety_doc, reason = "C's rule holds: a pointer is null or valid")]

mod calls;
#[cfg_attr(not(target_os = "none"), path = "no_card.rs")]
mod card;
mod config;
mod error;
mod handles;
mod lock;
mod options;
mod session;
mod stream;
mod text;
mod units;

pub use calls::{opening::*, sounds::*, space::*, voices::*, world::*};
pub use config::*;
pub use error::*;
pub use handles::*;
pub use options::*;
pub use stream::sb16_reader;
pub use units::*;

/// No argument leads here: only a bug in the library, or memory that the program has overwritten.
#[cfg(all(feature = "standalone", panic = "abort"))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    card::abort()
}
