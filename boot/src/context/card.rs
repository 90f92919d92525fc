//! Finding the card, and probing it.

use core::fmt::{self, Display};

use sb16::Bits;
use sb16::driver::opl::Opl;
use sb16::driver::{
    Blaster, Capabilities, Card, Check, DriverError, Host, Pnp, Probe, Resources, Version,
};

use super::Context;
use crate::display::{Screen, Style, notice};
use crate::hardware::{Bus, Hardware, LogLine, Stream};
use crate::text::clipped;

/// The FM chip, on any platform.
pub(crate) type Fm = Opl<&'static Bus, &'static Bus>;

/// What is known of a card. Prints as `Sound Blaster 16, DSP 4.05`.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each is the method of `Card` with that name")]
pub struct CardInfo {
    pub name: heapless::String<32>,
    pub version: Version,
    pub blaster: Blaster,
    pub resources: Resources,
    pub capabilities: Capabilities,
    pub pnp: Option<Pnp>,
    pub has_fallen_back: bool,
}

impl Display for CardInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if self.resources.has_dsp() { write!(f, ", DSP {}", self.version) } else { Ok(()) }
    }
}

impl Context<'_> {
    /// Lets go of any card and looks for one, taking what is `given` on trust.
    pub fn find_card(&mut self, given: Option<Blaster>) -> Result<(), DriverError> {
        self.close_card();
        self.given = given;
        let mut ring = self.ring.take().expect("no stream has the ring");
        let bus = self.hardware.bus();
        let found = Card::find(bus, bus, given, &mut ring, &mut Listener(self.hardware, true));
        let found = match found {
            Ok(card) => {
                let mut stream = Stream::new(card, ring);
                stream.set_swapped(self.config.swap);
                self.hardware.replace_stream(Some(stream));
                Ok(())
            }
            Err(error) => {
                self.ring = Some(ring);
                Err(error)
            }
        };
        self.refresh_card();
        self.log_card();
        found
    }

    /// Stops the card, and undoes what has been changed in its wiring.
    pub fn close_card(&mut self) {
        self.stop();
        if let Some(stream) = self.hardware.replace_stream(None) {
            let (card, ring) = stream.release();
            card.close();
            self.ring = Some(ring);
        }
    }

    /// Tries the wiring that the card was opened with, and if that does not work, detects the true one.
    pub fn mend_wiring(&mut self) -> Result<(), DriverError> {
        let mended = self.probe(|stream, host| {
            let checks = [Check::Irq, Check::Dma(Bits::Eight), Check::Dma(Bits::Sixteen)];
            let mut results = checks.into_iter().map(|check| stream.check(check, host));
            let works =
                results.all(|result| matches!(result, Ok(()) | Err(DriverError::NoSixteenBit)));
            if works { Ok(()) } else { stream.detect(host).map(drop) }
        });
        self.refresh_card();
        mended
    }

    /// The card's `BLASTER` line, with the MIDI and wavetable ports that the user has named.
    pub fn blaster(&self) -> Option<Blaster> {
        self.card.as_ref().map(|card| self.with_users_ports(card.blaster))
    }

    fn log_card(&mut self) {
        let Some(card) = self.card.clone() else { return };
        self.note(&format_args!("card: {card}, {}", card.blaster));
        if let Some(pnp) = card.pnp {
            let by = if pnp.configured_by_driver { "sb16" } else { "the BIOS" };
            self.note(&format_args!("plug and play: {}, configured by {by}", pnp.card));
        }
    }

    /// Stops the card, and lends it with the IRQ lines for a test that the screen already names.
    pub(crate) fn probe<R>(
        &mut self,
        work: impl FnOnce(&mut Stream, &mut dyn Host) -> Result<R, DriverError>,
    ) -> Result<R, DriverError> {
        self.stop();
        let mut stream = self.hardware.replace_stream(None).ok_or(DriverError::NotStarted)?;
        let result = work(&mut stream, &mut Listener(self.hardware, false));
        self.hardware.replace_stream(Some(stream));
        result
    }

    /// Takes note of a card that is new or has changed, and gives it the levels that are wanted.
    /// Only the first search can tell who configured a Plug and Play card, so that is remembered.
    pub(crate) fn refresh_card(&mut self) {
        self.card = self.hardware.with_stream(|stream| {
            let card = stream.card();
            CardInfo {
                name: clipped(&card.name()),
                version: card.version(),
                blaster: card.blaster(),
                resources: card.resources(),
                capabilities: card.capabilities(),
                pnp: card.pnp(),
                has_fallen_back: card.has_fallen_back(),
            }
        });
        if let Some(CardInfo { blaster: Blaster { base, .. }, pnp, .. }) = &mut self.card {
            self.pnp = self.pnp.or(pnp.map(|pnp| (*base, pnp)));
            *pnp = self.pnp.filter(|known| known.0 == *base).map(|known| known.1).or(*pnp);
        }
        self.restore_levels();
    }

    /// Whether there is a card, and it can do all that.
    pub(crate) fn can(&self, wanted: Capabilities) -> bool {
        self.card.as_ref().is_some_and(|card| card.capabilities.contains(wanted))
    }

    pub(crate) fn resources(&self) -> Option<Resources> {
        self.card.as_ref().map(|card| card.resources)
    }

    /// The card's FM chip, or with no card an AdLib's.
    pub(crate) fn find_fm(&mut self) -> Option<Fm> {
        Opl::find(self.hardware.bus(), self.hardware.bus(), self.resources())
    }

    /// `line` with the MIDI and wavetable ports that `SB16.CFG` names, where it has none.
    pub(crate) fn with_users_ports(&self, mut line: Blaster) -> Blaster {
        if let Some(Blaster { mpu, wavetable, .. }) = self.config.blaster {
            (line.mpu, line.wavetable) = (line.mpu.or(mpu), line.wavetable.or(wavetable));
        }
        line
    }
}

/// Listens on every line that a card can have until it is dropped, and may name each probe.
struct Listener<'h>(&'h mut dyn Hardware, bool);

impl Host for Listener<'_> {
    fn announce(&mut self, probe: Probe) {
        let Self(hardware, true) = self else { return };
        let text = clipped::<256>(&format_args!(
            "Trying {probe}.\nIf this stays on the screen, another device is in the way. {}",
            hardware.platform().avoid_probing
        ));
        Screen::with_blank(&mut |screen| {
            notice(screen, hardware.platform(), "Looking for the card", Style::Accent, &text, &[]);
            hardware.show(screen);
        });
        hardware.log(LogLine::Note(&clipped::<80>(&format_args!("probing: {probe}"))));
    }

    fn take_irqs(&mut self) -> u16 {
        self.0.take_irqs()
    }
}

impl Drop for Listener<'_> {
    fn drop(&mut self) {
        self.0.stop_listening();
    }
}
