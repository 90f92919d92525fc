//! The windowed sinc, as one row of taps for each of several phases between two samples.
//!
//! At its own width, an output sample is one dot product, with a row that is moved along its slopes
//! to the exact phase. A widened kernel has no room for slopes. It takes two dot products, with the
//! rows on either side of the phase, and a straight line between them.

use super::math::{sine_q30, wide};
use super::unrolled::unrolled;
use super::{BLOCK_FRAMES, LoopCosts, PHASE_BITS, PHASE_ONE, saturate};

pub(super) const TAPS: usize = 24;
const PHASES: usize = 32;
pub(super) const TAP_BITS: u32 = 14;

/// The kernel's gain at 0.5, 1.5, 2.5 and so on cycles in its length. They are a minimax fit that
/// keeps 0.4 of the rate within 0.3 dB, and takes 64 dB off all from 0.6 up. From 0.5 it takes 53 dB,
/// so that a tone and its image together are 50 dB down.
const SPECTRUM: [f64; 16] = [
    1.00124, 0.99829, 1.00094, 1.00116, 0.99504, 1.00731, 0.99133, 1.00912, 0.99304, 0.9872,
    0.53173, 0.06227, -0.00049, -0.00065, 0.00012, -0.0004,
];

/// The frames that the kernel reads on each side: at its own width, and at the most. It is widened
/// by the step, but no further than that.
pub(crate) const SINC_RADIUS: usize = TAPS / 2;
pub(crate) const WIDEST_SINC_RADIUS: usize = 64;

/// The fractional bits of a position. With Q15, a block's rounding errors would be only 45 dB down.
pub(crate) const SINC_PHASE_BITS: u32 = PHASE_BITS + BLOCK_FRAMES.ilog2();

/// A row's length is a multiple of this, for the vector loops.
pub(super) const TAP_GROUP: usize = 8;

/// Holds a widened kernel, which has more taps and so needs fewer phases.
pub(crate) type KernelScratch = [[i16; BLOCK_FRAMES]; 5];

/// The kernel at its own width, in Q14. A row is padded to 64 bytes, for the loops' addressing.
/// Only AVX2 needs it aligned to 32 bytes, which is more than DJGPP's linker can do.
#[cfg_attr(target_arch = "x86_64", repr(align(32)))]
#[repr(C, align(16))]
pub(super) struct Rows {
    /// In the middle of each phase.
    pub taps: [[i16; 32]; PHASES],
    /// How much they rise from its start to its end.
    pub slopes: [[i16; 32]; PHASES],
}

pub(super) static ROWS: Rows = {
    const fn rounded(tap: f64) -> i16 {
        (tap * (1 << TAP_BITS) as f64 + 0.5_f64.copysign(tap)) as i16
    }
    let mut rows = Rows { taps: [[0; _]; _], slopes: [[0; _]; _] };
    let mut index = 0;
    while index < TAPS * PHASES {
        let (phase, tap) = (index / TAPS, index % TAPS);
        let start = (tap + 1) as f64 - SINC_RADIUS as f64 - phase as f64 / PHASES as f64;
        let end = start - 1.0 / PHASES as f64;
        rows.taps[phase][tap] = rounded(windowed_sinc(start.midpoint(end)));
        rows.slopes[phase][tap] = rounded(windowed_sinc(end) - windowed_sinc(start));
        index += 1;
    }
    rows
};

/// At compile time.
const fn windowed_sinc(frames: f64) -> f64 {
    let (mut sum, mut index) = (0.0, 0);
    while index < SPECTRUM.len() {
        let turns = 0.25 + (index as f64 + 0.5) * frames.abs() / TAPS as f64;
        sum += SPECTRUM[index] * sine_q30((turns * (1_u64 << 32) as f64) as u64 as u32) as f64;
        index += 1;
    }
    sum * 2.0 / TAPS as f64 / (1 << 30) as f64
}

/// A place between two samples, and the step to the next one.
///
/// Of a Q32 fraction, 5 bits choose a row and 16 are the way along its slopes. The rest are zero,
/// so that a vector of words can follow those 16 exactly.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Walk {
    pub phase_q32: u32,
    pub fraction_q32: u32,
    pub whole: usize,
}

