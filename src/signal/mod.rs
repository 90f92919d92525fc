//! Fixed-point arithmetic on blocks of samples, and the choice of loops that do it.
//!
//! | Value | Format |
//! |---|---|
//! | sample | `i16` |
//! | [`Gain`] as the caller gives it | Q16, 0 to 8 |
//! | gain as it is multiplied | Q11 in an `i16`, so unity is exact |
//! | sum | Q11 samples in an `i32`, carried into a second word before it can overflow |
//! | position between two samples | Q15 |

mod adder;
// Its intrinsics do not compile for a soft-float target, such as a kernel's.
#[cfg(all(feature = "x86", target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;
mod batch;
mod costs;
mod fir;
mod gain;
mod glide;
mod history;
#[cfg(all(feature = "x86", any(target_arch = "x86", target_arch = "x86_64")))]
mod i386;
pub(crate) mod lattice;
mod line;
mod loops;
mod low_pass;
pub(crate) mod math;
#[cfg(all(feature = "x86", any(target_arch = "x86", target_arch = "x86_64")))]
mod mmx;
mod near_unity;
mod pan;
mod pitch;
mod ramp;
mod resample;
mod scalar;
mod sinc;
mod slide;
#[cfg(all(feature = "x86", any(target_arch = "x86", target_arch = "x86_64")))]
mod sse2;
mod sum;
#[cfg(test)]
mod tests;
mod tween;
mod unrolled;

pub(crate) use adder::Adder;
pub(crate) use costs::LoopCosts;
pub(crate) use fir::{Fir, FirRamp, FirShape};
pub use gain::Gain;
pub(crate) use glide::MAX_SLIPS;
pub use history::History;
pub(crate) use line::{LINE_MARGIN, Line, LineState};
pub use loops::{CpuPath, Loops};
pub(crate) use low_pass::{Cutoff, LowPass};
pub use pan::Pan;
pub use pitch::Pitch;
pub use ramp::RAMP_FRAMES;
pub(crate) use ramp::Ramp;
pub use resample::Resample;
pub(crate) use sinc::{Kernel, KernelScratch, SINC_PHASE_BITS, SINC_RADIUS, WIDEST_SINC_RADIUS};
pub use slide::Slide;
pub(crate) use sum::{Sum, Totals};
pub(crate) use tween::{Tween, retimed, retimed_u32};

/// The frames that the mixer works on at once. Blocks start on multiples of this frame number.
pub const BLOCK_FRAMES: usize = 256;

/// One block of one channel.
pub type Block = [i16; BLOCK_FRAMES];

/// The fractional bits of a gain as it is multiplied, and so of a sum.
pub(crate) const GAIN_BITS: u32 = 11;

/// The fractional bits of a position between two samples.
pub(crate) const PHASE_BITS: u32 = 15;
pub(crate) const PHASE_ONE: u32 = 1 << PHASE_BITS;

/// The one place where a value is cut to 16 bits.
#[inline]
pub(crate) fn saturate(sample: i32) -> i16 {
    if i32::from(sample as i16) == sample {
        sample as i16
    } else {
        core::hint::cold_path();
        (sample >> 31) as i16 ^ i16::MAX
    }
}

/// Stereo to mono.
#[inline]
pub(crate) fn fold(left: i16, right: i16) -> i16 {
    ((i32::from(left) + i32::from(right)) >> 1) as i16
}

/// An unsigned 8-bit sample to the internal format.
#[inline]
pub(crate) fn widen(byte: u8) -> i16 {
    (i16::from(byte) - 0x80) << 8
}
