//! The two sums that voices add to.
//!
//! They lie at the format's default pans, not at the speakers. A channel that keeps its default pan
//! then feeds just one, which saves a multiply for each of its frames.

use super::Module;

pub(super) const MAX_FRAMES: usize = 256;

pub(super) struct Buses {
    /// Each frame's left and right bus, in Q24.
    pub sums: [[i32; 2]; MAX_FRAMES],
    /// Frames of song time for each of these.
    pub step_q15: u32,
    pub global_volume: u8,
    amplification_q7: u8,
    /// How far the buses lie from the centre. With 0 there is only one.
    width_q5: i32,
}

impl Buses {
    pub fn new(module: &Module, step_q15: u32, is_stereo: bool) -> Self {
        Self {
            sums: [[0; 2]; MAX_FRAMES],
            step_q15,
            global_volume: 0,
            amplification_q7: module.amplification_q7,
            width_q5: if is_stereo { module.width_q5.into() } else { 0 },
        }
    }

    pub fn gains_q10(&self, volume_q8: u16, pan: u8) -> [i16; 2] {
        let scale_q13 = i32::from(self.global_volume) * i32::from(self.amplification_q7);
        let gain_q10 = (i32::from(volume_q8) * scale_q13 + (1 << 10)) >> 11;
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
        let middle_q16 = |[left, right]: [i32; 2]| left.wrapping_add(right) >> 9;
        match right {
            Some(right) => {
                for ((left, right), &sums) in left.iter_mut().zip(right).zip(&self.sums) {
                    let side_q16 = ((sums[0].wrapping_sub(sums[1]) >> 9) * self.width_q5) >> 5;
                    *left = saturate((middle_q16(sums) + side_q16) >> 1);
                    *right = saturate((middle_q16(sums) - side_q16) >> 1);
                }
            }
            None => {
                for (out, &sums) in left.iter_mut().zip(&self.sums) {
                    *out = saturate(middle_q16(sums) >> 1);
                }
            }
        }
    }
}

fn saturate(sample: i32) -> i16 {
    sample.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}
