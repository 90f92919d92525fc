//! Where decoders put their samples.

use super::fold::Fold;

/// Fills a slice, folding more than two channels down. Samples that find no room are dropped: they
/// are part of a last frame, or the padding of a last block.
pub(super) struct Sink<'m> {
    samples: &'m mut [i16],
    filled: usize,
    fold: Option<Fold>,
}

impl<'m> Sink<'m> {
    pub fn new(samples: &'m mut [i16], channels: usize, speakers: u32) -> Self {
        Self { samples, filled: 0, fold: (channels > 2).then(|| Fold::new(channels, speakers)) }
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

    /// Adds `count` samples that go round and round those from `start` on.
    pub fn repeat(&mut self, start: usize, count: usize) {
        for index in (start..self.samples.len()).take(count) {
            self.store(self.samples[index]);
        }
    }

    fn store(&mut self, sample: i16) {
        if let Some(slot) = self.samples.get_mut(self.filled) {
            *slot = sample;
            self.filled += 1;
        }
    }
}
