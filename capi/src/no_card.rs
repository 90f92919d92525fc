//! Under an operating system there is no card of ours, and the program fills buffers.

use core::ffi::{CStr, c_char};
use core::ops::Range;

use sb16::engine::Engine;

use crate::error::Error;

pub fn open(_: &mut Engine, _: Option<&CStr>, _: usize, _: Range<usize>) -> Result<(), Error> {
    Ok(())
}

pub fn close() {}

pub fn update(_: &mut Engine) -> Result<(), Error> {
    Ok(())
}

pub fn is_open() -> bool {
    false
}

pub fn underruns() -> u32 {
    0
}

pub fn name() -> Option<*const c_char> {
    None
}

/// A fill that is under way is another thread's, and will end.
pub fn wait_for_fill() -> Result<(), Error> {
    core::hint::spin_loop();
    Ok(())
}

#[cfg(all(feature = "standalone", panic = "abort"))]
pub use libc::abort;

#[cfg(all(feature = "standalone", panic = "abort"))]
#[allow(unsafe_code)]
mod libc {
    // SAFETY: this is its signature in every C library.
    unsafe extern "C" {
        pub safe fn abort() -> !;
    }
}
