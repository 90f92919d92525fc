//! A card that has been found: what it is, and its volume.

use embedded_hal::delay::DelayNs;

use super::chips::dsp::Dsp;
use super::chips::spec::{ct1345, ct1745};
use super::model::Family;
use super::{
    Blaster, Capabilities, DriverError, Pnp, PortDelay, Ports, Resources, Version, Volume,
};
use crate::{Bits, Format};

/// A card that has answered, is silent, and has its volume at [`Volume::MODERATE`].
///
/// To try again after an error, pass copies of the ports and the delay, or `&mut` references.
///
/// Here the software card of the `sim` feature stands for a PC:
///
/// ```
/// # #[cfg(feature = "sim")] {
/// use sb16::Format;
/// use sb16::driver::Card;
/// use sb16::sim::{Machine, Model, Profile};
///
/// let pc = Machine::new(Profile::new(Model::Sb16).irq(10));
/// let card = Card::scan(pc.clone(), pc.clone(), |probe| println!("Trying {probe}"))?;
/// assert_eq!(card.model(), "Sound Blaster 16");
/// assert_eq!(card.blaster().to_string(), "A220 I10 D1 H5 T6");
/// assert_eq!(card.grant(Format::CD), Format::CD);
/// # }
/// # Ok::<(), sb16::driver::DriverError>(())
/// ```
#[derive(Debug)]
pub struct Card<P, D = PortDelay<P>> {
    pub(super) dsp: Dsp<P, D>,
    pub(super) resources: Resources,
    pub(super) pnp: Option<Pnp>,
    version: Version,
    volume: Volume,
}

impl<P: Ports, D: DelayNs> Card<P, D> {
    /// Takes a DSP that has answered a reset. The wiring is still to be learnt.
    pub(super) fn identify(mut dsp: Dsp<P, D>, pnp: Option<Pnp>) -> Result<Self, DriverError> {
        let (version, resources) = (dsp.version()?, Resources::usual(dsp.base));
        let mut card = Self { dsp, resources, pnp, version, volume: Volume::MODERATE };
        if card.family() >= Family::Pro {
            card.dsp.write_mixer(ct1745::register::RESET, 0);
        }
        // No DOS utility has run, and an SB16's defaults come to -28 dB. The master is set
        // before the voice is raised, so that the output is never louder than it ends up.
        card.set_volume(card.volume);
        card.set_voice(Volume::FULL);
        Ok(card)
    }

    /// Sets the analogue master volume, if the card has one. The samples are not changed.
    pub fn set_volume(&mut self, volume: Volume) {
        self.set_level(ct1745::register::MASTER, ct1345::register::MASTER, volume);
        self.volume = volume;
    }

    pub(super) fn set_voice(&mut self, volume: Volume) {
        self.set_level(ct1745::register::VOICE, ct1345::register::VOICE, volume);
    }

    fn set_level(&mut self, on_sb16: [u8; 2], on_pro: u8, volume: Volume) {
        match self.family() {
            Family::Sb16 => {
                for register in on_sb16 {
                    self.dsp.write_mixer(register, volume.for_ct1745());
                }
            }
            Family::Pro => self.dsp.write_mixer(on_pro, volume.for_ct1345()),
            _ => {}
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

    pub(super) fn family(&self) -> Family {
        Family::of(self.version)
    }

    /// The card's name, as far as its DSP and Plug and Play id tell. A clone gets the name of the
    /// card that it copies.
    pub fn model(&self) -> &'static str {
        match self.family() {
            Family::Sb1 => "Sound Blaster 1.x",
            Family::Sb15 => "Sound Blaster 1.5",
            Family::Sb2 => "Sound Blaster 2.0",
            Family::Pro => "Sound Blaster Pro",
            Family::Sb16 => {
                self.pnp.and_then(|pnp| pnp.device.model()).unwrap_or("Sound Blaster 16")
            }
        }
    }

    /// What Plug and Play says of the card, if it was asked and knows it.
    pub fn pnp(&self) -> Option<Pnp> {
        self.pnp
    }

    /// The port, IRQ and DMA channels in use.
    pub fn resources(&self) -> Resources {
        self.resources
    }

    /// The same as DOS programs want them, in `BLASTER`.
    pub fn blaster(&self) -> Blaster {
        let Resources { base, irq, dma8, .. } = self.resources;
        let dma16 = (self.family() == Family::Sb16).then(|| self.resources.dma_for(Bits::Sixteen));
        let card_type = Some(self.family().blaster_type());
        Blaster { base, irq: Some(irq), dma8: Some(dma8), dma16, card_type }
    }

    /// What the card can do.
    pub fn capabilities(&self) -> Capabilities {
        let mut found = Capabilities::empty();
        found.set(Capabilities::STEREO | Capabilities::VOLUME, self.family() >= Family::Pro);
        found.set(Capabilities::SIXTEEN_BIT, self.family() == Family::Sb16);
        found.set(Capabilities::WORD_DMA, self.resources.dma16.is_some());
        found
    }

    /// The format nearest to `wanted` that the card plays. An SB Pro keeps stereo at the cost of rate.
    ///
    /// Before the SB16, the rate is the one that the card's timer gives. An SB16 takes any, but runs
    /// at the nearest of steps about 177 Hz apart, which include 11,025, 22,050 and 44,100.
    pub fn grant(&self, wanted: Format) -> Format {
        self.family().grant(wanted)
    }
}
