//! A sound as it plays: running, paused, seeking, fading or over.

use super::reader::{Position, Reader, Side};
use crate::mixer::outputs::{Outputs, Scratch};
use crate::mixer::{Ending, Play};
use crate::signal::{LowPass, RAMP_FRAMES, Ramp, retimed_u32};

/// The envelope is Q14 in the top half of its ramp.
const ENVELOPE_BITS: u32 = 14;
const OPEN: i32 = 1 << (ENVELOPE_BITS + 16);

/// All of this comes before any delay, so what was already on its way is still heard.
#[derive(Clone)]
pub(crate) struct Transport {
    pub reader: Reader,
    pub low_pass: LowPass,
    envelope: Ramp,
    /// Where the sound would be but for a seek, and the frames left of the cross-fade from there.
    sought_from: Option<(Position, usize)>,
    /// A seek that waits for that cross-fade to end.
    next_seek: Option<usize>,
    paused: bool,
    stopped: bool,
    /// The frames of silence made since the last of the sound.
    over_for: Option<usize>,
}

impl Transport {
    pub fn new(play: &Play, rate_hz: u32) -> Self {
        let mut envelope = Ramp::steady(0);
        envelope.aim_over(OPEN, play.fade_frames as usize);
        Self {
            reader: Reader::new(play, rate_hz),
            low_pass: LowPass::OPEN,
            envelope,
            sought_from: None,
            next_seek: None,
            paused: false,
            stopped: false,
            over_for: None,
        }
    }

    pub fn stop(&mut self, fade_frames: usize) {
        self.stopped = true;
        // One that is paused and silent has nothing to fade.
        self.envelope.aim_over(0, fade_frames);
    }

    pub fn set_paused(&mut self, paused: bool, fade_frames: usize) {
        if paused || (self.paused && !self.stopped) {
            self.envelope.aim_over(if paused { 0 } else { OPEN }, fade_frames);
        }
        self.paused = paused;
    }

    #[inline(never)]
    pub fn seek(&mut self, index: usize, is_unheard: bool) {
        let is_heard = !is_unheard && !self.envelope.rests_at(0);
        // Only two places can be heard at once, and dropping one of them would click.
        let must_wait = is_heard && self.sought_from.is_some_and(|(_, left)| left < RAMP_FRAMES);
        self.next_seek = must_wait.then_some(index);
        if must_wait || (self.stopped && self.over_for.is_some()) {
            return;
        }
        if let Some(from) = self.reader.seek(index) {
            self.sought_from = self.sought_from.or(Some((from, RAMP_FRAMES))).filter(|_| is_heard);
            self.over_for = None;
        }
    }

    pub fn retime(&mut self, rates_hz @ [_, rate_hz]: [u32; 2]) {
        self.reader.retune(rate_hz);
        if self.envelope.frames_left() > RAMP_FRAMES {
            let frames = retimed_u32(self.envelope.frames_left() as u64, rates_hz);
            self.envelope.stretch(frames as usize);
        }
    }

    pub fn over_for(&self) -> Option<usize> {
        self.over_for
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Whether it is paused or stopped, and has at most a ramp's worth of fading left.
    pub fn is_falling_silent(&self) -> bool {
        self.envelope.target() == 0 && self.envelope.frames_left() <= RAMP_FRAMES
    }

    pub fn is_ending(&self) -> bool {
        self.stopped || self.over_for.is_some()
    }

    pub fn may_end_within_block(&self) -> bool {
        self.is_ending() || self.reader.frames_left().is_some()
    }

    pub fn ending(&self) -> Ending {
        if self.stopped { Ending::Stopped } else { Ending::Finished }
    }

    /// Fades in from silence, unless it is paused or stopped.
    pub fn fade_in(&mut self) {
        let old = core::mem::replace(&mut self.envelope, Ramp::steady(0));
        self.envelope.aim_over(old.target(), old.frames_left().max(RAMP_FRAMES));
    }

    /// Whether it plays just what its reader reads.
    #[inline]
    pub fn is_untouched(&self) -> bool {
        self.envelope.rests_at(OPEN)
            && self.over_for.is_none()
            && self.sought_from.is_none()
            && self.low_pass.is_open()
    }

    /// The next `frames` of a mono sound where they lie, if they need no work.
    #[inline]
    pub fn take_in_place(&mut self, frames: usize) -> Option<&'static [i16]> {
        self.is_untouched().then(|| self.reader.take_in_place(frames))?
    }

