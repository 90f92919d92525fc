//! Ping-pong and backward loops, written out so that a mixer need only read forward.

use core::ops::Range;

use super::pcm::Looping;
use super::{Samples, Sound, SoundError, SoundFile};

/// The way in which a file's loop repeats. Each first plays forward to the loop's last frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum LoopDirection {
    /// 1 2 3 4 1 2 3 4
    #[default]
    Forward,
    /// 1 2 3 4 3 2 1 2 3 4
    PingPong,
    /// 1 2 3 4 3 2 1 4 3 2 1
    Backward,
}

/// Three frame numbers of two words each, and then the samples: a copy of the sound up to its
/// loop's end, and the way back. The numbers are kept here because every queued command has room
/// for a [`Sound`], which must so stay small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Unrolled<'a>(&'a [i16]);

const HEADER_WORDS: usize = 6;

impl<'a> Unrolled<'a> {
    /// The loop as the file marks it.
    #[inline(never)]
    pub const fn marked_points(self) -> Range<usize> {
        self.number(0)..self.number(1)
    }

    /// The frame from which the samples repeat.
    pub const fn lap_start(self) -> usize {
        self.number(2)
    }

    pub const fn samples(self) -> &'a [i16] {
        match self.0.split_first_chunk::<HEADER_WORDS>() {
            Some((_, samples)) => samples,
            None => &[],
        }
    }

    #[inline(never)]
    const fn number(self, index: usize) -> usize {
        match self.0.split_at_checked(2 * index) {
            Some((_, &[low, high, ..])) => (low as u16 as u32 | (high as u32) << 16) as usize,
            _ => 0,
        }
    }
}

impl SoundFile<'_> {
    /// The way in which the file marks its loop to repeat.
    pub fn loop_direction(&self) -> LoopDirection {
        if self.present_loop().len() < 2 { LoopDirection::Forward } else { self.loop_direction }
    }

    /// The room that [`unroll`](Self::unroll) needs: none for a forward loop.
    #[inline(never)]
    pub fn unrolled_samples(&self) -> usize {
        let frames = self.present_loop();
        let way_back = match self.loop_direction() {
            LoopDirection::Forward => return 0,
            LoopDirection::PingPong => frames.len() - 2,
            LoopDirection::Backward => frames.len() - 1,
        };
        let samples = frames.end.saturating_add(way_back).saturating_mul(self.channels().count());
        samples.saturating_add(HEADER_WORDS)
    }

    /// Takes this file's `sound`, whose loop plays forward, and gives it an
    /// [unrolled](Sound::unrolled) form in `memory`. An [encoded](Self::encoded) one stays as it is.
    #[inline(never)]
    pub fn unroll<'m>(
        &self,
        mut sound: Sound<'m>,
        memory: &'m mut [i16],
    ) -> Result<Sound<'m>, SoundError> {
        let (needed @ 1.., available) = (self.unrolled_samples(), memory.len()) else {
            return Ok(sound);
        };
        if let Samples::Encoded(_) = sound.samples() {
            return Ok(sound);
        }
        let memory = memory.get_mut(..needed).ok_or(SoundError::TooBig { needed, available })?;
        let (frames, channels) = (self.present_loop(), self.channels().count());
        let last = frames.end - 1;
        let is_backward = self.loop_direction == LoopDirection::Backward;
        let numbers = [frames.start, frames.end, if is_backward { last } else { frames.start }];
        let (header, samples) = memory.split_at_mut(HEADER_WORDS);
        for (words, number) in header.as_chunks_mut().0.iter_mut().zip(numbers) {
            *words = [number as i16, (number as u32 >> 16) as i16];
        }
        for (frame, slots) in samples.chunks_mut(channels).enumerate() {
            let first_sample = (last - last.abs_diff(frame)) * channels;
            for (index, slot) in (first_sample..).zip(slots) {
                *slot = match sound.samples() {
                    Samples::U8(bytes) => bytes.get(index).map(|&b| (i16::from(b) - 0x80) << 8),
                    Samples::I16(words) => words.get(index).copied(),
                    Samples::Encoded(_) => None,
                }
                .unwrap_or(0);
            }
        }
        sound.looping = Looping::Unrolled(Unrolled(memory));
        Ok(sound)
    }
}
