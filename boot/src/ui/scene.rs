//! A scene as it plays: the tour, `AUTORUN.SCN`, or one from the disk.

use core::cell::Cell;
use core::ops::Range;

use sb16::engine::VoiceId;

use super::map::{self, Bounds, Map, View};
use super::trace::Trace;
use super::walker::{self, Walker};
use super::{
    Clock, Key, Keys, Next, PANEL_COLUMNS, PANEL_ROWS, Page, PageId, Screen, Style, clipped,
    milliseconds,
};
use crate::context::{Context, Failed, Output, Path};

const PICTURE_ROWS: Range<usize> = PANEL_ROWS.start + 3..PANEL_ROWS.end - 2;
const MAP_ROWS: Range<usize> = PICTURE_ROWS.start..TIME_ROW;
const TIME_ROW: usize = PANEL_ROWS.end - 1;

#[derive(Default)]
pub struct ScenePage {
    path: Path,
    title: Path,
    output: Output,
    /// The frames before the chapter that it started at.
    skipped: u64,
    trace: Trace,
    is_paused: bool,
    walker: Walker,
    /// From the first sound with a position on.
    has_map: bool,
    /// What the map last showed, and the last of the sounds that were on it.
    shown: Cell<(Option<Bounds>, Option<VoiceId>)>,
}

impl ScenePage {
    /// Sets what the next `open` plays.
    pub fn choose(&mut self, path: &str, title: &str, output: Output) {
        (self.path, self.title, self.output) = (clipped(&path), clipped(&title), output);
    }

    /// From a chapter, or from the very start for 0.
    fn play(&mut self, chapter: usize, context: &mut Context) -> Result<(), Failed> {
        (self.trace, self.walker, self.shown) = Default::default();
        (self.is_paused, self.has_map) = (false, false);
        context.prepare_file(&self.path, self.output)?;
        self.skipped = context.sequencer.skip_to_chapter(chapter);
        context.start()
    }

    /// The map only widens while the same sounds play, so that it holds still while they move.
    fn draw_map(&self, screen: &mut Screen, context: &Context) {
        let (engine, (before, last_before)) = (&context.engine, self.shown.get());
        let sources = || engine.sources_at(context.now());
        let (needed, last) = (Bounds::of_action(engine), sources().last().map(|it| it.0));
        let is_new = last.is_some() && last != last_before;
        let bounds = before.map_or(needed.padded(), |before| before.following(needed, is_new));
        self.shown.set((Some(bounds), last));

        let view = View::fit(bounds, MAP_ROWS);
        let mut map = Map { screen, view };
        map.world(engine);
        sources().for_each(|(_, at)| map.put(view.place(map::spot(at)), '♪', Style::Gauge));
        map.listener(engine.listener());

        let beside = PANEL_COLUMNS.start + map::WIDTH + 2..PANEL_COLUMNS.end;
        self.trace.draw(screen, PICTURE_ROWS, beside.clone());
        let width = format_args!("{} m across", view.width_metres());
        screen.field(PICTURE_ROWS.end, beside, [Style::Label, Style::Value], "Map", &width);
    }
}

impl Page for ScenePage {
    fn title(&self) -> &str {
        &self.title
    }

    fn keys(&self, context: &Context) -> Keys {
        const KEYS: Keys = &[
            ("PgUp PgDn", "Chapter"),
            ("Enter", "Replay"),
            ("Space", "Pause"),
            ("↑↓", "Walk"),
            ("←→", "Turn"),
            ("D", "Door"),
        ];
        &KEYS[usize::from(context.sequencer.chapters() == 0)..if self.has_map { 6 } else { 3 }]
    }

    fn open(&mut self, context: &mut Context) -> Result<(), Failed> {
        self.play(0, context)
    }

    fn press(&mut self, key: Key, context: &mut Context) -> Result<Next, Failed> {
        let chapter = context.sequencer.chapter().map_or(0, |(number, _)| number);
        match key {
            Key::Enter => self.open(context)?,
            Key::PageUp if chapter > 0 => self.play(chapter - 1, context)?,
            Key::PageDown if chapter < context.sequencer.chapters() => {
                self.play(chapter + 1, context)?;
            }
            Key::Char(' ') => {
                self.is_paused ^= true;
                context.hardware.set_paused(self.is_paused);
            }
            _ if self.is_paused || !self.has_map => {}
            Key::Char('d') => walker::swing_door(&mut context.engine),
            Key::Up | Key::Down | Key::Left | Key::Right => {
                context.go_live();
                self.walker.press(key);
            }
            _ => {}
        }
        Ok(Next::Stay)
    }

    fn tick(&mut self, context: &mut Context) -> Result<Next, Failed> {
        self.trace.follow(context);
        if !self.has_map {
            self.has_map = context.engine.sources_at(context.now()).next().is_some();
        } else if !self.is_paused {
            self.walker.update(context);
        }
        if context.has_ended() {
            return context.finish().map(|()| Next::Open(PageId::Menu));
        }
        Ok(Next::Stay)
    }

    fn draw(&self, screen: &mut Screen, context: &Context) {
        let caption = context.sequencer.caption();
        let mut first_row =
            PANEL_ROWS.start + usize::from(caption.len() <= 2 * PANEL_COLUMNS.len() - 20);
        if let Some((number, title)) = context.sequencer.chapter() {
            let heading = format_args!("{number}/{}  {title}", context.sequencer.chapters());
            screen.print(PANEL_ROWS.start, PANEL_COLUMNS, Style::Value, &heading);
            first_row = PANEL_ROWS.start + 1;
        }
        screen.print_wrapped(first_row..PICTURE_ROWS.start, PANEL_COLUMNS, Style::Accent, caption);
        if self.has_map {
            self.draw_map(screen, context);
        } else {
            self.trace.draw(screen, PICTURE_ROWS, PANEL_COLUMNS);
        }
        if self.is_paused {
            screen.centre(PANEL_ROWS.end, Style::Selected, " Paused ");
        }

        let clock = |frames| Clock(milliseconds(frames, context.format().rate_hz));
        let now = self.skipped + context.now();
        screen.print(TIME_ROW, PANEL_COLUMNS, Style::Value, &clock(now));
        if let Some(end) = context.sequencer.end_frame().map(|end| self.skipped + end) {
            let bar = PANEL_COLUMNS.start + 8..PANEL_COLUMNS.end - 8;
            let done = (now.min(end) * bar.len() as u64 / end.max(1)) as usize;
            screen.gauge(TIME_ROW, bar.clone(), done);
            let length = clock(end);
            screen.print(TIME_ROW, bar.end + 2..PANEL_COLUMNS.end + 1, Style::Label, &length);
        }
    }
}
