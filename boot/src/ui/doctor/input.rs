//! Page 5: meters and a tuner on the card's input, and a short recording.

use sb16::driver::DriverError;
use sb16::engine::EngineError;
use sb16::sound::Sound;

use super::{TITLE, draw_tabs, explain, headline, with_saving};
use crate::context::{Context, Failed, Output};
use crate::disk::saving::{Receipt, Saving};
use crate::display::frame;
use crate::doctor::input::{Ears, FORMAT, SOURCES};
use crate::hardware::Hardware;
use crate::level::{STEPS, lit_steps};
use crate::pitch::Pitch;
use crate::ui::status::ZONES;
use crate::ui::{
    COLUMNS, Key, Keys, Next, PANEL_COLUMNS, PANEL_ROWS, Page, Screen, Style, clipped, cycle,
};

pub const TAB: usize = 4;
/// The first three of [`SOURCES`], and then whatever the mixer is set to record.
const CHOICES: [&str; 4] = ["Microphone", "Line", "CD", "As on page 2"];
const SECONDS: usize = 3;
const SAMPLES: usize = SECONDS * FORMAT.rate_hz as usize * 2;

const METER_ROW: usize = PANEL_ROWS.start + 3;
const PITCH_ROW: usize = METER_ROW + 6;
const VALUE_COLUMN: usize = PANEL_COLUMNS.start + 8;
/// Two columns to a step.
const METER_END: usize = VALUE_COLUMN + 2 * STEPS;

#[derive(Default)]
pub struct InputPage {
    choice: usize,
    state: State,
    ears: Ears,
    logged: Option<Pitch>,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Listening,
    /// With so many samples so far.
    Recording(usize),
    PlayingBack,
    Deaf(DriverError),
}

impl InputPage {
    fn listen(&mut self, context: &mut Context) {
        let source = SOURCES[..CHOICES.len() - 1].get(self.choice).map(|source| source.0);
        (self.state, self.logged) = (State::Listening, None);
        match Ears::open(source, context) {
            Ok(ears) => self.ears = ears,
            Err(error) => self.give_up(error, context),
        }
    }

    fn give_up(&mut self, error: DriverError, context: &mut Context) {
        self.state = State::Deaf(error);
        Ears::close(context);
        context.note(&"input: none");
    }

    /// Given a `receipt` to fill in, it also saves the recording.
    pub fn record_and_play(
        &mut self,
        receipt: Option<&mut Receipt>,
        context: &mut Context,
    ) -> Result<(), Failed> {
        if let State::Deaf(_) = self.state {
            return Ok(());
        }
        Ears::close(context);
        context.prepare("", b"", Output::Exactly(FORMAT))?;
        self.listen(context);
        let Context { engine, hardware, disk, .. } = context;
        let loaded = engine.load_with(SAMPLES, |memory| {
            self.record(memory, *hardware);
            if let Some(receipt) = receipt.filter(|_| !matches!(self.state, State::Deaf(_))) {
                *receipt = disk.save(Saving::Recording(FORMAT, memory), *hardware);
            }
            Ok::<_, EngineError>(Sound::from_i16(memory, FORMAT.rate_hz, FORMAT.channels))
        });
        match (loaded.and_then(|sound| engine.play(sound)), self.state) {
            (Err(error), _) => return Err(context.fail("Cannot record", &error)),
            (_, State::Deaf(error)) => self.give_up(error, context),
            _ => {
                (self.state, self.ears) = (State::PlayingBack, Ears::default());
                Ears::close(context);
                context.start().inspect_err(|_| self.listen(context))?;
            }
        }
        Ok(())
    }

    /// The engine lends its memory only for the time of one call, so this draws for itself.
    fn record(&mut self, memory: &mut [i16], hardware: &mut dyn Hardware) {
        let mut room = memory.iter_mut();
        while room.len() > 0 && !matches!(self.state, State::Deaf(_)) {
            hardware.wait();
            let mut keep = |samples: &[i16]| {
                samples.iter().zip(&mut room).for_each(|(from, to)| *to = *from);
            };
            match self.ears.poll(hardware, &mut keep) {
                Ok(false) => continue,
                Ok(true) => self.state = State::Recording(SAMPLES - room.len()),
                Err(error) => return self.state = State::Deaf(error),
            }
            Screen::with_blank(&mut |screen| {
                frame::draw(screen, hardware.platform(), TITLE, &[], &[]);
                draw_tabs(screen, TAB);
                self.draw_panel(screen);
                hardware.show(screen);
            });
        }
    }

    /// That of the louder side.
    fn pitch(&self) -> Option<Pitch> {
        self.ears.pitches[usize::from(self.ears.peaks[1] > self.ears.peaks[0])]
    }

