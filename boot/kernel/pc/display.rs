//! The 80x25 text display, colour or monochrome. `SB16.EXE` shares this file.

use core::ptr::NonNull;

use sb16_boot::display::{COLUMNS, Cell, ROWS, Screen};
use volatile::VolatilePtr;

use super::port::Port;
use super::{Lock, near};

const CELLS: usize = COLUMNS * ROWS;

/// What the adapter holds. Its memory is slow, so only changes are written.
static SHOWN: Lock<[u16; CELLS]> = Lock::new([0; CELLS]);

pub(super) fn start() {
    const CURSOR_START: u8 = 0x0A;
    const CURSOR_OFF: u8 = 0x20;
    let controller = if is_monochrome() { 0x3B4 } else { 0x3D4 };
    Port::new(controller).write(CURSOR_START);
    Port::new(controller + 1).write(CURSOR_OFF);
}

/// Puts `screen` on the display.
pub fn show(screen: &Screen) {
    // After a crash in the middle of an update the record is lost, and every cell is written.
    if SHOWN.try_with(|shown| update(shown, screen)).is_none() {
        update(&mut [0; CELLS], screen);
    }
}

fn update(shown: &mut [u16; CELLS], screen: &Screen) {
    let is_monochrome = is_monochrome();
    let memory = memory();
    for (index, (shown, &Cell { glyph, style })) in shown.iter_mut().zip(screen.cells()).enumerate()
    {
        let attribute = if is_monochrome { style.monochrome() } else { style.colour() };
        let word = u16::from_le_bytes([glyph, attribute]);
        if word != *shown {
            *shown = word;
            // SAFETY: the text mode has its cells here, and no reference covers them.
            unsafe { VolatilePtr::new(NonNull::new_unchecked(memory.add(index))) }.write(word);
        }
    }
}

/// The adapter's first cell.
pub(super) fn memory() -> *mut u16 {
    near(if is_monochrome() { 0xB_0000 } else { 0xB_8000 })
}

fn is_monochrome() -> bool {
    const BIOS_VIDEO_MODE: usize = 0x449;
    // SAFETY: the BIOS data area is plain memory.
    unsafe { near::<u8>(BIOS_VIDEO_MODE).read_volatile() == 7 }
}
