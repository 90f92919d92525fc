//! The steps of a reverb's lattice, on 32-bit samples. The portable loops here define them.
//!
//! The arithmetic is what MMX can do with 16-bit halves: a clamp acts on the top half alone, and a
//! product ignores the sample's lowest bit. Callers leave room for every sum.

#![allow(unsafe_code)]

use super::loops::GROUP;
use super::sum::HALF_SAMPLE;
use super::{GAIN_BITS, Loops};

/// The fractional bits of the samples that are tapped.
pub(crate) const TAP_BITS: u32 = 8;

/// Sends and taps saturate at this many times full scale.
pub(crate) const LIMIT_FULL_SCALES: i32 = 4;

/// Those limits, as the top half of a word.
pub(super) const SEND_LIMIT: i32 = LIMIT_FULL_SCALES << (15 + GAIN_BITS - 16);
pub(super) const TAP_LIMIT: i32 = LIMIT_FULL_SCALES << (15 + TAP_BITS - 16);

/// Calling any of these needs the right CPU, and slices of the same whole groups, at least one.
pub(super) struct Steps {
    pub feed: unsafe fn(&mut [i32], &[i32], i16),
    pub rotate: unsafe fn(&mut [i32], &mut [i32]),
    pub damp: unsafe fn(&mut [i32], i16),
    pub tap: unsafe fn(&mut [i32], &mut [i32], i16),
}

pub(super) const SCALAR: Steps = Steps {
    feed: |line, send, gain| {
        groups(line)
            .zip(send.as_chunks::<GROUP>().0)
            .for_each(|(line, send)| feed(line, send, gain))
    },
    rotate: |a, b| groups(a).zip(groups(b)).for_each(|(a, b)| rotate(a, b)),
    damp: |line, loss| groups(line).for_each(|line| damp(line, loss)),
    tap: |line, sum, gain| {
        groups(line).zip(groups(sum)).for_each(|(line, sum)| tap(line, sum, gain))
    },
};

/// A gain as `pmaddwd` wants it, to multiply the bottom half of a word and to multiply the top.
#[cfg(all(feature = "x86", any(target_arch = "x86", target_arch = "x86_64")))]
pub(super) fn halves(gain: i16) -> [i32; 2] {
    [i32::from(gain as u16), i32::from(gain) << 16]
}

/// Bounds for `pminsw` that clamp only a word's top half. Their complement suits `pmaxsw`.
#[cfg(all(feature = "x86", any(target_arch = "x86", target_arch = "x86_64")))]
pub(super) const fn highest(limit: i32) -> i32 {
    (limit - 1) << 16 | 0x7FFF
}

/// Pieces of a known length, whose loops unroll.
fn groups(samples: &mut [i32]) -> impl Iterator<Item = &mut [i32; GROUP]> {
    samples.as_chunks_mut().0.iter_mut()
}

#[inline(always)]
fn clamp(sample: i32, limit: i32) -> i32 {
    if (sample.wrapping_add(limit << 16) as u32) < (limit as u32) << 17 {
        sample
    } else {
        core::hint::cold_path();
        ((sample >> 31) ^ (limit - 1)) << 16 | sample & 0xFFFF
    }
}

/// The top word of a 64-bit product, which costs a 386 no shift.
#[inline(always)]
fn scale(sample: i32, gain_q16: i16) -> i32 {
    ((i64::from(sample & !1) * i64::from(i32::from(gain_q16) << 16)) >> 32) as i32
}

#[inline(always)]
fn feed(line: &mut [i32], send: &[i32], gain_q16: i16) {
    for (line, &send) in line.iter_mut().zip(send) {
        *line += scale(clamp(send, SEND_LIMIT) - HALF_SAMPLE, gain_q16);
    }
}

#[inline(always)]
fn rotate(a: &mut [i32], b: &mut [i32]) {
    for (a, b) in a.iter_mut().zip(b) {
        (*a, *b) = (*a + *b, *b - *a);
    }
}

#[inline(always)]
fn damp(line: &mut [i32], loss_q16: i16) {
    for sample in line {
        *sample -= scale(*sample, loss_q16);
    }
}

