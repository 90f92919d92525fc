//! Memory for loaded sounds, streams and effects: on the heap, or in regions that the caller gave.
//!
//! What it hands out is passed off as `'static`, so that it can be sent to the mixer. It is good
//! until its entry is freed.

#![allow(unsafe_code)]

use core::alloc::Layout;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use super::{EngineError, SoundId};
use crate::mixer::control::play::Material;
use crate::spatial::{Memory, Parameters, PluginMemory};

/// What is left of the engine's own block, and three more.
const REGIONS: usize = 4;

/// Writes as much of a stream as there is room for.
pub(super) trait Refill: Send {
    fn refill(&mut self);
}

pub(super) struct Entry {
    /// Never the same twice, so that the handle of a sound that was unloaded finds nothing.
    serial: u32,
    pub start: NonNull<u8>,
    layout: Layout,
    is_on_heap: bool,
    /// Drops the value at its start, if it has one.
    drop_value: Option<unsafe fn(NonNull<u8>)>,
    pub material: Option<Material>,
    pub stream: Option<&'static mut dyn Refill>,
    /// It is freed as soon as the mixer is done with it.
    pub is_unwanted: bool,
    /// Whether its voices play on while it is unwanted.
    pub may_finish: bool,
}

pub(super) struct Storage {
    entries: &'static mut [Option<Entry>],
    regions: heapless::Vec<NonNull<[MaybeUninit<u8>]>, REGIONS>,
    #[cfg_attr(not(feature = "alloc"), expect(dead_code))]
    pub may_use_heap: bool,
    serial: u32,
}

// SAFETY: the pointers stand for memory that it owns, and all that is put there is `Send`.
unsafe impl Send for Storage {}

impl Storage {
    pub fn new(entries: &'static mut [Option<Entry>]) -> Self {
        Self { entries, regions: heapless::Vec::new(), may_use_heap: false, serial: 0 }
    }

    pub fn add_region(&mut self, memory: PluginMemory) -> Result<(), EngineError> {
        let too_many = EngineError::TooMany { what: "added regions of memory", most: REGIONS - 1 };
        self.regions.push(NonNull::from(memory)).map_err(|_| too_many)
    }

    /// All but the rest of the engine's own block.
    pub fn added_regions(&self) -> heapless::Vec<NonNull<[MaybeUninit<u8>]>, REGIONS> {
        self.regions.iter().skip(1).copied().collect()
    }

    pub fn entries(&mut self) -> impl Iterator<Item = (usize, &mut Entry)> {
        self.entries
            .iter_mut()
            .enumerate()
            .filter_map(|(index, entry)| Some((index, entry.as_mut()?)))
    }

    pub fn entry(&mut self, index: usize) -> Option<&mut Entry> {
        self.entries.get_mut(index)?.as_mut()
    }

    /// The entry of a sound that is loaded, or that waits to be freed.
    pub fn sound(&mut self, id: SoundId) -> Option<&mut Entry> {
        let entry = self.entry(id.index.into());
        entry.filter(|entry| entry.serial == id.serial && entry.material.is_some())
    }

    /// The samples of a sound that is loaded.
    pub fn material(&self, id: SoundId) -> Result<Material, EngineError> {
        let entry = self.entries.get(usize::from(id.index)).and_then(Option::as_ref);
        let entry = entry.filter(|entry| entry.serial == id.serial && !entry.is_unwanted);
        entry.and_then(|entry| entry.material).ok_or(EngineError::Unknown)
    }

    /// Makes an entry one that is wanted, and gives it a handle.
    pub fn keep(&mut self, index: usize, material: Option<Material>) -> SoundId {
        let serial = self.entry(index).map_or(0, |entry| {
            (entry.material, entry.is_unwanted) = (material, false);
            entry.serial
        });
        SoundId { index: index as u16, serial }
    }

    pub fn used_bytes(&self) -> usize {
        self.entries.iter().flatten().map(|entry| entry.layout.size()).sum()
    }

    pub fn free_bytes(&self) -> usize {
        let in_regions = self.entries.iter().flatten().filter(|entry| !entry.is_on_heap);
        let regions: usize = self.regions.iter().map(|region| region.len()).sum();
        regions - in_regions.map(|entry| entry.layout.size()).sum::<usize>()
    }

    /// A new entry, which is unwanted until it is [kept](Self::keep), and its memory.
    #[inline(never)]
    pub fn allocate(
        &mut self,
        bytes: usize,
        align: usize,
    ) -> Result<(usize, Memory<'static>), EngineError> {
        let too_many = EngineError::TooMany {
            what: "loaded sounds, effects and meters",
            most: self.entries.len(),
        };
        let index = self.entries.iter().position(Option::is_none).ok_or(too_many)?;
        let no_room = |free| EngineError::OutOfMemory { needed: bytes, free };
        let layout = Layout::from_size_align(bytes, align).map_err(|_| no_room(0))?;
        let (start, is_on_heap) = match self.find_gap(layout) {
            Ok(start) => (start, false),
            Err(free) => (self.allocate_on_heap(layout).ok_or(no_room(free))?, true),
        };
        self.serial = self.serial.wrapping_add(1);
        self.entries[index] = Some(Entry {
            serial: self.serial,
            start,
            layout,
            is_on_heap,
            drop_value: None,
            material: None,
            stream: None,
            is_unwanted: true,
            may_finish: false,
        });
        // SAFETY: these bytes are the storage's, and no other entry overlaps them.
        let memory = unsafe { NonNull::slice_from_raw_parts(start.cast(), bytes).as_mut() };
        Ok((index, Memory::new(memory, Parameters::NONE)))
    }

