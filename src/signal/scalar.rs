//! The portable loops. They define what every other path must compute.

use super::loops::{CpuPath, GROUP, Slope, StereoBytes, Table, Tap};
use super::sum::HALF_SAMPLE;
use super::{GAIN_BITS, PHASE_BITS, PHASE_ONE, Totals, saturate};

pub(super) const TABLE: Table = Table {
    path: CpuPath::Scalar,
    start_taps,
    add_taps,
    add_sloped,
    resample,
    pack,
    lattice: super::lattice::SCALAR,
};

/// Frames per turn of a loop: enough to hide the loop, few enough for a 486's 8 KB cache.
const UNROLL: usize = 32;

fn start_taps(sum: &mut Totals, taps: &[Tap; 4]) {
    sum.0.fill(HALF_SAMPLE);
    add_taps(sum, taps);
}

fn add_taps(sum: &mut Totals, taps: &[Tap; 4]) {
    for tap in taps.iter().filter(|tap| tap.gain_q11 != 0) {
        let gain = i32::from(tap.gain_q11);
        let totals = sum.0.as_chunks_mut::<UNROLL>().0;
        for (totals, samples) in totals.iter_mut().zip(tap.samples.as_chunks::<UNROLL>().0) {
            for (total, &sample) in totals.iter_mut().zip(samples) {
                *total += i32::from(sample) * gain;
            }
        }
    }
}

pub(super) fn add_sloped(sum: &mut [i32], samples: &[i16], slope: Slope) {
    let mut gain = slope.start;
    if slope.step == 0 && samples.len().is_multiple_of(GROUP) {
        for (totals, samples) in
            sum.as_chunks_mut::<GROUP>().0.iter_mut().zip(samples.as_chunks::<GROUP>().0)
        {
            for (total, &sample) in totals.iter_mut().zip(samples) {
                *total += (i32::from(sample) * (gain >> 16)) >> slope.extra_bits;
            }
            gain += slope.stair;
        }
        return;
    }
    for (total, &sample) in sum.iter_mut().zip(samples) {
        *total += (i32::from(sample) * (gain >> 16)) >> slope.extra_bits;
        gain += slope.step;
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

fn pack(left: &Totals, right: &Totals, out: &mut StereoBytes) {
    let frames = out.as_chunks_mut::<2>().0.as_chunks_mut::<2>().0;
    for (frame, (left, right)) in frames.iter_mut().zip(left.0.iter().zip(&right.0)) {
        frame[0] = saturate(left >> GAIN_BITS).to_le_bytes();
        frame[1] = saturate(right >> GAIN_BITS).to_le_bytes();
    }
}
