//! The interrupt descriptor table, the interrupt flag, and the way from a vector to its handler.

use core::arch::{asm, global_asm};
use core::array;
use core::sync::atomic::{AtomicU16, Ordering::Relaxed};

use x86::bits32::eflags::{self, EFlags};
use x86::dtables::{self, DescriptorTablePointer};

use super::entry::CODE_SELECTOR;
use super::{Lock, pic};

/// The vector of IRQ 0: the first that the processor does not keep for exceptions.
const FIRST_VECTOR: u8 = 32;
const LINES: usize = 16;
const VECTORS: usize = FIRST_VECTOR as usize + LINES;
const STUB_BYTES: usize = 16;
/// One bit for each exception that comes with an error code.
const HAS_ERROR_CODE: u32 = 1 << 8 | 0b1_1111 << 10 | 1 << 17 | 1 << 21;

/// Called with interrupts off, after the controllers have had their end-of-interrupt.
type Handler = fn();

static TABLE: Lock<[u64; VECTORS]> = Lock::new([0; VECTORS]);
static HANDLERS: Lock<[Option<Handler>; LINES]> = Lock::new([None; LINES]);
static FIRED: AtomicU16 = AtomicU16::new(0);

// One stub per vector completes a `Frame`; the common part aligns the stack to 16 bytes.
global_asm!(
    ".pushsection .text.interrupt_stubs, \"ax\"",
    ".balign {stub_bytes}",
    ".global interrupt_stubs",
    ".type interrupt_stubs, @function",
    "interrupt_stubs:",
    ".set .Lvector, 0",
    ".rept {vectors}",
    "    .if (({has_error_code} >> .Lvector) & 1) == 0",
    "    pushl $0",
    "    .endif",
    "    pushl $.Lvector",
    "    jmp .Lcommon",
    "    .balign {stub_bytes}, 0xCC",
    "    .set .Lvector, .Lvector + 1",
    ".endr",
    ".Lcommon:",
    "    pushal",
    "    cld",
    "    movl %esp, %ebx",
    "    andl $-16, %esp",
    "    subl $12, %esp",
    "    pushl %ebx",
    "    call {dispatch}",
    "    movl %ebx, %esp",
    "    popal",
    "    addl $8, %esp",
    "    iretl",
    ".size interrupt_stubs, . - interrupt_stubs",
    ".popsection",
    stub_bytes = const STUB_BYTES,
    vectors = const VECTORS,
    has_error_code = const HAS_ERROR_CODE,
    dispatch = sym dispatch,
    options(att_syntax),
);

/// The state of the interrupted code, as it lies on the stack.
#[repr(C)]
pub struct Frame {
    /// EDI, ESI, EBP, ESP, EBX, EDX, ECX and EAX.
    pub registers: [u32; 8],
    pub vector: u32,
    pub error_code: u32,
    pub eip: u32,
}

extern "C" fn dispatch(frame: &Frame) {
    let Some(line) = (frame.vector as u8).checked_sub(FIRST_VECTOR) else {
        crate::crash::exception(frame)
    };
    if !pic::accept(line) {
        return;
    }
    FIRED.store(FIRED.load(Relaxed) | 1 << line, Relaxed);
    match HANDLERS.try_with(|all| *all.get(usize::from(line))?).flatten() {
        Some(handler) => handler(),
        // Nobody will quieten the device, and a level-triggered line would fire for ever.
        None => pic::mask(line),
    }
}

/// The lines that have fired since the last call, with bit n for line n. Spurious ones have not.
pub fn take_fired() -> u16 {
    without(|| FIRED.swap(0, Relaxed))
}

pub(super) fn install() {
    unsafe extern "C" {
        static interrupt_stubs: u8;
    }
    const PRESENT_INTERRUPT_GATE: u64 = 0x8E00;
    let table = TABLE.try_keep().expect("the table is installed once");
    *table = array::from_fn(|vector| {
        let stub = ((&raw const interrupt_stubs).addr() + vector * STUB_BYTES) as u64;
        (stub >> 16) << 48
            | PRESENT_INTERRUPT_GATE << 32
            | u64::from(CODE_SELECTOR) << 16
            | stub & 0xFFFF
    });
    // SAFETY: the table is static, and each of its gates leads to a stub.
    unsafe { dtables::lidt(&DescriptorTablePointer::new_from_slice(table)) };
}

/// Moves the IRQs off the exception vectors, and masks them all.
pub(super) fn remap() {
    const EDGE_TRIGGERED_CASCADED: u8 = 0x11;
    const MODE_8086: u8 = 0x01;
    for (controller, vector, wiring, mask) in [
        (pic::MASTER, FIRST_VECTOR, 1 << pic::CASCADE, !(1 << pic::CASCADE)),
        (pic::SLAVE, FIRST_VECTOR + 8, pic::CASCADE, !0),
    ] {
        controller.command.write(EDGE_TRIGGERED_CASCADED);
        for byte in [vector, wiring, MODE_8086, mask] {
            controller.data.write(byte);
        }
    }
}

/// Has `handler` called for each interrupt on `line`.
pub fn attach(line: u8, handler: Handler) {
    without(|| HANDLERS.try_with(|all| all[usize::from(line)] = Some(handler)));
    pic::unmask(line);
}

/// Only notes the interrupts on `line`, for [`take_fired`].
pub fn listen(line: u8) {
    pic::unmask(line);
}

/// Masks `line`, and forgets its handler.
pub fn detach(line: u8) {
    pic::mask(line);
    without(|| HANDLERS.try_with(|all| all[usize::from(line)] = None));
}

// These two are also compiler barriers, which the `x86` crate's are not promised to be.
pub fn enable() {
    // SAFETY: every vector has a handler, and shared data is atomic or behind a `Lock`.
    unsafe { asm!("sti", options(nostack)) };
}

pub fn disable() {
    // SAFETY: only delays interrupts.
    unsafe { asm!("cli", options(nostack)) };
}

/// Runs `work` with interrupts off.
pub fn without<R>(work: impl FnOnce() -> R) -> R {
    // SAFETY: reading the flags changes nothing.
    let were_enabled = unsafe { eflags::read() }.contains(EFlags::FLAGS_IF);
    disable();
    let result = work();
    if were_enabled {
        enable();
    }
    result
}

/// Sleeps until the next interrupt: a timer tick at the latest.
pub fn wait() {
    // SAFETY: only pauses the processor.
    unsafe { asm!("hlt", options(nostack)) };
}

/// Detaches every handler but the one for `kept`.
pub(super) fn keep_only(kept: u8) {
    without(|| {
        HANDLERS.try_with(|all| {
            *all = array::from_fn(|line| all[line].filter(|_| line == usize::from(kept)));
        })
    });
}

/// Resets the processor by leaving it no way to handle an exception.
pub(super) fn triple_fault() -> ! {
    // SAFETY: nothing runs after this.
    unsafe {
        dtables::lidt(&DescriptorTablePointer::<u64>::default());
        asm!("int3", options(noreturn));
    }
}
