//! Page 2: the card's analogue mixer, heard as it is changed.

use sb16::driver::analogue::{Control, Levels, Slider};
use sb16::driver::opl::Side;
use sb16::engine::Play;

use super::{explain, fm, headline, tones, with_saving};
use crate::context::{Context, Failed, Fm, Output};
use crate::ui::{
    COLUMNS, Key, Keys, Next, PANEL_COLUMNS, PANEL_ROWS, Page, Screen, Style, clipped, cycle, rule,
};

/// Better than tones for the treble and bass.
const MUSIC: &str = "TUNE.WAV";

const FIRST_ROW: usize = PANEL_ROWS.start + 1;
const LINE_ROW: usize = PANEL_ROWS.end - 4;
const NAME_WIDTH: usize = 13;
const GAUGE_WIDTH: usize = 16;
const GAUGE_COLUMNS: [usize; 2] = [16, 37];
const SWITCH_COLUMN: usize = 59;

#[derive(Default)]
pub struct MixerPage {
    /// Each with what the chip has on the left and the right.
    controls: heapless::Vec<(Slider, [i8; 2]), 24>,
    /// What differs from a card that has just been opened.
    changed: Levels,
    chosen: usize,
    /// The one that the keys change, if not both.
    side: Option<usize>,
    is_quiet: bool,
    /// While it plays in place of the samples.
    fm: Option<Fm>,
}

impl MixerPage {
    fn read(&mut self, context: &mut Context) {
        self.controls.clear();
        context.hardware.with_stream(|stream| {
            let card = stream.card();
            for &slider in card.sliders() {
                let level = card.level(slider.control()).unwrap_or_default();
                let _no_chip_has_more = self.controls.push((slider, level));
            }
            self.changed = card.levels();
        });
        // A card that falls back has other controls.
        self.chosen = self.chosen.min(self.controls.len().saturating_sub(1));
    }

    fn is_on_fm(&self) -> bool {
        self.controls.get(self.chosen).is_some_and(|it| it.0.control() == Control::Fm)
    }

    /// Whether the keys change this side of `slider`.
    fn changes(&self, slider: Slider, side: usize) -> bool {
        !slider.is_stereo() || self.side.is_none_or(|only| only == side)
    }

    /// Plays what the chosen slider acts on.
    fn play(&mut self, context: &mut Context) -> Result<(), Failed> {
        self.close(context);
        context.stop();
        if self.is_quiet || self.controls.is_empty() {
            return Ok(());
        }
        if self.is_on_fm() {
            self.fm = context.find_fm();
            self.fm.iter_mut().for_each(|chip| fm::set_chord(chip, Some(Side::Both)));
            return Ok(());
        }
        context.prepare("", b"", Output::Affordable)?;
        let _the_queue_is_empty = match context.load_optional(MUSIC)? {
            Some(music) => context.engine.play(Play::new(music).looped()),
            None => context.engine.play(tones::tone(0)).and(context.engine.play(tones::tone(1))),
        };
        context.start()
    }

    fn change(&mut self, is_up: bool, context: &mut Context) {
        let Some(&(slider, mut level)) = self.controls.get(self.chosen) else { return };
        for (side, value) in level.iter_mut().enumerate() {
            if self.changes(slider, side) {
                let step = slider.step(*value).saturating_add_signed(if is_up { 1 } else { -1 });
                *value = slider.value(step);
            }
        }
        context.set_level(slider.control(), level);
    }

