//! A C function as the iterator that the engine draws a stream from.

#![allow(unsafe_code)]

use core::ffi::{c_int, c_short, c_void};
use core::ops::Range;
use core::sync::atomic::{AtomicI32, Ordering::Relaxed};

use crate::error::Error;
use crate::handles::{SB16_NONE, sb16_sound};

/// Writes up to `count` interleaved samples, and returns how many, or 0 at the stream's end.
pub type sb16_reader =
    Option<unsafe extern "C" fn(user: *mut c_void, samples: *mut c_short, count: c_int) -> c_int>;

const BATCH: usize = 512;

/// The streams that are loaded. The engine goes on drawing from one until the mixer lets go of it,
/// and by then the program may have freed what its reader uses.
static LOADED: [AtomicI32; 16] = [const { AtomicI32::new(SB16_NONE) }; _];

pub(crate) struct Samples {
    read: unsafe extern "C" fn(*mut c_void, *mut c_short, c_int) -> c_int,
    user: *mut c_void,
    stream: sb16_sound,
    place: &'static AtomicI32,
    batch: [i16; BATCH],
    unread: Range<usize>,
}

// SAFETY: the reader is called only within the program's own calls, on whichever thread it makes them.
unsafe impl Send for Samples {}

impl Samples {
    /// # Safety
    ///
    /// `read` must be safe to call with `user` until the stream is [forgotten](forget).
    pub unsafe fn new(
        stream: sb16_sound,
        read: sb16_reader,
        user: *mut c_void,
    ) -> Result<Self, Error> {
        let read = read.ok_or(Error::Null("read"))?;
        let place = LOADED.iter().find(|place| place.load(Relaxed) == SB16_NONE);
        let place = place.ok_or(Error::Full("streams"))?;
        place.store(stream, Relaxed);
        Ok(Self { read, user, stream, place, batch: [0; BATCH], unread: 0..0 })
    }
}

impl Iterator for Samples {
    type Item = i16;

    fn next(&mut self) -> Option<i16> {
        if self.unread.is_empty() && self.place.load(Relaxed) == self.stream {
            // SAFETY: the stream is still loaded, and the batch holds that many.
            let count = unsafe { (self.read)(self.user, self.batch.as_mut_ptr(), BATCH as c_int) };
            self.unread = 0..count.clamp(0, BATCH as c_int) as usize;
        }
        self.batch.get(self.unread.next()?).copied()
    }
}

/// Never calls the readers of these streams again.
pub(crate) fn forget(is_it: impl Fn(sb16_sound) -> bool) {
    let places = LOADED.iter().filter(|place| is_it(place.load(Relaxed)));
    places.for_each(|place| place.store(SB16_NONE, Relaxed));
}
