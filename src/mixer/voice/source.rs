//! A sound as it plays: running, paused, fading out or over.

use super::reader::{Reader, Side};
use crate::mixer::outputs::Outputs;
use crate::mixer::{Ending, Play};
use crate::signal::Ramp;

/// The envelope is Q14 in the top half of its ramp.
const ENVELOPE_BITS: u32 = 14;
const OPEN: i32 = 1 << (ENVELOPE_BITS + 16);

pub(crate) struct Source {
    pub reader: Reader,
    /// Comes before any delay, so what was already on its way is still heard.
    envelope: Ramp,
    paused: bool,
    stopped: bool,
    /// The frames of silence made since the last of the sound.
    over_for: Option<usize>,
}

impl Source {
    pub fn new(play: &Play, rate_hz: u32) -> Self {
        let reader = Reader::new(play, rate_hz);
        Self { reader, envelope: Ramp::steady(OPEN), paused: false, stopped: false, over_for: None }
    }

    pub fn stop(&mut self) {
        self.stopped = true;
        self.envelope.aim(0);
    }

    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
        self.envelope.aim(if paused || self.stopped { 0 } else { OPEN });
    }

    /// Skips any fade, for a voice that has not yet been heard.
    pub fn settle(&mut self) {
        self.envelope.skip(usize::MAX);
    }

    pub fn over_for(&self) -> Option<usize> {
        self.over_for
    }

    pub fn is_paused(&self) -> bool {
        self.paused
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
        self.envelope = Ramp::steady(0);
        self.set_paused(self.paused);
    }

    /// Whether it plays just what its reader reads.
    #[inline]
    pub fn is_untouched(&self) -> bool {
        self.envelope.rests_at(OPEN) && self.over_for.is_none()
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
                self.reader.frames_left().unwrap_or(usize::MAX).min(until_stopped)
            }
        };
        let wanted = frames.min(until_over).min(fade_left.unwrap_or(frames));
        let audible = wanted.min(ready);

        for (side, out) in sides {
            let (out, silent) = out.split_at_mut(audible);
            if !silent.is_empty() {
                silent.fill(0);
            }
            self.reader.read(*side, out, &mut outputs.work.window, outputs.loops);
            let mut envelope = self.envelope;
            for sample in out.iter_mut().take(envelope.frames_left()) {
                *sample = ((i32::from(*sample) * (envelope.next() >> 16)) >> ENVELOPE_BITS) as i16;
            }
        }
        self.reader.skip(audible);
        self.reader.give_back(wanted - audible);
        self.envelope.skip(frames);
        if audible == until_over {
            self.over_for = Some(self.over_for.unwrap_or(0) + frames - audible);
        }
    }
}
