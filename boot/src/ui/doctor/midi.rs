//! Page 4: a scale from the MPU-401, and the bytes that it receives.

use sb16::driver::mpu::MpuError;

use super::{explain, headline, piano};
use crate::context::{Context, Failed};
use crate::ui::{Key, Keys, Next, PANEL_COLUMNS, Page, Screen, Style};

/// C major, from middle C.
const SCALE: [u8; 8] = [60, 62, 64, 65, 67, 69, 71, 72];
const NOTE_US: u32 = 250_000;
const NOTE_ON: u8 = 0x90;
const NOTE_OFF: u8 = 0x80;
/// Bytes from here on are a keyboard's clock and signs of life, which would crowd out the rest.
const REAL_TIME: u8 = 0xF8;

/// The last that fit on a line.
type Bytes = heapless::HistoryBuf<u8, 21>;

#[derive(Default)]
pub struct MidiPage {
    /// `None` with no card.
    port: Option<Result<u16, MpuError>>,
    began_us: u32,
    /// The index of the note that sounds.
    sounding: Option<usize>,
    sent: Bytes,
    received: Bytes,
}

impl MidiPage {
    /// Ends the note that sounds, and starts the one at `index`.
    fn go_to(&mut self, index: Option<usize>, context: &mut Context) {
        for (note, status, velocity) in [(self.sounding, NOTE_OFF, 0x40), (index, NOTE_ON, 0x64)] {
            let Some(message) = note.map(|index| [status, SCALE[index], velocity]) else {
                continue;
            };
            if let Some(Err(error)) = context.hardware.with_stream(|it| it.mpu().send(&message)) {
                (self.port, self.sounding) = (Some(Err(error)), None);
                return context.note(&format_args!("midi: {error}"));
            }
            self.sent.extend_from_slice(&message);
        }
        self.sounding = index;
    }
}

impl Page for MidiPage {
    fn keys(&self, _: &Context) -> Keys {
        &[("Enter", "Play again"), ("1-6", "Page")]
    }

    fn open(&mut self, context: &mut Context) -> Result<(), Failed> {
        let port = context.hardware.with_stream(|stream| stream.mpu().open());
        *self = Self { port, began_us: context.hardware.now_us(), ..Self::default() };
        match port {
            Some(Ok(_)) => self.go_to(Some(0), context),
            _ => context.note(&"midi: none"),
        }
        Ok(())
    }

    fn close(&mut self, context: &mut Context) {
        self.go_to(None, context);
        context.hardware.with_stream(|stream| stream.mpu().close());
    }

    fn press(&mut self, key: Key, context: &mut Context) -> Result<Next, Failed> {
        if key == Key::Enter {
            self.close(context);
            self.open(context)?;
        }
        Ok(Next::Stay)
    }

    fn tick(&mut self, context: &mut Context) -> Result<Next, Failed> {
        context.hardware.with_stream(|stream| {
            let bytes = core::iter::from_fn(|| stream.mpu().receive());
            self.received.extend(bytes.take(64).filter(|&byte| byte < REAL_TIME));
        });
        let due = (context.hardware.now_us().wrapping_sub(self.began_us) / NOTE_US) as usize;
        let Some(index) = self.sounding.filter(|&index| index < due) else { return Ok(Next::Stay) };
        self.go_to(Some(index + 1).filter(|&next| next < SCALE.len()), context);
        if index + 1 == SCALE.len() {
            context.note(&"midi: scale ended");
        }
        Ok(Next::Redraw)
    }

    fn draw(&self, screen: &mut Screen, context: &Context) {
        let Some(Ok(port)) = self.port else {
            match self.port {
                None => headline(screen, &"There is no card."),
                Some(Ok(_) | Err(MpuError::NotFound)) => headline(screen, &"No MPU-401 answers."),
                Some(Err(error)) => headline(screen, &format_args!("It has failed: {error}.")),
            }
            return explain(
                screen,
                "Cards before the SB16 have no MPU-401. If yours is at an unusual port, name it \
                 in the BLASTER line of SB16.CFG, as in P320.",
            );
        };
        headline(screen, &format_args!("MPU-401 at port {port:#x}"));
        piano::draw(screen, self.sounding.map_or(0, |index| 1 << index), Style::Gauge);
        for (row, (name, bytes)) in
            (piano::BELOW..).zip([("Sent", &self.sent), ("Received", &self.received)])
        {
            screen.print(row, PANEL_COLUMNS, Style::Label, &name);
            for (column, byte) in
                (PANEL_COLUMNS.start + 10..).step_by(3).zip(bytes.oldest_ordered())
            {
                screen.print(row, column..column + 2, Style::Value, &format_args!("{byte:02X}"));
            }
        }
        let text = if context.card.as_ref().is_some_and(|card| card.version.hangs_notes()) {
            "To hear the scale, connect a synthesizer or a daughterboard. DSP 4.11 to 4.13 can \
             add notes that hang while a game plays samples, except on boards with a CT1747 chip. \
             A second card for MIDI cures that."
        } else {
            "A scale goes out on MIDI channel 1. The MPU-401 makes no sound itself: to hear it, \
             connect a synthesizer to the game port, or fit a daughterboard."
        };
        explain(screen, text);
    }
}
