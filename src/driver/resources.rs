//! How a card is wired to the machine.

use core::fmt;

use super::DriverError;
use super::spec::ct1745::{BYTE_CHANNELS, IRQ_LINES, WORD_CHANNELS};
use crate::Bits;

/// A card's port, IRQ and DMA channels. Prints in the style of `BLASTER`: `A220 I5 D1 H5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Resources {
    /// The first of the card's ports.
    pub base: u16,
    /// The line at the 8259s: 5, 7, 9 or 10. A card set to IRQ 2 arrives on 9.
    pub irq: u8,
    /// The 8-bit channel: 0, 1 or 3.
    pub dma8: u8,
    /// The 16-bit channel: 5, 6 or 7. Without one, 16-bit sound goes over the 8-bit channel.
    pub dma16: Option<u8>,
}

impl Resources {
    /// Decodes the mixer chip's two selection registers.
    pub(super) fn decode(base: u16, irq_select: u8, dma_select: u8) -> Result<Self, DriverError> {
        let mut irqs = (0..).zip(IRQ_LINES).filter(|&(bit, _)| is_set(irq_select, bit));
        let (Some((_, irq)), None) = (irqs.next(), irqs.next()) else {
            return Err(DriverError::NoIrq(irq_select));
        };
        // A ViBRA16X has two 8-bit channels, and plays through the first.
        let first = |channels: [u8; 3]| channels.into_iter().find(|&bit| is_set(dma_select, bit));
        let dma8 = first(BYTE_CHANNELS).ok_or(DriverError::NoDma(dma_select))?;
        Ok(Self { base, irq, dma8, dma16: first(WORD_CHANNELS) })
    }

    /// The DMA channel that carries samples of this width.
    pub fn dma_for(&self, bits: Bits) -> u8 {
        match bits {
            Bits::Eight => self.dma8,
            Bits::Sixteen => self.dma16.unwrap_or(self.dma8),
        }
    }
}

impl fmt::Display for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { base, irq, dma8, .. } = self;
        write!(f, "A{base:X} I{irq} D{dma8} H{}", self.dma_for(Bits::Sixteen))
    }
}

fn is_set(register: u8, bit: u8) -> bool {
    register >> bit & 1 == 1
}