    fn draw_panel(&self, screen: &mut Screen) {
        if let State::Deaf(error) = self.state {
            headline(screen, &"Nothing can be recorded:");
            let why = clipped::<160>(&error);
            screen.print_wrapped(METER_ROW - 1..PITCH_ROW, PANEL_COLUMNS, Style::Label, &why);
            return explain(
                screen,
                "Page 2 can still send the CD and line inputs to the speakers.",
            );
        }
        let (row, mut column) = (PANEL_ROWS.start + 1, VALUE_COLUMN - 1);
        screen.print(row, PANEL_COLUMNS, Style::Label, &"Source");
        for (choice, name) in CHOICES.iter().enumerate() {
            let style = if choice == self.choice { Style::Selected } else { Style::Value };
            column = screen.print(row, column..COLUMNS, style, &format_args!(" {name} ")) + 2;
        }
        self.draw_meters(screen);
        screen.print(PITCH_ROW, PANEL_COLUMNS, Style::Label, &"Pitch");
        match self.pitch() {
            Some(pitch) => screen.print(PITCH_ROW, VALUE_COLUMN..COLUMNS, Style::Accent, &pitch),
            None => screen.print(PITCH_ROW, VALUE_COLUMN..COLUMNS, Style::Frame, &"no steady tone"),
        };
        let (style, doing) = match self.state {
            State::Recording(samples) => {
                let gauge = VALUE_COLUMN + 4..METER_END;
                screen.gauge(PITCH_ROW + 2, gauge.clone(), gauge.len() * samples / SAMPLES);
                (Style::Alarm, " Recording ")
            }
            State::PlayingBack => (Style::Pass, " Playing back "),
            _ => (Style::Label, ""),
        };
        screen.print(PITCH_ROW + 2, PANEL_COLUMNS.start - 1..COLUMNS, style, &doing);
        explain(
            screen,
            "Speak, whistle or play something into the source, which is at 0 dB while it is \
             chosen. If the meters stay low, raise input-gain on page 2. R records three \
             seconds, and plays them back.",
        );
    }

    fn draw_meters(&self, screen: &mut Screen) {
        for (side, (name, colour)) in
            [("Left", Style::Left), ("Right", Style::Right)].iter().enumerate()
        {
            let (row, lit) = (METER_ROW + 2 * side, usize::from(lit_steps(self.ears.peaks[side])));
            screen.print(row, PANEL_COLUMNS, *colour, name);
            screen.fill(row, VALUE_COLUMN..METER_END, Style::MeterOff, '·');
            for (from, style) in ZONES {
                screen.fill(row, VALUE_COLUMN + 2 * from..VALUE_COLUMN + 2 * lit, style, '█');
            }
        }
        for db in (0..=48).step_by(12) {
            let mark = format_args!("{:3}", -(db as i32));
            screen.print(METER_ROW + 3, METER_END - db - 3..COLUMNS, Style::Frame, &mark);
        }
        screen.print(METER_ROW + 3, METER_END + 1..COLUMNS, Style::Frame, &"dB");
    }
}

impl Page for InputPage {
    fn keys(&self, context: &Context) -> Keys {
        const KEYS: Keys = &[
            ("←→", "Source"),
            ("R", "Record and play back"),
            ("1-6", "Page"),
            ("W", "Record to a file"),
        ];
        if let State::Deaf(_) = self.state { &KEYS[2..3] } else { with_saving(KEYS, context) }
    }

    fn open(&mut self, context: &mut Context) -> Result<(), Failed> {
        self.listen(context);
        Ok(())
    }

    fn close(&mut self, context: &mut Context) {
        Ears::close(context);
    }

    fn press(&mut self, key: Key, context: &mut Context) -> Result<Next, Failed> {
        match key {
            _ if matches!(self.state, State::Deaf(_)) => {}
            Key::Left | Key::Right | Key::Tab => {
                self.choice = cycle(self.choice, CHOICES.len(), key != Key::Left);
                self.listen(context);
            }
            Key::Char('r') => self.record_and_play(None, context)?,
            _ => {}
        }
        Ok(Next::Stay)
    }

    fn tick(&mut self, context: &mut Context) -> Result<Next, Failed> {
        match self.state {
            State::PlayingBack if context.finish_if_ended()? => {
                context.note(&"input: played back");
                self.listen(context);
            }
            State::Listening => {
                if let Err(error) = self.ears.poll(context.hardware, &mut |_| {}) {
                    self.give_up(error, context);
                }
                let is_news = |pitch: &Pitch| !self.logged.is_some_and(|it| it.is_near(*pitch));
                if let Some(pitch) = self.pitch().filter(is_news) {
                    context.note(&format_args!("input: {}", self.logged.insert(pitch)));
                }
            }
            _ => {}
        }
        Ok(Next::Stay)
    }

    fn draw(&self, screen: &mut Screen, _: &Context) {
        self.draw_panel(screen);
    }
}
