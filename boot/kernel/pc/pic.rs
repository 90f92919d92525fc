//! The two 8259 interrupt controllers. DOS programs share this file.

use super::interrupts;
use super::port::Port;

/// The master's line that the slave is wired to. A card set to IRQ 2 arrives on line 9.
pub(super) const CASCADE: u8 = 2;
const END_OF_INTERRUPT: u8 = 0x20;
/// These choose what a read of the command port gives. The first is the usual.
const READ_REQUESTS: u8 = 0x0A;
const READ_IN_SERVICE: u8 = 0x0B;

pub(super) struct Controller {
    pub command: Port,
    pub data: Port,
}

pub(super) const MASTER: Controller =
    Controller { command: Port::new(0x20), data: Port::new(0x21) };
pub(super) const SLAVE: Controller = Controller { command: Port::new(0xA0), data: Port::new(0xA1) };

/// Holds back the interrupts on `line`. One that comes meanwhile is remembered.
pub fn mask(line: u8) {
    let masks = controller_of(line).data;
    interrupts::without(|| masks.write(masks.read() | 1 << (line % 8)));
}

/// Lets them through.
pub fn unmask(line: u8) {
    let masks = controller_of(line).data;
    interrupts::without(|| masks.write(masks.read() & !(1 << (line % 8))));
}

/// Whether the processor has taken the interrupt on `line`, and not yet ended it.
pub fn is_in_service(line: u8) -> bool {
    let command = controller_of(line).command;
    command.write(READ_IN_SERVICE);
    let lines = command.read();
    command.write(READ_REQUESTS);
    lines >> (line % 8) & 1 == 1
}

/// Whether the interrupt on `line` is no spurious one: a request that vanished, which shows as
/// line 7 or 15.
pub(super) fn is_real(line: u8) -> bool {
    line % 8 != 7 || is_in_service(line)
}

/// Ends the interrupt on `line` at the controllers, so that all lines can interrupt again.
/// Returns false if it was spurious.
pub(super) fn accept(line: u8) -> bool {
    let is_real = is_real(line);
    if is_real {
        controller_of(line).command.write(END_OF_INTERRUPT);
    }
    if line >= 8 {
        MASTER.command.write(END_OF_INTERRUPT);
    }
    is_real
}

pub(super) fn controller_of(line: u8) -> Controller {
    if line < 8 { MASTER } else { SLAVE }
}
