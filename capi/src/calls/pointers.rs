//! From C's pointers to references. Each is unsafe, as only the caller knows that one is valid.

use core::ffi::{c_int, c_void};
use core::mem::MaybeUninit;
use core::slice;

use crate::config::SB16_VERSION;
use crate::error::{Error, SB16_ERROR_ARGUMENT};

fn check(start: *const c_void, bytes: usize, name: &'static str) -> Result<(), Error> {
    if start.is_null() {
        return Err(Error::Null(name));
    }
    // A length that came from a failed `ftell` is the likely one.
    let is_possible = isize::try_from(bytes).is_ok() && start.addr().checked_add(bytes).is_some();
    if is_possible { Ok(()) } else { Err(Error::Range("bytes")) }
}

/// `start` is null, or that many bytes can be read from it for `'a`.
pub(super) unsafe fn bytes<'a>(
    start: *const c_void,
    bytes: usize,
    name: &'static str,
) -> Result<&'a [u8], Error> {
    // SAFETY: it is not null, and the caller vouches for the rest.
    check(start, bytes, name).map(|()| unsafe { slice::from_raw_parts(start.cast(), bytes) })
}

/// `start` is null, or that many bytes at it are ours alone for `'a`.
pub(super) unsafe fn block<'a>(
    start: *mut c_void,
    bytes: usize,
    name: &'static str,
) -> Result<&'a mut [MaybeUninit<u8>], Error> {
    // SAFETY: it is not null, and the caller vouches for the rest.
    check(start, bytes, name).map(|()| unsafe { slice::from_raw_parts_mut(start.cast(), bytes) })
}

/// `start` is null, or points to a `T` of some release: plain data that begins with its version.
pub(super) unsafe fn structure<T>(start: *const T, name: &'static str) -> Result<T, Error> {
    const UNKNOWN: &str = "the structure's version is unknown: start from its defaults";

    check(start.cast(), size_of::<c_int>(), name)?;
    // SAFETY: every version has this field. Only it tells how long the rest is.
    match unsafe { start.cast::<c_int>().read_unaligned() } {
        // SAFETY: it is a `T` as this release has it.
        SB16_VERSION => Ok(unsafe { start.read_unaligned() }),
        _ => Err(Error::Other(SB16_ERROR_ARGUMENT, UNKNOWN)),
    }
}
