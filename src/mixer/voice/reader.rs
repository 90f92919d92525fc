//! Turns a sound of any format and rate into 16-bit samples at the output rate.

mod convert;
#[cfg(feature = "music")]
mod module;
mod sinc;

#[cfg(feature = "music")]
pub(crate) use module::LentTracker;

use super::delay::Verbatim;
use crate::Channels;
use crate::mixer::control::feed::Drain;
use crate::mixer::control::play::Material;
use crate::mixer::outputs::{Outputs, Window};
use crate::mixer::{Pitch, Play, Quality};
use crate::signal::{
    BLOCK_FRAMES, Block, Kernel, LoopCosts, Loops, PHASE_BITS, PHASE_ONE, Resample,
    WIDEST_SINC_RADIUS,
};
use crate::sound::{Bookmark, Samples, Sound};

/// The bits of a Q32 step that the Q15 loops leave out.
const FINE_BITS: u32 = 32 - PHASE_BITS;
const FINE_MASK: u32 = (1 << FINE_BITS) - 1;

/// The fastest that a sound is read: just under 256 of its frames per output frame.
const MAX_STEP_Q32: u64 = (256 << 32) - 1;

/// What to take from a stereo sound. A mono sound is the same for all three.
#[derive(Clone, Copy)]
pub(crate) enum Side {
    Left,
    Right,
    Folded,
}

#[derive(Clone, Copy)]
pub(crate) struct Position {
    index: usize,
    phase_q15: u32,
}

impl Position {
    #[inline]
    fn plus(self, by_q15: u32) -> Self {
        let phase_q15 = self.phase_q15 + by_q15;
        Self {
            index: self.index + (phase_q15 >> PHASE_BITS) as usize,
            phase_q15: phase_q15 % PHASE_ONE,
        }
    }
}

/// What it needs to get at its sound's frames.
#[derive(Clone)]
enum Input {
    /// For each channel, if the sound is decoded as it plays.
    Bookmarks([Bookmark; 2]),
    /// Stands in for the sound's samples. Frame 0 is then the first that is waiting in it.
    Feed(Drain),
    #[cfg(feature = "music")]
    Module(LentTracker),
}

impl Input {
    fn of(play: &Play) -> Self {
        #[cfg(feature = "music")]
        if let Some(tracker) = play.tracker {
            return Self::Module(tracker);
        }
        match play.material {
            Material::Whole(_) => Self::Bookmarks([Bookmark::START; 2]),
            Material::Fed(stream) => Self::Feed(Drain::new(stream)),
        }
    }

    #[inline(always)]
    fn drain(&self) -> Option<&Drain> {
        if let Self::Feed(drain) = self { Some(drain) } else { None }
    }
}

#[derive(Clone)]
pub(crate) struct Reader {
    sound: Sound<'static>,
    input: Input,
    /// The samples up to `end`, if they are already in the internal format; otherwise empty.
    native: &'static [i16],
    /// The frame after the last of the sound, or of its loop.
    end: usize,
    loop_start: Option<usize>,
    pitch: Pitch,
    at: Position,
    step_q15: u32,
    /// What `step_q15` falls short by, in Q32. It is saved up in `owed_q32` and added between
    /// blocks, so the loops can be coarse and the position still does not drift.
    shortfall_q32: u32,
    owed_q32: u32,
    /// The frames that the sinc may read on each side of `at`; 0 for linear resampling.
    margin: u8,
    /// Whether it has gone round its loop.
    has_lapped: bool,
}

impl Reader {
    pub fn new(play: &Play, rate_hz: u32) -> Self {
        let sound = play.sound();
        // A ring must hold both margins, and more to play.
        let has_room =
            !matches!(play.material, Material::Fed(stream) if stream.capacity() < 2 * BLOCK_FRAMES);
        let is_sinc = play.resample == Resample::Sinc && has_room;
        let mut reader = Self {
            sound,
            input: Input::of(play),
            native: &[],
            end: 0,
            loop_start: None,
            pitch: play.pitch,
            at: Position { index: 0, phase_q15: 0 },
            step_q15: 0,
            shortfall_q32: 0,
            owed_q32: 0,
            margin: if is_sinc { WIDEST_SINC_RADIUS as u8 } else { 0 },
            has_lapped: false,
        };
        reader.set_looped(play.looped);
        reader.seek(play.offset);
        reader.retune(rate_hz);
        reader
    }

