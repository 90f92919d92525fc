//! The PC under the kernel. All of the kernel's `unsafe` is in here.

#![allow(unsafe_code)]

pub mod cpu;
pub mod display;
mod entry;
pub mod interrupts;
pub mod isa;
pub mod keyboard;
mod lock;
pub mod log;
mod memory;
pub mod pci;
pub mod pic;
pub mod pit;
mod port;
mod qemu;
mod restart;
mod serial;
mod string;

use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use lock::Lock;
pub use memory::Memory;
use restart::on_control_key;
use sb16_boot::display::Platform;

pub const PLATFORM: Platform = Platform::BARE;

/// A pointer to a physical address under 1 MB.
fn near<T>(address: usize) -> *mut T {
    core::ptr::with_exposed_provenance_mut(address)
}

/// Brings up the interrupt controllers, timer, keyboard, log and display, and enables interrupts.
fn start() {
    interrupts::install();
    interrupts::remap();
    serial::start();
    display::start();
    qemu::detect();
    pit::start();
    keyboard::start();
    interrupts::enable();
}

/// Stops the sound, runs `report` with the display and the log at its disposal, and then answers
/// only Ctrl-Alt-Del.
pub fn halt(report: impl FnOnce()) -> ! {
    static IS_HALTING: AtomicBool = AtomicBool::new(false);
    interrupts::disable();
    // A second crash, within `report`, must not start it again.
    if !IS_HALTING.swap(true, Relaxed) {
        isa::silence();
        interrupts::keep_only(keyboard::IRQ);
        // SAFETY: this function never returns to the code that it interrupted.
        unsafe { serial::recover_log() };
        report();
    }
    interrupts::enable();
    loop {
        interrupts::wait();
    }
}
