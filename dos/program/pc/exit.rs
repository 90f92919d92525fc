//! Every way out of the program. Each leaves the PC as DOS had it.

use core::arch::global_asm;
use core::fmt::Display;
use core::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};

use sb16_boot::text::clipped;
use sb16_dos::port::Port;
use sb16_dos::{dpmi, interrupts};

use super::{Lock, dos, isa, keyboard};

/// DOS's error level.
#[derive(Clone, Copy)]
pub enum Level {
    Success = 0,
    /// The card or a file is at fault.
    Failure = 1,
    /// The program cannot run here, or not with those arguments.
    Misuse = 2,
    Break = 3,
    Crash = 4,
}

/// The 8259s' masks. A BIOS masks a line that fires with no handler, as the card's may between sounds.
static MASKS: [(Port, AtomicU8); 2] =
    [(Port::new(0x21), AtomicU8::new(0)), (Port::new(0xA1), AtomicU8::new(0))];
static HAS_CRASHED: AtomicBool = AtomicBool::new(false);
static CAUSE: Lock<heapless::String<256>> = Lock::new(heapless::String::new());

const EXCEPTIONS: u8 = 15;
const STUB_BYTES: usize = 4;

// A handler cannot end the program, but it can send it elsewhere. It never comes back, so the
// registers are free.
global_asm!(
    ".pushsection .text.exception_stubs, \"ax\"",
    ".balign {stub_bytes}",
    ".global exception_stubs",
    ".type exception_stubs, @function",
    "exception_stubs:",
    ".set .Lexception, 0",
    ".rept {exceptions}",
    "    movb $.Lexception, %al",
    "    jmp .Ldivert",
    "    .set .Lexception, .Lexception + 1",
    ".endr",
    ".Ldivert:",
    "    movl $.Ldiverted, %edx",
    "    xchgl %edx, 12(%esp)",
    "    movw %cs, 16(%esp)",
    "    lretl",
    ".Ldiverted:",
    "    andl $-16, %esp",
    "    subl $8, %esp",
    "    pushl %edx",
    "    pushl %eax",
    "    cld",
    "    call {exception}",
    ".size exception_stubs, . - exception_stubs",
    ".popsection",
    stub_bytes = const STUB_BYTES,
    exceptions = const EXCEPTIONS,
    exception = sym exception,
    options(att_syntax),
);

extern "C" fn exception(eax: u32, eip: u32) -> ! {
    crate::crash::exception(eax & 0xFF, eip)
}

/// Notes what must be put back, and catches the processor's exceptions.
pub(super) fn prepare() {
    unsafe extern "C" {
        static exception_stubs: u8;
    }
    MASKS.iter().for_each(|(port, mask)| mask.store(port.read(), Relaxed));
    for number in [0, 1, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14] {
        let stub = (&raw const exception_stubs).addr() + usize::from(number) * STUB_BYTES;
        // SAFETY: the stub takes DPMI's frame, and all of the program is locked.
        let _the_host_would_end_it = unsafe { dpmi::set_exception_handler(number, stub) };
    }
}

/// Stops the sound, with `stop` on whatever is in `output`, and ends the program with `cause`.
pub fn crash<T>(cause: &dyn Display, output: &Lock<T>, stop: impl FnOnce(&mut T)) -> ! {
    interrupts::disable();
    // A second crash, within this, must not start it again.
    if !HAS_CRASHED.swap(true, Relaxed) {
        isa::mask_channels();
        CAUSE.try_with(|text| *text = clipped(cause));
        // SAFETY: code that crashed never runs again. If it was a handler, it was let in only
        // because the main loop did not have the value.
        unsafe { output.break_open() };
        output.try_with(stop);
        isa::silence_fm();
    }
    // SAFETY: the interrupt may have come in the midst of DOS, which cannot be called again then.
    // The main loop finds the mixer locked, and exits at its next wait.
    unsafe { interrupts::abandon_handler() };
    exit(Level::Crash)
}

/// Ends the program if a handler has crashed.
pub(super) fn check() {
    if HAS_CRASHED.load(Relaxed) {
        exit(Level::Crash);
    }
}

/// The card must have been stopped.
pub(super) fn exit(level: Level) -> ! {
    interrupts::release_all();
    MASKS.iter().for_each(|(port, mask)| port.write(mask.load(Relaxed)));
    interrupts::enable();
    super::give_console_back();
    isa::release();
    if HAS_CRASHED.load(Relaxed) {
        CAUSE.try_with(|cause| dos::print(&format_args!("{cause}\n")));
        dos::exit(Level::Crash as u8);
    }
    dos::exit(if keyboard::has_broken() { Level::Break } else { level } as u8)
}
