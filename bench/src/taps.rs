//! Many steady taps on one voice's delay line: by block in the mixer, and sample by sample.

use std::hint::black_box;

use sb16::Channels;
use sb16::scene::PSDMAX;
use sb16::signal::{Gain, Slide};
use sb16::spatial::{
    Context, Ear, Ears, Lines, Plugins, Signal, Spatializer, SpatializerFactory, Tap,
};

use crate::ours::Ours;
use crate::workload::{Buffer, Contender, Voice};

/// The delay in frames and the Q11 gain of each of one ear's taps, out of `taps` for both.
fn pattern(taps: usize, ear: Ear) -> impl Iterator<Item = (usize, i32)> {
    (ear as usize..taps).step_by(2).map(|tap| (50 + tap * 617 % 4000, 200 + tap as i32))
}

struct Echoes([Vec<Tap>; 2]);

impl Spatializer for Echoes {
    fn process(&mut self, _: &Context, _: &mut Signal, lines: Option<&Lines>, ears: &mut Ears) {
        let Some(lines) = lines else { return };
        for (ear, taps) in Ear::BOTH.into_iter().zip(&self.0) {
            ears.add_echoes(ear, &lines.open, taps);
        }
    }
}

/// The mixer, playing one voice through a spatializer with `TAPS` taps.
pub fn by_block<const TAPS: usize>() -> Box<dyn Contender> {
    let factory = SpatializerFactory::new("echoes", "Steady taps", |memory, _| {
        let tap = |(delay, gain_q11): (usize, i32)| {
            let level = Slide::steady(Gain::from_q16((gain_q11 as u32) << 5));
            Tap::sliding([(delay as u32) << 15; 2], level)
        };
        Ok(memory.place(Echoes(Ear::BOTH.map(|ear| pattern(TAPS, ear).map(tap).collect())))?)
    });
    let factory = factory.with_channels(Channels::Mono, Channels::Stereo).with_lines();
    let mut plugins = Plugins::NONE;
    plugins.spatializer = Some(Box::leak(Box::new(factory)));
    Box::new(Ours::<1>::new().playing_through(plugins))
}

/// The plain way to the same samples.
pub fn by_sample(taps: usize) -> Box<dyn Contender> {
    let taps = black_box(Ear::BOTH.map(|ear| pattern(taps, ear).collect()));
    Box::new(BySample { taps, ring: [0; PSDMAX], head: 0, played: 0 })
}

struct BySample {
    taps: [Vec<(usize, i32)>; 2],
    ring: [i16; PSDMAX],
    head: usize,
    played: usize,
}

impl Contender for BySample {
    fn mix(&mut self, _: usize, out: &mut Buffer) {
        let (noise, _) = Voice::Panned.noise();
        for frame in out {
            self.head = (self.head + 1) % PSDMAX;
            self.ring[self.head] = noise[self.played];
            self.played = if self.played + 1 == noise.len() { 0 } else { self.played + 1 };
            for (side, taps) in frame.iter_mut().zip(&self.taps) {
                let mut sum_q11 = 1 << 10;
                for &(delay, gain_q11) in taps {
                    sum_q11 +=
                        i32::from(self.ring[self.head.wrapping_sub(delay) % PSDMAX]) * gain_q11;
                }
                *side = (sum_q11 >> 11).clamp(i16::MIN.into(), i16::MAX.into()) as i16;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workload::BUFFER_FRAMES;

    #[test]
    fn both_ways_give_the_same_samples() {
        let mut ways = [by_block::<64>(), by_sample(64)];
        for index in 0..120 {
            let [block, sample] = ways.each_mut().map(|way| {
                let mut out = [[0; 2]; BUFFER_FRAMES];
                way.mix(index, &mut out);
                out
            });
            assert_eq!(block, sample, "buffer {index}");
            assert_ne!(block, [[0; 2]; BUFFER_FRAMES]);
        }
    }
}
