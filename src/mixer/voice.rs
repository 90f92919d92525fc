//! One playing sound, from its source to the sums.

use core::ops::Range;

use super::command::Change;
use super::delay::{Delay, DelayTap};
use super::desk::Outputs;
use super::memory::Scratch;
use super::reader::Side;
use super::source::Source;
use super::{Gain, Pan, Play, VoiceId};
use crate::Channels;
use crate::signal::{BLOCK_FRAMES, Line, LineState, Ramp};

/// What lies between a voice's source and its levels.
enum Route {
    Plain,
    Delayed(Delay),
    /// The chain in the voice's memory, which has levels of its own and takes these channels.
    Plugins(Channels),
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
    route: Route,
    /// The frames of the present block that are mixed. A command in mid-block splits it.
    mixed: usize,
}

impl Voice {
    pub fn new(id: VoiceId, play: &Play, frame: u64, rate_hz: u32, scratch: Scratch) -> Self {
        let offset = frame as usize % BLOCK_FRAMES;
        let source = Source::new(play, rate_hz);
        let route = match (scratch.chain.tenant(), play.psd) {
            (Some(chain), _) => {
                scratch.blocks.iter_mut().for_each(|block| block[..offset].fill(0));
                Route::Plugins(if chain.folds_to_mono() {
                    Channels::Mono
                } else {
                    play.sound.channels()
                })
            }
            (None, Some(frames)) => {
                let mut line = LineState::default();
                Line::new(scratch.line, &mut line).write(0..offset, |before| before.fill(0));
                Route::Delayed(Delay { line, tap: DelayTap::new(frames) })
            }
            (None, None) => Route::Plain,
        };
        Self {
            id,
            source,
            started: frame,
            priority: play.priority,
            gain: play.gain,
            pan: play.pan,
            levels: levels(play.gain, play.pan).map(Ramp::steady),
            route,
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
            Change::Psd(frames) => match &mut self.route {
                Route::Delayed(delay) if is_unheard => delay.tap = DelayTap::new(frames),
                Route::Delayed(delay) => delay.tap.aim(frames),
                _ => {}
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
        let reach = match self.route {
            Route::Plugins(channels) => self.mix_plugins(span.clone(), channels, scratch, outputs),
            _ => self.mix_levels(span.clone(), scratch, outputs),
        };
        self.mixed = until % BLOCK_FRAMES;
        if until == BLOCK_FRAMES {
            self.source.reader.end_block();
        }
        let over_for = self.source.over_for()?;
        Some(until.saturating_sub(over_for.checked_sub(reach)?).max(span.start))
    }

    /// Returns how long the voice outlasts its source, as does the next.
    #[inline]
    fn mix_levels<'a>(
        &mut self,
        span: Range<usize>,
        scratch: Scratch<'a>,
        outputs: &mut Outputs<'a>,
    ) -> usize {
        let sides = match self.route {
            Route::Delayed(_) => self.delayed_sides(span.clone(), scratch, outputs),
            _ => self.plain_sides(span.len(), scratch, outputs),
        };
        for ((adder, samples), level) in outputs.sides.iter_mut().zip(sides).zip(&mut self.levels) {
            adder.add(span.start, samples, level);
        }
        if let Route::Delayed(delay) = &self.route { delay.tap.reach() } else { 0 }
    }

    /// Plugins get whole blocks, so a span short of the block's end is only gathered.
    fn mix_plugins(
        &mut self,
        span: Range<usize>,
        channels: Channels,
        scratch: Scratch,
        outputs: &mut Outputs,
    ) -> usize {
        let [left, right] = scratch.blocks.each_mut().map(|block| &mut block[span.clone()]);
        let (window, loops) = (&mut outputs.work.window, outputs.loops);
        match channels {
            Channels::Mono => self.source.read_mono(left, window, loops),
            Channels::Stereo => {
                self.source.read([(Side::Left, left), (Side::Right, right)], window, loops)
            }
        }
        let Some(chain) = scratch.chain.tenant().filter(|_| span.end == BLOCK_FRAMES) else {
            return usize::MAX;
        };
        chain.mix(scratch.blocks, channels, scratch.line, outputs);
        self.source.over_for().map_or(0, |_| chain.tail_frames())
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
            self.source.read(sides, &mut outputs.work.window, outputs.loops);
            [left, right]
        } else {
            self.source.read([(Side::Folded, &mut *left)], &mut outputs.work.window, outputs.loops);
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
        let Route::Delayed(Delay { line, tap }) = &mut self.route else { return [&[]; 2] };
        let mut line = Line::new(scratch.line, line);
        line.write(span.clone(), |out| {
            self.source.read_mono(out, &mut outputs.work.window, outputs.loops)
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