impl Walk {
    const ROW_SHIFT: u32 = 32 - PHASES.ilog2();
    const ALONG_SHIFT: u32 = Self::ROW_SHIFT - 16;

    /// From a phase under 1. Rounding down keeps it within the samples that the caller expects.
    pub fn new([phase_q23, step_q23]: [u32; 2]) -> Self {
        let fraction = |q23: u32| q23 << (32 - SINC_PHASE_BITS) & u32::MAX << Self::ALONG_SHIFT;
        let whole = (step_q23 >> SINC_PHASE_BITS) as usize;
        Self { phase_q32: fraction(phase_q23), fraction_q32: fraction(step_q23), whole }
    }

    /// The samples that it passes in `frames`, and itself after them.
    #[inline(always)]
    pub fn after(self, frames: usize) -> (usize, Self) {
        let moved_q32 = u64::from(self.phase_q32) + u64::from(self.fraction_q32) * frames as u64;
        let passed = self.whole * frames + (moved_q32 >> 32) as usize;
        (passed, Self { phase_q32: moved_q32 as u32, ..self })
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        (self.phase_q32 >> Self::ROW_SHIFT) as usize
    }

    /// The way from the middle of the row's phase, and what each step adds to that as it wraps.
    #[inline(always)]
    pub fn along_q16(self) -> [i16; 2] {
        let along = |q32: u32| (q32 >> Self::ALONG_SHIFT) as i16;
        [along(self.phase_q32) ^ i16::MIN, along(self.fraction_q32)]
    }
}

/// One CPU path's loops. Calling them needs a CPU that has it.
pub(super) struct SincLoops {
    /// At the kernel's own width. Fills whole groups, from a source that has every frame's taps.
    pub plain: unsafe fn(&[i16], Walk, &mut [i16]),
    /// From a position and a step in Q23.
    pub widened: unsafe fn(&Kernel, &[i16], [u32; 2], &mut [i16]),
}

pub(super) const SCALAR: SincLoops = SincLoops { plain, widened };

/// Rows of Q14 taps: one for each phase, and one more for the next sample's first. At its own
/// width it has none, and [`ROWS`] serves.
pub(crate) struct Kernel<'a> {
    rows: &'a [i16],
    taps: usize,
    phases: u32,
}

impl<'a> Kernel<'a> {
    /// For reading in steps of `step_q15`. Above 1 it is widened, to keep out what would alias.
    #[inline]
    pub fn new(step_q15: u32, scratch: &'a mut KernelScratch) -> Self {
        match step_q15 >> (PHASE_BITS - 10) {
            ..=1024 => Self { rows: &[], taps: TAPS, phases: 0 },
            _ => Self::widened(step_q15, scratch),
        }
    }

    #[inline(never)]
    fn widened(step_q15: u32, scratch: &'a mut KernelScratch) -> Self {
        let (width_q10, taps) = Self::size(step_q15);
        let phases = (PHASES << 10) / width_q10;
        let stride_q16 = (PHASES << 26) / (phases * width_q10);
        let gain_q15 = (1 << 25) / width_q10 as i32;
        let rows = &mut scratch.as_flattened_mut()[..(phases + 1) * taps];
        for phase in 0..=phases {
            for outward in 0..taps / 2 {
                let tap = between_taps((outward * phases + phase) * stride_q16, gain_q15);
                // The kernel is symmetric, so the table reads the same backwards.
                let index = phase * taps + taps / 2 - 1 - outward;
                (rows[index], rows[rows.len() - 1 - index]) = (tap, tap);
            }
        }
        Self { rows, taps, phases: phases as u32 }
    }

    /// How much it is widened, in Q10, and its taps.
    fn size(step_q15: u32) -> (usize, usize) {
        const WIDEST_Q10: usize = (WIDEST_SINC_RADIUS << 10) / SINC_RADIUS;
        let width_q10 = (step_q15.max(PHASE_ONE) as usize >> (PHASE_BITS - 10)).min(WIDEST_Q10);
        (width_q10, (TAPS * width_q10).div_ceil(TAP_GROUP << 10) * TAP_GROUP)
    }

