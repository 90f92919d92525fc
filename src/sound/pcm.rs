//! PCM that the mixer can play where it lies.

use core::ops::Range;

use crate::Channels;

/// Interleaved samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Samples<'a> {
    /// Unsigned bytes; silence is 0x80.
    U8(&'a [u8]),
    /// Signed words.
    I16(&'a [i16]),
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
    loop_points: Option<(usize, usize)>,
}

impl<'a> Sound<'a> {
    /// Wraps signed 16-bit samples. Half a frame at the end is ignored.
    pub const fn from_i16(samples: &'a [i16], rate_hz: u32, channels: Channels) -> Self {
        Self { samples: Samples::I16(samples), rate_hz, channels, loop_points: None }
    }

    /// Wraps unsigned 8-bit samples. Half a frame at the end is ignored.
    pub const fn from_u8(samples: &'a [u8], rate_hz: u32, channels: Channels) -> Self {
        Self { samples: Samples::U8(samples), rate_hz, channels, loop_points: None }
    }

    /// Sets the frames that repeat when the sound is looped. Those before them play once.
    #[must_use]
    pub const fn with_loop_points(mut self, frames: Range<usize>) -> Self {
        self.loop_points = Some((frames.start, frames.end));
        self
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
        };
        samples / self.channels.count()
    }

    /// The frames that repeat when the sound is looped: all of them, unless loop points were set.
    pub const fn loop_points(&self) -> Range<usize> {
        match self.loop_points {
            Some((start, end)) => start..end,
            None => 0..self.frames(),
        }
    }
}