    /// A sound that stops looping plays on to its last frame.
    pub fn set_looped(&mut self, looped: bool) {
        if self.input.drain().is_none() {
            let points = self.sound.loop_points();
            self.end = if looped { points.end } else { self.sound.frames() };
            self.loop_start = looped.then_some(points.start);
            if let (Samples::I16(all), Channels::Mono) =
                (self.sound.samples(), self.sound.channels())
            {
                self.native = &all[..self.end];
            }
        }
    }

    /// A frame beyond the loop is taken round it. Returns where it was, unless it is a feed.
    pub fn seek(&mut self, index: usize) -> Option<Position> {
        let index = if self.is_looped() { index } else { index.min(self.end) };
        let to = self.moved(Position { index, phase_q15: 0 }, 0);
        self.input.drain().is_none().then(|| core::mem::replace(&mut self.at, to))
    }

    pub fn at(&self) -> Position {
        self.at
    }

    /// The [position](Self::position) in a sound that is not a feed.
    #[inline(always)]
    pub fn index(&self) -> usize {
        self.at.index
    }

    /// The frame of the sound that is read next.
    pub fn position(&self) -> usize {
        self.at.index.wrapping_add(self.input.drain().map_or(0, |drain| drain.played as usize))
    }

    /// Makes this the reader that moves its feed on.
    pub fn take_over(&mut self) {
        if let Input::Feed(drain) = &mut self.input {
            drain.take_over();
        }
    }

    pub fn set_pitch(&mut self, pitch: Pitch, rate_hz: u32) {
        if pitch != self.pitch {
            self.pitch = pitch;
            self.retune(rate_hz);
        }
    }

    /// Rounds the step up, so that a second of sound lasts exactly a second of output.
    pub fn retune(&mut self, rate_hz: u32) {
        let speed_q32 = (u64::from(self.sound.rate_hz()) * u64::from(self.pitch.q16())) << 16;
        let step_q32 = speed_q32.div_ceil(u64::from(rate_hz)).min(MAX_STEP_Q32);
        self.step_q15 = (step_q32 >> FINE_BITS) as u32;
        self.shortfall_q32 = step_q32 as u32 & FINE_MASK;
    }

    /// Whether it asked for the sinc.
    #[inline]
    pub fn is_sinc(&self) -> bool {
        self.margin != 0
    }

    /// Whether it gets it.
    #[inline]
    pub fn uses_sinc(&self, quality: Quality) -> bool {
        self.is_sinc() && quality.allows_sinc()
    }

    pub fn is_stereo(&self) -> bool {
        self.sound.channels() == Channels::Stereo
    }

    /// Whether it goes on until it is told to end.
    pub fn is_endless(&self) -> bool {
        self.is_looped() || self.is_growing()
    }

    fn is_looped(&self) -> bool {
        self.loop_start.is_some()
    }

    fn needs_no_resampling(&self) -> bool {
        self.step_q15 == PHASE_ONE && self.at.phase_q15 == 0
    }

    /// Whether the output is the sound's own samples, one for one.
    #[inline]
    pub fn is_verbatim(&self) -> bool {
        self.needs_no_resampling() && self.shortfall_q32 == 0 && !self.native.is_empty()
    }

