//! A sound that the mixer can play where it lies.

use core::ops::Range;

use super::Encoded;
use super::unroll::Unrolled;
use crate::Channels;

/// Interleaved samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Samples<'a> {
    /// Unsigned bytes; silence is 0x80.
    U8(&'a [u8]),
    /// Signed words.
    I16(&'a [i16]),
    /// Made as they are played.
    Encoded(Encoded<'a>),
}

/// A recording: samples, their layout and, optionally, the part that repeats.
///
/// ```
/// use sb16::{Channels, sound::Sound};
///
/// static CLICK: Sound = Sound::from_i16(&[20_000, -20_000, 0], 22_050, Channels::Mono);
/// assert_eq!(CLICK.frames(), 3);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sound<'a> {
    samples: Samples<'a>,
    rate_hz: u32,
    channels: Channels,
    pub(super) looping: Looping<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Looping<'a> {
    Whole,
    Points(usize, usize),
    Unrolled(Unrolled<'a>),
}

impl<'a> Sound<'a> {
    /// Wraps signed 16-bit samples. Half a frame at the end is ignored.
    pub const fn from_i16(samples: &'a [i16], rate_hz: u32, channels: Channels) -> Self {
        Self { samples: Samples::I16(samples), rate_hz, channels, looping: Looping::Whole }
    }

    /// Wraps unsigned 8-bit samples. Half a frame at the end is ignored.
    pub const fn from_u8(samples: &'a [u8], rate_hz: u32, channels: Channels) -> Self {
        Self { samples: Samples::U8(samples), rate_hz, channels, looping: Looping::Whole }
    }

    pub(super) fn from_encoded(samples: Encoded<'a>, rate_hz: u32, channels: Channels) -> Self {
        Self { samples: Samples::Encoded(samples), rate_hz, channels, looping: Looping::Whole }
    }

    /// Sets the frames that repeat when the sound is looped. Those before them play once.
    #[must_use]
    pub const fn with_loop_points(mut self, frames: Range<usize>) -> Self {
        self.looping = Looping::Points(frames.start, frames.end);
        self
    }

    /// The sound to loop in place of this one, so that a ping-pong or backward loop plays as its
    /// file marks it. Without [`SoundFile::unroll`](super::SoundFile::unroll), it is this one.
    #[must_use]
    #[inline(never)]
    pub const fn unrolled(self) -> Self {
        let Looping::Unrolled(unrolled) = self.looping else { return self };
        let sound = Self::from_i16(unrolled.samples(), self.rate_hz, self.channels);
        sound.with_loop_points(unrolled.lap_start()..sound.frames())
    }

    /// The samples as they were given.
    pub const fn samples(&self) -> Samples<'a> {
        self.samples
    }

    /// Frames per second.
    pub const fn rate_hz(&self) -> u32 {
        self.rate_hz
    }

    /// The samples in a frame.
    pub const fn channels(&self) -> Channels {
        self.channels
    }

    /// The length in frames.
    pub const fn frames(&self) -> usize {
        let samples = match self.samples {
            Samples::U8(samples) => samples.len(),
            Samples::I16(samples) => samples.len(),
            Samples::Encoded(samples) => return samples.frames(),
        };
        samples / self.channels.count()
    }

    /// The frames that repeat when the sound is looped: all of them, unless loop points were set.
    pub const fn loop_points(&self) -> Range<usize> {
        match self.looping {
            Looping::Whole => 0..self.frames(),
            Looping::Points(start, end) => start..end,
            Looping::Unrolled(unrolled) => unrolled.marked_points(),
        }
    }
}
