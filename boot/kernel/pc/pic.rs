//! The two 8259 interrupt controllers.

use super::interrupts;
use super::port::Port;

/// The vector of IRQ 0: the first that the processor does not keep for exceptions.
pub(super) const FIRST_VECTOR: u8 = 32;
/// The master's line that the slave is wired to. A card set to IRQ 2 arrives on line 9.
const CASCADE: u8 = 2;
const END_OF_INTERRUPT: u8 = 0x20;
const READ_IN_SERVICE: u8 = 0x0B;

struct Controller {
    command: Port,
    data: Port,
}

const MASTER: Controller = Controller { command: Port::new(0x20), data: Port::new(0x21) };
const SLAVE: Controller = Controller { command: Port::new(0xA0), data: Port::new(0xA1) };

/// Moves the IRQs off the exception vectors, and masks them all.
pub(super) fn remap() {
    const EDGE_TRIGGERED_CASCADED: u8 = 0x11;
    const MODE_8086: u8 = 0x01;
    for (controller, vector, wiring, mask) in [
        (MASTER, FIRST_VECTOR, 1 << CASCADE, !(1 << CASCADE)),
        (SLAVE, FIRST_VECTOR + 8, CASCADE, !0),
    ] {
        controller.command.write(EDGE_TRIGGERED_CASCADED);
        for byte in [vector, wiring, MODE_8086, mask] {
            controller.data.write(byte);
        }
        controller.command.write(READ_IN_SERVICE);
    }
}

/// Holds back the interrupts on `line`. One that comes meanwhile is remembered.
pub fn mask(line: u8) {
    let masks = controller_of(line).data;
    interrupts::without(|| masks.write(masks.read() | 1 << (line % 8)));
}

pub fn unmask(line: u8) {
    let masks = controller_of(line).data;
    interrupts::without(|| masks.write(masks.read() & !(1 << (line % 8))));
}

/// Ends the interrupt on `line` at the controllers, so that all lines can interrupt again.
/// Returns false if it was spurious: a request that vanished, which shows as line 7 or 15.
pub(super) fn accept(line: u8) -> bool {
    let is_real = line % 8 != 7 || controller_of(line).command.read() & 0x80 != 0;
    if is_real {
        controller_of(line).command.write(END_OF_INTERRUPT);
    }
    if line >= 8 {
        MASTER.command.write(END_OF_INTERRUPT);
    }
    is_real
}

fn controller_of(line: u8) -> Controller {
    if line < 8 { MASTER } else { SLAVE }
}