    /// The same for the value that `make` builds, which may use `more_bytes` after it. It is dropped
    /// when the entry is freed.
    pub fn place<T: Send + 'static>(
        &mut self,
        more_bytes: usize,
        make: impl FnOnce(&mut Memory<'static>) -> Option<T>,
    ) -> Result<(usize, &'static mut T), EngineError> {
        let needed = size_of::<T>().saturating_add(more_bytes);
        let (index, mut memory) = self.allocate(needed, align_of::<T>())?;
        let place = memory.take::<T>(1).ok().and_then(|place| place.first_mut());
        let (place, value) =
            place.zip(make(&mut memory)).ok_or(EngineError::OutOfMemory { needed, free: 0 })?;
        if let Some(entry) = self.entry(index) {
            // SAFETY: the entry is aligned for `T`, so the value is at its start.
            entry.drop_value = Some(|start| unsafe { start.cast::<T>().drop_in_place() });
        }
        Ok((index, place.write(value)))
    }

    /// The smallest gap in the regions that fits, or else the size of the largest.
    fn find_gap(&self, layout: Layout) -> Result<NonNull<u8>, usize> {
        if layout.size() == 0 {
            return Ok(layout.dangling_ptr());
        }
        let taken = || {
            let entries = self.entries.iter().flatten().filter(|entry| entry.layout.size() != 0);
            entries.map(|entry| {
                entry.start.addr().get()..entry.start.addr().get() + entry.layout.size()
            })
        };
        let (mut best, mut largest) = (None::<(usize, NonNull<u8>)>, 0);
        for region in &self.regions {
            let first = region.addr().get();
            let (mut at, end) = (first, first + region.len());
            while at < end {
                // Entries tend to lie in the order of the table, so one pass skips many.
                taken().for_each(|used| at = if used.contains(&at) { used.end } else { at });
                let next = taken()
                    .map(|used| used.start)
                    .filter(|&start| start >= at)
                    .fold(end, usize::min);
                let aligned = at.checked_next_multiple_of(layout.align()).unwrap_or(usize::MAX);
                let gap = next.saturating_sub(aligned);
                if gap >= layout.size() && best.is_none_or(|(smallest, _)| gap < smallest) {
                    // SAFETY: the gap lies within the region.
                    best = Some((gap, unsafe { region.cast().add(aligned - first) }));
                }
                (largest, at) = (largest.max(gap), next.max(at));
            }
        }
        best.map(|(_, start)| start).ok_or(largest)
    }

    #[cfg_attr(not(feature = "alloc"), expect(unused_variables))]
    fn allocate_on_heap(&self, layout: Layout) -> Option<NonNull<u8>> {
        #[cfg(feature = "alloc")]
        if self.may_use_heap {
            // SAFETY: a layout of no size has been given a gap.
            return NonNull::new(unsafe { alloc::alloc::alloc(layout) });
        }
        None
    }

    /// # Safety
    ///
    /// Nothing that the entry handed out may be used again, by the engine or by the mixer.
    pub unsafe fn free(&mut self, index: usize) {
        let Some(Entry { start, drop_value, layout, is_on_heap, .. }) = self.entries[index].take()
        else {
            return;
        };
        // SAFETY: the caller vouches that nothing else uses the value, and it is dropped only here.
        drop_value.inspect(|drop_value| unsafe { drop_value(start) });
        if cfg!(debug_assertions) {
            // SAFETY: the bytes are still the entry's. A test that read them now would hear it.
            unsafe { start.write_bytes(0x55, layout.size()) }
        }
        #[cfg(feature = "alloc")]
        if is_on_heap {
            // SAFETY: it was allocated with this layout.
            unsafe { alloc::alloc::dealloc(start.as_ptr(), layout) }
        }
        #[cfg(not(feature = "alloc"))]
        let _ = is_on_heap;
    }

    /// Frees the entries that are unwanted and that no playback uses. Says whether any must wait.
    pub fn free_unused(&mut self, playbacks: &super::playbacks::Playbacks) -> bool {
        let mut must_wait = false;
        for index in 0..self.entries.len() {
            if self.entry(index).is_some_and(|entry| entry.is_unwanted) {
                if playbacks.uses(index) {
                    must_wait = true;
                } else {
                    // SAFETY: the engine sends an entry that can be unwanted only under a playback,
                    // and the mixer has released each of those.
                    unsafe { self.free(index) }
                }
            }
        }
        must_wait
    }

    /// # Safety
    ///
    /// The mixer must never run again.
    pub unsafe fn free_all(&mut self) {
        // SAFETY: the caller vouches for the mixer, and the engine keeps nothing outside the entries.
        (0..self.entries.len()).for_each(|index| unsafe { self.free(index) });
    }
}
