//! Page 1: the tests as they run, their findings, and advice.

use sb16::driver::{Blaster, Capabilities, DriverError};

use super::settings::Settings;
use super::tones;
use crate::context::{Context, Failed};
use crate::doctor::{Exam, Findings, Outcome, Part, Verdict};
use crate::text::split_line;
use crate::ui::{Key, Keys, Next, PANEL_COLUMNS, PANEL_ROWS, Page, Screen, Style, rule};

const CARD_ROW: usize = PANEL_ROWS.start;
const FIRST_PART_ROW: usize = CARD_ROW + 3;
const ADVICE_ROW: usize = FIRST_PART_ROW + Part::ALL.len() + 1;
const VALUE_COLUMN: usize = PANEL_COLUMNS.start + 13;
const DETAIL_COLUMN: usize = VALUE_COLUMN + 8;
const END: usize = PANEL_COLUMNS.end + 1;

#[derive(Default)]
pub struct FindingsPage {
    exam: Exam,
    settings: Settings,
    /// The sides whose tones were last played, in order.
    sides: &'static [usize],
}

impl FindingsPage {
    pub fn examine(&mut self, given: Option<Blaster>, context: &mut Context) {
        self.exam = Exam::begin(given, context);
        self.settings.show(context.card.as_ref().map(|card| card.blaster).or(given));
    }

    pub fn show_search_failure(&mut self, error: DriverError, context: &mut Context) {
        self.exam = Exam::without_card(error, context);
        self.settings.show(context.given);
    }

    /// Makes the tests that are left.
    pub fn complete(&mut self, context: &mut Context) -> &Findings {
        while !self.exam.is_over() {
            self.exam.step(context);
        }
        self.exam.findings()
    }

    fn play_tones(&mut self, sides: &'static [usize], context: &mut Context) -> Result<(), Failed> {
        self.complete(context);
        self.sides = sides;
        self.exam.played().map_or(Ok(()), |format| tones::play(sides, format, context))
    }

    fn draw_tones(&self, screen: &mut Screen, context: &Context) {
        let (row, mut column) = (FIRST_PART_ROW - 1, 39);
        if !context.can(Capabilities::STEREO) {
            screen.print(row, DETAIL_COLUMN - 4..END, Style::Label, &" this card is mono ");
        }
        for (side, (name, colour)) in
            [("◄ Left", Style::Left), ("► Right", Style::Right)].into_iter().enumerate()
        {
            let is_sounding = tones::sounding(self.sides, context) == Some(side);
            let (style, note) = if is_sounding { (Style::Selected, '♫') } else { (colour, ' ') };
            let text = format_args!(" {name}, {} Hz {note} ", tones::HZ[side]);
            column = screen.print(row, column..END, style, &text);
        }
    }
}

impl Page for FindingsPage {
    fn keys(&self, context: &Context) -> Keys {
        const fn keys(last: (&'static str, &'static str)) -> [(&'static str, &'static str); 7] {
            [
                ("←→", "Choose"),
                ("↑↓", "Change"),
                ("Enter", "Test these"),
                ("S", "Search again"),
                ("L R", "Tones"),
                ("1-6", "Page"),
                last,
            ]
        }
        match context.platform().has_dos {
            true => &const { keys(("W", "Save SB16.CFG")) },
            false => &const { keys(("C", "Send on COM1")) },
        }
    }

    fn press(&mut self, key: Key, context: &mut Context) -> Result<Next, Failed> {
        match key {
            Key::Enter | Key::Char('s') => {
                let given = context.with_users_ports(self.settings.blaster());
                context.has_fallen_back = false;
                self.examine((key == Key::Enter).then_some(given), context);
            }
            Key::Char('l') => self.play_tones(&[0], context)?,
            Key::Char('r') => self.play_tones(&[1], context)?,
            _ => self.settings.press(key),
        }
        Ok(Next::Stay)
    }

    /// One test to a tick, so that the screen names it first.
    fn tick(&mut self, context: &mut Context) -> Result<Next, Failed> {
        if self.exam.is_over() {
            return context.finish_if_ended().map(|_| Next::Stay);
        }
        self.exam.step(context);
        if self.exam.is_over() {
            self.play_tones(&[0, 1], context)?;
        }
        Ok(Next::Redraw)
    }

    fn draw(&self, screen: &mut Screen, context: &Context) {
        let findings = self.exam.findings();
        screen.print(CARD_ROW, PANEL_COLUMNS, Style::Label, &"Card");
        screen.print(CARD_ROW, VALUE_COLUMN..END + 1, Style::Value, &findings.card_name());
        screen.print(CARD_ROW + 1, PANEL_COLUMNS, Style::Label, &"Settings");
        self.settings.draw(screen, CARD_ROW + 1, VALUE_COLUMN);

        rule(screen, FIRST_PART_ROW - 1, "Tests");
        if self.exam.played().is_some() {
            self.draw_tones(screen, context);
        }
        for (row, part) in (FIRST_PART_ROW..).zip(Part::ALL) {
            let verdict = findings.outcome(part).verdict();
            let (style, word) = match verdict {
                _ if findings.outcome(part) == Outcome::Testing => (Style::Accent, "...."),
                Verdict::Open => (Style::Frame, verdict.word()),
                Verdict::Pass => (Style::Pass, verdict.word()),
                Verdict::Warn => (Style::Caution, verdict.word()),
                Verdict::Fail => (Style::Alarm, verdict.word()),
            };
            let detail = if verdict == Verdict::Open { Style::Label } else { Style::Value };
            screen.print(row, PANEL_COLUMNS, Style::Label, &part.name());
            screen.print(row, VALUE_COLUMN..END, style, &format_args!(" {word} "));
            screen.print(row, DETAIL_COLUMN..END + 1, detail, &findings.detail(part));
        }
        rule(screen, ADVICE_ROW - 1, "Advice");
        if self.exam.is_over() {
            draw_advice(findings, screen, context.platform().more_advice);
        }
    }
}

/// As much as fits whole. A report has all of it.
fn draw_advice(findings: &Findings, screen: &mut Screen, more: &str) {
    let mut row = ADVICE_ROW;
    if let Some(line) = findings.line {
        let column = screen.print(row, PANEL_COLUMNS, Style::Label, &findings.use_of_line());
        screen.print(row, column + 2..END, Style::Accent, &format_args!("SET BLASTER={line:#}"));
        row += 1;
    }
    findings.advise(&mut |text| {
        let rows = if split_line(text, PANEL_COLUMNS.len()).1.is_empty() { 1 } else { 2 };
        if row + rows <= PANEL_ROWS.end {
            row = screen.print_wrapped(row..PANEL_ROWS.end, PANEL_COLUMNS, Style::Value, text);
        } else {
            screen.centre(PANEL_ROWS.end, Style::Frame, more);
        }
    });
}
