//! The work that a voice's plugins take, estimated before it is done.

use crate::mixer::Quality;
use crate::signal::{BLOCK_FRAMES, Effort, Gain};
use crate::spatial::MAX_REFLECTIONS;

/// In a block, in the units of [`Effort`]. These do not depend on the CPU path.
const CHAIN_WORK: u32 = 2_500;
const REFLECTION_WORK: u32 = 900;
const FILTER_WORK: u32 = 11 * BLOCK_FRAMES as u32;

pub(crate) struct Demand {
    /// A bit for each bus that it feeds.
    pub buses: u8,
    pub ears: u32,
    pub is_filtered: bool,
    /// `None` if it has no taps that move.
    pub reflections: Option<usize>,
}

impl Demand {
    pub const MUTED: Self = Self { buses: 0, ears: 0, is_filtered: false, reflections: None };

    /// A source behind a wall in a room.
    pub fn worst(quality: Quality) -> Self {
        let buses = quality.buses(&[Gain::UNITY, Gain::UNITY, Gain::ZERO]);
        Self { buses, ears: 2, is_filtered: true, reflections: Some(MAX_REFLECTIONS) }
    }

    pub fn work(&self, effort: &Effort, quality: Quality) -> u32 {
        let mut work = CHAIN_WORK + (self.ears + self.buses.count_ones()) * effort.sloped_tap;
        if self.is_filtered {
            work += FILTER_WORK;
        }
        if let Some(reflections) = self.reflections {
            let glide = effort.resample / 4;
            let reflections = reflections.min(quality.reflections()) as u32;
            work += 2 * if quality.interpolates() { effort.resample } else { glide };
            work += reflections * (REFLECTION_WORK + 2 * (effort.sloped_tap + glide));
        }
        work
    }
}
