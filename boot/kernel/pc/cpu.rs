//! Which processor this is, and the care of its vector registers. `SB16.EXE` shares this file.

use sb16::signal::{CpuPath, Loops};
use x86::bits32::eflags::{self, EFlags};

/// The processor, with whatever vector unit it has switched on.
#[derive(Clone, Copy)]
pub struct Cpu {
    family: u32,
    path: CpuPath,
}

impl Cpu {
    /// Finds out step by step, using no instruction before it is known to exist.
    pub fn detect() -> Self {
        const MMX: u32 = 1 << 23;
        const FXSR_SSE_SSE2: u32 = 0b111 << 24;
        let without_vectors = |family| Self { family, path: CpuPath::Scalar };

        if !can_toggle(EFlags::FLAGS_AC) {
            return without_vectors(3);
        }
        // SAFETY: CPUID exists wherever the ID flag can be toggled.
        if !can_toggle(EFlags::FLAGS_ID) || unsafe { guarded::cpuid(0) }.eax == 0 {
            return without_vectors(4);
        }
        // SAFETY: as above, and leaf 0 says that there is a leaf 1.
        let guarded::Leaf { eax: signature, edx: features } = unsafe { guarded::cpuid(1) };
        let family = signature >> 8 & 0xF;
        if features & MMX == 0 {
            return without_vectors(family);
        }
        if super::PLATFORM.has_dos {
            // Under DOS the units are the DPMI host's to switch on. Only MMX can be seen to be on.
            let path = if emulates_fpu() { CpuPath::Scalar } else { CpuPath::Mmx };
            return Self { family, path };
        }
        // SAFETY: MMX implies an FPU.
        unsafe { guarded::enable_mmx() };
        if features & FXSR_SSE_SSE2 != FXSR_SSE_SSE2 {
            return Self { family, path: CpuPath::Mmx };
        }
        // SAFETY: FXSR implies CR4 and its OSFXSR bit.
        unsafe { guarded::enable_sse() };
        Self { family, path: CpuPath::Sse2 }
    }

    pub fn name(self) -> &'static str {
        match self.family {
            3 => "386",
            4 => "486",
            5 => "Pentium class",
            _ => "Pentium Pro or later",
        }
    }

    /// The fastest loops that the mixer can run here.
    pub fn loops(self) -> Loops {
        // SAFETY: `detect` found and enabled the unit.
        unsafe { Loops::new_unchecked(self.path) }
    }

    /// Runs `work`, and then puts the FPU and vector registers back as they were.
    pub fn preserving_vectors(self, work: impl FnOnce()) {
        let mut state = guarded::State::uninit();
        // SAFETY: `detect` found and enabled the unit that each arm saves and restores.
        unsafe {
            match self.path {
                CpuPath::Mmx => guarded::save_mmx(&mut state),
                CpuPath::Sse2 => guarded::save_sse(&mut state),
                _ => {}
            }
            work();
            match self.path {
                CpuPath::Mmx => guarded::restore_mmx(&state),
                CpuPath::Sse2 => guarded::restore_sse(&state),
                _ => {}
            }
        }
    }
}

/// Whether the processor is the one that QEMU emulates.
pub(super) fn is_qemu() -> bool {
    const HYPERVISOR_LEAF: u32 = 0x4000_0000;
    /// The last four letters of its name, "TCGTCGTCGTCG".
    const NAME_END: u32 = u32::from_le_bytes(*b"GTCG");
    // SAFETY: CPUID exists wherever the ID flag can be toggled, and takes any leaf.
    can_toggle(EFlags::FLAGS_ID) && unsafe { guarded::cpuid(HYPERVISOR_LEAF) }.edx == NAME_END
}

fn emulates_fpu() -> bool {
    const EMULATE_COPROCESSOR: u32 = 1 << 2;
    let status: u32;
    // SAFETY: it only reads the low half of CR0, which any ring may.
    unsafe { core::arch::asm!("smsw {:x}", out(reg) status, options(nomem, nostack)) };
    status & EMULATE_COPROCESSOR != 0
}

fn can_toggle(flag: EFlags) -> bool {
    super::interrupts::without(|| {
        // SAFETY: neither flag acts on aligned accesses, and the flags are put back.
        unsafe {
            let before = eflags::read();
            eflags::set(before ^ flag);
            let after = eflags::read();
            eflags::set(before);
            (before ^ after).contains(flag)
        }
    })
}

/// Instructions that a 386 lacks; callers must know that the processor has them. The build's scan
/// exempts this module by name, so nothing in it may be inlined.
mod guarded {
    use core::arch::asm;
    use core::mem::MaybeUninit;

    use x86::controlregs::{Cr0, Cr4};

    /// Room for FXSAVE's 512 bytes or FNSAVE's 108.
    #[repr(align(16))]
    pub struct Registers(#[expect(dead_code, reason = "only the processor reads it")] [u8; 512]);
    pub type State = MaybeUninit<Registers>;

    pub struct Leaf {
        pub eax: u32,
        pub edx: u32,
    }

    #[inline(never)]
    pub unsafe fn cpuid(leaf: u32) -> Leaf {
        let (eax, edx);
        // SAFETY: the caller's promise.
        unsafe {
            asm!("cpuid", inout("eax") leaf => eax, out("ebx") _, out("ecx") _, out("edx") edx);
        }
        Leaf { eax, edx }
    }

    #[inline(never)]
    pub unsafe fn enable_mmx() {
        let traps = Cr0::CR0_EMULATE_COPROCESSOR | Cr0::CR0_TASK_SWITCHED;
        // SAFETY: the caller's promise.
        unsafe {
            let cr0: usize;
            asm!("mov {}, cr0", out(reg) cr0);
            asm!("mov cr0, {}", "fninit", in(reg) cr0 & !traps.bits());
        }
    }

    #[inline(never)]
    pub unsafe fn enable_sse() {
        // SAFETY: the caller's promise.
        unsafe {
            asm!("mov {0}, cr4", "or {0}, {1}", "mov cr4, {0}", out(reg) _, const Cr4::CR4_ENABLE_SSE.bits());
        }
    }

    #[inline(never)]
    pub unsafe fn save_mmx(state: &mut State) {
        // SAFETY: the caller's promise; `state` is large enough.
        unsafe { asm!("fnsave [{}]", in(reg) state) };
    }

    #[inline(never)]
    pub unsafe fn restore_mmx(state: &State) {
        // SAFETY: the caller's promise, and that `save_mmx` filled `state`.
        unsafe { asm!("frstor [{}]", in(reg) state) };
    }

    #[inline(never)]
    pub unsafe fn save_sse(state: &mut State) {
        // SAFETY: the caller's promise; `state` is large enough and aligned.
        unsafe { asm!("fxsave [{}]", in(reg) state) };
    }

    #[inline(never)]
    pub unsafe fn restore_sse(state: &State) {
        // SAFETY: the caller's promise, and that `save_sse` filled `state`.
        unsafe { asm!("fxrstor [{}]", in(reg) state) };
    }
}
