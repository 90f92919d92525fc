//! The two sums that voices add to.
//!
//! They lie at the format's default pans, not at the speakers. A channel that keeps its default pan
//! then feeds just one, which saves a multiply for each of its frames.

use super::Module;
use crate::signal::saturate;

pub(super) const MAX_FRAMES: usize = 256;

pub(super) struct Buses {
    /// Each frame's left and right bus, in Q24.
    pub sums: [[i32; 2]; MAX_FRAMES],
    /// Frames of song time for each of these.
    pub step_q15: u32,
    /// The song's volume times its amplification.
    pub master_q13: i32,
    /// Whether that or the width differs from when the voices last mixed.
    pub has_changed: bool,
    /// How far the buses lie from the centre. With 0 there is only one.
    width_q5: i32,
}

impl Buses {
    pub fn new(module: &Module, step_q15: u32, is_stereo: bool) -> Self {
        Self {
            sums: [[0; 2]; MAX_FRAMES],
            step_q15,
            master_q13: 0,
            has_changed: false,
            width_q5: if is_stereo { module.width_q5.into() } else { 0 },
        }
    }

    pub fn is_stereo(&self) -> bool {
        self.width_q5 != 0
    }

    pub fn gains_q10(&self, volume_q8: u16, pan: u8) -> [i16; 2] {
        let gain_q10 = (self.master_q13 * i32::from(volume_q8) + (1 << 10)) >> 11;
        let (width_q7, side_q7) = (4 * self.width_q5, i32::from(pan) + i32::from(pan == 255) - 128);
        let right_q10 = if width_q7 == 0 || (side_q7 + width_q7).abs() <= 1 {
            0
        } else if (side_q7 - width_q7).abs() <= 1 {
            gain_q10
        } else {
            gain_q10 * (width_q7 + side_q7) / (2 * width_q7)
        };
        [(gain_q10 - right_q10) as i16, right_q10 as i16]
    }

    /// With no right side, this writes the mean of the two.
    #[inline(never)]
    pub fn write(&self, left: &mut [i16], right: Option<&mut [i16]>) {
        // The share of each bus that goes to the other side.
        let bleed_q6 = 32 - self.width_q5;
        match right {
            Some(right) if bleed_q6 == 16 => self.spread(left, right, |difference| difference >> 2),
            Some(right) => self.spread(left, right, |difference| (difference >> 6) * bleed_q6),
            None => {
                for (out, sums) in left.iter_mut().zip(&self.sums) {
                    *out = saturate(sums[0].wrapping_add(sums[1]) >> 10);
                }
            }
        }
    }

    #[inline(never)]
    fn spread(&self, left: &mut [i16], right: &mut [i16], bleed: impl Fn(i32) -> i32) {
        for ((left, right), sums) in left.iter_mut().zip(right).zip(&self.sums) {
            let bleed = bleed(sums[1].wrapping_sub(sums[0]));
            let mut sides = [sums[0].wrapping_add(bleed) >> 9, sums[1].wrapping_sub(bleed) >> 9];
            // One test for both sides.
            if ((sides[0] + 0x8000) | (sides[1] + 0x8000)) as u32 > 0xFFFF {
                core::hint::cold_path();
                sides = sides.map(|side| saturate(side).into());
            }
            (*left, *right) = (sides[0] as i16, sides[1] as i16);
        }
    }
}
