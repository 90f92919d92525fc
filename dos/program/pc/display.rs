//! Takes the display from DOS, and gives it back with the mode, the text and the cursor that it had.

use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use sb16_boot::display::{COLUMNS, ROWS, Screen};
use sb16_dos::dpmi::Registers;

use super::{Lock, adapter, near};

/// 132 by 60.
const MOST_CELLS: usize = 7920;
const MONOCHROME: u8 = 7;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);
static SAVED: Lock<Saved> = Lock::new(Saved {
    layout: Layout { mode: 0, columns: 0, rows: 0, page: 0 },
    cursor_shape: 0,
    cursor_place: 0,
    cells: [0; _],
});

struct Saved {
    layout: Layout,
    cursor_shape: u16,
    cursor_place: u16,
    cells: [u16; MOST_CELLS],
}

#[derive(Clone, Copy)]
struct Layout {
    mode: u8,
    columns: usize,
    rows: usize,
    page: u8,
}

impl Layout {
    fn read() -> Self {
        // SAFETY: the BIOS data area is plain memory.
        let read = |address| unsafe { near::<u8>(address).read_volatile() };
        // Before the EGA there is no count of rows.
        let rows = ROWS.max(usize::from(read(0x484)) + 1);
        Self { mode: read(0x449), columns: read(0x44A).into(), rows, page: read(0x462) }
    }

    fn suits_the_screens(self) -> bool {
        matches!(self, Self { mode: 2 | 3 | MONOCHROME, columns: COLUMNS, rows: ROWS, page: 0 })
    }

    /// The cells that can be kept: none of a picture.
    fn cells(self) -> usize {
        let is_graphics = matches!(self.mode, 4..=6 | 0x0D..=0x13);
        if is_graphics || self.page != 0 { 0 } else { MOST_CELLS.min(self.columns * self.rows) }
    }
}

fn bios(ax: u16, bx: u16, cx: u16, dx: u16) -> Registers {
    let [eax, ebx, ecx, edx] = [ax, bx, cx, dx].map(u32::from);
    // SAFETY: the calls of this module change only the adapter and the BIOS's data.
    unsafe { Registers { eax, ebx, ecx, edx, ..Registers::default() }.interrupt(0x10) }
}

const SET_CURSOR_SHAPE: u16 = 0x0100;
const SET_CURSOR_PLACE: u16 = 0x0200;
const GET_CURSOR: u16 = 0x0300;
const LOAD_SMALL_FONT: u16 = 0x1112;

pub(super) fn take() {
    const HIDDEN: u16 = 0x2000;
    SAVED.try_with(|saved| {
        let (layout, cursor) = (Layout::read(), bios(GET_CURSOR, 0, 0, 0));
        (saved.layout, saved.cursor_shape, saved.cursor_place) =
            (layout, cursor.ecx as u16, cursor.edx as u16);
        // SAFETY: a text mode has its cells there, and no reference covers them.
        unsafe { adapter::memory().copy_to(saved.cells.as_mut_ptr(), layout.cells()) };
        if !layout.suits_the_screens() {
            bios(if layout.mode == MONOCHROME { MONOCHROME.into() } else { 3 }, 0, 0, 0);
        }
    });
    bios(SET_CURSOR_SHAPE, 0, HIDDEN, 0);
    IS_TAKEN.store(true, Relaxed);
}

pub(super) fn give_back() {
    if !IS_TAKEN.swap(false, Relaxed) {
        return;
    }
    SAVED.try_with(|Saved { layout, cursor_shape, cursor_place, cells }| {
        if !layout.suits_the_screens() {
            bios(layout.mode.into(), 0, 0, 0);
            if Layout::read().rows < layout.rows {
                bios(LOAD_SMALL_FONT, 0, 0, 0);
            }
        }
        // SAFETY: as in `take`.
        unsafe { adapter::memory().copy_from(cells.as_ptr(), layout.cells()) };
        bios(SET_CURSOR_SHAPE, 0, *cursor_shape, 0);
        bios(SET_CURSOR_PLACE, 0, 0, *cursor_place);
    });
}

/// Shows nothing while DOS has the display.
pub fn show(screen: &Screen) {
    if IS_TAKEN.load(Relaxed) {
        adapter::show(screen);
    }
}
