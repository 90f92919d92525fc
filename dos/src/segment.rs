//! The program's data segment, widened to 4 GB. Offsets then wrap round to DOS's own memory, so
//! that a plain pointer reaches the ring and the display.

use core::arch::asm;
use core::ptr;
use core::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use crate::Error;
use crate::dpmi::{Call, function};

/// For interrupt handlers, which are entered with any segments.
pub(crate) static SELECTOR: AtomicU32 = AtomicU32::new(0);
static BASE: AtomicUsize = AtomicUsize::new(0);

/// An alias of the data segment. The program's own keeps its limit, and so its protection.
#[derive(Debug)]
pub struct Segment(u32);

impl Segment {
    /// # Safety
    /// CS, DS, ES and SS must have one base, which never moves. There may be only one at a time.
    pub unsafe fn new() -> Result<Self, Error> {
        let (own, limit): (u32, u32);
        // SAFETY: the calls change only the new descriptor.
        unsafe {
            asm!("mov {}, ds", out(reg) own, options(nomem, nostack));
            let alias = Call { ebx: own, ..Call::default() }.make(function::CREATE_ALIAS)?;
            let segment = Self(alias.eax & 0xFFFF);
            let call = Call { ebx: segment.0, ecx: 0xFFFF, edx: 0xFFFF, ..Call::default() };
            // Windows NT agrees, and then sets a lower limit.
            let _is_checked_next = call.make(function::SET_LIMIT);
            asm!("lsl {}, {}", lateout(reg) limit, in(reg) segment.0, options(nomem, nostack));
            if limit != u32::MAX {
                segment.free();
                return Err(Error::Protected);
            }
            let base = call.make(function::GET_BASE)?;
            BASE.store((base.ecx << 16 | base.edx & 0xFFFF) as usize, Relaxed);
            SELECTOR.store(segment.0, Relaxed);
            Ok(segment)
        }
    }

    /// The linear address of `pointer`.
    pub fn linear<T: ?Sized>(&self, pointer: *const T) -> usize {
        pointer.addr().wrapping_add(BASE.load(Relaxed))
    }

    /// Runs `work` with the alias in DS, ES and SS.
    pub fn run<R>(&self, work: impl FnOnce() -> R) -> R {
        /// Apart, so that the compiler moves none of it across the change of segments.
        #[inline(never)]
        fn call<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        let (ds, es, ss): (u32, u32, u32);
        // SAFETY: all have the same base, so every pointer keeps its meaning.
        unsafe {
            asm!("mov {}, ds", "mov {}, es", "mov {}, ss", out(reg) ds, out(reg) es, out(reg) ss);
            asm!("mov ds, {0}", "mov es, {0}", "mov ss, {0}", in(reg) self.0);
            let result = call(work);
            asm!("mov ds, {}", "mov es, {}", "mov ss, {}", in(reg) ds, in(reg) es, in(reg) ss);
            result
        }
    }

    /// # Safety
    /// No interrupt may be hooked, and this must not be called within [`run`](Self::run).
    pub unsafe fn free(self) {
        let call = Call { ebx: self.0, ..Call::default() };
        // SAFETY: the caller's promise.
        let _is_freed_at_exit = unsafe { call.make(function::FREE_DESCRIPTOR) };
    }
}

/// A pointer to the linear address `linear`. It is good only [under the segment](Segment::run).
pub fn near<T>(linear: usize) -> *mut T {
    ptr::with_exposed_provenance_mut(linear.wrapping_sub(BASE.load(Relaxed)))
}

/// The BIOS's count of timer ticks since midnight, at 18.2 a second.
///
/// # Safety
/// Call it only [under the segment](Segment::run).
pub unsafe fn bios_ticks() -> u32 {
    // SAFETY: the BIOS's data area is plain memory, which the caller has put in reach.
    unsafe { near::<u32>(0x46C).read_volatile() }
}
