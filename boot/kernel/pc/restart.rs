//! Ctrl-Alt-Del.

use embedded_hal::delay::DelayNs;

use super::keyboard::{DELETE, STATUS};
use super::{interrupts, isa, pit};

/// Is told, in the keyboard's interrupt, each scancode that comes while Ctrl is held.
pub fn on_control_key(scancode: u8, has_alt: bool) {
    if scancode == DELETE && has_alt {
        restart();
    }
}

fn restart() -> ! {
    const BUSY: u8 = 0x02;
    const PULSE_RESET_LINE: u8 = 0xFE;
    // The reset line reaches only the processor: the card would play its ring for ever.
    isa::silence();
    isa::silence_fm();
    let _ready = (0..u16::MAX).any(|_| STATUS.read() & BUSY == 0);
    STATUS.write(PULSE_RESET_LINE);
    pit::Delay.delay_ms(100);
    interrupts::triple_fault()
}
