//! Phase Shift Delay: the right side is the left side, later.

use core::ops::Range;

use crate::signal::{Line, LineState, RAMP_FRAMES};

pub(super) struct Delay {
    pub line: LineState,
    pub tap: DelayTap,
}

/// Where the right side reads the line. Sliding it would bend the pitch, so it cross-fades.
pub(super) struct DelayTap {
    frames: usize,
    /// The delay being faded from, and how many frames of that fade have passed.
    fading: Option<(usize, usize)>,
    /// The delay asked for last. A fade runs to its end before the next begins.
    wanted: usize,
}

impl DelayTap {
    pub fn new(frames: usize) -> Self {
        Self { frames, fading: None, wanted: frames }
    }

    pub fn aim(&mut self, frames: usize) {
        self.wanted = frames;
    }

    /// The delay, unless it is changing.
    pub fn steady(&self) -> Option<usize> {
        (self.fading.is_none() && self.wanted == self.frames).then_some(self.frames)
    }

    /// How far back the right side may yet read.
    pub fn reach(&self) -> usize {
        self.frames.max(self.wanted).max(self.fading.map_or(0, |(from, _)| from))
    }

    /// Writes the right side for `span` of the line's present block.
    pub fn read(&mut self, line: &Line, span: Range<usize>, out: &mut [i16]) {
        for (offset, out) in span.zip(out) {
            if self.fading.is_none() && self.wanted != self.frames {
                self.fading = Some((self.frames, 0));
                self.frames = self.wanted;
            }
            let sample = |delay| i32::from(line.delayed(offset..offset + 1, delay)[0]);
            let mut mixed = sample(self.frames);
            if let Some((from, passed)) = self.fading {
                let old = sample(from);
                mixed = old + (((mixed - old) * passed as i32) >> RAMP_FRAMES.ilog2());
                self.fading = (passed + 1 < RAMP_FRAMES).then_some((from, passed + 1));
            }
            *out = mixed as i16;
        }
    }
}
