//! Integers that stand for the engine's handles: a kind in the top bits, and then a serial number.

use core::ffi::c_int;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::error::Error;

/// A loaded sound or stream. It is stale once it is unloaded.
pub type sb16_sound = c_int;
/// One playing of a sound. It lasts until that ends.
pub type sb16_voice = c_int;
/// Voices and groups that are changed as one. It lasts until `sb16_close`.
pub type sb16_group = c_int;
/// A voice or a group.
pub type sb16_target = c_int;
/// A door. It lasts until `sb16_reset`.
pub type sb16_door = c_int;

/// No handle. Handles are positive.
pub const SB16_NONE: c_int = 0;
/// The group that holds every voice, and every other group.
pub const SB16_MASTER: sb16_group = 1;

const SERIAL_BITS: u32 = 28;

/// It outlives `sb16_close`, so that a handle of an earlier opening finds nothing.
static LAST_SERIAL: AtomicU32 = AtomicU32::new(0);

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Sound = 1,
    Voice,
    Group,
    Door,
}

impl Kind {
    pub fn has(self, handle: c_int) -> bool {
        handle >> SERIAL_BITS == self as c_int
    }

    /// For one of them, and for several.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Sound => ("a sound", "sounds"),
            Self::Voice => ("a voice", "voices"),
            Self::Group => ("a group", "groups"),
            Self::Door => ("a door", "doors"),
        }
    }
}

pub(crate) type Slot<T> = Option<(c_int, T)>;

/// The handles of one kind. Each has the slot of its remainder, so finding one needs no search.
pub(crate) struct Table<T: 'static> {
    kind: Kind,
    slots: &'static mut [Slot<T>],
}

impl<T: Copy> Table<T> {
    pub fn new(kind: Kind, slots: &'static mut [Slot<T>]) -> Self {
        Self { kind, slots }
    }

    fn index(&self, handle: c_int) -> usize {
        handle.unsigned_abs() as usize % self.slots.len().max(1)
    }

    /// A new handle, whose slot is empty or holds what `has_ended`.
    pub fn next(&self, has_ended: impl Fn(T) -> bool) -> Result<c_int, Error> {
        let serials = core::iter::repeat_with(|| {
            LAST_SERIAL.store((LAST_SERIAL.load(Relaxed) + 1) % (1 << SERIAL_BITS), Relaxed);
            LAST_SERIAL.load(Relaxed)
        });
        // Twice round, as the numbers may wrap on the way.
        serials
            .take(2 * self.slots.len())
            .map(|serial| (self.kind as c_int) << SERIAL_BITS | serial as c_int)
            .find(|&handle| self.slots[self.index(handle)].is_none_or(|(_, it)| has_ended(it)))
            .ok_or(Error::Full(self.kind.names().1))
    }

    /// Gives a handle from [`next`](Self::next) its meaning, and returns it.
    pub fn put(&mut self, handle: c_int, value: T) -> c_int {
        self.slots[self.index(handle)] = Some((handle, value));
        handle
    }

    pub fn get(&self, handle: c_int) -> Result<T, Error> {
        match self.slots.get(self.index(handle)) {
            Some(&Some((known, value))) if known == handle => Ok(value),
            _ => Err(Error::Handle(self.kind.names().0)),
        }
    }

    pub fn take(&mut self, handle: c_int) -> Result<T, Error> {
        self.get(handle).inspect(|_| self.slots[self.index(handle)] = None)
    }

    pub fn clear(&mut self) {
        self.slots.fill(None);
    }
}
