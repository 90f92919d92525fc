//! IRQ lines, borrowed from DOS only while they are needed.

pub use sb16_dos::interrupts::{Handler, disable, enable, release as detach, take_fired, without};

use super::{exit, pit};

/// Has `handler` called for each interrupt on `line`.
pub fn attach(line: u8, handler: Handler) {
    sb16_dos::interrupts::attach(line, handler).unwrap_or_else(|_| refused());
}

/// Only notes the interrupts on `line`, for [`take_fired`].
pub fn listen(line: u8) {
    sb16_dos::interrupts::listen(line).unwrap_or_else(|_| refused());
}

#[cold]
#[inline(never)]
fn refused() -> ! {
    panic!("the DPMI host will not lend an IRQ")
}

/// Waits for one of our interrupts, for 10 ms at most. A DPMI client may not halt the processor.
pub fn wait() {
    const LONGEST_US: u32 = 10_000;
    let began_us = pit::now_us();
    while take_fired() == 0 && pit::now_us().wrapping_sub(began_us) < LONGEST_US {}
    exit::check();
}
