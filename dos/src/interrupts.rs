//! Borrows IRQ lines from DOS, and gives them back as they were.
//!
//! Everything here, and all that a handler touches, must be [locked](crate::dpmi::lock).

use core::arch::{asm, global_asm};
use core::cell::Cell;
use core::ptr;

use crate::dpmi::{Call, FarPointer, function};
use crate::{Error, pic, segment};

const LINES: usize = 16;
const STUB_BYTES: usize = 8;
/// The mixer takes under 5 KB.
const STACK_BYTES: usize = 8 * 1024;
/// One handler may turn interrupts on, and be interrupted by another.
const MOST_NESTED: usize = 2;
/// What the entry pushes on the handler's stack: the stack to go back to, padding and the line.
const ENTRY_BYTES: usize = 16;

/// Called with interrupts off, after the controllers have had their end-of-interrupt.
pub type Handler = fn();

#[derive(Clone, Copy)]
struct Hook {
    vector: u8,
    /// DOS's handler, and whether it had the line masked.
    previous: FarPointer,
    was_masked: bool,
    handler: Option<Handler>,
}

struct State {
    hooks: [Cell<Option<Hook>>; LINES],
    fired: Cell<u16>,
    /// Under Windows the processor's flag does not show what `cli` has done, so this does.
    are_disabled: Cell<bool>,
}

// SAFETY: there is one processor, and the cells change only with interrupts off.
unsafe impl Sync for State {}

static STATE: State = State {
    hooks: [const { Cell::new(None) }; LINES],
    fired: Cell::new(0),
    are_disabled: Cell::new(false),
};

#[repr(C, align(16))]
struct Stacks([u8; MOST_NESTED * STACK_BYTES]);

static mut STACKS: Stacks = Stacks([0; _]);
/// The bytes of those that handlers have now.
static mut STACKS_TAKEN: usize = 0;

// A host enters on a stack of its own, and Rust needs SS to equal DS. If `dispatch` gives an
// address, the interrupt is passed on to that.
global_asm!(
    ".pushsection .text.irq_stubs, \"ax\"",
    ".balign {stub_bytes}",
    ".global irq_stubs, irq_leave",
    ".type irq_stubs, @function",
    "irq_stubs:",
    ".set .Lline, 0",
    ".rept {lines}",
    "    pushal",
    "    movb $.Lline, %al",
    "    jmp .Lirq_common",
    "    .balign {stub_bytes}, 0xCC",
    "    .set .Lline, .Lline + 1",
    ".endr",
    ".Lirq_common:",
    "    pushl %ds",
    "    pushl %es",
    "    movl %cs:{selector}, %ebx",
    "    movl %ebx, %ds",
    "    movl %ebx, %es",
    "    addl ${stack_bytes}, {taken}",
    "    movl {taken}, %esi",
    "    addl ${stacks}, %esi",
    "    movl %ss, %edx",
    "    movl %esp, %ecx",
    "    movl %ebx, %ss",
    "    movl %esi, %esp",
    "    pushl %edx",
    "    pushl %ecx",
    "    pushl %eax",
    "    pushl %eax",
    "    cld",
    "    call {dispatch}",
    "irq_leave:",
    "    subl ${stack_bytes}, {taken}",
    "    lssl 8(%esp), %esp",
    "    testl %eax, %eax",
    "    jz .Lirq_handled",
    "    pushfl",
    "    lcalll *(%eax)",
    ".Lirq_handled:",
    "    popl %es",
    "    popl %ds",
    "    popal",
    // Under Windows, IRET does not turn interrupts back on.
    "    sti",
    "    iretl",
    ".size irq_stubs, . - irq_stubs",
    ".popsection",
    lines = const LINES,
    stub_bytes = const STUB_BYTES,
    stack_bytes = const STACK_BYTES,
    selector = sym segment::SELECTOR,
    stacks = sym STACKS,
    taken = sym STACKS_TAKEN,
    dispatch = sym dispatch,
    options(att_syntax),
);

extern "C" fn dispatch(eax: u32) -> *const FarPointer {
    let line = eax as u8 % LINES as u8;
    let cell = &STATE.hooks[usize::from(line)];
    let Some(Hook { was_masked, handler, .. }) = cell.get() else { return ptr::null() };
    STATE.are_disabled.set(true);
    // A mouse or a disk that is only listened to still needs its own driver.
    let is_passed_on = handler.is_none() && !was_masked;
    if if is_passed_on { pic::is_real(line) } else { pic::accept(line) } {
        STATE.fired.set(STATE.fired.get() | 1 << line);
        match handler {
            Some(handler) => handler(),
            None if is_passed_on => {}
            // Nobody will quieten the device, and a level-triggered line would fire for ever.
            None => pic::mask(line),
        }
    }
    STATE.are_disabled.set(false);
    // SAFETY: the cell holds a hook, and does not change until the handler has returned.
    let hook = unsafe { (*cell.as_ptr()).as_ref() };
    hook.filter(|_| is_passed_on).map_or(ptr::null(), |hook| &hook.previous)
}