    pub fn read_mono(&mut self, out: &mut [i16], outputs: &mut Outputs) {
        if let Some(samples) = self.take_in_place(out.len()) {
            return out.copy_from_slice(samples);
        }
        if let Ok(block) = out.try_into()
            && self.is_untouched()
            && !self.reader.uses_sinc(outputs.quality)
            && self.reader.take_resampled(block, outputs)
        {
            return;
        }
        self.read(out.len(), &mut [(Side::Folded, out)], outputs);
    }

    /// Moves on by `frames`, and writes them for each of `sides`.
    #[inline(never)]
    pub fn read(&mut self, frames: usize, sides: &mut [(Side, &mut [i16])], outputs: &mut Outputs) {
        let ready = self.reader.take_in();
        let fade_left = (self.paused || self.stopped).then(|| self.envelope.frames_left());
        let until_over = match self.over_for {
            Some(_) => 0,
            None => {
                let until_stopped = fade_left.filter(|_| self.stopped).unwrap_or(usize::MAX);
                let until_faded = self.sought_from.map_or(0, |(_, frames)| frames);
                self.reader.frames_left().unwrap_or(usize::MAX).max(until_faded).min(until_stopped)
            }
        };
        let wanted = frames.min(until_over).min(fade_left.unwrap_or(frames));
        let audible = wanted.min(ready);

        #[cfg(feature = "music")]
        let is_written = self.reader.play_module(audible, sides);
        #[cfg(not(feature = "music"))]
        let is_written = false;
        for (index, (side, out)) in sides.iter_mut().enumerate() {
            let (out, silent) = out.split_at_mut(audible);
            if !silent.is_empty() {
                silent.fill(0);
            }
            let Scratch { window, taps: [_, kernel @ ..], .. } = &mut *outputs.scratch;
            let (at, loops) = (self.reader.at(), outputs.loops);
            match self.reader.uses_sinc(outputs.quality) {
                _ if is_written => {}
                true => self.reader.read_sinc(at, *side, out, (window, kernel), loops),
                false => self.reader.read(at, *side, out, window, loops),
            }
            if let Some(sought_from) = self.sought_from.filter(|_| !is_written) {
                self.cross_fade(sought_from, *side, out, outputs);
            }
            if !self.low_pass.is_open() {
                self.low_pass.filter(index, out);
            }
            let mut envelope = self.envelope;
            for sample in out.iter_mut().take(envelope.frames_left()) {
                *sample = ((i32::from(*sample) * (envelope.next() >> 16)) >> ENVELOPE_BITS) as i16;
            }
        }
        self.reader.skip(audible);
        self.reader.give_back(wanted - audible);
        self.low_pass.skip(frames);
        self.envelope.skip(frames);
        if self.envelope.frames_left() > RAMP_FRAMES {
            self.envelope.correct_step();
        }
        if let Some((from, left)) = self.sought_from {
            self.sought_from =
                (left > frames).then(|| (self.reader.after(from, audible), left - frames));
        }
        if audible == until_over {
            self.over_for = Some(self.over_for.unwrap_or(0).saturating_add(frames - audible));
        }
        if let Some(index) = self.next_seek {
            self.seek(index, false);
        }
    }

    #[cold]
    fn cross_fade(
        &mut self,
        (from, left): (Position, usize),
        side: Side,
        out: &mut [i16],
        outputs: &mut Outputs,
    ) {
        let Scratch { spare, window, taps: [_, kernel @ ..], .. } = &mut *outputs.scratch;
        let old = &mut spare[0][..left.min(out.len())];
        match self.reader.uses_sinc(outputs.quality) {
            true => self.reader.read_sinc(from, side, old, (window, kernel), outputs.loops),
            false => self.reader.read(from, side, old, window, outputs.loops),
        }
        for ((new, &old), share) in out.iter_mut().zip(&*old).zip((1..=left as i32).rev()) {
            let way = i32::from(old) - i32::from(*new);
            *new = (i32::from(*new) + ((way * share) >> RAMP_FRAMES.ilog2())) as i16;
        }
    }
}
