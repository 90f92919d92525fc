//! What each generation of card can play. It touches no hardware.

use core::fmt;

use bitflags::bitflags;

use super::chips::spec::dsp::{HIGH_SPEED_BYTE_US, NORMAL_BYTE_US, RATES_HZ};
use crate::{Bits, Channels, Format};

/// The version of the DSP's firmware, which tells the family of the card. Prints as `4.05`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Version {
    /// 4 on an SB16 or AWE, 3 on an SB Pro.
    pub major: u8,
    /// The revision.
    pub minor: u8,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:02}", self.major, self.minor)
    }
}

bitflags! {
    /// What a card can do.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Capabilities: u16 {
        /// It plays two channels.
        const STEREO = 1 << 0;
        /// It plays 16-bit samples.
        const SIXTEEN_BIT = 1 << 1;
        /// It has a 16-bit DMA channel.
        const WORD_DMA = 1 << 2;
        /// It has an analogue volume control.
        const VOLUME = 1 << 3;
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Capabilities {
    fn format(&self, f: defmt::Formatter) {
        defmt::write!(f, "Capabilities({=u16:#b})", self.bits());
    }
}

/// Each can do all that those before it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Family {
    /// Plays one block at a time.
    Sb1,
    /// Adds auto-init.
    Sb15,
    /// Adds high speed.
    Sb2,
    /// Adds stereo and the CT1345.
    Pro,
    /// Adds 16 bits, rates in hertz and the CT1745.
    Sb16,
}

impl Family {
    pub fn of(version: Version) -> Self {
        match (version.major, version.minor) {
            (..=1, _) => Self::Sb1,
            (2, 0) => Self::Sb15,
            (2, _) => Self::Sb2,
            (3, _) => Self::Pro,
            _ => Self::Sb16,
        }
    }

    /// The number after `T` in a `BLASTER` line.
    pub fn blaster_type(self) -> u8 {
        match self {
            Self::Sb1 | Self::Sb15 => 1,
            Self::Sb2 => 3,
            Self::Pro => 4,
            Self::Sb16 => 6,
        }
    }

    pub fn grant(self, wanted: Format) -> Format {
        let rate_hz = wanted.rate_hz.clamp(*RATES_HZ.start(), *RATES_HZ.end());
        if self == Self::Sb16 {
            return Format { rate_hz, ..wanted };
        }
        let channels = if self == Self::Pro { wanted.channels } else { Channels::Mono };
        let shortest = if self >= Self::Sb2 { HIGH_SPEED_BYTE_US } else { NORMAL_BYTE_US };
        let byte_us = byte_us(Format::new(rate_hz, Bits::Eight, channels)).max(shortest);
        Format::new(million_over(byte_us * channels.count() as u32), Bits::Eight, channels)
    }

    /// Whether a granted format plays in the mode in which the DSP is deaf to commands.
    pub fn is_high_speed(self, format: Format) -> bool {
        self < Self::Sb16
            && (format.channels == Channels::Stereo || byte_us(format) < NORMAL_BYTE_US)
    }
}

/// Before the SB16, the time from one byte to the next is a whole number of microseconds.
pub(super) fn byte_us(format: Format) -> u32 {
    million_over(format.rate_hz * format.channels.count() as u32)
}

fn million_over(divisor: u32) -> u32 {
    (1_000_000 + divisor / 2) / divisor
}
