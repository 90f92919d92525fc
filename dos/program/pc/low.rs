//! Conventional memory, for what would otherwise take room from the sounds.

use core::slice;

use sb16_boot::disk::Error;
use sb16_dos::dpmi::DosMemory;

use super::{Lock, near};

/// Samples. They are freed when dropped.
pub struct Words {
    block: Option<DosMemory>,
    start: usize,
    count: usize,
}

impl Words {
    pub fn allocate(count: usize) -> Option<Self> {
        let block = DosMemory::allocate(count * size_of::<i16>()).ok()?;
        Some(Self { start: block.address(), block: Some(block), count })
    }
}

impl AsMut<[i16]> for Words {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut [i16] {
        // SAFETY: the block is ours alone, starts a paragraph, and any bits are a sample.
        unsafe { slice::from_raw_parts_mut(near(self.start), self.count) }
    }
}

impl Drop for Words {
    fn drop(&mut self) {
        // SAFETY: every reference to it has borrowed `self`.
        self.block.take().into_iter().for_each(|block| unsafe { block.free() });
    }
}

/// Has `fill` write a text of so many `bytes`, in place of the last. That must no longer be in use,
/// as [`Disk::read_text`](sb16_boot::disk::Disk::read_text) demands.
pub fn replace_text(
    bytes: usize,
    fill: impl FnOnce(&mut [u8]) -> Result<(), Error>,
) -> Result<&'static [u8], Error> {
    static TEXT: Lock<Option<Words>> = Lock::new(None);
    let start = TEXT.try_with(|text| {
        *text = None;
        Some(text.insert(Words::allocate(bytes.div_ceil(2))?).start)
    });
    let start =
        start.flatten().ok_or(Error::Dos("too little conventional memory is free for it"))?;
    // SAFETY: the block is new, and stays until the next call.
    let text = unsafe { slice::from_raw_parts_mut(near(start), bytes) };
    fill(text)?;
    Ok(text)
}
