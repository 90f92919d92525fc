//! The keyboard, which is the program's alone while its screens are up.

use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use sb16_boot::hardware::Key;

pub use super::scancodes::is_down;
use super::scancodes::{self, DELETE, IRQ};
use super::{interrupts, near};

static IS_TAKEN: AtomicBool = AtomicBool::new(false);
static HAS_BROKEN: AtomicBool = AtomicBool::new(false);

pub(super) fn take() {
    IS_TAKEN.store(true, Relaxed);
    interrupts::without(scancodes::start);
}

pub(super) fn give_back() {
    /// Where the BIOS notes that Shift, Ctrl and Alt are down. It has not seen them let go.
    const HELD_FLAGS: [(usize, u8); 3] = [(0x417, 0x0F), (0x418, 0x03), (0x496, 0x0F)];
    if IS_TAKEN.swap(false, Relaxed) {
        for (address, bits) in HELD_FLAGS {
            // SAFETY: the BIOS data area is plain memory, and the BIOS has no keys to handle now.
            unsafe { *near::<u8>(address) &= !bits };
        }
        interrupts::detach(IRQ);
    }
}

/// Is told, in the keyboard's interrupt, each scancode that comes while Ctrl is held.
pub(super) fn on_control_key(scancode: u8, has_alt: bool) {
    const BREAK: u8 = 0x46;
    const C: u8 = 0x2E;
    if matches!(scancode, BREAK | C) || scancode == DELETE && has_alt {
        HAS_BROKEN.store(true, Relaxed);
    }
}

pub(super) fn has_broken() -> bool {
    HAS_BROKEN.load(Relaxed)
}

/// After Ctrl-Break it is always Esc, so that each screen closes in its own way.
pub fn take_key() -> Option<Key> {
    if has_broken() { Some(Key::Escape) } else { scancodes::take_key() }
}

pub fn take_escape() -> bool {
    has_broken() || scancodes::take_escape()
}
