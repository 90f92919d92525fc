//! The DSP: the card's command processor.

use core::ops::RangeInclusive;

use bitflags::bitflags;

/// Offsets from the card's base port.
pub mod port {
    pub const RESET: u16 = 0x6;
    pub const READ: u16 = 0xA;
    /// Reads as [`STATUS_BIT`](super::STATUS_BIT) while the DSP is busy.
    pub const WRITE: u16 = 0xC;
    /// Reads as [`STATUS_BIT`](super::STATUS_BIT) while a byte waits.
    pub const READ_STATUS: u16 = 0xE;
    /// Any read acknowledges, even one meant as a poll of the status.
    pub const ACKNOWLEDGE_8: u16 = READ_STATUS;
    pub const ACKNOWLEDGE_16: u16 = 0xF;
}

pub mod command {
    /// Takes frames per second, high byte first.
    pub const OUTPUT_RATE: u8 = 0x41;
    pub const INPUT_RATE: u8 = 0x42;
    /// Auto-init output through the FIFO. Takes a [`Mode`](super::Mode), then the samples in a
    /// block less one, low byte first.
    pub const PLAY_16: u8 = 0xB6;
    pub const PLAY_8: u8 = 0xC6;
    pub const PAUSE_8: u8 = 0xD0;
    pub const RESUME_8: u8 = 0xD4;
    pub const PAUSE_16: u8 = 0xD5;
    pub const RESUME_16: u8 = 0xD6;
    /// Answers with the major number, then the minor.
    pub const VERSION: u8 = 0xE1;
}

bitflags! {
    /// The byte that follows a play command.
    #[derive(Clone, Copy)]
    pub struct Mode: u8 {
        const SIGNED = 0x10;
        const STEREO = 0x20;
    }
}

/// The only bit of a status port that means anything; the others are often ones.
pub const STATUS_BIT: u8 = 0x80;
/// The answer to a reset.
pub const READY: u8 = 0xAA;
/// The usual time from the end of the reset pulse to [`READY`].
pub const READY_AFTER_US: u32 = 100;
/// The first major version with 16-bit sound and the CT1745.
pub const SB16_MAJOR: u8 = 4;
pub const RATES_HZ: RangeInclusive<u32> = 5_000..=44_100;
/// The most samples that the card holds between the 8237 and its DAC.
pub const FIFO_SAMPLES: usize = 32;
