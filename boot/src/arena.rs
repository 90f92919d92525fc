//! Spare memory, handed out piece by piece and never taken back.

use core::mem;

use bytemuck::Pod;

/// A request that no region could meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("too big for memory: it needs {} KB and {} KB are free", .needed.div_ceil(1024), .free / 1024)]
pub struct OutOfMemory {
    /// The bytes asked for.
    pub needed: usize,
    /// The most bytes that could have been given.
    pub free: usize,
}

/// Allocates from the memory left below 640 KB and that left above the disk's copy.
pub struct Arena<'a> {
    regions: [&'a mut [u8]; 2],
}

impl<'a> Arena<'a> {
    /// Takes charge of two regions.
    pub fn new(regions: [&'a mut [u8]; 2]) -> Self {
        Self { regions }
    }

    /// The bytes left in both regions together.
    pub fn free_bytes(&self) -> usize {
        self.regions.iter().map(|region| region.len()).sum()
    }

    /// Gives `count` values of arbitrary content, from the smaller region that can hold them.
    pub fn take<T: Pod>(&mut self, count: usize) -> Result<&'a mut [T], OutOfMemory> {
        let needed = count.saturating_mul(size_of::<T>());
        let padding = |region: &[u8]| region.as_ptr().addr().wrapping_neg() % align_of::<T>();
        let room = |region: &[u8]| region.len().checked_sub(padding(region));

        let free = self.regions.iter().filter_map(|region| room(region)).max().unwrap_or(0);
        let region = (self.regions.iter_mut())
            .filter(|region| room(region) >= Some(needed))
            .min_by_key(|region| region.len())
            .ok_or(OutOfMemory { needed, free })?;

        let start = padding(region);
        let (taken, rest) = mem::take(region)[start..].split_at_mut(needed);
        *region = rest;
        Ok(bytemuck::cast_slice_mut(taken))
    }
}
