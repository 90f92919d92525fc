//! The card doctor: its findings, and a page for trying each part of the card.

mod findings;
mod fm;
mod input;
mod joystick;
mod midi;
mod mixer;
mod piano;
mod settings;
mod tones;

use sb16::driver::DriverError;

use super::{Key, Keys, Next, PANEL_COLUMNS, PANEL_ROWS, Page, Screen, Style, clipped};
use crate::context::{Context, Failed};
use crate::disk::saving::{Receipt, Saving};

const TITLE: &str = "Card doctor";
const TABS: [&str; 6] = ["Findings", "Mixer", "FM", "MIDI", "Input", "Joystick"];

#[derive(Default)]
pub struct Doctor {
    tab: usize,
    findings: findings::FindingsPage,
    mixer: mixer::MixerPage,
    fm: fm::FmPage,
    midi: midi::MidiPage,
    input: input::InputPage,
    joystick: joystick::JoystickPage,
    /// What became of the report or of a file, until the next key.
    receipt: Receipt,
}

impl Doctor {
    /// Shows why the search at boot found no card.
    pub fn show_search_failure(&mut self, error: DriverError, context: &mut Context) {
        self.findings.show_search_failure(error, context);
    }

    fn page(&self) -> &dyn Page {
        let Self { findings, mixer, fm, midi, input, joystick, .. } = self;
        [findings as &dyn Page, mixer, fm, midi, input, joystick][self.tab]
    }

    fn page_mut(&mut self) -> &mut dyn Page {
        match self.tab {
            0 => &mut self.findings,
            1 => &mut self.mixer,
            2 => &mut self.fm,
            3 => &mut self.midi,
            4 => &mut self.input,
            _ => &mut self.joystick,
        }
    }

    fn send_report(&mut self, context: &mut Context) {
        let report = clipped::<2560>(self.findings.complete(context));
        self.receipt = clipped(&match context.hardware.send(&report) {
            true => " The findings have gone to COM1, at 115200 baud, 8N1 ",
            false => " This PC has no COM1 to send the findings on ",
        });
    }

    fn save_settings(&mut self, context: &mut Context) -> Result<(), Failed> {
        let line = self.findings.complete(context).line;
        self.close(context);
        context.forget_text();
        let levels = context.config.mixer_levels();
        self.receipt = context.disk.save(Saving::Settings(line, &levels), context.hardware);
        self.page_mut().open(context)
    }
}

impl Page for Doctor {
    fn title(&self) -> &str {
        TITLE
    }

    fn keys(&self, context: &Context) -> Keys {
        self.page().keys(context)
    }

    fn open(&mut self, context: &mut Context) -> Result<(), Failed> {
        (self.tab, self.receipt) = (0, Receipt::new());
        self.findings.examine(context.given, context);
        Ok(())
    }

    fn close(&mut self, context: &mut Context) {
        self.page_mut().close(context);
    }

    fn press(&mut self, key: Key, context: &mut Context) -> Result<Next, Failed> {
        self.receipt.clear();
        let has_dos = context.platform().has_dos;
        match key {
            Key::Char(digit @ '1'..='6') => {
                self.findings.complete(context);
                self.close(context);
                context.stop();
                self.tab = digit as usize - '1' as usize;
                self.page_mut().open(context)?;
            }
            Key::Char('c') if !has_dos => self.send_report(context),
            Key::Char('w') if has_dos && self.tab < 2 => self.save_settings(context)?,
            Key::Char('w') if has_dos && self.tab == input::TAB => {
                self.input.record_and_play(Some(&mut self.receipt), context)?;
            }
            _ => return self.page_mut().press(key, context),
        }
        Ok(Next::Stay)
    }

    fn tick(&mut self, context: &mut Context) -> Result<Next, Failed> {
        self.page_mut().tick(context)
    }

    fn draw(&self, screen: &mut Screen, context: &Context) {
        draw_tabs(screen, self.tab);
        self.page().draw(screen, context);
        screen.centre(PANEL_ROWS.end, Style::Accent, &self.receipt);
    }
}

fn draw_tabs(screen: &mut Screen, chosen: usize) {
    let (row, end) = (PANEL_ROWS.start - 1, PANEL_COLUMNS.end + 1);
    let mut column = 22;
    for (tab, name) in TABS.iter().enumerate() {
        let styles =
            if tab == chosen { [Style::Selected; 2] } else { [Style::Accent, Style::Label] };
        column = screen.print(row, column..end, styles[0], &format_args!(" {}", tab + 1));
        column = screen.print(row, column..end, styles[1], &format_args!(" {name} "));
    }
}

/// `keys` ends with one that saves a file, which needs DOS.
fn with_saving(keys: Keys, context: &Context) -> Keys {
    &keys[..keys.len() - usize::from(!context.platform().has_dos)]
}

/// A page's first line, which names the part.
fn headline(screen: &mut Screen, text: &dyn core::fmt::Display) {
    screen.print(PANEL_ROWS.start + 1, PANEL_COLUMNS, Style::Value, text);
}

/// What to expect, at the foot of a page: up to three lines.
fn explain(screen: &mut Screen, text: &str) {
    super::rule(screen, PANEL_ROWS.end - 4, "");
    screen.print_wrapped(PANEL_ROWS.end - 3..PANEL_ROWS.end, PANEL_COLUMNS, Style::Label, text);
}