/// Has `handler` called for each interrupt on `line`. At most one handler may turn interrupts on,
/// and only with its own line masked.
pub fn attach(line: u8, handler: Handler) -> Result<(), Error> {
    hook(line, Some(handler))
}

/// Only notes the interrupts on `line`, for [`take_fired`].
pub fn listen(line: u8) -> Result<(), Error> {
    hook(line, None)
}

fn hook(line: u8, handler: Option<Handler>) -> Result<(), Error> {
    unsafe extern "C" {
        static irq_stubs: u8;
    }
    let line = line % LINES as u8;
    let cell = &STATE.hooks[usize::from(line)];
    without(|| {
        end_if_left_in_service(line);
        if let Some(hook) = cell.get() {
            cell.set(Some(Hook { handler, ..hook }));
            return Ok(());
        }
        let stub = (&raw const irq_stubs).addr() + usize::from(line) * STUB_BYTES;
        // SAFETY: the first two calls only read, and the stub is an interrupt handler.
        unsafe {
            let [slave, master, ..] =
                Call::default().make(function::GET_VERSION)?.edx.to_le_bytes();
            let vector = if line < 8 { master + line } else { slave + (line - 8) };
            let old = Call { ebx: vector.into(), ..Call::default() }.make(function::GET_VECTOR)?;
            let previous = FarPointer { offset: old.edx, selector: old.ecx & 0xFFFF };
            let was_masked = pic::controller_of(line).data.read() >> (line % 8) & 1 == 1;
            cell.set(Some(Hook { vector, previous, was_masked, handler }));
            FarPointer::to_code(stub).install(function::SET_VECTOR, vector)
        }
    })?;
    pic::unmask(line);
    Ok(())
}

/// Gives `line` back to DOS, with the handler and the mask that it had.
pub fn release(line: u8) {
    without(|| {
        let Some(hook) = STATE.hooks[usize::from(line) % LINES].take() else { return };
        end_if_left_in_service(line);
        // SAFETY: the host gave this handler.
        let _is_put_back_at_exit =
            unsafe { hook.previous.install(function::SET_VECTOR, hook.vector) };
        if hook.was_masked { pic::mask(line) } else { pic::unmask(line) }
    });
}

/// [Releases](release) every line.
pub fn release_all() {
    (0..LINES as u8).for_each(release);
    without(|| sb16::driver::IRQS.iter().copied().for_each(end_if_left_in_service));
}

/// MS-DOS answers IRQ 7 with a bare IRET, which blocks the line for good. Outside a handler no
/// interrupt can rightly be in service.
fn end_if_left_in_service(line: u8) {
    const SPECIFIC_END_OF_INTERRUPT: u8 = 0x60;
    if pic::is_in_service(line) {
        pic::controller_of(line).command.write(SPECIFIC_END_OF_INTERRUPT + line % 8);
        if line >= 8 {
            pic::MASTER.command.write(SPECIFIC_END_OF_INTERRUPT + pic::CASCADE);
        }
    }
}

/// The lines that have fired since the last call, with bit n for line n. Spurious ones have not.
pub fn take_fired() -> u16 {
    without(|| STATE.fired.take())
}

/// Within a handler, goes back at once to the code that it interrupted. Elsewhere, does nothing.
///
/// # Safety
/// What the handler has borrowed stays borrowed, and may be half changed.
pub unsafe fn abandon_handler() {
    // SAFETY: the handler's stack starts with what the entry pushed, which is all that leaving needs.
    unsafe {
        if STACKS_TAKEN != 0 {
            disable();
            STATE.are_disabled.set(false);
            let stack = (&raw const STACKS).addr() + STACKS_TAKEN - ENTRY_BYTES;
            asm!("mov esp, {}", "jmp irq_leave", in(reg) stack, in("eax") 0, options(noreturn));
        }
    }
}

/// Lets interrupts in.
pub fn enable() {
    STATE.are_disabled.set(false);
    // SAFETY: whatever handlers share is atomic, or changes only with interrupts off.
    unsafe { asm!("sti", options(nostack)) };
}

/// Holds them back.
pub fn disable() {
    // SAFETY: only delays interrupts.
    unsafe { asm!("cli", options(nostack)) };
    STATE.are_disabled.set(true);
}

/// Runs `work` with interrupts off.
pub fn without<R>(work: impl FnOnce() -> R) -> R {
    let were_disabled = STATE.are_disabled.get();
    disable();
    let result = work();
    if !were_disabled {
        enable();
    }
    result
}
