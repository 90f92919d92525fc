//! A lock that never waits, so that an interrupt or an audio thread can take it.

#![allow(unsafe_code)]

use core::cell::UnsafeCell;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::{Acquire, Release};

pub(crate) struct Lock<T> {
    is_taken: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: the flag gives the value to one caller at a time.
unsafe impl<T: Send> Sync for Lock<T> {}

impl<T> Lock<T> {
    pub const fn new(value: T) -> Self {
        Self { is_taken: AtomicBool::new(false), value: UnsafeCell::new(value) }
    }

    /// `None` if it is taken.
    pub fn try_with<R>(&self, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        // A 386 can exchange, but not compare and exchange.
        if self.is_taken.swap(true, Acquire) {
            return None;
        }
        // SAFETY: the flag was clear, so there is no other reference.
        let result = work(unsafe { &mut *self.value.get() });
        self.is_taken.store(false, Release);
        Some(result)
    }
}
