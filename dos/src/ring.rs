//! Memory for DMA. Only what is under 1 MB has an address that a DPMI client can know.

use core::ptr::NonNull;

use sb16::driver::DmaBuffer;

use crate::dpmi::{self, DosMemory, Registers};
use crate::{Error, near};

/// Room for both halves.
pub const RING_BYTES: usize = 16 * 1024;

const PAGE_BYTES: usize = 64 * 1024;
/// The descriptor for Virtual DMA Services comes first. After it there is room to step over the
/// end of a DMA page.
const DESCRIPTOR_BYTES: usize = 16;
const BLOCK_BYTES: usize = DESCRIPTOR_BYTES + 2 * RING_BYTES;

const LOCK_REGION: u32 = 0x8103;
const UNLOCK_REGION: u32 = 0x8104;

/// Owns the memory of a [`DmaBuffer`].
#[derive(Debug)]
pub struct Ring {
    block: DosMemory,
    is_locked: bool,
}

impl Ring {
    /// The 8237 is given the linear address, as DOS games give it. In conventional memory that is
    /// the physical one too, except under Windows, which translates it.
    ///
    /// # Safety
    /// This, and every use of the buffer, must be [under the segment](crate::Segment::run).
    pub unsafe fn new() -> Result<(Self, DmaBuffer), Error> {
        let mut ring = Self { block: allocate_low()?, is_locked: false };
        let mut start = ring.block.address() + DESCRIPTOR_BYTES;
        if start % PAGE_BYTES + RING_BYTES >= PAGE_BYTES {
            start = start.next_multiple_of(PAGE_BYTES);
        }
        // A host that never pages this memory out may refuse.
        let _ = dpmi::lock(start..start + RING_BYTES);
        // SAFETY: the descriptor and the ring lie in the block, which nothing else has.
        unsafe {
            near::<[usize; 4]>(ring.block.address()).write([RING_BYTES, start, 0, 0]);
            // If its pages are scattered, Windows gathers them when the 8237 is programmed.
            ring.is_locked = ring.ask_manager(LOCK_REGION);
            let bytes =
                NonNull::slice_from_raw_parts(NonNull::new_unchecked(near(start)), RING_BYTES);
            Ok((ring, DmaBuffer::new(bytes, start).map_err(|_| Error::DosMemory)?))
        }
    }

    /// # Safety
    /// DMA must have stopped, and the buffer must not be used again. Call it under the segment.
    pub unsafe fn free(self) {
        // SAFETY: the caller's promise.
        unsafe {
            if self.is_locked {
                self.ask_manager(UNLOCK_REGION);
            }
            self.block.free();
        }
    }

    /// Calls Virtual DMA Services on the ring, and says whether there are any and they agreed.
    unsafe fn ask_manager(&self, function: u32) -> bool {
        const BIOS_FLAGS: usize = 0x47B;
        const HAS_VDS: u8 = 0x20;
        /// The manager may not lend a buffer in its place, nor let it cross a 64 KB page.
        const IN_PLACE_IN_ONE_PAGE: u32 = 0x14;
        let edx = if function == LOCK_REGION { IN_PLACE_IN_ONE_PAGE } else { 0 };
        let call =
            Registers { eax: function, edx, es: self.block.segment(), ..Registers::default() };
        // SAFETY: the caller is under the segment, and the manager writes only to the descriptor.
        unsafe { *near::<u8>(BIOS_FLAGS) & HAS_VDS != 0 && !call.interrupt(0x4B).has_carry() }
    }
}

/// After `LOADHIGH`, DOS would give upper memory first, which a manager has mapped from elsewhere.
fn allocate_low() -> Result<DosMemory, Error> {
    const GET_STRATEGY: u32 = 0x5800;
    const SET_STRATEGY: u32 = 0x5801;
    const LOWEST_FIRST: u32 = 0;
    // SAFETY: these two calls change no memory of ours.
    let dos = |eax, ebx| unsafe { Registers { eax, ebx, ..Registers::default() }.interrupt(0x21) };
    let strategy = dos(GET_STRATEGY, 0).eax & 0xFFFF;
    dos(SET_STRATEGY, LOWEST_FIRST);
    let block = DosMemory::allocate(BLOCK_BYTES);
    dos(SET_STRATEGY, strategy);
    block
}
