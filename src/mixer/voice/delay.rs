//! Phase Shift Delay: the right side is the left side, later.

use core::ops::Range;

use super::memory::Scratch;
use super::source::Source;
use crate::mixer::outputs::Outputs;
use crate::signal::{Line, LineState, RAMP_FRAMES};

pub(crate) struct Delay {
    pub tap: DelayTap,
    line: LineState,
    past: Past,
}

/// A sound that plays verbatim is its own delay line, so the real one is written only from the first
/// frame that is not.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Past {
    AllInSound,
    /// What the line lacks is in the sound.
    BeganInSound,
    /// What the line lacks is silence.
    Forgotten,
}

impl Delay {
    pub fn new(frames: usize) -> Self {
        Self { tap: DelayTap::new(frames), line: LineState::default(), past: Past::AllInSound }
    }

    /// Drops all that was on its way to the right side.
    pub fn forget(&mut self) {
        *self = Self { past: Past::Forgotten, ..Self::new(self.tap.wanted) };
    }

    /// The delay, if both sides can be read straight from the sound.
    pub fn in_sound(&self) -> Option<usize> {
        self.tap.steady().filter(|_| self.past == Past::AllInSound)
    }

    /// Both sides for `span` of a block that starts `age` frames after the voice.
    pub fn sides<'a>(
        &mut self,
        source: &mut Source,
        age: i64,
        span: Range<usize>,
        scratch: Scratch<'a>,
        outputs: &mut Outputs,
    ) -> [&'a [i16]; 2] {
        let is_verbatim = source.is_untouched() && source.reader.is_verbatim();
        if let Some(frames) =
            self.in_sound().filter(|_| is_verbatim && !source.may_end_within_block())
        {
            source.reader.skip(span.len());
            let [left, right] = scratch.blocks;
            return [(left, 0), (right, frames)].map(|(block, lag)| {
                let age = age + span.start as i64 - lag as i64;
                source.reader.played_from(age).get(..span.len()).unwrap_or_else(|| {
                    source.reader.recall(age, &mut block[span.clone()]);
                    &block[span.clone()]
                })
            });
        }

        let mut line = Line::new(scratch.line, &mut self.line);
        if self.past == Past::AllInSound {
            line.write(0..span.start, |out| source.reader.recall(age, out));
            self.past = Past::BeganInSound;
        }
        line.write(span.clone(), |out| source.read_mono(out, outputs));
        line.reach_back(self.tap.reach(), |ago, out| match self.past {
            Past::Forgotten => out.fill(0),
            _ => source.reader.recall(age - ago as i64, out),
        });
        match self.tap.steady() {
            Some(frames) => line.finish(span, frames),
            None => {
                let right = &mut scratch.blocks[0][span.clone()];
                self.tap.read(&line, span.clone(), right);
                [line.finish(span, 0)[0], right]
            }
        }
    }
}

/// Where the right side reads the line. Sliding it would bend the pitch, so it cross-fades.
pub(crate) struct DelayTap {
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
    fn steady(&self) -> Option<usize> {
        (self.fading.is_none() && self.wanted == self.frames).then_some(self.frames)
    }

    /// How far back the right side may yet read.
    pub fn reach(&self) -> usize {
        self.frames.max(self.wanted).max(self.fading.map_or(0, |(from, _)| from))
    }

    /// Writes the right side for `span` of the line's present block.
    fn read(&mut self, line: &Line, span: Range<usize>, out: &mut [i16]) {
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
