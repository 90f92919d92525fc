//! Where decoders put their samples.

use core::ops::ControlFlow;

use super::fold::Fold;

/// A 386 decodes this many samples in a twentieth of a second or so.
const SAMPLES_PER_REPORT: usize = 2048;

/// Is told the samples stored so far, and may call the work off.
pub(super) type Progress<'a> = &'a mut dyn FnMut(usize) -> ControlFlow<()>;

/// Fills a slice, folding more than two channels down. Samples that find no room are dropped: they
/// are part of a last frame, or the padding of a last block.
pub(super) struct Sink<'m> {
    samples: &'m mut [i16],
    filled: usize,
    fold: Option<Fold>,
    progress: Progress<'m>,
    is_stopped: bool,
}

impl<'m> Sink<'m> {
    pub fn new(
        samples: &'m mut [i16],
        channels: usize,
        speakers: u32,
        progress: Progress<'m>,
    ) -> Self {
        let fold = (channels > 2).then(|| Fold::new(channels, speakers));
        Self { samples, filled: 0, fold, progress, is_stopped: false }
    }

    /// Whether the work has been called off. Every long loop must ask.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    pub fn filled(&self) -> usize {
        self.filled
    }

    // One copy serves every decoder, which keeps a kernel small.
    #[inline(never)]
    pub fn push(&mut self, sample: i16) {
        match self.fold.as_mut().map(|fold| fold.push(sample)) {
            None => self.store(sample),
            Some(frame) => frame.into_iter().flatten().for_each(|side| self.store(side)),
        }
    }

    /// Pushes them all.
    pub fn extend(&mut self, samples: &[i16]) {
        if self.fold.is_some() {
            return samples.iter().for_each(|&sample| self.push(sample));
        }
        let (before, room) = (self.filled, &mut self.samples[self.filled..]);
        let count = samples.len().min(room.len());
        room[..count].copy_from_slice(&samples[..count]);
        self.filled += count;
        if self.filled / SAMPLES_PER_REPORT != before / SAMPLES_PER_REPORT {
            self.is_stopped = self.is_stopped || (self.progress)(self.filled).is_break();
        }
    }

    /// Adds `count` samples that go round and round those from `start` on.
    #[inline(never)]
    pub fn repeat(&mut self, start: usize, count: usize) {
        for index in (start..self.samples.len()).take(count) {
            if self.is_stopped() {
                return;
            }
            self.store(self.samples[index]);
        }
    }

    fn store(&mut self, sample: i16) {
        if let Some(slot) = self.samples.get_mut(self.filled) {
            *slot = sample;
            self.filled += 1;
            if self.filled.is_multiple_of(SAMPLES_PER_REPORT) && !self.is_stopped {
                self.is_stopped = (self.progress)(self.filled).is_break();
            }
        }
    }
}
