//! The steady inner loops for 8-bit samples, in the i386's own instructions.
//!
//! Their sums are the portable loop's, bit for bit. The compiler would spill registers, and choose
//! which factor of a product is the multiplier, whose size sets the time on a 386 or 486.
//!
//! In both, `esi` points to the sample's frame, `ebx` is the phase in Q32, and `edi` points to the
//! sums. The stack holds the step's fraction, the gain and the end of the sums.

#![allow(unsafe_code)]

use core::arch::asm;

use super::loops::Run;

/// One output frame, at a step below 1. The gain is applied once for each frame of the sample:
/// `ebp` is that frame and `ecx` the rise to the next, both times the gain.
#[rustfmt::skip]
macro_rules! slow {
    ($load:literal, $middle:literal, $offset:literal) => {
        concat!(
            "mov edx, ebx\n",
            "shr edx, 25\n",
            "mov eax, ecx\n",
            "imul eax, edx\n",
            "add eax, ebp\n",
            "add [edi + ", $offset, "], eax\n",
            "add ebx, [esp]\n",
            "jnc 9f\n",
            $load, " eax, byte ptr [esi + 1]\n",
            "shl ecx, 7\n",
            "add ebp, ecx\n",
            $load, " ecx, byte ptr [esi + 2]\n",
            "inc esi\n",
            "sub ecx, eax\n",
            "imul ecx, [esp + 4]\n",
            "9:",
        )
    };
}

/// One output frame, at any step. `ebp` is the step's whole part.
#[rustfmt::skip]
macro_rules! fast {
    ($load:literal, $middle:literal, $offset:literal) => {
        concat!(
            "mov edx, ebx\n",
            "shr edx, 25\n",
            $load, " eax, byte ptr [esi]\n",
            $load, " ecx, byte ptr [esi + 1]\n",
            "sub ecx, eax\n",
            "shl eax, 7\n",
            "imul ecx, edx\n",
            "lea eax, [eax + ecx - 128 * ", $middle, "]\n",
            "imul eax, [esp + 4]\n",
            "add [edi + ", $offset, "], eax\n",
            "add ebx, [esp]\n",
            "adc esi, ebp",
        )
    };
}

/// What the loops load, in the order that they do.
#[repr(C)]
struct Start {
    frame: *const u8,
    ebp: i32,
    end: *mut i32,
    gain_q10: i32,
    step_q32: u32,
    phase_q32: u32,
    ecx: i32,
    /// Each turn takes four frames. The first starts here, and passes over `passed` of them.
    turn: *mut i32,
    passed: usize,
}

/// `$load` widens a byte of the sample, whose silence is `$middle`.
macro_rules! turns {
    ($frame:ident, $load:literal, $middle:literal, $start:expr) => {
        asm!(
            "push esi",
            "push ebp",
            "mov esi, [eax]",
            "mov ebp, [eax + 4]",
            "push dword ptr [eax + 8]",
            "push dword ptr [eax + 12]",
            "push dword ptr [eax + 16]",
            "mov ebx, [eax + 20]",
            "mov ecx, [eax + 24]",
            "mov edi, [eax + 28]",
            "cmp dword ptr [eax + 32], 2",
            "ja 5f",
            "je 4f",
            "cmp dword ptr [eax + 32], 0",
            "jne 3f",
            "2:",
            $frame!($load, $middle, 0),
            "3:",
            $frame!($load, $middle, 8),
            "4:",
            $frame!($load, $middle, 16),
            "5:",
            $frame!($load, $middle, 24),
            "add edi, 32",
            "cmp edi, [esp + 8]",
            "jne 2b",
            "add esp, 12",
            "pop ebp",
            "pop esi",
            inout("eax") &raw const $start => _,
            out("ebx") _,
            out("ecx") _,
            out("edx") _,
            out("edi") _,
        )
    };
}

/// Adds a run to one bus. Returns `false` if the loops might read past the window's end.
pub(super) fn mix_one(
    window: &[u8],
    is_signed: bool,
    run: &Run,
    (bus, gain_q10): (usize, i32),
    sums: &mut [[i32; 2]],
) -> bool {
    let (whole_step, frames) = ((run.step_q24 >> 24) as usize, sums.len());
    let window = window.get((run.position_q24 >> 24) as usize..).unwrap_or_default();
    // The slow loop reads after each step, and the fast one before.
    let steps = frames.saturating_sub(usize::from(whole_step != 0)) as u64;
    let furthest_q24 = u64::from(run.position_q24 % (1 << 24)) + u64::from(run.step_q24) * steps;
    if frames == 0 || window.len() as u64 <= (furthest_q24 >> 24) + 1 {
        return false;
    }
    let passed = frames.wrapping_neg() % 4;
    let first = sums.as_mut_ptr().cast::<i32>().wrapping_add(bus & 1);
    let mut start = Start {
        frame: window.as_ptr(),
        ebp: whole_step as i32,
        end: first.wrapping_add(2 * frames),
        gain_q10,
        step_q32: run.step_q24 << 8,
        phase_q32: run.position_q24 << 8,
        ecx: 0,
        turn: first.wrapping_sub(2 * passed),
        passed,
    };
    if let (0, &[this, next, ..]) = (whole_step, window) {
        let [this, next] = [this, next].map(|b| (b ^ if is_signed { 0 } else { 0x80 }) as i8);
        start.ebp = (i32::from(this) * gain_q10) << 7;
        start.ecx = (i32::from(next) - i32::from(this)) * gain_q10;
    }
    // SAFETY: a loop adds to one word of each of `sums`, as it enters its first turn `passed`
    // frames in and stops at their end. It reads no further than the byte after `furthest_q24`,
    // which `window` was checked to hold. It restores `esi`, `ebp` and the stack.
    unsafe {
        match (whole_step, is_signed) {
            (0, true) => turns!(slow, "movsx", 0, start),
            (0, false) => turns!(slow, "movzx", 128, start),
            (_, true) => turns!(fast, "movsx", 0, start),
            (_, false) => turns!(fast, "movzx", 128, start),
        }
    }
    true
}
