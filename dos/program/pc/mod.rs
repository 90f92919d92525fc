//! The PC under DOS, by the names that the kernel gives its own. All of the program's `unsafe` is in here.

#![allow(unsafe_code)]

#[path = "../../../boot/kernel/pc/display.rs"]
#[expect(dead_code, reason = "under DOS the BIOS hides the cursor")]
mod adapter;
#[path = "../../../boot/kernel/pc/cpu.rs"]
#[expect(dead_code, reason = "only the kernel asks for QEMU")]
pub mod cpu;
pub mod display;
pub mod dos;
mod entry;
mod exit;
pub mod interrupts;
pub mod isa;
pub mod keyboard;
#[path = "../../../boot/kernel/pc/lock.rs"]
mod lock;
pub mod log;
pub mod low;
#[path = "../../../boot/kernel/pc/pci.rs"]
pub mod pci;
pub mod pit;
mod process;
#[path = "../../../boot/kernel/pc/keyboard.rs"]
#[expect(dead_code, reason = "only the kernel asks before its shell runs")]
mod scancodes;
#[path = "../../../boot/kernel/pc/string.rs"]
mod string;

pub use exit::{Level, crash};
use keyboard::on_control_key;
pub use lock::Lock;
pub use process::Process;
use sb16_boot::display::Platform;
pub use sb16_dos::pic;
use sb16_dos::{near, port};

pub const PLATFORM: Platform = Platform::DOS;

/// Runs `work` with the display and the keyboard taken from DOS.
pub fn with_console<R>(work: impl FnOnce() -> R) -> R {
    display::take();
    keyboard::take();
    let result = work();
    give_console_back();
    result
}

fn give_console_back() {
    keyboard::give_back();
    display::give_back();
}