    /// The cost of a block of one side.
    pub fn cost(&self, costs: &LoopCosts, quality: Quality) -> u32 {
        /// For each frame of the sound that is passed over, and for each run of them.
        const CONVERSION: u32 = 5;
        const COPY: u32 = 2;
        const RUN: u32 = 60;

        let passed = self.step_q15 / (PHASE_ONE / BLOCK_FRAMES as u32);
        // Frames are gathered if they must be converted, or if the block runs over the loop's end.
        let runs =
            self.loop_start.map_or(0, |start| passed / (self.end - start).min(1 << 20) as u32);
        let gathering = match (self.native.is_empty(), runs) {
            (true, _) => CONVERSION * passed + RUN * (runs + passed / (2 * BLOCK_FRAMES as u32)),
            (false, 0) => 0,
            (false, _) => COPY * passed + RUN * runs,
        };
        let decoding = match self.sound.samples() {
            Samples::Encoded(samples) => {
                let (each, passed_over) = samples.cost();
                // Each lap of a loop starts with a jump.
                let lap = self.loop_start.map_or(1 << 20, |start| (self.end - start).min(1 << 20));
                let samples =
                    passed.saturating_add(passed.saturating_mul(passed_over) / lap as u32);
                costs.of_instructions(each * samples.min(1 << 16))
            }
            _ => 0,
        };
        gathering
            + decoding
            + match (self.needs_no_resampling(), self.native.is_empty()) {
                (true, _) => 0,
                (false, _) if self.uses_sinc(quality) => Kernel::cost(self.step_q15, costs),
                (false, true) => costs.resample,
                (false, false) => quality.resampling(costs),
            }
    }

    fn is_growing(&self) -> bool {
        self.input.drain().is_some_and(|drain| !drain.is_finished)
    }

    /// Takes in what has been fed, and says for how many output frames that is enough.
    #[inline]
    pub fn take_in(&mut self) -> usize {
        let Input::Feed(drain) = &mut self.input else { return usize::MAX };
        self.end = drain.look();
        let waiting = self.end.saturating_sub(self.at.index);
        if !self.is_growing() {
            usize::MAX
        } else if self.needs_no_resampling() {
            waiting
        } else {
            // The last frames are only neighbours to interpolate with. No block gets through 65,536.
            let span_q15 = (waiting.saturating_sub(1 + usize::from(self.margin)).min(1 << 16)
                as u32
                * PHASE_ONE)
                .saturating_sub(self.at.phase_q15);
            span_q15.div_ceil(self.step_q15.max(1)) as usize
        }
    }

    /// The output frames until the sound runs out, if that may be within a block.
    #[inline]
    pub fn frames_left(&self) -> Option<usize> {
        let source_left = self.end.saturating_sub(self.at.index);
        let most_per_block = ((self.step_q15 >> PHASE_BITS) as usize + 2) * BLOCK_FRAMES;
        if self.is_endless() || source_left > most_per_block {
            return None;
        }
        let into_frame_q32 = (u64::from(self.at.phase_q15) << FINE_BITS) + u64::from(self.owed_q32);
        let left_q32 = ((source_left as u64) << 32).saturating_sub(into_frame_q32);
        let step_q32 = u64::from(self.step_q15) << FINE_BITS | u64::from(self.shortfall_q32);
        Some(left_q32.div_ceil(step_q32) as usize)
    }