    fn draw_control(&self, screen: &mut Screen, index: usize, row: usize) {
        let (slider, level) = self.controls[index];
        let (control, is_chosen) = (slider.control(), index == self.chosen);
        let left = if control.is_switch() { SWITCH_COLUMN } else { PANEL_COLUMNS.start - 1 };
        let style = if is_chosen { Style::Selected } else { Style::Label };
        screen.print(row, left..left + NAME_WIDTH, style, &format_args!(" {:12}", control.name()));
        if let Some(word) = control.word(level[0]) {
            let style = if word == "off" { Style::Frame } else { Style::Gauge };
            screen.print(row, left + NAME_WIDTH + 1..COLUMNS, style, &word);
            return;
        }
        for side in 0..1 + usize::from(slider.is_stereo()) {
            let (start, end) = (GAUGE_COLUMNS[side], GAUGE_COLUMNS[side] + GAUGE_WIDTH);
            let filled = usize::from(slider.step(level[side])) * GAUGE_WIDTH;
            screen.gauge(row, start..end, filled.div_ceil(usize::from(slider.steps() - 1)));
            let is_changed = is_chosen && self.changes(slider, side);
            let style = if is_changed { Style::Selected } else { Style::Value };
            screen.print(row, end + 1..COLUMNS, style, &format_args!("{:3}", level[side]));
        }
    }
}

impl Page for MixerPage {
    fn keys(&self, context: &Context) -> Keys {
        let keys = &[
            ("↑↓", "Choose"),
            ("←→", "Change"),
            ("Tab", "Left, right or both"),
            ("Space", "Sound on or off"),
            ("1-6", "Page"),
            ("W", "Save"),
        ];
        with_saving(keys, context)
    }

    fn open(&mut self, context: &mut Context) -> Result<(), Failed> {
        self.chosen = 0;
        self.read(context);
        self.play(context)
    }

    fn close(&mut self, _: &mut Context) {
        self.fm.take().iter_mut().for_each(Fm::silence);
    }

    fn press(&mut self, key: Key, context: &mut Context) -> Result<Next, Failed> {
        let before = (self.is_quiet, self.is_on_fm());
        match key {
            Key::Up | Key::Down => {
                self.chosen = cycle(self.chosen, self.controls.len(), key == Key::Down);
            }
            Key::Left | Key::Right => self.change(key == Key::Right, context),
            Key::Tab => self.side = self.side.map_or(Some(0), |side| (side == 0).then_some(1)),
            Key::Char(' ') => self.is_quiet ^= true,
            _ => {}
        }
        self.read(context);
        if before != (self.is_quiet, self.is_on_fm()) {
            self.play(context)?;
        }
        Ok(Next::Stay)
    }

    /// The volume keys move the master too.
    fn tick(&mut self, context: &mut Context) -> Result<Next, Failed> {
        self.read(context);
        Ok(Next::Stay)
    }

    fn draw(&self, screen: &mut Screen, _: &Context) {
        if self.controls.is_empty() {
            headline(screen, &"There is no mixer chip.");
            return explain(screen, "The first cards have only a volume wheel, on their bracket.");
        }
        screen.print(
            PANEL_ROWS.start,
            GAUGE_COLUMNS[0]..COLUMNS,
            Style::Left,
            &"Left, or mono     dB",
        );
        screen.print(
            PANEL_ROWS.start,
            GAUGE_COLUMNS[1]..COLUMNS,
            Style::Right,
            &"Right             dB",
        );
        let mut rows = [FIRST_ROW; 2];
        for (index, (slider, _)) in self.controls.iter().enumerate() {
            let row = &mut rows[usize::from(slider.control().is_switch())];
            self.draw_control(screen, index, *row);
            *row += 1;
        }
        screen.centre(PANEL_ROWS.end, Style::Accent, about(self.controls[self.chosen].0.control()));
        rule(screen, LINE_ROW - 1, "To keep these, put this in SB16.CFG as one line");
        let line = clipped::<{ 4 * COLUMNS }>(&self.changed);
        let (style, text) = match &line[..] {
            "" => (Style::Label, "Nothing has been changed."),
            line => (Style::Value, line),
        };
        screen.print_wrapped(LINE_ROW..PANEL_ROWS.end, PANEL_COLUMNS, style, text);
    }
}

/// For those whose names do not say enough.
fn about(control: Control) -> &'static str {
    use Control::*;
    match control {
        Voice => " Sampled sound ",
        Speaker => " The PC speaker's cable ",
        Agc => " Automatic gain for the microphone ",
        HearMic | HearCd | HearLine => " Sends it to the speakers ",
        CrossCd | CrossLine | CrossFm => " Records each of its sides on the other too ",
        _ => "",
    }
}
