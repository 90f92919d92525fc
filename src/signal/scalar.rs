//! The portable loops. They define what every other path must compute.

use super::batch::Batch;
use super::costs::LoopCosts;
#[cfg(all(feature = "x86", any(target_arch = "x86", target_arch = "x86_64")))]
use super::i386 as fastest;
use super::loops::{BatchRole, CpuPath, FINE_BITS, GROUP, Slope, StereoBytes, Table};
#[cfg(not(all(feature = "x86", any(target_arch = "x86", target_arch = "x86_64"))))]
use super::scalar as fastest;
use super::sum::HALF_SAMPLE;
use super::unrolled::unrolled;
use super::{Block, GAIN_BITS, PHASE_BITS, PHASE_ONE, Totals, saturate};

pub(super) static TABLE: Table = PLAIN;
pub(super) static COARSE_TABLE: Table = Table { add_batch: add_coarse_batch, ..PLAIN };

const PLAIN: Table = Table {
    path: CpuPath::Scalar,
    costs: LoopCosts::of(CpuPath::Scalar),
    add_batch,
    interleave: None,
    add_sloped,
    resample: fastest::resample,
    interpolate: fastest::INTERPOLATE,
    glide: super::glide::scalar,
    sinc: super::sinc::SCALAR,
    fir: super::fir::run,
    pack: fastest::pack,
    lattice: super::lattice::SCALAR,
};

/// Frames per turn of a loop: enough to hide the loop, few enough for a 486's 8 KB cache.
const UNROLL: usize = 32;

fn add_batch(sum: &mut Totals, batch: &Batch, BatchRole { mut is_started, .. }: BatchRole) {
    for (blocks, gains_q11) in batch.quads() {
        for (block, &gain_q11) in blocks.iter().zip(gains_q11) {
            if !is_started {
                add_tap::<false>(sum, block, gain_q11.into());
            } else if gain_q11 != 0 {
                add_tap::<true>(sum, block, gain_q11.into());
            }
            is_started = true;
        }
    }
}

fn add_coarse_batch(sum: &mut Totals, batch: &Batch, role: BatchRole) {
    if !role.is_started {
        sum.start();
    }
    for (block, &gain_q11) in batch.taps().take_while(|tap| *tap.1 != 0) {
        match fastest::add_coarse(gain_q11) {
            Some(add) => add(sum, block),
            None => add_tap::<true>(sum, block, gain_q11.into()),
        }
    }
}

/// Other processors multiply quickly.
#[cfg(not(all(feature = "x86", any(target_arch = "x86", target_arch = "x86_64"))))]
fn add_coarse(_gain_q11: i16) -> Option<fn(&mut Totals, &Block)> {
    None
}

#[cfg(not(all(feature = "x86", any(target_arch = "x86", target_arch = "x86_64"))))]
const INTERPOLATE: Option<super::near_unity::Interpolate> = None;

#[inline(never)]
fn add_tap<const STARTED: bool>(sum: &mut Totals, block: &Block, gain_q11: i32) {
    let totals = sum.0.as_chunks_mut::<UNROLL>().0;
    for (totals, samples) in totals.iter_mut().zip(block.as_chunks::<UNROLL>().0) {
        unrolled!(UNROLL, |frame| {
            let total = if STARTED { totals[frame] } else { HALF_SAMPLE };
            totals[frame] = total + i32::from(samples[frame]) * gain_q11;
        });
    }
}

pub(super) fn add_sloped(sum: &mut [i32], samples: &[i16], slope: Slope) {
    match (slope.step == 0 && samples.len().is_multiple_of(GROUP), slope.extra_bits) {
        (true, 0) => add_stairs::<0>(sum, samples, slope),
        (true, _) => add_stairs::<FINE_BITS>(sum, samples, slope),
        (false, _) => {
            let mut gain = slope.start;
            for (total, &sample) in sum.iter_mut().zip(samples) {
                *total += (i32::from(sample) * (gain >> 16)) >> slope.extra_bits;
                gain += slope.step;
            }
        }
    }
}

#[inline(always)]
fn add_stairs<const EXTRA_BITS: u32>(sum: &mut [i32], samples: &[i16], slope: Slope) {
    let mut gain = slope.start;
    for (totals, samples) in
        sum.as_chunks_mut::<GROUP>().0.iter_mut().zip(samples.as_chunks::<GROUP>().0)
    {
        for (total, &sample) in totals.iter_mut().zip(samples) {
            *total += (i32::from(sample) * (gain >> 16)) >> EXTRA_BITS;
        }
        gain += slope.stair;
    }
}

pub(super) fn resample(source: &[i16], mut position_q15: u32, step_q15: u32, out: &mut [i16]) {
    for out in out {
        let index = (position_q15 >> PHASE_BITS) as usize;
        let Some(&[here, next]) = source.get(index..index + 2) else { return };
        let rise = i32::from(next) - i32::from(here);
        let phase = (position_q15 % PHASE_ONE) as i32;
        *out = (i32::from(here) + ((rise * phase) >> PHASE_BITS)) as i16;
        position_q15 += step_q15;
    }
}

#[inline(never)]
pub(super) fn pack(left: &Totals, right: &Totals, out: &mut StereoBytes) {
    let frames = out.as_chunks_mut::<2>().0.as_chunks_mut::<2>().0;
    for (frame, (left, right)) in frames.iter_mut().zip(left.0.iter().zip(&right.0)) {
        frame[0] = saturate(left >> GAIN_BITS).to_le_bytes();
        frame[1] = saturate(right >> GAIN_BITS).to_le_bytes();
    }
}
