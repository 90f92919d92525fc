//! The layout of a PCM stream: the one thing that the driver and the mixer both speak.

use core::fmt;

/// The width of a sample. The mixer works in 16 bits, so there will be no wider one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Bits {
    /// Unsigned bytes; silence is 0x80.
    Eight,
    /// Signed little-endian words; silence is 0.
    Sixteen,
}

impl Bits {
    /// 8 or 16.
    pub const fn count(self) -> u16 {
        match self {
            Self::Eight => 8,
            Self::Sixteen => 16,
        }
    }

    /// The byte that fills a silent buffer.
    pub const fn silence(self) -> u8 {
        match self {
            Self::Eight => 0x80,
            Self::Sixteen => 0,
        }
    }
}

/// The samples in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Channels {
    /// One sample.
    Mono,
    /// Left, then right.
    Stereo,
}

impl Channels {
    /// 1 or 2.
    pub const fn count(self) -> usize {
        match self {
            Self::Mono => 1,
            Self::Stereo => 2,
        }
    }
}

/// The rate, sample width and channels of an output stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Format {
    /// Frames per second.
    pub rate_hz: u32,
    /// The width of a sample.
    pub bits: Bits,
    /// The samples in a frame.
    pub channels: Channels,
}

impl Format {
    /// 44.1 kHz, 16-bit stereo: the best that an SB16 plays.
    pub const CD: Self = Self::new(44_100, Bits::Sixteen, Channels::Stereo);

    /// Describes a stream. The driver and the mixer each check it against their own limits.
    pub const fn new(rate_hz: u32, bits: Bits, channels: Channels) -> Self {
        Self { rate_hz, bits, channels }
    }

    /// The size of one frame: 1, 2 or 4.
    pub const fn frame_bytes(self) -> usize {
        self.bits.count() as usize / 8 * self.channels.count()
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let channels = match self.channels {
            Channels::Mono => "mono",
            Channels::Stereo => "stereo",
        };
        write!(f, "{} Hz {}-bit {channels}", self.rate_hz, self.bits.count())
    }
}
