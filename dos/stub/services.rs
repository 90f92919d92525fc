//! What the host does for its client: the start, and the functions of interrupt 31h.

use sb16_dos::dpmi::{Registers, function};

use crate::descriptors::{self, CODE_16, DATA_32, Descriptor};
use crate::interrupts::{self, EXCEPTION_HANDLERS, Frame, MASTER_VECTOR, SLAVE_VECTOR, Stack};
use crate::{memory, real};

/// What the client's call of the mode switch has left on its stack.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Caller {
    ds: u16,
    general: [u32; 8],
    ip: u16,
    cs: u16,
}

/// Gives the client selectors in place of its segments, and the stack to go on with.
pub extern "C" fn start_client(ss: u32, sp: u32) -> u64 {
    const INTERRUPTS_ON: u32 = 0x0200;
    interrupts::install();
    memory::take();

    // SAFETY: `switch.s` has pushed it there.
    let caller = unsafe { real::near::<Caller>(((ss & 0xFFFF) << 4) + sp).read() };
    let selector = |segment, rights| {
        Descriptor::for_segment(segment, 0x1_0000, rights).map_or(0, Descriptor::selector)
    };
    let [edi, esi, ebp, _, ebx, edx, ecx, eax] = caller.general;
    let psp = real::call(0x21, 0x6200, 0).ebx as u16;
    let (cs, ds) = (selector(caller.cs, CODE_16), selector(caller.ds, DATA_32) as u16);
    let (es, eip, eflags) = (selector(psp, DATA_32) as u16, caller.ip.into(), INTERRUPTS_ON);
    let frame =
        Frame { es, ds, edi, esi, ebp, ebx, edx, ecx, eax, eip, cs, eflags, ..Frame::default() };
    let stack = Stack { esp: sp + size_of::<Caller>() as u32, ss: selector(ss as u16, DATA_32) };
    stack.push(frame).to_resume()
}

/// Gives `None` if the function fails, or is not one of those that the host has.
pub fn serve(frame: &mut Frame) -> Option<()> {
    let join = |high: u32, low: u32| high << 16 | low & 0xFFFF;
    let (number, cx_dx) = (frame.ebx as u8, join(frame.ecx, frame.edx));
    let (descriptor, handler) = (Descriptor::of(frame.ebx), [frame.edx, frame.ecx & 0xFFFF]);
    let buffer = descriptors::base(frame.es.into()).wrapping_add(frame.edi);
    match frame.eax as u16 {
        function::ALLOCATE_DESCRIPTORS if frame.ecx as u16 == 1 => {
            set(&mut frame.eax, Descriptor::allocate()?.selector());
        }
        function::FREE_DESCRIPTOR => descriptor?.free(),
        function::GET_BASE => {
            let base = descriptors::base(descriptor?.selector());
            set(&mut frame.ecx, base >> 16);
            set(&mut frame.edx, base);
        }
        function::SET_BASE => descriptor?.set_base(cx_dx),
        function::SET_LIMIT => descriptor?.set_limit(cx_dx),
        function::SET_RIGHTS => descriptor?.set_rights(frame.ecx as u16),
        function::CREATE_ALIAS => set(&mut frame.eax, descriptor?.alias()?.selector()),
        function::ALLOCATE_DOS_MEMORY => allocate_dos_memory(frame)?,
        function::FREE_DOS_MEMORY => {
            let block = Descriptor::of(frame.edx)?;
            let es = (descriptors::base(frame.edx) >> 4) as u16;
            real::run(real::vector(0x21), &mut Registers { es, ..real::arguments(0x4900, 0) });
            block.free();
        }
        function::SET_EXCEPTION_HANDLER => {
            EXCEPTION_HANDLERS.get(usize::from(number))?.set(handler)
        }
        function::GET_VECTOR => {
            let [offset, selector] = interrupts::irq_handler(interrupts::line_of(number)?);
            frame.edx = offset;
            set(&mut frame.ecx, selector);
        }
        function::SET_VECTOR => interrupts::set_irq_handler(interrupts::line_of(number)?, handler),
        // SAFETY: the client has put them there. It need not have room for Rust's padding.
        function::REAL_INTERRUPT => unsafe {
            const BYTES: usize = 50;
            let mut registers = Registers::default();
            real::near::<u8>(buffer).copy_to((&raw mut registers).cast(), BYTES);
            real::run(real::vector(number), &mut registers);
            real::near::<u8>(buffer).copy_from((&raw const registers).cast(), BYTES);
        },
        function::GET_VERSION => {
            const VERSION_0_90: u32 = 90;
            set(&mut frame.eax, VERSION_0_90);
            set(&mut frame.edx, u16::from_le_bytes([SLAVE_VECTOR, MASTER_VECTOR]).into());
        }
        function::GET_FREE_MEMORY => {
            // Only the largest block need be known.
            let mut figures = [u32::MAX; 12];
            figures[0] = memory::free_bytes();
            // SAFETY: the client has given the room.
            unsafe { real::near::<[u32; 12]>(buffer).write_unaligned(figures) };
        }
        function::ALLOCATE_MEMORY => {
            let address = memory::allocate(join(frame.ebx, frame.ecx))?;
            set(&mut frame.ebx, address >> 16);
            set(&mut frame.ecx, address);
        }
        // No memory is ever paged out.
        function::LOCK | function::UNLOCK => {}
        _ => return None,
    }
    Some(())
}

fn allocate_dos_memory(frame: &mut Frame) -> Option<()> {
    let paragraphs = frame.ebx & 0xFFFF;
    let mut dos = Registers { ebx: paragraphs, ..real::arguments(0x4800, 0) };
    real::run(real::vector(0x21), &mut dos);
    // The segment, or else the error and the most that there is.
    set(&mut frame.eax, dos.eax);
    if dos.has_carry() {
        set(&mut frame.ebx, dos.ebx);
        return None;
    }
    set(
        &mut frame.edx,
        Descriptor::for_segment(dos.eax as u16, 16 * paragraphs, DATA_32)?.selector(),
    );
    Some(())
}

/// Sets a 16-bit register, and keeps the upper half.
fn set(register: &mut u32, value: u32) {
    *register = *register & !0xFFFF | value & 0xFFFF;
}
