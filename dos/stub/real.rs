//! Calls to real mode, and its memory.

use core::ptr;

use sb16_dos::dpmi::Registers;

use crate::Global;

unsafe extern "C" {
    safe static host_segment: Global<u16>;
    safe static host_real_return: u8;
    fn host_call_real(call: &mut RealCall);
}

/// What real mode pops: its registers, a frame that leads to the handler, and one that leads back.
#[repr(C)]
pub struct RealCall {
    general: [u32; 8],
    /// ES, DS, FS and GS.
    segments: [u16; 4],
    frames: [[u16; 3]; 2],
}

/// A real-mode address, as the vectors hold it.
pub type FarPointer = [u16; 2];

/// The real-mode address of the stub's `code`.
pub fn pointer_to(code: *const u8) -> FarPointer {
    [code.addr() as u16, host_segment.get()]
}

/// A pointer to the linear address `linear`.
pub fn near<T>(linear: u32) -> *mut T {
    let base = u32::from(host_segment.get()) << 4;
    ptr::with_exposed_provenance_mut(linear.wrapping_sub(base) as usize)
}

/// The handler of a real-mode interrupt.
pub fn vector(number: u8) -> FarPointer {
    // SAFETY: the vectors are the first kilobyte of memory.
    unsafe { near::<FarPointer>(4 * u32::from(number)).read_volatile() }
}

/// # Safety
/// `handler` must be one for that interrupt, until it is replaced.
pub unsafe fn set_vector(number: u8, handler: FarPointer) {
    // SAFETY: as for `vector`, and the caller's promise.
    unsafe { near::<FarPointer>(4 * u32::from(number)).write_volatile(handler) }
}

/// Runs `handler` as an interrupt, with interrupts off.
pub fn run([offset, segment]: FarPointer, registers: &mut Registers) {
    /// The results of arithmetic.
    const STATUS_FLAGS: u16 = 0x08D5;
    /// Under VCPI, real mode expects to have I/O privilege.
    const IO_PRIVILEGE: u16 = 0x3000;
    let Registers { edi, esi, ebp, ebx, edx, ecx, eax, es, ds, others, .. } = *registers;
    let flags = registers.flags & STATUS_FLAGS | IO_PRIVILEGE;
    let [back, home] = pointer_to(&host_real_return);
    let mut call = RealCall {
        general: [edi, esi, ebp, 0, ebx, edx, ecx, eax],
        segments: [es, ds, others[0], others[1]],
        frames: [[offset, segment, flags], [back, home, flags]],
    };
    // SAFETY: real mode reaches none of the host's memory but its stack.
    unsafe { host_call_real(&mut call) };
    let RealCall { general: [edi, esi, ebp, _, ebx, edx, ecx, eax], segments, frames } = call;
    let ([es, ds, ..], flags) = (segments, frames[1][2]);
    *registers = Registers { edi, esi, ebp, ebx, edx, ecx, eax, flags, es, ds, ..*registers };
}

/// The registers for a call that takes only AX and DX, with DS at the stub.
pub fn arguments(ax: u16, dx: u16) -> Registers {
    Registers { eax: ax.into(), edx: dx.into(), ds: host_segment.get(), ..Registers::default() }
}

/// Runs such a call as the interrupt `number`.
pub fn call(number: u8, ax: u16, dx: u16) -> Registers {
    let mut registers = arguments(ax, dx);
    run(vector(number), &mut registers);
    registers
}
