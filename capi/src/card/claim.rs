//! What is borrowed from DOS while a card is open: a segment, locked pages and the ring.

use core::ops::Range;

use sb16::driver::DmaBuffer;
use sb16_dos::{Error, Ring, Segment, dpmi};

use crate::lock::Lock;

/// Not in a lock. DJGPP raises Ctrl-C as a fault once its own segment is back, which would leave
/// that lock taken, and the card playing after the program has gone.
static mut SEGMENT: Option<Segment> = None;
static CLAIM: Lock<Claim> = Lock::new(Claim { locked: heapless::Vec::new(), ring: None });

struct Claim {
    /// Linear addresses.
    locked: heapless::Vec<Range<usize>, 3>,
    ring: Option<Ring>,
}

fn segment() -> Option<&'static Segment> {
    // SAFETY: DOS has one thread, and it changes the segment only where it holds no reference.
    unsafe { (&raw const SEGMENT).as_ref()?.as_ref() }
}

pub fn is_held() -> bool {
    segment().is_some()
}

/// Runs `work` where the ring is in reach. `None` if nothing is held.
pub fn under_segment<R>(work: impl FnOnce() -> R) -> Option<R> {
    Some(segment()?.run(work))
}

/// The library's code and data, from `djgpp.ld`.
fn sections() -> [Range<usize>; 2] {
    unsafe extern "C" {
        static __text_start: u8;
        static __text_end: u8;
        static __data_start: u8;
        static __data_end: u8;
    }
    [
        (&raw const __text_start).addr()..(&raw const __text_end).addr(),
        (&raw const __data_start).addr()..(&raw const __data_end).addr(),
    ]
}

/// Locks the library and `block`, and gives the ring, which is for use [under the segment](under_segment).
pub fn take(block: Range<usize>) -> Result<DmaBuffer, Error> {
    // SAFETY: DJGPP gives its segments one base, and the manual forbids the `sbrk` that moves it.
    // The library is not open, so there is no other segment.
    unsafe { SEGMENT = Some(Segment::new()?) };
    let segment = segment().ok_or(Error::Lock)?;
    let take = |claim: &mut Claim| {
        for range in sections().into_iter().chain([block]) {
            let start = segment.linear(core::ptr::without_provenance::<u8>(range.start));
            dpmi::lock(start..start + range.len())?;
            let _always_fits = claim.locked.push(start..start + range.len());
        }
        // SAFETY: this is under the segment.
        let (ring, buffer) = unsafe { Ring::new() }?;
        claim.ring = Some(ring);
        Ok(buffer)
    };
    let taken = segment.run(|| CLAIM.try_with(take)).unwrap_or(Err(Error::Lock));
    // SAFETY: nothing has been hooked or played.
    taken.inspect_err(|_| unsafe { give_back() })
}

/// # Safety
/// No interrupt may be hooked, and the ring must never be used again.
pub unsafe fn give_back() {
    // SAFETY: the caller's promise. The segment is freed last, outside it.
    unsafe {
        under_segment(|| {
            CLAIM.try_with(|claim| {
                claim.ring.take().into_iter().for_each(|ring| ring.free());
                claim.locked.drain(..).for_each(|range| dpmi::unlock(range));
            })
        });
        (&raw mut SEGMENT).replace(None).into_iter().for_each(|segment| segment.free());
    }
}
