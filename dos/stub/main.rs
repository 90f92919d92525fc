//! The start of `SB16.EXE`, with a small DPMI host for when DOS has none.
//!
//! The host serves one 32-bit client, in ring 0, with the functions that our programs call. It
//! runs with interrupts off, except while it has called real mode.

#![no_std]
#![no_main]
#![allow(unsafe_code)]

mod a20;
mod descriptors;
mod interrupts;
mod memory;
mod real;
mod services;

use core::cell::Cell;

core::arch::global_asm!(
    include_str!("start.s"),
    include_str!("switch.s"),
    descriptors = const descriptors::COUNT,
    page_tables = const memory::PAGE_TABLES,
    real_call_bytes = const size_of::<real::RealCall>(),
    vectors = const interrupts::VECTORS,
    idt = sym interrupts::TABLE,
    irq_handlers = sym interrupts::IRQ_HANDLERS,
    interrupt = sym interrupts::interrupt,
    start_client = sym services::start_client,
);

/// A variable of the host's.
#[repr(transparent)]
struct Global<T>(Cell<T>);

// SAFETY: there is one processor, and the host is interrupted only within a call to real mode,
// when it is neither reading nor writing a cell.
unsafe impl<T> Sync for Global<T> {}

impl<T: Copy> Global<T> {
    const fn new(value: T) -> Self {
        Self(Cell::new(value))
    }

    fn get(&self) -> T {
        self.0.get()
    }

    fn set(&self, value: T) {
        self.0.set(value);
    }
}

/// Gives DOS back what the host has taken, and ends the program.
fn exit(level: u8) -> ! {
    interrupts::unhook_all();
    memory::release();
    loop {
        real::call(0x21, 0x4C00 | u16::from(level), 0);
    }
}

/// Prints `text`, which ends in a dollar sign, and ends the program.
fn fail(text: &'static str) -> ! {
    const FAILURE_LEVEL: u8 = 2;
    real::call(0x21, 0x0900, text.as_ptr().addr() as u16);
    exit(FAILURE_LEVEL)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    fail("The DPMI host of SB16 has failed.\r\n$")
}
