//! The main loop: passes keys and time to the screen that is open, and draws the frame round it.

use core::ops::RangeInclusive;

use sb16::driver::Blaster;

use super::doctor::Doctor;
use super::files::Files;
use super::lab::Lab;
use super::menu::Menu;
use super::room::RoomPage;
use super::scene::ScenePage;
use super::{Key, Keys, Next, Page, PageId, Screen, Style, clipped, status};
use crate::context::{Context, Failed, Failure, Going, Output, split_path};
use crate::disk::Kind;
use crate::display::PANEL_ROWS;
use crate::display::frame;
use crate::hardware::LogLine;

const AUTORUN: &str = "AUTORUN.SCN";
const TOUR: &str = "DEMO.SCN";

/// The time between redraws. It grows on a slow or busy machine, to leave the sequencer its time.
const REDRAW_US: RangeInclusive<u32> = 100_000..=500_000;
const REST_PER_DRAWING_TIME: u32 = 8;
const VOLUME_STEP_DB: i8 = 2;
const VOLUME: (&str, &str) = ("+ -", "Volume");

/// The menu and its screens.
pub struct Shell<'h> {
    context: Context<'h>,
    pages: Pages,
    /// Covers the panel until a key is pressed.
    failure: Option<Failure>,
    drawn_at_us: u32,
    rest_us: u32,
    is_stale: bool,
    /// Whether Esc has been pressed at the menu.
    is_dismissed: bool,
    /// The disk's, which stays until the first key.
    notice: &'h str,
}

struct Pages {
    current: PageId,
    menu: Menu,
    /// The tour, or any other scene.
    scene: ScenePage,
    room: RoomPage,
    lab: Lab,
    files: Files,
    doctor: Doctor,
}

impl Pages {
    fn current_mut(&mut self) -> &mut dyn Page {
        match self.current {
            PageId::Menu => &mut self.menu,
            PageId::Tour => &mut self.scene,
            PageId::Room => &mut self.room,
            PageId::Lab => &mut self.lab,
            PageId::Files => &mut self.files,
            PageId::Doctor => &mut self.doctor,
        }
    }
}

impl<'h> Shell<'h> {
    /// `processor` is for the menu to show.
    pub fn new(context: Context<'h>, processor: &str) -> Self {
        let pages = Pages {
            current: PageId::Menu,
            menu: Menu::new(processor, context.engine.free_bytes()),
            scene: Default::default(),
            room: Default::default(),
            lab: Default::default(),
            files: Files::new(context.disk.first_folder()),
            doctor: Default::default(),
        };
        Self {
            notice: context.disk.notice(),
            context,
            pages,
            failure: None,
            drawn_at_us: 0,
            rest_us: 0,
            is_stale: true,
            is_dismissed: false,
        }
    }

    /// Finds the card, and opens the doctor if there is none, or else `AUTORUN.SCN` or the menu.
    pub fn boot(&mut self, given: Option<Blaster>, may_autorun: bool) {
        if let Err(error) = self.context.find_card(given) {
            self.pages.doctor.show_search_failure(error, &mut self.context);
            self.pages.current = PageId::Doctor;
            self.draw();
            self.context.hardware.log(LogLine::Failure(&clipped::<256>(&error)));
        } else if may_autorun && self.context.disk.has(AUTORUN) {
            self.act_on(Ok(Next::PlayScene(clipped(&AUTORUN))));
        } else {
            self.act_on(Ok(Next::Open(PageId::Menu)));
        }
    }

    /// Leaves whatever is open for Files, with the entry at `path` chosen.
    pub fn show_file(&mut self, path: &str) {
        self.failure = None;
        self.pages.files.show(path, &self.context);
        self.act_on(Ok(Next::Open(PageId::Files)));
    }

    /// Leaves whatever is open, and starts the scene at `path`.
    pub fn start_scene(&mut self, path: &str) {
        self.failure = None;
        self.act_on(Ok(Next::PlayScene(clipped(&path))));
    }

    /// Runs until Esc is pressed at the menu, and closes the card.
    pub fn run_until_dismissed(&mut self) {
        while !self.is_dismissed {
            self.turn();
        }
        self.close();
    }

    /// Plays the scene or the sound at `path` until it ends or is stopped, and closes the card, which
    /// must have been found. Gives the underruns, or what went wrong.
    pub fn play(&mut self, path: &str) -> Result<u32, &str> {
        let started = if Kind::of(split_path(path).1, false) == Some(Kind::Scene) {
            Ok(Next::PlayScene(clipped(&path)))
        } else {
            self.pages.current = PageId::Files;
            self.pages.files.show_and_play(path, &mut self.context).map(|()| Next::Redraw)
        };
        self.act_on(started);
        while self.context.is_playing() {
            self.turn();
        }
        self.close();
        self.failure
            .as_ref()
            .map_or(Ok(self.context.stream.underruns), |failure| Err(&failure.text))
    }

    fn close(&mut self) {
        self.pages.current_mut().close(&mut self.context);
        self.context.close_card();
    }

