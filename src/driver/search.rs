//! Finding a card: its port first, then its IRQ and DMA channels.

use embedded_hal::delay::DelayNs;

use super::dsp::Dsp;
use super::model::Family;
use super::pnp::{self, Survey};
use super::resources::first_in;
use super::spec::ct1745::register::{DMA_SELECT, IRQ_SELECT};
use super::spec::ct1745::{BYTE_CHANNELS, IRQ_LINES, WORD_CHANNELS};
use super::{Blaster, Card, DmaBuffer, DriverError, Host, IRQS, Ports, Probe};
use crate::Bits;

/// The ports that a search tries, in order. An NE2000 at 0x280 can hang when it is probed, so that
/// comes last.
pub const BASE_PORTS: [u16; 4] = [0x220, 0x240, 0x260, 0x280];

impl<P: Ports, D: DelayNs> Card<P, D> {
    /// Opens the first SB16 or AWE at one of [`BASE_PORTS`] or on Plug and Play, and gives it an
    /// IRQ and DMA channels if it has none.
    ///
    /// A probe can hang a machine that has another device there, so `announce` is given each one
    /// first: put it on the screen.
    pub fn scan(ports: P, delay: D, mut announce: impl FnMut(Probe)) -> Result<Self, DriverError> {
        Self::locate(Dsp { ports, delay, base: 0 }, None, &mut announce)?.without_probing()
    }

    /// Opens the SB16 or AWE at `base`, and touches no other port.
    pub fn open(ports: P, delay: D, base: u16) -> Result<Self, DriverError> {
        Blaster::new(base).check().map_err(|_| DriverError::BadBasePort(base))?;
        let mut dsp = Dsp { ports, delay, base };
        dsp.reset()?;
        Self::identify(dsp, None)?.without_probing()
    }

    /// Opens any Sound Blaster. What `given` names is taken on trust; the rest is asked of the
    /// card, or found by making it interrupt and play silence from `buffer`.
    pub fn find(
        ports: P,
        delay: D,
        given: Option<Blaster>,
        buffer: &mut DmaBuffer,
        host: &mut dyn Host,
    ) -> Result<Self, DriverError> {
        given.as_ref().map_or(Ok(()), Blaster::check)?;
        let dsp = Dsp { ports, delay, base: 0 };
        let mut card = Self::locate(dsp, given, &mut |probe| host.announce(probe))?;
        let base = card.resources.base;
        let given = given.unwrap_or(Blaster::new(base));
        let known = card.learn_wiring(given);

        if !known.dma {
            let found = card.find_dma(Bits::Eight, buffer, host)?;
            card.resources.dma8 = found.ok_or(DriverError::DmaNotFound(base))?;
        }
        if given.irq.is_none() {
            let mut found = card.find_irq(buffer, host)?;
            // The board may keep our first choice from the ISA bus. The last try restores it.
            for irq in [7, 10, 9, IRQS[0]] {
                if found.is_none() && known.irq_is_our_choice && card.select_irq(irq) {
                    found = card.find_irq(buffer, host)?;
                }
            }
            // A card that names a silent line is still opened, so that it can be checked.
            let named = known.irq.then_some(card.resources.irq);
            card.resources.irq = found.or(named).ok_or(DriverError::IrqNotFound(base))?;
        }
        Ok(card)
    }

    fn locate(
        mut dsp: Dsp<P, D>,
        given: Option<Blaster>,
        announce: &mut dyn FnMut(Probe),
    ) -> Result<Self, DriverError> {
        if let Some(given) = given
            && answers(&mut dsp, given.base, announce)
        {
            return Self::identify(dsp, None);
        }
        announce(Probe::PlugAndPlay);
        let survey = Survey::take(&mut dsp, None);
        let mut holds_card = |dsp: &mut Dsp<P, D>, base| {
            given.is_none() && !survey.rules_out(base) && answers(dsp, base, announce)
        };

        // A card with jumpers comes first, as a Plug and Play one could be put on top of it.
        let [usual @ .., risky] = BASE_PORTS;
        let is_found = usual.into_iter().any(|base| holds_card(&mut dsp, base))
            || survey.audio.is_none() && holds_card(&mut dsp, risky);
        if is_found {
            let pnp = survey.audio.filter(|audio| audio.base == Some(dsp.base));
            return Self::identify(dsp, pnp.map(|audio| audio.report()));
        }
        let Some(audio) = survey.audio.filter(|audio| given.is_none() || audio.base.is_none())
        else {
            let no_card = DriverError::NoCard { tried: &BASE_PORTS };
            return Err(given.map_or(no_card, |given| DriverError::NoAnswer(given.base)));
        };
        let base = audio.enable(&mut dsp, &survey, given)?;
        if !answers(&mut dsp, base, announce) {
            return Err(DriverError::NoAnswer(base));
        }
        Self::identify(dsp, Some(audio.report()))
    }

