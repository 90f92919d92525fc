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
pub struct Ring(DosMemory);

impl Ring {
    /// Under a memory manager the 8237 is given the linear address, as DOS games give it. The
    /// manager translates that, and has been asked to keep the pages in place and in one piece.
    ///
    /// # Safety
    /// This, and every use of the buffer, must be [under the segment](crate::Segment::run).
    pub unsafe fn new() -> Result<(Self, DmaBuffer), Error> {
        let ring = Self(DosMemory::allocate(BLOCK_BYTES)?);
        let mut start = ring.0.address() + DESCRIPTOR_BYTES;
        if start % PAGE_BYTES + RING_BYTES >= PAGE_BYTES {
            start = start.next_multiple_of(PAGE_BYTES);
        }
        // A host that never pages this memory out may refuse.
        let _ = dpmi::lock(start..start + RING_BYTES);
        // SAFETY: the descriptor and the ring lie in the block, which nothing else has.
        unsafe {
            near::<[usize; 4]>(ring.0.address()).write([RING_BYTES, start, 0, 0]);
            let bytes =
                NonNull::slice_from_raw_parts(NonNull::new_unchecked(near(start)), RING_BYTES);
            match DmaBuffer::new(bytes, start) {
                Ok(buffer) if ring.ask_manager(LOCK_REGION) => Ok((ring, buffer)),
                _ => {
                    ring.0.free();
                    Err(Error::Dma)
                }
            }
        }
    }

    /// # Safety
    /// DMA must have stopped, and the buffer must not be used again. Call it under the segment.
    pub unsafe fn free(self) {
        // SAFETY: the caller's promise.
        unsafe {
            self.ask_manager(UNLOCK_REGION);
            self.0.free();
        }
    }

    /// Calls Virtual DMA Services on the ring, if there are any, and says whether all is well.
    unsafe fn ask_manager(&self, function: u32) -> bool {
        const BIOS_FLAGS: usize = 0x47B;
        const HAS_VDS: u8 = 0x20;
        /// The manager may not lend a buffer in its place, nor let it cross a 64 KB page.
        const IN_PLACE_IN_ONE_PAGE: u32 = 0x14;
        let edx = if function == LOCK_REGION { IN_PLACE_IN_ONE_PAGE } else { 0 };
        let call = Registers { eax: function, edx, es: self.0.segment(), ..Registers::default() };
        // SAFETY: the caller is under the segment, and the manager writes only to the descriptor.
        unsafe { *near::<u8>(BIOS_FLAGS) & HAS_VDS == 0 || !call.interrupt(0x4B).has_carry() }
    }
}
