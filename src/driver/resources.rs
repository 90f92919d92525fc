//! How a card is wired to the machine.

use crate::Bits;

/// The lines that a card can be on, likeliest first. A card set to IRQ 2 arrives on 9.
pub const IRQS: &[u8] = &[5, 7, 10, 9, 3, 11, 12, 15];
pub(super) const LIKELY_BYTE_CHANNELS: [u8; 3] = [1, 3, 0];

/// A card's port, IRQ and DMA channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Resources {
    /// The first of the card's ports.
    pub base: u16,
    /// The line at the 8259s: one of [`IRQS`].
    pub irq: u8,
    /// The 8-bit channel: 0, 1 or 3.
    pub dma8: u8,
    /// The 16-bit channel: 5, 6 or 7. Without one, 16-bit sound goes over the 8-bit channel.
    pub dma16: Option<u8>,
}

impl Resources {
    pub(super) const fn usual(base: u16) -> Self {
        Self { base, irq: IRQS[0], dma8: LIKELY_BYTE_CHANNELS[0], dma16: None }
    }

    /// The DMA channel that carries samples of this width.
    pub fn dma_for(&self, bits: Bits) -> u8 {
        match bits {
            Bits::Eight => self.dma8,
            Bits::Sixteen => self.dma16.unwrap_or(self.dma8),
        }
    }
}

/// The first of `numbers` whose bit is set in `mask`.
pub(super) fn first_in(numbers: &[u8], mask: u16) -> Option<u8> {
    numbers.iter().copied().find(|&number| mask >> number & 1 == 1)
}
