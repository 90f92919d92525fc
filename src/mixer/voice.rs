//! One playing sound, from its source to the sums.

use core::ops::Range;

use super::command::Change;
use super::delay::{Delay, DelayTap};
use super::memory::Scratch;
use super::reader::{Side, Window};
use super::source::Source;
use super::{Gain, Pan, Play, VoiceId};
use crate::signal::{Adder, BLOCK_FRAMES, Line, LineState, Loops, Ramp, Sum};

/// Where voices put their sound.
pub(super) struct Outputs<'a> {
    sides: [Adder<'a>; 2],
    window: &'a mut Window,
    loops: Loops,
}

impl<'a> Outputs<'a> {
    pub fn new(sums: &'a mut [Sum; 2], window: &'a mut Window, loops: Loops) -> Self {
        let [left, right] = sums;
        Self { sides: [Adder::new(left, loops), Adder::new(right, loops)], window, loops }
    }

    pub fn finish(&mut self) {
        self.sides.iter_mut().for_each(Adder::finish);
    }
}

pub(super) struct Voice {
    pub id: VoiceId,
    pub source: Source,
    pub started: u64,
    priority: u8,
    gain: Gain,
    pan: Pan,
    /// Gain times pan for each side: Q11, in the top half.
    levels: [Ramp; 2],
    delay: Option<Delay>,
    /// The frames of the present block that are mixed. A command in mid-block splits it.
    mixed: usize,
}

impl Voice {
    pub fn new(id: VoiceId, play: &Play, frame: u64, rate_hz: u32, scratch: Scratch) -> Self {
        let offset = frame as usize % BLOCK_FRAMES;
        let delay = play.psd.map(|frames| {
            let mut line = LineState::default();
            Line::new(scratch.line, &mut line).write(0..offset, |before| before.fill(0));
            Delay { line, tap: DelayTap::new(frames) }
        });
        Self {
            id,
            source: Source::new(play, rate_hz),
            started: frame,
            priority: play.priority,
            gain: play.gain,
            pan: play.pan,
            levels: levels(play.gain, play.pan).map(Ramp::steady),
            delay,
            mixed: offset,
        }
    }

    /// The voice with the least of this is the first to be stolen.
    pub fn worth(&self) -> (u8, bool, bool, u64) {
        (self.priority, !self.source.is_ending(), self.source.reader.is_looped(), self.started)
    }

    pub fn change(&mut self, change: Change, frame: u64, rate_hz: u32) {
        let is_unheard = frame == self.started;
        match change {
            Change::Stop => self.source.stop(),
            Change::Pause => self.source.set_paused(true),
            Change::Resume => self.source.set_paused(false),
            Change::Gain(gain) => self.gain = gain,
            Change::Pan(pan) => self.pan = pan,
            Change::Pitch(pitch) => self.source.reader.set_pitch(pitch, rate_hz),
            Change::Psd(frames) => match &mut self.delay {
                Some(delay) if is_unheard => delay.tap = DelayTap::new(frames),
                Some(delay) => delay.tap.aim(frames),
                None => {}
            },
        }
        let targets = levels(self.gain, self.pan);
        if is_unheard {
            self.source.settle();
            self.levels = targets.map(Ramp::steady);
        } else {
            self.levels.iter_mut().zip(targets).for_each(|(level, target)| level.aim(target));
        }
    }

    /// Fades both sides, delay and all.
    pub fn fade_out(&mut self) {
        self.levels.iter_mut().for_each(|level| level.aim(0));
    }

    /// Mixes the block up to frame `until`. If the voice ended on the way, says at which frame.
    #[inline]
    pub fn mix<'a>(
        &mut self,
        until: usize,
        scratch: Scratch<'a>,
        outputs: &mut Outputs<'a>,
    ) -> Option<usize> {
        let span = self.mixed..until;
        let sides = match self.delay {
            None => self.plain_sides(span.len(), scratch, outputs),
            Some(_) => self.delayed_sides(span.clone(), scratch, outputs),
        };
        for ((adder, samples), level) in outputs.sides.iter_mut().zip(sides).zip(&mut self.levels) {
            adder.add(span.start, samples, level);
        }
        self.mixed = until % BLOCK_FRAMES;
        if until == BLOCK_FRAMES {
            self.source.reader.end_block();
        }
        let over_for = self.source.over_for()?;
        let reach = self.delay.as_ref().map_or(0, |delay| delay.tap.reach());
        Some(until.saturating_sub(over_for.checked_sub(reach)?).max(span.start))
    }

    #[inline]
    fn plain_sides<'a>(
        &mut self,
        frames: usize,
        scratch: Scratch<'a>,
        outputs: &mut Outputs,
    ) -> [&'a [i16]; 2] {
        if let Some(samples) = self.source.take_in_place(frames) {
            return [samples; 2];
        }
        let [left, right] = scratch.blocks.each_mut().map(|block| &mut block[..frames]);
        if self.source.reader.is_stereo() {
            let sides = [(Side::Left, &mut *left), (Side::Right, &mut *right)];
            self.source.read(sides, outputs.window, outputs.loops);
            [left, right]
        } else {
            self.source.read([(Side::Folded, &mut *left)], outputs.window, outputs.loops);
            [left; 2]
        }
    }

    #[inline]
    fn delayed_sides<'a>(
        &mut self,
        span: Range<usize>,
        scratch: Scratch<'a>,
        outputs: &mut Outputs,
    ) -> [&'a [i16]; 2] {
        let Some(Delay { line, tap }) = &mut self.delay else { return [&[]; 2] };
        let mut line = Line::new(scratch.line, line);
        line.write(span.clone(), |out| match self.source.take_in_place(out.len()) {
            Some(samples) => out.copy_from_slice(samples),
            None => self.source.read([(Side::Folded, out)], outputs.window, outputs.loops),
        });
        line.reach_back(tap.reach());
        match tap.steady() {
            Some(frames) => line.finish(span, frames),
            None => {
                let right = &mut scratch.blocks[0][span.clone()];
                tap.read(&line, span.clone(), right);
                [line.finish(span, 0)[0], right]
            }
        }
    }
}

fn levels(gain: Gain, pan: Pan) -> [i32; 2] {
    pan.gains().map(|side| i32::from((gain * side).q11()) << 16)
}
