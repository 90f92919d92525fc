//! Sends each interrupt in protected mode to the client's handler, to a service, or to real mode.

use core::ptr;

use sb16_dos::dpmi::Registers;
use sb16_dos::pic;

use crate::real::{self, FarPointer};
use crate::{Global, descriptors, exit, fail, services};

/// Up to the last of the slave 8259's.
pub const VECTORS: usize = 0x78;
/// Where the BIOS has put the IRQs. They stay there, so the master's share their vectors with exceptions.
pub const MASTER_VECTOR: u8 = 0x08;
pub const SLAVE_VECTOR: u8 = 0x70;

const NON_MASKABLE: u8 = 2;
const LINES: usize = 16;
const EXCEPTIONS: usize = 16;
const STUB_BYTES: usize = 8;
const HOST_CODE: u32 = 0x08;

/// An offset and a selector. A selector of zero stands for none.
pub type Handler = [u32; 2];

pub static TABLE: [Global<u64>; VECTORS] = [const { Global::new(0) }; _];
pub static IRQ_HANDLERS: [Global<Handler>; LINES] = [const { Global::new([0; 2]) }; _];
pub static EXCEPTION_HANDLERS: [Global<Handler>; EXCEPTIONS] = [const { Global::new([0; 2]) }; _];
/// The real-mode handlers of the lines that the client has.
static DOS_HANDLERS: [Global<FarPointer>; LINES] = [const { Global::new([0; 2]) }; _];

unsafe extern "C" {
    safe static host_stubs: [[u8; STUB_BYTES]; VECTORS + LINES];
    safe static host_real_stubs: [[u8; STUB_BYTES]; LINES];
    safe static host_exception_return: u8;
}

/// The client's state, as it lies on the client's stack.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Frame {
    pub gs: u16,
    pub fs: u16,
    pub es: u16,
    pub ds: u16,
    pub edi: u32,
    pub esi: u32,
    pub ebp: u32,
    pub unused: u32,
    pub ebx: u32,
    pub edx: u32,
    pub ecx: u32,
    pub eax: u32,
    pub vector: u32,
    /// After an exception with an error code, that comes first, and these are one word on.
    pub eip: u32,
    pub cs: u32,
    pub eflags: u32,
}

/// The top of the client's stack.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Stack {
    pub esp: u32,
    pub ss: u32,
}

impl Stack {
    fn top<T>(self) -> *mut T {
        real::near(descriptors::base(self.ss).wrapping_add(self.esp))
    }

    pub fn push<T>(mut self, value: T) -> Self {
        self.esp -= size_of::<T>() as u32;
        // SAFETY: what lies under a stack's top is free.
        unsafe { self.top::<T>().write_unaligned(value) };
        self
    }

    /// As `switch.s` takes it: in EDX and EAX.
    pub fn to_resume(self) -> u64 {
        u64::from(self.ss) << 32 | u64::from(self.esp)
    }
}

pub fn install() {
    const PRESENT_INTERRUPT_GATE: u64 = 0x8E00;
    for (gate, stub) in TABLE.iter().zip(&host_stubs) {
        gate.set(PRESENT_INTERRUPT_GATE << 32 | u64::from(HOST_CODE << 16 | address(stub)));
    }
}

fn address<T>(code: &T) -> u32 {
    ptr::from_ref(code).addr() as u32
}

pub extern "C" fn interrupt(esp: u32, ss: u32) -> u64 {
    /// One bit for each exception that comes with an error code.
    const HAS_ERROR_CODE: u32 = 0b1_1111 << 10;
    let stack = Stack { esp, ss: ss & 0xFFFF };
    // SAFETY: `switch.s` has just pushed it.
    let mut frame = unsafe { stack.top::<Frame>().read_unaligned() };
    let vector = frame.vector as u8;
    // The stack as the processor left it.
    let interrupted = Stack { esp: esp + core::mem::offset_of!(Frame, eip) as u32, ..stack };
    let enter =
        |stack: Stack, [eip, cs]: Handler| stack.push(Frame { eip, cs, eflags: 0, ..frame });

    // IRQs 2 to 6 are told from the exceptions of the same vectors by being in service.
    let is_irq = |line: &usize| !(2..=6).contains(line) || pic::is_in_service(*line as u8);
    if let Some(line) = line_of(vector).filter(is_irq) {
        match IRQ_HANDLERS[line].get() {
            [_, 0] => real::run(real::vector(vector), &mut Registers::default()),
            handler => return enter(interrupted, handler).to_resume(),
        }
    } else if let Some(handler) = DOS_HANDLERS.get(usize::from(vector).wrapping_sub(VECTORS)) {
        real::run(handler.get(), &mut Registers::default());
    } else if vector == NON_MASKABLE {
        real::run(real::vector(vector), &mut Registers::default());
    } else if let Some(handler) = EXCEPTION_HANDLERS.get(usize::from(vector)) {
        if handler.get()[1] == 0 {
            fail("The program has caused a processor exception.\r\n$");
        }
        let has_code = HAS_ERROR_CODE >> vector & 1 == 1;
        let stack = if has_code { interrupted } else { interrupted.push(0_u32) };
        let stack = stack.push([address(&host_exception_return), HOST_CODE]);
        return enter(stack, handler.get()).to_resume();
    } else {
        match (vector, frame.eax.to_le_bytes()) {
            (0x21, [level, 0x4C, ..]) => exit(level),
            // DJGPP's loader closes its file so, and reads no result.
            (0x21, [_, 0x3E, ..]) => {
                let mut close = Registers { ebx: frame.ebx, ..real::arguments(0x3E00, 0) };
                real::run(real::vector(0x21), &mut close);
            }
            (0x31, _) => {
                let has_failed = services::serve(&mut frame).is_none();
                frame.eflags = frame.eflags & !1 | u32::from(has_failed);
            }
            _ => fail("The program has called an interrupt that this DPMI host lacks.\r\n$"),
        }
        // SAFETY: it goes back where it was.
        unsafe { stack.top::<Frame>().write_unaligned(frame) };
    }
    stack.to_resume()
}

/// The IRQ line that has `vector`.
pub fn line_of(vector: u8) -> Option<usize> {
    (0..LINES).find(|&line| vector_of(line) == vector)
}

fn vector_of(line: usize) -> u8 {
    if line < 8 { MASTER_VECTOR + line as u8 } else { SLAVE_VECTOR + (line - 8) as u8 }
}

/// The client's handler, or else one that passes the IRQ on to DOS.
pub fn irq_handler(line: usize) -> Handler {
    match IRQ_HANDLERS[line].get() {
        [_, 0] => [address(&host_stubs[VECTORS + line]), HOST_CODE],
        handler => handler,
    }
}

/// The client gets the IRQ in real mode too, until it puts the host's own handler back.
pub fn set_irq_handler(line: usize, handler: Handler) {
    let (was_hooked, is_hooked) = (IRQ_HANDLERS[line].get()[1] != 0, handler[1] != HOST_CODE);
    IRQ_HANDLERS[line].set(if is_hooked { handler } else { [0; 2] });
    let real_handler = match (was_hooked, is_hooked) {
        (false, true) => {
            DOS_HANDLERS[line].set(real::vector(vector_of(line)));
            real::pointer_to(host_real_stubs[line].as_ptr())
        }
        (true, false) => DOS_HANDLERS[line].get(),
        _ => return,
    };
    // SAFETY: both are handlers for that line, and the host unhooks its own before it ends.
    unsafe { real::set_vector(vector_of(line), real_handler) };
}

pub fn unhook_all() {
    (0..LINES).for_each(|line| set_irq_handler(line, [0, HOST_CODE]));
}