#[inline(always)]
fn tap(line: &mut [i32], sum: &mut [i32], gain_q16: i16) {
    for (line, total) in line.iter_mut().zip(sum) {
        let sample = clamp(*line, TAP_LIMIT);
        *total += sample << (GAIN_BITS - TAP_BITS);
        *line = scale(sample, gain_q16);
    }
}

/// The frames in the whole groups of two slices.
fn grouped(a: &[i32], b: &[i32]) -> usize {
    a.len().min(b.len()) / GROUP * GROUP
}

impl Loops {
    /// Adds a sum's Q11 totals to `line`, saturated, less their rounding offset, and scaled.
    #[inline]
    pub(crate) fn feed(self, line: &mut [i32], send: &[i32], gain_q16: i16) {
        let frames = grouped(line, send);
        if frames != 0 {
            // SAFETY: `self` vouches for the CPU, and both slices hold the same whole groups.
            unsafe { (self.lattice().feed)(&mut line[..frames], &send[..frames], gain_q16) }
        }
        feed(&mut line[frames..], &send[frames..], gain_q16);
    }

    /// Turns each pair by 45 degrees, which doubles its energy.
    #[inline]
    pub(crate) fn rotate(self, a: &mut [i32], b: &mut [i32]) {
        let frames = grouped(a, b);
        if frames != 0 {
            // SAFETY: `self` vouches for the CPU, and both slices hold the same whole groups.
            unsafe { (self.lattice().rotate)(&mut a[..frames], &mut b[..frames]) }
        }
        rotate(&mut a[frames..], &mut b[frames..]);
    }

    /// Takes a share off each sample.
    #[inline]
    pub(crate) fn damp(self, line: &mut [i32], loss_q16: i16) {
        let frames = grouped(line, line);
        if frames != 0 {
            // SAFETY: `self` vouches for the CPU, and the slice holds whole groups.
            unsafe { (self.lattice().damp)(&mut line[..frames], loss_q16) }
        }
        damp(&mut line[frames..], loss_q16);
    }

    /// Saturates `line`, adds it to a sum's Q11 totals, and then scales it.
    #[inline]
    pub(crate) fn tap(self, line: &mut [i32], sum: &mut [i32], gain_q16: i16) {
        let frames = grouped(line, sum);
        if frames != 0 {
            // SAFETY: `self` vouches for the CPU, and both slices hold the same whole groups.
            unsafe { (self.lattice().tap)(&mut line[..frames], &mut sum[..frames], gain_q16) }
        }
        tap(&mut line[frames..], &mut sum[frames..], gain_q16);
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::signal::CpuPath;

    /// Of every size up to 2^(31 - `spare_bits`).
    fn samples(spare_bits: u32) -> impl Strategy<Value = Vec<i32>> {
        let word = prop_oneof![8 => any::<i32>(), 1 => Just(i32::MIN), 1 => Just(i32::MAX)];
        vec((word, spare_bits..12).prop_map(|(word, shift)| word >> shift), 80)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(16), ..Default::default() })]

        #[test]
        fn every_path_gives_the_bits_of_the_plain_loops(
            (wide, a, b) in (samples(0), samples(2), samples(2)),
            (start, end) in (0..8_usize, 8..80_usize),
            gain: i16,
        ) {
            let mut expected = [&a, &a, &b, &a, &wide, &b].map(|samples| samples.clone());
            let before = expected.clone();
            let [fed, left, right, damped, tapped, sum] = expected.each_mut().map(|all| &mut all[start..end]);
            feed(fed, &wide[start..end], gain);
            rotate(left, right);
            damp(damped, gain);
            tap(tapped, sum, gain);

            for loops in CpuPath::ALL.iter().filter_map(|&path| Loops::new(path)) {
                let mut got = before.clone();
                let [fed, left, right, damped, tapped, sum] = got.each_mut().map(|all| &mut all[start..end]);
                loops.feed(fed, &wide[start..end], gain);
                loops.rotate(left, right);
                loops.damp(damped, gain);
                loops.tap(tapped, sum, gain);
                prop_assert_eq!(&got, &expected, "{:?}", loops);
            }
        }
    }
}
