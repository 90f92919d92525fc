//! The A20 gate, for when no XMS driver looks after it.

use sb16_dos::port::Port;

use crate::Global;
use crate::real::{self, near};

/// Each sets the gate open or shut. The gentlest comes first.
const WAYS: [fn(bool); 3] = [by_bios, by_keyboard_controller, by_port_92];

static OPENED_BY: Global<Option<fn(bool)>> = Global::new(None);

/// Says whether it is open afterwards.
pub fn open() -> bool {
    is_open()
        || WAYS.into_iter().any(|way| {
            way(true);
            OPENED_BY.set(Some(way));
            (0..u16::MAX).any(|_| is_open())
        })
}

/// Shuts it, if it was shut.
pub fn restore() {
    OPENED_BY.get().inspect(|way| way(false));
}

/// With the gate shut, a word and the one 1 MB above it are the same.
fn is_open() -> bool {
    /// The vector of an interrupt that cannot come, as interrupts are off.
    const PROBE: u32 = 0x3FC;
    let (low, high) = (near::<u32>(PROBE), near::<u32>(PROBE + (1 << 20)));
    // SAFETY: both are mapped, and the word is put back.
    unsafe {
        let before = low.read_volatile();
        low.write_volatile(!high.read_volatile());
        let is_open = low.read_volatile() != high.read_volatile();
        low.write_volatile(before);
        is_open
    }
}

fn by_bios(is_open: bool) {
    real::call(0x15, 0x2400 | u16::from(is_open), 0);
}

fn by_keyboard_controller(is_open: bool) {
    const COMMAND: Port = Port::new(0x64);
    const DATA: Port = Port::new(0x60);
    const BUSY: u8 = 0x02;
    const WRITE_OUTPUT_PORT: u8 = 0xD1;
    /// USB keyboard emulation waits for this.
    const NULL_COMMAND: u8 = 0xFF;
    let outputs = 0xDD | u8::from(is_open) << 1;
    for (port, byte) in [(COMMAND, WRITE_OUTPUT_PORT), (DATA, outputs), (COMMAND, NULL_COMMAND)] {
        let _is_ready = (0..u16::MAX).any(|_| COMMAND.read() & BUSY == 0);
        port.write(byte);
    }
}

fn by_port_92(is_open: bool) {
    const CONTROL: Port = Port::new(0x92);
    // Bit 0 would reset the machine.
    CONTROL.write(CONTROL.read() & !0b11 | u8::from(is_open) << 1);
}