    /// Takes the next `frames` straight from the sound, if they need no work and more follow.
    #[inline]
    pub fn take_in_place(&mut self, frames: usize) -> Option<&'static [i16]> {
        let (samples, rest) = self.native.get(self.at.index..)?.split_at_checked(frames)?;
        (self.is_verbatim() && !rest.is_empty()).then(|| {
            self.at.index += frames;
            samples
        })
    }

    /// The samples from here on, where they lie. The last is left out, so that whoever skips them
    /// cannot miss the end.
    pub fn ahead(&self) -> &'static [i16] {
        self.native.get(self.at.index..self.end.saturating_sub(1)).unwrap_or_default()
    }

    /// Moves on by a block of those.
    #[inline]
    pub fn pass_block(&mut self) {
        self.at.index += BLOCK_FRAMES;
    }

    /// Resamples a whole block and ends it, unless that comes near the end of the sound or its loop.
    #[inline]
    pub fn take_resampled(&mut self, out: &mut Block, outputs: &Outputs) -> bool {
        let Position { index, phase_q15 } = self.at;
        let owed_q32 = self.owed_q32 + self.shortfall_q32 * BLOCK_FRAMES as u32;
        let moved_q15 = phase_q15 + self.step_q15 * BLOCK_FRAMES as u32 + (owed_q32 >> FINE_BITS);
        let next = index + (moved_q15 >> PHASE_BITS) as usize;
        let is_done = next < self.native.len()
            && self.native.get(index..).is_some_and(|source| {
                if outputs.quality.interpolates() {
                    outputs.loops.resample_block(source, phase_q15, self.step_q15, out)
                } else {
                    Loops::pick_block(source, phase_q15, self.step_q15, out)
                }
            });
        if is_done {
            self.at = Position { index: next, phase_q15: moved_q15 % PHASE_ONE };
            self.owed_q32 = owed_q32 & FINE_MASK;
        }
        is_done
    }

    /// What it will play, for as long as it [stays so](Self::is_verbatim).
    pub fn verbatim(&self) -> Verbatim {
        Verbatim { samples: self.native, first: self.at.index, loop_start: self.loop_start }
    }

    /// Writes the frames from `at` on, up to a block of them.
    pub fn read(
        &mut self,
        mut at: Position,
        side: Side,
        out: &mut [i16],
        window: &mut Window,
        loops: Loops,
    ) {
        if self.step_q15 == PHASE_ONE && at.phase_q15 == 0 {
            return self.gather(at.index, side, out);
        }
        let frames_per_window = if self.step_q15 <= 2 * PHASE_ONE {
            BLOCK_FRAMES
        } else {
            (2 * BLOCK_FRAMES as u32 * PHASE_ONE / self.step_q15) as usize
        };
        for out in out.chunks_mut(frames_per_window) {
            let reach = Loops::resample_reach(at.phase_q15, self.step_q15, out.len());
            let source = match self.native.get(at.index..) {
                Some(rest) if rest.len() >= reach => rest,
                _ => {
                    self.gather(at.index, side, &mut window[..reach]);
                    &window[..]
                }
            };
            loops.resample(source, at.phase_q15, self.step_q15, out);
            at = self.after(at, out.len());
        }
    }

    /// Where reading `frames` from `at` ends.
    pub fn after(&self, at: Position, frames: usize) -> Position {
        self.moved(at, self.step_q15 * frames as u32)
    }

    pub fn skip(&mut self, frames: usize) {
        self.move_on(self.step_q15 * frames as u32);
        self.owed_q32 += self.shortfall_q32 * frames as u32;
    }

    /// Lets a feed write over what has been passed, and tells it if it came up short.
    #[inline]
    pub fn give_back(&mut self, starved_frames: usize) {
        if let Input::Feed(drain) = &mut self.input {
            let passed = self.at.index.min(self.end).saturating_sub(self.margin.into());
            drain.release(passed, starved_frames);
            (self.at.index, self.end) = (self.at.index - passed, self.end - passed);
        }
    }

    /// Adds what the block's steps fell short by.
    #[inline]
    pub fn end_block(&mut self) {
        if self.owed_q32 > FINE_MASK {
            self.move_on(self.owed_q32 >> FINE_BITS);
            self.owed_q32 &= FINE_MASK;
        }
    }

    #[inline]
    fn move_on(&mut self, by_q15: u32) {
        self.at = self.at.plus(by_q15);
        if let Some(index) = self.round_loop(self.at.index) {
            (self.at.index, self.has_lapped) = (index, true);
        }
    }

    fn moved(&self, from: Position, by_q15: u32) -> Position {
        let to = from.plus(by_q15);
        Position { index: self.round_loop(to.index).unwrap_or(to.index), ..to }
    }

    /// Where in the loop `index` falls, if it is beyond the loop's end.
    #[inline]
    fn round_loop(&self, index: usize) -> Option<usize> {
        let start = self.loop_start.filter(|_| index >= self.end)?;
        Some(start + (index - start) % (self.end - start))
    }
}
