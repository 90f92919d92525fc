//! Occlusion: a wall's loss, and a one-pole low-pass that closes as the loss grows.

use crate::signal::{Gain, Slide};
use crate::spatial::{Context, Occlusion, OcclusionFactory, Signal};

/// `lowpass`: scales the direct sound by the [transmission](crate::spatial::Params::transmission)
/// t, and rolls it off from about 800 Hz / (1 - t). A clear path comes through unchanged.
pub static LOW_PASS: OcclusionFactory =
    OcclusionFactory::new("lowpass", "Loss and low-pass", |memory, _| {
        Ok(memory.place(LowPass { output_q14: 0 })?)
    });

/// 2 pi x 800 Hz.
const LOWEST_CORNER_RADIANS_PER_SECOND: u32 = 5027;

const BITS: u32 = 14;

/// The coefficient slides in steps of this many frames.
const STEP_FRAMES: usize = 16;

struct LowPass {
    output_q14: i32,
}

/// The share of the way to its input that the output moves in a frame: w / (w + 1 - t).
fn coefficient_q14(transmission: Gain, rate_hz: u32) -> i32 {
    let corner_q16 = (LOWEST_CORNER_RADIANS_PER_SECOND << 16) / rate_hz;
    let closed_q16 = Gain::UNITY.q16().saturating_sub(transmission.q16());
    (1 << BITS) - ((closed_q16 << BITS) / (corner_q16 + closed_q16)) as i32
}

impl Occlusion for LowPass {
    fn process(&mut self, context: &Context, signal: &mut Signal) {
        let loss = Slide { from: context.before.transmission, to: context.after.transmission };
        if loss == Slide::UNITY {
            self.output_q14 = signal.peek()[0].last().map_or(0, |&last| i32::from(last) << BITS);
            return;
        }
        signal.scale(loss);

        let rate_hz = context.machine.format.rate_hz;
        let [mut coefficient, last] = [loss.from, loss.to].map(|t| coefficient_q14(t, rate_hz));
        let runs = signal.unscaled()[0].as_chunks_mut::<STEP_FRAMES>().0;
        let step = (last - coefficient) / runs.len() as i32;
        let mut output_q14 = self.output_q14;
        for run in runs {
            coefficient += step;
            for sample in run {
                output_q14 += (i32::from(*sample) - (output_q14 >> BITS)) * coefficient;
                *sample = (output_q14 >> BITS) as i16;
            }
        }
        self.output_q14 = output_q14;
    }
}
