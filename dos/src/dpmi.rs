//! The functions of DPMI 0.9 that are used, by interrupt 31h.

use core::arch::asm;
use core::ops::Range;

use crate::Error;

/// The numbers of the functions.
#[expect(missing_docs, reason = "the names are the specification's")]
pub mod function {
    pub const ALLOCATE_DESCRIPTORS: u16 = 0x0000;
    pub const FREE_DESCRIPTOR: u16 = 0x0001;
    pub const GET_BASE: u16 = 0x0006;
    pub const SET_BASE: u16 = 0x0007;
    pub const SET_LIMIT: u16 = 0x0008;
    pub const SET_RIGHTS: u16 = 0x0009;
    pub const CREATE_ALIAS: u16 = 0x000A;
    pub const ALLOCATE_DOS_MEMORY: u16 = 0x0100;
    pub const FREE_DOS_MEMORY: u16 = 0x0101;
    pub const SET_EXCEPTION_HANDLER: u16 = 0x0203;
    pub const GET_VECTOR: u16 = 0x0204;
    pub const SET_VECTOR: u16 = 0x0205;
    pub const REAL_INTERRUPT: u16 = 0x0300;
    pub const GET_VERSION: u16 = 0x0400;
    pub const GET_FREE_MEMORY: u16 = 0x0500;
    pub const ALLOCATE_MEMORY: u16 = 0x0501;
    pub const LOCK: u16 = 0x0600;
    pub const UNLOCK: u16 = 0x0601;
}

/// The registers that a function takes and gives.
#[derive(Clone, Copy, Default)]
pub(crate) struct Call {
    pub eax: u32,
    pub ebx: u32,
    pub ecx: u32,
    pub edx: u32,
    pub esi: u32,
    pub edi: u32,
}

impl Call {
    /// # Safety
    /// What the function does with these values must leave the program's memory and segments sound.
    pub unsafe fn make(mut self, function: u16) -> Result<Self, Error> {
        let has_failed: u32;
        // SAFETY: the caller's promise. ESI is the compiler's own, and is put back.
        unsafe {
            asm!(
                "push esi",
                "mov esi, eax",
                "shr eax, 16",
                "int 0x31",
                "sbb edi, edi",
                "pop esi",
                inout("eax") u32::from(function) << 16 | self.esi & 0xFFFF => self.eax,
                inout("ebx") self.ebx,
                inout("ecx") self.ecx,
                inout("edx") self.edx,
                inout("edi") self.edi => has_failed,
            );
        }
        if has_failed == 0 { Ok(self) } else { Err(Error::Refused(function)) }
    }
}

/// The processor's registers in real mode, as DPMI lays them out.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[expect(missing_docs, reason = "the names are the processor's")]
pub struct Registers {
    pub edi: u32,
    pub esi: u32,
    pub ebp: u32,
    pub reserved: u32,
    pub ebx: u32,
    pub edx: u32,
    pub ecx: u32,
    pub eax: u32,
    pub flags: u16,
    pub es: u16,
    pub ds: u16,
    /// FS, GS, IP, CS, SP and SS. With a stack of zero, the host lends one.
    pub others: [u16; 6],
}

impl Registers {
    /// Whether the carry flag is set, which is how DOS and the BIOS report failure.
    pub fn has_carry(&self) -> bool {
        self.flags & 1 != 0
    }

    /// Runs the real-mode interrupt `vector` with these registers, and gives what it leaves in them.
    ///
    /// # Safety
    /// What it does must leave the program's memory sound.
    #[inline(never)]
    pub unsafe fn interrupt(mut self, vector: u8) -> Self {
        let edi = (&raw mut self).expose_provenance() as u32;
        let call = Call { ebx: vector.into(), edi, ..Call::default() };
        // SAFETY: the caller's promise. The host writes only to the registers.
        if unsafe { call.make(function::REAL_INTERRUPT) }.is_err() {
            self.flags |= 1;
        }
        self
    }
}

/// A block of memory under 1 MB, which real-mode code can reach.
#[derive(Debug)]
pub struct DosMemory {
    segment: u16,
    selector: u16,
}

impl DosMemory {
    /// DOS takes it back when the program ends.
    pub fn allocate(bytes: usize) -> Result<Self, Error> {
        let paragraphs = u16::try_from(bytes.div_ceil(16).max(1)).map_err(|_| Error::DosMemory)?;
        let call = Call { ebx: paragraphs.into(), ..Call::default() };
        // SAFETY: it takes only memory that is free.
        let block =
            unsafe { call.make(function::ALLOCATE_DOS_MEMORY) }.map_err(|_| Error::DosMemory)?;
        Ok(Self { segment: block.eax as u16, selector: block.edx as u16 })
    }

    /// Where it starts, as real mode names it.
    pub fn segment(&self) -> u16 {
        self.segment
    }

    /// Its linear address.
    pub fn address(&self) -> usize {
        usize::from(self.segment) << 4
    }

    /// # Safety
    /// Nothing may use the memory again.
    pub unsafe fn free(self) {
        let call = Call { edx: self.selector.into(), ..Call::default() };
        // SAFETY: the caller's promise.
        let _is_freed_at_exit = unsafe { call.make(function::FREE_DOS_MEMORY) };
    }
}

/// Keeps the linear addresses `range` in memory, as all that an interrupt handler touches must be.
pub fn lock(range: Range<usize>) -> Result<(), Error> {
    // SAFETY: this changes no contents.
    unsafe { region(range).make(function::LOCK) }.map(drop).map_err(|_| Error::Lock)
}

/// Undoes [`lock`].
///
/// # Safety
/// No interrupt handler may touch the memory again.
pub unsafe fn unlock(range: Range<usize>) {
    // SAFETY: the caller's promise.
    let _is_unlocked_at_exit = unsafe { region(range).make(function::UNLOCK) };
}

fn region(range: Range<usize>) -> Call {
    let (start, bytes) = (range.start as u32, range.len() as u32);
    Call { ebx: start >> 16, ecx: start, esi: bytes >> 16, edi: bytes, ..Call::default() }
}

/// An address in protected mode, laid out for a far call.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct FarPointer {
    pub offset: u32,
    pub selector: u32,
}

impl FarPointer {
    /// Of code in this program.
    pub fn to_code(offset: usize) -> Self {
        let selector: u32;
        // SAFETY: it only reads a register.
        unsafe { asm!("mov {}, cs", out(reg) selector, options(nomem, nostack)) };
        Self { offset: offset as u32, selector: selector & 0xFFFF }
    }

    /// Makes it the handler of the interrupt or exception `number`, by `function`.
    ///
    /// # Safety
    /// It must be such a handler.
    pub unsafe fn install(self, function: u16, number: u8) -> Result<(), Error> {
        let call =
            Call { ebx: number.into(), ecx: self.selector, edx: self.offset, ..Call::default() };
        // SAFETY: the caller's promise.
        unsafe { call.make(function) }.map(drop)
    }
}

/// Has the code at `handler` called for the processor's exception `number`.
///
/// # Safety
/// It must take the frame that DPMI lays down, and be locked.
pub unsafe fn set_exception_handler(number: u8, handler: usize) -> Result<(), Error> {
    // SAFETY: the caller's promise.
    unsafe { FarPointer::to_code(handler).install(function::SET_EXCEPTION_HANDLER, number) }
}
