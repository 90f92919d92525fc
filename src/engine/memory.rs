//! The one block of memory that an engine and its mixer live in, and that outlasts both.
//!
//! Inside it, references to it are passed off as `'static`. None of them reaches the caller: the two
//! handles show nothing of what they point to.

#![allow(unsafe_code)]

use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut};
use core::ptr::{self, NonNull};

use super::mixer::MixerState;
use super::{EngineError, State};
use crate::spatial::PluginMemory;

type Parts = (&'static mut State, &'static mut MixerState);
type Handles = (InBlock<State>, InBlock<MixerState>);

/// Has `build` put an engine and its mixer in memory that the caller gave.
pub(super) fn build_in(
    memory: PluginMemory,
    build: impl FnOnce(PluginMemory) -> Result<Parts, EngineError>,
) -> Result<Handles, EngineError> {
    let mut block = NonNull::from(memory);
    // SAFETY: the pointer is used again only once all that is made from this reference is gone.
    let (state, mixer) = build(unsafe { block.as_mut() })?;
    let mut owner = Owner::default();
    owner.given.replace(block);
    Ok((InBlock::new(state, owner), InBlock::new(mixer, Owner::default())))
}

/// Has `build`, which cannot fail if it is given `needed` bytes, replace both in the same memory.
pub(super) fn rebuild(
    state: &mut InBlock<State>,
    mixer: &mut InBlock<MixerState>,
    needed: usize,
    build: impl FnOnce(PluginMemory) -> Result<Parts, EngineError>,
) -> Result<(), EngineError> {
    let block = state.owner.given.filter(|_| ptr::eq(state.control.shared, mixer.status));
    let mut block = block.ok_or(EngineError::NotRebuildable)?;
    if block.len() < needed {
        return Err(EngineError::OutOfMemory { needed, free: block.len() });
    }
    let added = state.storage.added_regions();
    // SAFETY: the mixer is replaced before it can run again. A stream may hold a file to close.
    unsafe { state.storage.free_all() };
    // SAFETY: these two handles are all that point into the block, and both are replaced.
    let rebuilt = build_in(unsafe { block.as_mut() }, build);
    // With the block half written, there would be no engine to go on with.
    (*state, *mixer) =
        rebuilt.unwrap_or_else(|_| unreachable!("the settings and the size were checked"));
    added.into_iter().try_for_each(|mut region| {
        // SAFETY: the storage that had it is gone.
        state.storage.add_region(unsafe { region.as_mut() })
    })
}

/// Where the block came from.
#[derive(Clone, Default)]
pub(super) struct Owner {
    /// The caller's memory.
    given: Option<NonNull<[MaybeUninit<u8>]>>,
    /// Keeps one on the heap alive.
    #[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
    _block: Option<alloc::sync::Arc<heap::Block>>,
}

/// A value in the block. It is a pointer, as a reference must not be held while the block is freed.
pub(super) struct InBlock<T> {
    value: NonNull<T>,
    owner: Owner,
}

// SAFETY: the pointer stands for a `&mut T`, and the block is only ever freed through `Owner`.
unsafe impl<T: Send> Send for InBlock<T> {}

impl<T> InBlock<T> {
    pub fn new(value: &'static mut T, owner: Owner) -> Self {
        Self { value: NonNull::from(value), owner }
    }
}

impl<T> Deref for InBlock<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the pointer stands for a `&mut T`, and the owner keeps its memory.
        unsafe { self.value.as_ref() }
    }
}

impl<T> DerefMut for InBlock<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the same.
        unsafe { self.value.as_mut() }
    }
}

#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
pub(super) mod heap {
    use alloc::boxed::Box;
    use alloc::sync::Arc;
    use core::mem::MaybeUninit;
    use core::ptr::NonNull;

    use super::{Handles, InBlock, Owner, Parts};
    use crate::engine::{EngineError, State};
    use crate::spatial::PluginMemory;

    pub struct Block {
        bytes: NonNull<[MaybeUninit<u8>]>,
        /// Its loaded sounds and effects are dropped with the block, when the mixer is gone too.
        state: Option<NonNull<State>>,
    }

    // SAFETY: it is only ever dropped, and all that it then drops is `Send`.
    unsafe impl Send for Block {}
    // SAFETY: a shared one gives no access to anything.
    unsafe impl Sync for Block {}

    impl Drop for Block {
        fn drop(&mut self) {
            // SAFETY: both handles are gone, so nothing else points into the block or its storage.
            unsafe {
                self.state.inspect(|state| (*state.as_ptr()).storage.free_all());
                drop(Box::from_raw(self.bytes.as_ptr()));
            }
        }
    }

    /// Has `build` put an engine and its mixer in a new block.
    pub fn build(
        bytes: usize,
        build: impl FnOnce(PluginMemory) -> Result<Parts, EngineError>,
    ) -> Result<Handles, EngineError> {
        let bytes = NonNull::from(Box::leak(Box::new_uninit_slice(bytes)));
        let mut block = Block { bytes, state: None };
        // SAFETY: `build` keeps references only in the block itself, and in the two that it returns.
        let (state, mixer) = build(unsafe { &mut *bytes.as_ptr() })?;
        state.storage.may_use_heap = true;
        let state = NonNull::from(state);
        block.state = Some(state);
        let owner = Owner { given: None, _block: Some(Arc::new(block)) };
        Ok((InBlock { value: state, owner: owner.clone() }, InBlock::new(mixer, owner)))
    }
}
