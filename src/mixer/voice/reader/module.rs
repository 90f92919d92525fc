//! A voice that plays a module. Its reader keeps the song's time, as for any sound, and a tracker
//! makes the frames at the output rate.

#![allow(unsafe_code)]

use core::ptr::NonNull;

use super::{Input, Reader, Side};
use crate::music::{Cursor, Tracker};

/// A tracker in an engine's storage, which stays until the mixer has released its voice.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LentTracker(NonNull<Tracker<'static>>);

// SAFETY: a tracker is `Send`, and only the one mixer that it was sent to follows the pointer.
unsafe impl Send for LentTracker {}
// SAFETY: as above.
unsafe impl Sync for LentTracker {}

impl LentTracker {
    pub fn new(tracker: &'static mut Tracker<'static>) -> Self {
        Self(tracker.into())
    }

    /// # Safety
    /// Its memory must still be there, and nothing else may use it meanwhile.
    unsafe fn get<'t>(mut self) -> &'t mut Tracker<'static> {
        // SAFETY: the caller's promise.
        unsafe { self.0.as_mut() }
    }
}

impl Reader {
    /// If it is a module, writes its next `frames` for each of `sides`, and says so.
    #[inline]
    pub fn play_module(&mut self, frames: usize, sides: &mut [(Side, &mut [i16])]) -> bool {
        let Input::Module(tracker) = self.input else { return false };
        let (left, right) = match sides {
            [(_, mono)] => (mono, None),
            [(_, left), (_, right)] => (left, Some(&mut right[..frames])),
            // The tracker of a virtual voice catches up when that is heard again.
            _ => return true,
        };
        let is_looped = self.is_looped() && self.end == self.sound.frames();
        let at = Cursor {
            frame: self.at.index,
            phase_q15: self.at.phase_q15,
            step_q15: self.step_q15,
            is_looped,
        };
        // SAFETY: copies of a voice share it, but the mixer runs them one at a time.
        unsafe { tracker.get() }.render(at, &mut left[..frames], right);
        true
    }

    /// The instructions for a block, if it is a module.
    pub fn module_cost(&self) -> Option<u32> {
        let Input::Module(tracker) = self.input else { return None };
        // SAFETY: as above.
        Some(unsafe { tracker.get() }.cost())
    }
}
