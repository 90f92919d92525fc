//! The card doctor: tests the card one part at a time, and says what to do about a failure.

mod report;
mod settings;

use sb16::driver::{Blaster, Check, DriverError};
use sb16::mixer::{Command, Pan, Play};
use sb16::sound::Sound;
use sb16::{Bits, Channels, Format};
use settings::Settings;

use super::{Key, Keys, Next, Page, Screen};
use crate::stage::{Failed, Fit, Stage};

const CHECKS: [Check; 4] =
    [Check::Reset, Check::Irq, Check::Dma(Bits::Eight), Check::Dma(Bits::Sixteen)];
/// Indices of the findings.
const RESET: usize = 0;
const IRQ: usize = 1;
const DMA8: usize = 2;
const DMA16: usize = 3;
const RATE: usize = 4;

/// A PC that spends more than this on silence has no time for the tones, or to count interrupts.
const MOST_LOAD_PERCENT: u32 = 30;
const LEAST_RATE_HZ: u32 = 11_025;

/// Left, then right.
const TONES_HZ: [u32; 2] = [440, 660];
const TONE_MS: u32 = 700;
/// From the start of one tone to the start of the next.
const TURN_MS: u32 = 900;
/// One cycle of a sine at -12 dB.
static SINE: [i16; 24] = [
    0, 2120, 4096, 5793, 7094, 7913, 8192, 7913, 7094, 5793, 4096, 2120, //
    0, -2120, -4096, -5793, -7094, -7913, -8192, -7913, -7094, -5793, -4096, -2120,
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Finding {
    #[default]
    Untested,
    Testing,
    Passed,
    Failed(DriverError),
    /// Measured against the timer.
    Rate {
        hz: u32,
        asked_hz: u32,
    },
}

#[derive(Default)]
pub struct Doctor {
    settings: Settings,
    findings: [Finding; 5],
    /// What the rate test and the tones ask of the card.
    rate_hz: u32,
    /// The sides whose tones were last played, in order.
    tones: &'static [usize],
}

impl Doctor {
    /// Takes the case of a card that the search at boot did not find.
    pub fn admit(&mut self, given: Option<Blaster>, error: DriverError) {
        self.settings.show(given);
        self.findings = Default::default();
        let part = match error {
            DriverError::IrqNotFound(_) => IRQ,
            DriverError::DmaNotFound(_) => DMA8,
            _ => RESET,
        };
        self.findings[RESET] = Finding::Passed;
        self.findings[part] = Finding::Failed(error);
    }

    fn search(&mut self, given: Option<Blaster>, stage: &mut Stage) {
        match stage.find_card(given) {
            Ok(()) => self.begin(stage),
            Err(error) => self.admit(given, error),
        }
    }

    /// With no card, what the search found stays on the screen.
    fn begin(&mut self, stage: &mut Stage) {
        // The watchdog may have given up the 16-bit channel.
        stage.review_card();
        if let Some(card) = stage.card {
            self.settings.show(Some(card.blaster));
            self.findings = Default::default();
            self.findings[RESET] = Finding::Testing;
            self.rate_hz = stage.config.rate_hz.unwrap_or(Format::CD.rate_hz);
        }
    }

    /// The best format that the tests say will play.
    fn working_format(&self) -> Option<Format> {
        let passed = |part| self.findings[part] == Finding::Passed;
        let bits = if passed(DMA16) { Bits::Sixteen } else { Bits::Eight };
        (passed(IRQ) && (passed(DMA8) || passed(DMA16)) && passed(RESET)).then_some(Format::new(
            self.rate_hz,
            bits,
            Channels::Stereo,
        ))
    }

    fn test(&mut self, part: usize, stage: &mut Stage) -> Result<Finding, Failed> {
        if let Some(&check) = CHECKS.get(part) {
            return Ok(stage
                .hardware
                .check(check)
                .map_or_else(Finding::Failed, |()| Finding::Passed));
        }
        let Some(format) = self.working_format() else { return Ok(Finding::Untested) };
        stage.cue("", b"", Fit::Exactly(format))?;
        let measured = stage.try_start().and_then(|()| stage.measure_rate());
        let is_busy = measured.is_ok() && stage.progress.load_percent > MOST_LOAD_PERCENT;
        if is_busy && self.rate_hz / 2 >= LEAST_RATE_HZ {
            self.rate_hz /= 2;
            return Ok(Finding::Testing);
        }
        let asked_hz = stage.format().rate_hz;
        Ok(measured.map_or_else(Finding::Failed, |hz| Finding::Rate { hz, asked_hz }))
    }

    fn play_tones(&mut self, sides: &'static [usize], stage: &mut Stage) -> Result<(), Failed> {
        let (Some(format), Finding::Rate { .. }) = (self.working_format(), self.findings[RATE])
        else {
            return Ok(());
        };
        stage.cue("", b"", Fit::Exactly(format))?;
        let rate_hz = stage.format().rate_hz;
        let frame = |ms: u32| u64::from(ms * rate_hz / 1000);
        for (start_ms, &side) in (0..).step_by(TURN_MS as usize).zip(sides) {
            let tone = Sound::from_i16(&SINE, TONES_HZ[side] * SINE.len() as u32, Channels::Mono);
            let play = Play::new(tone).looped().pan([Pan::LEFT, Pan::RIGHT][side]);
            let control = stage.player.control();
            let _the_queue_is_empty = control
                .play_at(frame(start_ms), play)
                .and_then(|voice| control.send_at(frame(start_ms + TONE_MS), Command::Stop(voice)));
        }
        self.tones = sides;
        stage.start()
    }

    /// The side whose tone is being heard.
    fn sounding(&self, stage: &Stage) -> Option<usize> {
        /// The mixer is about two halves ahead of the ear.
        const LATENCY_MS: u32 = 100;
        let turn = stage.now_ms().saturating_sub(LATENCY_MS) / TURN_MS;
        self.tones.get(turn as usize).copied().filter(|_| stage.is_playing())
    }
}

impl Page for Doctor {
    fn title(&self) -> &str {
        "Card doctor"
    }

    fn keys(&self) -> Keys {
        &[
            ("←→", "Choose"),
            ("↑↓", "Change"),
            ("Enter", "Test these"),
            ("S", "Search again"),
            ("L R", "Tones"),
        ]
    }

    fn open(&mut self, stage: &mut Stage) -> Result<(), Failed> {
        self.begin(stage);
        Ok(())
    }

    fn press(&mut self, key: Key, stage: &mut Stage) -> Result<Next, Failed> {
        match key {
            Key::Enter => self.search(Some(self.settings.blaster()), stage),
            Key::Char('s') => self.search(None, stage),
            Key::Char('l') => self.play_tones(&[0], stage)?,
            Key::Char('r') => self.play_tones(&[1], stage)?,
            _ => self.settings.press(key),
        }
        Ok(Next::Stay)
    }

    /// One test to a tick, so that the screen names it first.
    fn tick(&mut self, stage: &mut Stage) -> Result<Next, Failed> {
        let Some(part) = self.findings.iter().position(|&finding| finding == Finding::Testing)
        else {
            if stage.has_ended() {
                stage.finish()?;
            }
            return Ok(Next::Stay);
        };
        self.findings[part] = Finding::Untested;
        self.findings[part] = self.test(part, stage)?;
        if part == RATE {
            self.play_tones(&[0, 1], stage)?;
        } else if self.findings[RESET] == Finding::Passed {
            self.findings[part + 1] = Finding::Testing;
        }
        Ok(Next::Redraw)
    }

    fn draw(&self, screen: &mut Screen, stage: &Stage) {
        report::draw(self, screen, stage);
    }
}