    fn without_probing(mut self) -> Result<Self, DriverError> {
        let base = self.resources.base;
        let known = self.learn_wiring(Blaster::new(base));
        if known.irq && known.dma { Ok(self) } else { Err(DriverError::NeedsProbing(base)) }
    }

    /// Sets the resources from `given` and, on an SB16, from the mixer chip. A jumperless card has
    /// nothing there until it is told; one that has settings keeps them.
    fn learn_wiring(&mut self, given: Blaster) -> Known {
        let (mut irq, mut dma8, mut irq_is_our_choice) = (given.irq, given.dma8, false);
        if self.family() == Family::Sb16 {
            if self.selected_irqs().next().is_none() {
                irq_is_our_choice = self.select_irq(irq.unwrap_or(self.resources.irq));
            }
            let mut selected = self.selected_irqs();
            irq = irq.or(selected.next().filter(|_| selected.next().is_none()));

            if self.selected_channel(&BYTE_CHANNELS).is_none() {
                let word = first_in(&WORD_CHANNELS, 1 << given.dma16.unwrap_or(WORD_CHANNELS[0]));
                let byte = dma8.unwrap_or(self.resources.dma8);
                self.dsp.write_mixer(DMA_SELECT, 1 << byte | word.map_or(0, |word| 1 << word));
            }
            // A ViBRA16X has two 8-bit channels, and plays through the first.
            dma8 = dma8.or(self.selected_channel(&BYTE_CHANNELS));
            self.resources.dma16 = self.selected_channel(&WORD_CHANNELS);
        }
        self.resources.irq = irq.unwrap_or(self.resources.irq);
        self.resources.dma8 = dma8.unwrap_or(self.resources.dma8);
        match given.dma16.filter(|_| self.family() == Family::Sb16) {
            Some(word) if WORD_CHANNELS.contains(&word) => self.resources.dma16 = Some(word),
            Some(_) if self.resources.dma16.is_some() => _ = self.give_up_word_channel(),
            _ => {}
        }
        Known { irq: irq.is_some(), dma: dma8.is_some(), irq_is_our_choice }
    }

    /// Has 16-bit sound go over the 8-bit channel, and says whether the card took that.
    pub(super) fn give_up_word_channel(&mut self) -> bool {
        self.dsp.write_mixer(DMA_SELECT, 1 << self.resources.dma8);
        if self.selected_channel(&WORD_CHANNELS).is_some() {
            // The register is read-only on a Plug and Play card.
            pnp::drop_word_channel(&mut self.dsp);
        }
        let is_taken = self.selected_channel(&WORD_CHANNELS).is_none();
        self.resources.dma16.take_if(|_| is_taken);
        is_taken
    }

    /// Says whether the card took the setting.
    fn select_irq(&mut self, irq: u8) -> bool {
        let Some(bit) = IRQ_LINES.iter().position(|&line| line == irq) else { return false };
        self.dsp.write_mixer(IRQ_SELECT, 1 << bit);
        self.selected_irqs().eq([irq])
    }

    fn selected_irqs(&mut self) -> impl Iterator<Item = u8> + use<P, D> {
        let select = self.dsp.read_mixer(IRQ_SELECT);
        (0..).zip(IRQ_LINES).filter(move |(bit, _)| select >> bit & 1 == 1).map(|(_, irq)| irq)
    }

    /// A clone without the register reads as all ones.
    fn selected_channel(&mut self, among: &[u8]) -> Option<u8> {
        let select = self.dsp.read_mixer(DMA_SELECT);
        first_in(among, select.into()).filter(|_| select != u8::MAX)
    }
}

/// Which of a card's resources are more than a guess.
struct Known {
    irq: bool,
    dma: bool,
    irq_is_our_choice: bool,
}

fn answers(
    dsp: &mut Dsp<impl Ports, impl DelayNs>,
    base: u16,
    announce: &mut dyn FnMut(Probe),
) -> bool {
    announce(Probe::Port(base));
    dsp.base = base;
    dsp.reset().is_ok()
}
