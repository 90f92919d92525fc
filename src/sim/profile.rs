//! Which card is in the machine, and how it is wired.

use alloc::vec::Vec;

/// A kind of card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Model {
    /// Sound Blaster 1.0, DSP 1.05: single-cycle transfers only.
    Sb1,
    /// Sound Blaster 1.5, DSP 2.00: adds auto-init.
    Sb15,
    /// Sound Blaster 2.0, DSP 2.01: adds high-speed mode.
    Sb2,
    /// Sound Blaster Pro, DSP 3.02: adds 8-bit stereo and the CT1345 mixer.
    SbPro,
    /// An SB Pro clone that ignores command 0xF2 and starts every stereo transfer on the left.
    ProClone,
    /// ESS 688, DSP 3.01, as an SB Pro. It answers command 0xE7.
    Ess688,
    /// ESS 1868: the same, with Plug and Play.
    Ess1868,
    /// Sound Blaster 16, DSP 4.05. Software can move its IRQ and DMA channels.
    Sb16,
    /// Sound Blaster 16 or AWE32 with Plug and Play, DSP 4.13.
    Sb16Pnp,
    /// AWE64, DSP 4.16, with Plug and Play.
    Awe64,
    /// ViBRA16X, DSP 4.16, with Plug and Play and no 16-bit DMA channel.
    Vibra16X,
}

impl Model {
    /// Every model, oldest first.
    pub const ALL: &[Self] = &[
        Self::Sb1,
        Self::Sb15,
        Self::Sb2,
        Self::SbPro,
        Self::ProClone,
        Self::Ess688,
        Self::Ess1868,
        Self::Sb16,
        Self::Sb16Pnp,
        Self::Awe64,
        Self::Vibra16X,
    ];

    /// The DSP's major and minor version.
    pub const fn dsp_version(self) -> (u8, u8) {
        match self {
            Self::Sb1 => (1, 5),
            Self::Sb15 => (2, 0),
            Self::Sb2 => (2, 1),
            Self::SbPro | Self::ProClone => (3, 2),
            Self::Ess688 | Self::Ess1868 => (3, 1),
            Self::Sb16 => (4, 5),
            Self::Sb16Pnp => (4, 13),
            Self::Awe64 | Self::Vibra16X => (4, 16),
        }
    }

    /// Whether ISA Plug and Play sets the card's resources.
    pub const fn is_pnp(self) -> bool {
        matches!(self, Self::Ess1868 | Self::Sb16Pnp | Self::Awe64 | Self::Vibra16X)
    }

    /// The card on each combination of IRQ and DMA channels that it has, at each base port in turn.
    pub fn profiles(self) -> Vec<Profile> {
        let mut bases = self.bases().iter().cycle();
        let mut profiles = Vec::new();
        for &irq in self.irqs() {
            for &dma8 in self.byte_channels() {
                for dma16 in self.word_channels().iter().copied().map(Some).chain([None]) {
                    let profile = Profile::new(self).irq(irq).dma8(dma8).dma16(dma16);
                    profiles.extend(bases.next().map(|&base| profile.base(base)));
                }
                // Or each base would always meet the same 16-bit channel.
                bases.nth(1);
            }
        }
        profiles
    }

    pub(super) const fn is_sb16(self) -> bool {
        self.dsp_version().0 == 4
    }

    pub(super) const fn bases(self) -> &'static [u16] {
        if self.is_sb16() { &[0x220, 0x240, 0x260, 0x280] } else { &[0x220, 0x240] }
    }

    pub(super) const fn irqs(self) -> &'static [u8] {
        if self.dsp_version().0 < 3 { &[3, 5, 7, 9] } else { &[5, 7, 9, 10] }
    }

    pub(super) const fn byte_channels(self) -> &'static [u8] {
        if self.dsp_version().0 < 3 { &[1] } else { &[0, 1, 3] }
    }

    pub(super) const fn word_channels(self) -> &'static [u8] {
        if self.is_sb16() && !matches!(self, Self::Vibra16X) { &[5, 6, 7] } else { &[] }
    }
}

/// The resources that a card has at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wiring {
    /// The first port, if the card answers at all.
    pub base: Option<u16>,
    /// The interrupt as the CPU sees it: 9 for a jumper on 2.
    pub irq: Option<u8>,
    /// The 8-bit DMA channel.
    pub dma8: Option<u8>,
    /// The 16-bit DMA channel. Without one, 16-bit sound takes the 8-bit channel.
    pub dma16: Option<u8>,
}

/// A machine as it is at boot. The setters panic on a value that the model cannot have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Profile {
    pub(super) model: Model,
    pub(super) wiring: Wiring,
    pub(super) neighbour: (u16, u8),
    pub(super) seed: u64,
}

impl Profile {
    /// The card at 0x220, IRQ 5, DMA 1 and, if it has a 16-bit channel, DMA 5.
    pub fn new(model: Model) -> Self {
        let dma16 = model.word_channels().first().copied();
        let wiring = Wiring { base: Some(0x220), irq: Some(5), dma8: Some(1), dma16 };
        Self { model, wiring, neighbour: (0x300, 11), seed: 0 }
    }

    /// Moves the card's ports.
    pub fn base(mut self, base: u16) -> Self {
        self.wiring.base = Some(self.checked("base port", base, self.model.bases()));
        self
    }

    /// Moves the interrupt. 2 and 9 are the same line.
    pub fn irq(mut self, irq: u8) -> Self {
        let line = if irq == 2 { 9 } else { irq };
        self.wiring.irq = Some(self.checked("IRQ", line, self.model.irqs()));
        self
    }

    /// Moves the 8-bit DMA channel.
    pub fn dma8(mut self, channel: u8) -> Self {
        self.wiring.dma8 = Some(self.checked("DMA", channel, self.model.byte_channels()));
        self
    }

    /// Moves the 16-bit DMA channel, or takes it away.
    pub fn dma16(mut self, channel: Option<u8>) -> Self {
        let offered = self.model.word_channels();
        self.wiring.dma16 = channel.map(|channel| self.checked("16-bit DMA", channel, offered));
        self
    }

    /// Leaves the card its ports, but no IRQ or DMA channel, as a BIOS with none to spare does.
    pub fn ports_only(mut self) -> Self {
        assert!(self.model.is_sb16() || self.model.is_pnp(), "{:?} has jumpers", self.model);
        self.wiring = Wiring { base: self.wiring.base, ..Wiring::default() };
        self
    }

    /// Assigns nothing. A jumperless SB16 keeps its ports; a Plug and Play card answers at none.
    pub fn unconfigured(mut self) -> Self {
        self.wiring.base.take_if(|_| self.model.is_pnp());
        self.ports_only()
    }

    /// Moves the other Plug and Play device, an active network card with 32 ports, from 0x300 and
    /// IRQ 11.
    pub fn neighbour(mut self, base: u16, irq: u8) -> Self {
        self.neighbour = (base, irq);
        self
    }

    /// Seeds the timing of faults. The same seed gives the same run.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    fn checked<T: PartialEq + core::fmt::Debug>(&self, what: &str, value: T, offered: &[T]) -> T {
        assert!(offered.contains(&value), "{:?} has {what} {offered:?}, not {value:?}", self.model);
        value
    }
}

impl From<Model> for Profile {
    fn from(model: Model) -> Self {
        Self::new(model)
    }
}