    /// Does what is due, and sleeps until the next interrupt.
    pub fn turn(&mut self) {
        match self.context.update() {
            Ok(Going::On) => {}
            Ok(Going::Again) => {
                self.open(self.pages.current);
                self.context.show_fallback();
            }
            Err(Failed { .. }) => {
                self.pages.current_mut().close(&mut self.context);
                self.pages.current = PageId::Menu;
                self.report();
            }
        }
        let next = self.pages.current_mut().tick(&mut self.context);
        self.act_on(next);
        while let Some(key) = self.context.hardware.take_key() {
            let next = self.press(key);
            (self.is_stale, self.notice) = (true, "");
            self.act_on(next);
            // Under DOS, Ctrl-Break gives Esc for as long as the program runs.
            if key == Key::Escape {
                break;
            }
        }
        if self.is_stale
            || self.context.hardware.now_us().wrapping_sub(self.drawn_at_us) >= self.rest_us
        {
            // On a slow PC, drawing takes most of the time that the mixer's plan has in hand.
            self.context.plan();
            self.draw();
            self.context.plan();
        }
        self.context.hardware.wait();
    }

    fn press(&mut self, key: Key) -> Result<Next, Failed> {
        match key {
            Key::Char('+' | '=') => self.context.change_volume(VOLUME_STEP_DB),
            Key::Char('-' | '_') => self.context.change_volume(-VOLUME_STEP_DB),
            Key::Escape => {
                let had_failed = self.failure.take().is_some();
                self.is_dismissed = self.pages.current == PageId::Menu && !had_failed;
                return Ok(Next::Open(PageId::Menu));
            }
            _ if self.failure.is_some() => self.failure = None,
            _ => return self.pages.current_mut().press(key, &mut self.context),
        }
        Ok(Next::Stay)
    }

    fn act_on(&mut self, next: Result<Next, Failed>) {
        match next {
            Ok(Next::Stay) => {}
            Ok(Next::Redraw) => self.is_stale = true,
            Ok(Next::Open(page)) => {
                self.pages.scene.choose(TOUR, "Tour", Output::Affordable);
                self.open(page);
            }
            Ok(Next::PlayScene(path)) => {
                self.pages.scene.choose(&path, &path, Output::AsWritten);
                self.open(PageId::Tour);
            }
            Ok(Next::PutInRoom(path, name)) => {
                self.pages.room.set_next_sound(path, name);
                self.open(PageId::Room);
            }
            Err(Failed { .. }) => {
                // A scene's screen has nothing left to do.
                if self.pages.current == PageId::Tour {
                    self.pages.current = PageId::Menu;
                }
                self.report();
            }
        }
    }

    /// A screen that cannot open leaves the user where they were.
    fn open(&mut self, page: PageId) {
        self.pages.current_mut().close(&mut self.context);
        self.context.stop();
        self.context.warning.clear();
        let before = core::mem::replace(&mut self.pages.current, page);
        if self.pages.current_mut().open(&mut self.context).is_ok() {
            self.draw();
            self.context.hardware.log(LogLine::Screen { title: self.pages.current_mut().title() });
        } else {
            self.pages.current = before;
            self.report();
        }
    }

    /// The screen comes first: whoever follows the log may look at it as soon as the line arrives.
    fn report(&mut self) {
        self.failure = self.context.failure.take();
        if self.failure.is_none() {
            // Esc has stopped a load.
            return self.open(PageId::Menu);
        }
        self.draw();
        if let Some(failure) = &self.failure {
            self.context.hardware.log(LogLine::Failure(&failure.text));
        }
    }

    fn draw(&mut self) {
        let began_us = self.context.hardware.now_us();
        let platform = self.context.platform();
        let always: Keys = match self.pages.current {
            PageId::Menu if platform.has_dos => &[("Esc", "Exit"), VOLUME],
            PageId::Menu => &[VOLUME],
            _ => &[("Esc", "Menu"), VOLUME],
        };
        let is_spatial = matches!(self.pages.current, PageId::Tour | PageId::Room);
        let (page, context) = (self.pages.current_mut(), &mut self.context);
        let keys =
            if self.failure.is_some() { &[("Any key", "Go on")] } else { page.keys(context) };
        Screen::with_blank(&mut |screen| {
            frame::draw(screen, platform, page.title(), keys, always);
            if is_spatial {
                frame::label(screen, PANEL_ROWS.end, Style::Caution, status::caveat(context));
            }
            match &self.failure {
                Some(Failure { heading, text }) => {
                    frame::draw_notice(screen, heading, Style::Alarm, text);
                }
                None => page.draw(screen, context),
            }
            let warning = if context.warning.is_empty() { self.notice } else { &context.warning };
            frame::label(screen, PANEL_ROWS.end, Style::Alarm, warning);
            status::draw(screen, context);
            context.hardware.show(screen);
        });
        (self.drawn_at_us, self.is_stale) = (context.hardware.now_us(), false);
        let rest_us = self.drawn_at_us.wrapping_sub(began_us).saturating_mul(REST_PER_DRAWING_TIME);
        self.rest_us = rest_us.clamp(*REDRAW_US.start(), *REDRAW_US.end());
    }
}
