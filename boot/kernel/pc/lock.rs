//! Sharing data between the main loop and interrupt handlers, on one processor. `SB16.EXE` shares
//! this file.

use core::cell::{Cell, UnsafeCell};

use super::interrupts;

/// A value that one party at a time may use. Nobody ever waits: an interrupt handler that finds
/// it in use is turned away. All-zero if the value is, so that a large one can be a static.
pub struct Lock<T> {
    in_use: Cell<bool>,
    value: UnsafeCell<T>,
}

// SAFETY: there is one processor, and `in_use` changes only with interrupts off.
unsafe impl<T: Send> Sync for Lock<T> {}

impl<T> Lock<T> {
    pub const fn new(value: T) -> Self {
        Self { in_use: Cell::new(false), value: UnsafeCell::new(value) }
    }

    /// Runs `work` on the value, unless it is in use. Interrupts stay as they were.
    pub fn try_with<R>(&self, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        self.claim().map(|value| {
            // SAFETY: the claim makes this the only reference until it is released.
            let result = work(unsafe { &mut *value });
            interrupts::without(|| self.in_use.set(false));
            result
        })
    }

    /// Takes the value for good, unless it is in use.
    #[expect(clippy::mut_from_ref, reason = "only the first call succeeds")]
    pub fn try_keep(&'static self) -> Option<&'static mut T> {
        // SAFETY: the claim is never released, so no other reference will be made.
        self.claim().map(|value| unsafe { &mut *value })
    }

    /// Frees the value from whoever is using it.
    ///
    /// # Safety
    /// That user must never run again.
    pub unsafe fn break_open(&self) {
        self.in_use.set(false);
    }

    fn claim(&self) -> Option<*mut T> {
        (!interrupts::without(|| self.in_use.replace(true))).then(|| self.value.get())
    }
}
