//! Finding a card and learning what it is.

use core::ops::RangeInclusive;

use bitflags::bitflags;
use embedded_hal::delay::DelayNs;

use super::dsp::Dsp;
use super::spec::ct1745::register;
use super::spec::dsp::{RATES_HZ, SB16_MAJOR};
use super::{DriverError, Ports, Resources, Version, Volume};
use crate::Format;

/// The ports that [`Card::scan`] tries, in order. An NE2000 at 0x280 can hang when it is probed,
/// so that comes last.
pub const BASE_PORTS: [u16; 4] = [0x220, 0x240, 0x260, 0x280];

/// Where a card's block of ports can begin. Anywhere else, a probe would hit some other device.
const POSSIBLE_BASES: RangeInclusive<u16> = 0x210..=0x2E0;
const PORTS_PER_CARD: u16 = 0x10;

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

/// A card that has answered, is silent, and has its volume at [`Volume::MODERATE`].
///
/// To try again after an error, pass copies of the ports and the delay, or `&mut` references.
#[derive(Debug)]
pub struct Card<P, D> {
    pub(super) dsp: Dsp<P, D>,
    version: Version,
    resources: Resources,
    volume: Volume,
}

impl<P: Ports, D: DelayNs> Card<P, D> {
    /// Opens the first card that answers at one of [`BASE_PORTS`].
    ///
    /// A probe can hang a machine that has another device there, so `before_probe` is given each
    /// base port before it is touched: put it on the screen.
    pub fn scan(
        ports: P,
        delay: D,
        mut before_probe: impl FnMut(u16),
    ) -> Result<Self, DriverError> {
        let mut dsp = Dsp { ports, delay, base: 0 };
        for base in BASE_PORTS {
            before_probe(base);
            dsp.base = base;
            if dsp.reset().is_ok() {
                return Self::identify(dsp);
            }
        }
        Err(DriverError::NoCard { tried: &BASE_PORTS })
    }

    /// Opens the card at `base`, and touches no other port.
    pub fn open(ports: P, delay: D, base: u16) -> Result<Self, DriverError> {
        if !POSSIBLE_BASES.contains(&base) || !base.is_multiple_of(PORTS_PER_CARD) {
            return Err(DriverError::BadBasePort(base));
        }
        let mut dsp = Dsp { ports, delay, base };
        dsp.reset()?;
        Self::identify(dsp)
    }

    fn identify(mut dsp: Dsp<P, D>) -> Result<Self, DriverError> {
        let version = dsp.version()?;
        if version.major < SB16_MAJOR {
            return Err(DriverError::OldDsp { base: dsp.base, version });
        }
        let irq_select = dsp.read_mixer(register::IRQ_SELECT);
        let dma_select = dsp.read_mixer(register::DMA_SELECT);
        let resources = Resources::decode(dsp.base, irq_select, dma_select)?;

        // No DOS utility has run, and the chip's defaults come to -28 dB. The master is set
        // before the voice is raised, so that the output is never louder than it ends up.
        dsp.write_mixer(register::RESET, 0);
        let mut card = Self { dsp, version, resources, volume: Volume::MODERATE };
        card.set_volume(card.volume);
        card.set_both_sides(register::VOICE, Volume::FULL);
        Ok(card)
    }

    /// Sets the analogue master volume. The samples are not changed.
    pub fn set_volume(&mut self, volume: Volume) {
        self.set_both_sides(register::MASTER, volume);
        self.volume = volume;
    }

    fn set_both_sides(&mut self, registers: [u8; 2], volume: Volume) {
        for register in registers {
            self.dsp.write_mixer(register, volume.register_value());
        }
    }

    /// The analogue master volume.
    pub fn volume(&self) -> Volume {
        self.volume
    }

    /// The version that the DSP reported.
    pub fn version(&self) -> Version {
        self.version
    }

    /// The port, IRQ and DMA channels that the card reported.
    pub fn resources(&self) -> Resources {
        self.resources
    }

    /// What the card can do.
    pub fn capabilities(&self) -> Capabilities {
        let mut found = Capabilities::STEREO | Capabilities::SIXTEEN_BIT | Capabilities::VOLUME;
        found.set(Capabilities::WORD_DMA, self.resources.dma16.is_some());
        found
    }

    /// The format nearest to `wanted` that the card plays: the rate is held to 5 to 44.1 kHz.
    pub fn grant(&self, wanted: Format) -> Format {
        Format { rate_hz: wanted.rate_hz.clamp(*RATES_HZ.start(), *RATES_HZ.end()), ..wanted }
    }
}
