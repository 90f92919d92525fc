//! One playing sound, from its source to the sums.

pub(super) mod chain;
mod course;
mod cruise;
mod delay;
pub(super) mod demand;
pub(super) mod memory;
pub(super) mod reader;
mod source;

use core::ops::Range;

use crate::Channels;
use crate::mixer::control::command::Change;
use crate::mixer::outputs::Outputs;
use crate::mixer::{Gain, Pan, Play, Quality, VoiceId};
use crate::signal::{BLOCK_FRAMES, Effort, Ramp};
use cruise::Cruise;
use delay::{Delay, DelayTap};
use memory::Scratch;
use reader::Side;
use source::Source;

/// What lies between a voice's source and its levels.
enum Route {
    Plain,
    Delayed(Delay),
    /// The chain in the voice's memory, which has levels of its own and takes these channels.
    Plugins(Channels),
}

/// A voice that is shed fades out, and then only keeps its place in the sound.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Presence {
    Heard,
    Leaving,
    Gone,
}

pub(crate) struct Voice {
    pub id: VoiceId,
    pub source: Source,
    pub started: u64,
    pub priority: u8,
    gain: Gain,
    pan: Pan,
    /// Gain times pan for each side: Q11, in the top half.
    levels: [Ramp; 2],
    route: Route,
    /// The frames of the present block that are mixed. A command in mid-block splits it.
    mixed: usize,
    pub cruise: Cruise,
    presence: Presence,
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
                    play.sound().channels()
                })
            }
            (None, Some(frames)) => Route::Delayed(Delay::new(frames)),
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
            cruise: Cruise::off(),
            presence: Presence::Heard,
        }
    }

    /// The voice with the least of this is the first to be stolen.
    pub fn worth(&self) -> (u8, bool, bool, u64) {
        (self.priority, !self.source.is_ending(), self.source.reader.is_endless(), self.started)
    }

    pub fn change(&mut self, change: Change, frame: u64, rate_hz: u32) {
        self.cruise = Cruise::off();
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
        let targets = if self.is_shed() { [0; 2] } else { levels(self.gain, self.pan) };
        if is_unheard {
            self.source.settle();
            self.levels = targets.map(Ramp::steady);
        } else {
            self.levels.iter_mut().zip(targets).for_each(|(level, target)| level.aim(target));
        }
    }

    pub fn retune(&mut self, rate_hz: u32) {
        self.cruise = Cruise::off();
        self.source.reader.retune(rate_hz);
    }

    /// Fades both sides, delay and all.
    pub fn fade_out(&mut self) {
        self.cruise = Cruise::off();
        self.levels.iter_mut().for_each(|level| level.aim(0));
    }

    pub fn gain(&self) -> Gain {
        self.gain
    }

    pub fn presence(&self) -> Presence {
        self.presence
    }

    pub fn is_shed(&self) -> bool {
        self.presence != Presence::Heard
    }

    /// `frame` is the start of the block in hand.
    pub fn shed(&mut self, frame: u64) {
        let is_unheard = self.started == frame + self.mixed as u64;
        self.presence = if is_unheard { Presence::Gone } else { Presence::Leaving };
        self.fade_out();
    }

    /// Between two blocks, brings a voice that is gone back from where its sound has got to.
    pub fn restore(&mut self) {
        self.presence = Presence::Heard;
        self.levels = levels(self.gain, self.pan).map(Ramp::steady);
        self.source.fade_in();
        if let Route::Delayed(delay) = &mut self.route {
            delay.forget();
        }
    }

    /// The work in a block, leaving out its plugins.
    pub fn effort(&self, effort: &Effort, quality: Quality) -> u32 {
        let reader = &self.source.reader;
        let reading = reader.effort(effort, quality);
        // A side that is silent is not added.
        let is_one_sided =
            self.pan == Pan::LEFT || self.pan == Pan::RIGHT || self.cruise.is_left_only();
        let sides = if self.gain.q11() == 0 { 0 } else { 2 - u32::from(is_one_sided) };
        match self.route {
            Route::Plain if reader.is_stereo() => 2 * reading + sides * effort.steady_tap,
            Route::Plugins(channels) => channels.count() as u32 * reading,
            _ => reading + sides * effort.steady_tap,
        }
    }

    /// Mixes the block up to frame `until`. If the voice ended on the way, says at which frame.
    #[inline(never)]
    pub fn mix<'a>(
        &mut self,
        until: usize,
        scratch: Scratch<'a>,
        outputs: &mut Outputs<'a>,
    ) -> Option<usize> {
        let span = self.mixed..until;
        let reach = match self.route {
            _ if self.presence == Presence::Gone => {
                self.source.read(span.len(), &mut [], outputs);
                0
            }
            Route::Plugins(channels) => self.mix_plugins(span.clone(), channels, scratch, outputs),
            _ => self.mix_levels(span.clone(), scratch, outputs),
        };
        self.mixed = until % BLOCK_FRAMES;
        if until == BLOCK_FRAMES {
            self.source.reader.end_block();
        }
        if !matches!(self.route, Route::Plugins(_)) {
            self.cruise = self.plan_cruise(self.age(outputs) + BLOCK_FRAMES as i64);
        }
        let over_for = self.source.over_for()?;
        Some(until.saturating_sub(over_for.checked_sub(reach)?).max(span.start))
    }

    /// The frames from the voice's start to the block's.
    fn age(&self, outputs: &Outputs) -> i64 {
        outputs.frame.wrapping_sub(self.started) as i64
    }

    fn plan_cruise(&self, age: i64) -> Cruise {
        let reader = &self.source.reader;
        let is_steady = self.source.is_untouched() && self.levels.iter().all(Ramp::is_steady);
        if self.mixed != 0 || self.is_shed() || !is_steady {
            return Cruise::off();
        }
        let gains_q11 = self.levels.map(|level| level.value() as u32 >> 16);
        match &self.route {
            Route::Plain if reader.is_verbatim() => {
                Cruise::in_place([reader.ahead(); 2], gains_q11)
            }
            Route::Plain => Cruise::resampled(gains_q11),
            Route::Delayed(delay) => match delay.in_sound().map(|frames| age - frames as i64) {
                Some(right_age @ 0..) => {
                    Cruise::in_place([reader.ahead(), reader.played_from(right_age)], gains_q11)
                }
                Some(right_age) => {
                    Cruise::left_only(reader.ahead(), -right_age as usize, gains_q11[0])
                }
                None => Cruise::off(),
            },
            Route::Plugins(_) => Cruise::off(),
        }
    }

    /// Returns how long the voice outlasts its source, as does the next.
    fn mix_levels<'a>(
        &mut self,
        span: Range<usize>,
        scratch: Scratch<'a>,
        outputs: &mut Outputs<'a>,
    ) -> usize {
        let age = self.age(outputs);
        let sides = match &mut self.route {
            Route::Delayed(delay) => {
                delay.sides(&mut self.source, age, span.clone(), scratch, outputs)
            }
            _ => self.plain_sides(span.len(), scratch, outputs),
        };
        for ((adder, samples), level) in outputs.sides.iter_mut().zip(sides).zip(&mut self.levels) {
            adder.add(span.start, samples, level);
        }
        if self.is_shed() && self.levels.iter().all(Ramp::is_steady) {
            self.presence = Presence::Gone;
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
        match channels {
            Channels::Mono => self.source.read_mono(left, outputs),
            Channels::Stereo => self.source.read(
                span.len(),
                &mut [(Side::Left, left), (Side::Right, right)],
                outputs,
            ),
        }
        let Some(chain) = scratch.chain.tenant().filter(|_| span.end == BLOCK_FRAMES) else {
            return usize::MAX;
        };
        chain.mix(scratch.blocks, channels, scratch.line, self.is_shed(), outputs);
        if self.is_shed() {
            self.presence = Presence::Gone;
        }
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
            let sides = &mut [(Side::Left, &mut *left), (Side::Right, &mut *right)];
            self.source.read(frames, sides, outputs);
            [left, right]
        } else {
            self.source.read_mono(left, outputs);
            [left; 2]
        }
    }
}

fn levels(gain: Gain, pan: Pan) -> [i32; 2] {
    pan.gains().map(|side| i32::from((gain * side).q11()) << 16)
}