    /// The cost of a block in steps of `step_q15`.
    #[inline(never)]
    pub fn cost(step_q15: u32, costs: &LoopCosts) -> u32 {
        const FRAME: u32 = 45;
        const WIDENING: u32 = 20_000;
        let taps = Self::size(step_q15).1;
        if taps == TAPS {
            return costs.sinc;
        }
        WIDENING + FRAME * BLOCK_FRAMES as u32 + taps as u32 * costs.sinc_tap
    }

    /// The samples that make each output sample.
    pub fn taps(&self) -> usize {
        self.taps
    }

    /// How many of them come before the one at its position.
    pub fn before(&self) -> usize {
        self.taps / 2 - 1
    }

    /// For a widened kernel. Fills `out` from `source`, which starts [`Self::before`] position 0.
    /// `dots` is given some whole [`TAP_GROUP`]s of samples, and two rows of that length.
    #[inline(always)]
    pub(super) fn convolve(
        &self,
        source: &[i16],
        [mut position_q23, step_q23]: [u32; 2],
        out: &mut [i16],
        dots: impl Fn(&[i16], &[i16]) -> [i32; 2],
    ) {
        for out in out {
            let index = (position_q23 >> SINC_PHASE_BITS) as usize;
            let row_q23 = position_q23 % (1 << SINC_PHASE_BITS) * self.phases;
            let row = (row_q23 >> SINC_PHASE_BITS) as usize * self.taps;
            let (Some(samples), Some(rows)) =
                (source.get(index..index + self.taps), self.rows.get(row..row + 2 * self.taps))
            else {
                return;
            };
            let [here, next] = dots(samples, rows);
            let between_q23 = (row_q23 % (1 << SINC_PHASE_BITS)) as i32;
            let sum = here + (wide(next - here, between_q23) >> SINC_PHASE_BITS) as i32;
            *out = saturate((sum + (1 << (TAP_BITS - 1))) >> TAP_BITS);
            position_q23 = position_q23.wrapping_add(step_q23);
        }
    }
}

/// The kernel at `phases_q16` from its middle, times a gain.
fn between_taps(phases_q16: usize, gain_q15: i32) -> i16 {
    let (frames, phase) = ((phases_q16 >> 16) / PHASES, (phases_q16 >> 16) % PHASES);
    let Some(tap) = (SINC_RADIUS - 1).checked_sub(frames) else { return 0 };
    let [middle, slope] = [&ROWS.taps, &ROWS.slopes].map(|rows| i32::from(rows[phase][tap]));
    let tap_q30 = (middle << 16) + slope * ((phases_q16 & 0xFFFF) as i32 - 0x8000);
    ((wide(tap_q30, gain_q15) + (1 << 30)) >> 31) as i16
}

/// Fills any number of frames, as far as `source` lasts. It rounds down, as linear resampling does.
#[inline(never)]
pub(super) fn plain(mut source: &[i16], mut walk: Walk, out: &mut [i16]) {
    for out in out {
        let Some(samples) = source.first_chunk::<TAPS>() else { return };
        let (taps, slopes) = (&ROWS.taps[walk.row()], &ROWS.slopes[walk.row()]);
        let along_q16 = i32::from(walk.along_q16()[0]);
        let mut sum = 0;
        unrolled!(TAPS, |tap| {
            let weight = i32::from(taps[tap]) + ((along_q16 * i32::from(slopes[tap])) >> 16);
            sum += i32::from(samples[tap]) * weight;
        });
        *out = saturate(sum >> TAP_BITS);
        let passed;
        (passed, walk) = walk.after(1);
        source = source.get(passed..).unwrap_or_default();
    }
}

fn widened(kernel: &Kernel, source: &[i16], walk: [u32; 2], out: &mut [i16]) {
    kernel.convolve(source, walk, out, |samples, rows| {
        let (here, next) = rows.split_at(samples.len());
        let [samples, here, next] = [samples, here, next].map(|it| it.as_chunks::<TAP_GROUP>().0);
        let mut sums = [0; 2];
        for (samples, (here, next)) in samples.iter().zip(here.iter().zip(next)) {
            for tap in 0..TAP_GROUP {
                sums[0] += i32::from(samples[tap]) * i32::from(here[tap]);
                sums[1] += i32::from(samples[tap]) * i32::from(next[tap]);
            }
        }
        sums
    });
}
