//! What can go wrong, each with its own name.

use core::fmt;

use thiserror::Error;

use super::{Version, ring::MIN_HALF_FRAMES};

/// Why the card could not be found or driven.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum DriverError {
    /// A scan found nothing.
    #[error("no Sound Blaster found; tried ports {}", PortList(tried))]
    NoCard {
        /// The base ports, in the order of probing.
        tried: &'static [u16],
    },
    /// No card can be set to this base port.
    #[error("{0:#x} is not a Sound Blaster port; the usual ones are 0x220 and 0x240")]
    BadBasePort(u16),
    /// Nothing at this base port answered a reset.
    #[error("no Sound Blaster answers a reset at port {0:#x}")]
    NoAnswer(u16),
    /// The DSP never became ready for this command or one of its arguments.
    #[error("the DSP stayed busy and did not take command {0:#04x}")]
    DspBusy(u8),
    /// The DSP took this command and never replied.
    #[error("the DSP did not reply to command {0:#04x}")]
    NoReply(u8),
    /// The card is an SB Pro or older, or a clone of one.
    #[error("the card at port {base:#x} has DSP {version}; an SB16 (DSP 4.00 or later) is needed")]
    OldDsp {
        /// Where the card answered.
        base: u16,
        /// What it reported.
        version: Version,
    },
    /// Mixer register 0x80, given here, names no IRQ or several.
    #[error("the card has no single IRQ assigned (mixer register 0x80 reads {0:#04x})")]
    NoIrq(u8),
    /// Mixer register 0x81, given here, names no 8-bit channel.
    #[error("the card has no 8-bit DMA channel assigned (mixer register 0x81 reads {0:#04x})")]
    NoDma(u8),
    /// A half of this many frames is too short, or would leave the second half misaligned.
    #[error(
        "a half of {0} frames cannot be played; use {MIN_HALF_FRAMES} or more, making a multiple of 4 bytes"
    )]
    BadHalfLength(usize),
    /// Two halves do not fit in the DMA buffer.
    #[error("two halves need {needed} bytes, but the DMA buffer has {available}")]
    BufferTooSmall {
        /// The size of both halves in bytes.
        needed: usize,
        /// The size of the buffer in bytes.
        available: usize,
    },
    /// There is nothing to pause or resume.
    #[error("the stream has not been started")]
    NotStarted,
}

/// Why memory cannot serve as a [`DmaBuffer`](super::DmaBuffer).
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum BufferError {
    /// The pointer or the physical address is not a multiple of 4.
    #[error("the DMA buffer is not aligned to 4 bytes")]
    Misaligned,
    /// Some of the buffer at this physical address is out of the ISA bus's reach.
    #[error("the DMA buffer at {0:#x} does not lie below 16 MB")]
    Above16Mb(usize),
    /// The buffer at this physical address crosses a 64 KB line, or ends on one.
    #[error("the DMA buffer at {0:#x} reaches a 64 KB line")]
    ReachesPageEnd(usize),
}

struct PortList(&'static [u16]);

impl fmt::Display for PortList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        for port in self.0 {
            write!(f, "{separator}{port:#x}")?;
            separator = ", ";
        }
        Ok(())
    }
}
