//! Plugin instances live in memory that the caller provides: an equal share for each voice.

#![allow(unsafe_code)]

use core::mem::MaybeUninit;

use crate::slot::Slot;

/// Memory for plugin instances, as the caller hands it over.
pub type PluginMemory = &'static mut [MaybeUninit<u8>];

/// A voice's share of plugin memory is used up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[error("a voice's plugins need more memory than it was given")]
#[non_exhaustive]
pub struct OutOfMemory;

/// What is left of a voice's share. Values in it are never dropped: the next voice overwrites them.
pub struct Memory<'m>(&'m mut [MaybeUninit<u8>]);

impl<'m> Memory<'m> {
    /// Moves `value` in.
    pub fn place<T>(&mut self, value: T) -> Result<&'m mut T, OutOfMemory> {
        Ok(self.take(1)?[0].write(value))
    }

    /// `len` copies of `value`, for a buffer that is too big to pass over the stack.
    pub fn slice<T: Copy>(&mut self, len: usize, value: T) -> Result<&'m mut [T], OutOfMemory> {
        let slice = self.take(len)?;
        slice.fill(MaybeUninit::new(value));
        // SAFETY: every element was just written.
        Ok(unsafe { slice.assume_init_mut() })
    }

    fn take<T>(&mut self, len: usize) -> Result<&'m mut [MaybeUninit<T>], OutOfMemory> {
        let padding = self.0.as_ptr().addr().wrapping_neg() % align_of::<T>();
        let bytes = size_of::<T>().checked_mul(len).and_then(|bytes| bytes.checked_add(padding));
        let taken = bytes.and_then(|bytes| self.0.split_off_mut(..bytes)).ok_or(OutOfMemory)?;
        // SAFETY: after the padding, `taken` is aligned and holds `len` values. It is ours for `'m`.
        Ok(unsafe { core::slice::from_raw_parts_mut(taken[padding..].as_mut_ptr().cast(), len) })
    }
}

/// A share of memory, and the `T` whose instances borrow it. All zeros is a home with no memory.
///
/// The borrow is passed off as `'static`. Factories are generic over it, so they cannot keep it;
/// this crate must not move a reference out of a tenant.
pub(crate) struct Home<T> {
    share: Slot<*mut [MaybeUninit<u8>]>,
    tenant: Slot<T>,
}

// SAFETY: the pointer stands for a `&'static mut` that was given up to this home.
unsafe impl<T: Send> Send for Home<T> {}

impl<T> Home<T> {
    pub const EMPTY: Self = Self { share: Slot::Empty, tenant: Slot::Empty };

    /// Cuts `memory` into equal shares, and turns every tenant out.
    pub fn furnish<'h>(homes: impl ExactSizeIterator<Item = &'h mut Self>, mut memory: PluginMemory)
    where
        T: 'h,
    {
        let bytes = memory.len() / homes.len().max(1);
        for home in homes {
            let share = memory.split_off_mut(..bytes).unwrap_or_default();
            *home = Self { share: Slot::Full(share), tenant: Slot::Empty };
        }
    }

    /// Replaces the tenant.
    pub fn move_in(
        &mut self,
        build: impl FnOnce(&mut Memory<'static>) -> Result<T, OutOfMemory>,
    ) -> Result<(), OutOfMemory> {
        self.move_out();
        // SAFETY: only a tenant borrows the share, and the last one has gone.
        let share = self.share.get().map(|&share| unsafe { &mut *share });
        self.tenant = Slot::Full(build(&mut Memory(share.unwrap_or_default()))?);
        Ok(())
    }

    pub fn move_out(&mut self) {
        self.tenant = Slot::Empty;
    }

    pub fn peek(&self) -> Option<&T> {
        self.tenant.get()
    }

    pub fn tenant(&mut self) -> Option<&mut T> {
        self.tenant.get_mut()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_aligned_and_apart_until_memory_runs_out() {
        let mut bytes = [MaybeUninit::uninit(); 40];
        let mut memory = Memory(&mut bytes);
        let (byte, wide) = (memory.place(1_u8).unwrap(), memory.place(2_u64).unwrap());
        let samples = memory.slice(8, 3_i16).unwrap();
        assert!((&raw const *wide).is_aligned());
        assert_eq!((*byte, *wide, &*samples), (1, 2, &[3; 8][..]));
        assert_eq!(memory.slice(16, 0_u8), Err(OutOfMemory));
        assert_eq!(memory.slice(usize::MAX, 0_u32), Err(OutOfMemory));
    }
}
