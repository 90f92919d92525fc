//! A scene as it plays: the tour, `AUTORUN.SCN`, or one from the disk.

use core::ops::Range;

use super::trace::Trace;
use super::{
    Clock, Key, Keys, Next, PANEL_COLUMNS, PANEL_ROWS, Page, Place, Screen, Style, clipped,
    milliseconds,
};
use crate::stage::{Failed, Fit, Path, Stage};

const PICTURE_ROWS: Range<usize> = PANEL_ROWS.start + 3..PANEL_ROWS.end - 2;
const TIME_ROW: usize = PANEL_ROWS.end - 1;

#[derive(Default)]
pub struct ScenePage {
    path: Path,
    title: Path,
    fit: Fit,
    trace: Trace,
}

impl ScenePage {
    /// Sets what the next `open` plays.
    pub fn choose(&mut self, path: &str, title: &str, fit: Fit) {
        *self = Self { path: clipped(&path), title: clipped(&title), fit, trace: Trace::default() };
    }
}

impl Page for ScenePage {
    fn title(&self) -> &str {
        &self.title
    }

    fn keys(&self) -> Keys {
        &[("Enter", "Play from the start")]
    }

    fn open(&mut self, stage: &mut Stage) -> Result<(), Failed> {
        stage.cue_file(&self.path, self.fit)?;
        stage.start()
    }

    fn press(&mut self, key: Key, stage: &mut Stage) -> Result<Next, Failed> {
        if key == Key::Enter {
            self.trace = Trace::default();
            self.open(stage)?;
        }
        Ok(Next::Stay)
    }

    fn tick(&mut self, stage: &mut Stage) -> Result<Next, Failed> {
        self.trace.follow(stage);
        if stage.has_ended() {
            return stage.finish().map(|()| Next::Open(Place::Menu));
        }
        Ok(Next::Stay)
    }

    fn draw(&self, screen: &mut Screen, stage: &Stage) {
        let caption = stage.player.caption();
        let first_row =
            PANEL_ROWS.start + usize::from(caption.len() <= 2 * PANEL_COLUMNS.len() - 20);
        screen.print_wrapped(first_row..PICTURE_ROWS.start, PANEL_COLUMNS, Style::Accent, caption);
        self.trace.draw(screen, PICTURE_ROWS, PANEL_COLUMNS);

        screen.print(TIME_ROW, PANEL_COLUMNS, Style::Value, &Clock(stage.now_ms()));
        if let Some(end) = stage.player.end_frame() {
            let bar = PANEL_COLUMNS.start + 8..PANEL_COLUMNS.end - 8;
            let done = (stage.now().min(end) * bar.len() as u64 / end.max(1)) as usize;
            screen.gauge(TIME_ROW, bar.clone(), done);
            let length = Clock(milliseconds(end, stage.format().rate_hz));
            screen.print(TIME_ROW, bar.end + 2..PANEL_COLUMNS.end + 1, Style::Label, &length);
        }
    }
}
