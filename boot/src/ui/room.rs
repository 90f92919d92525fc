//! The room.

use super::{Keys, PANEL_COLUMNS, PANEL_ROWS, Page, Screen, Style};
use crate::stage::{Failed, Fit, Path, Stage};

#[derive(Default)]
pub struct RoomPage {
    guest: Path,
}

impl RoomPage {
    /// Has the next `open` put the sound at `path` in the room.
    pub fn invite(&mut self, path: Path) {
        self.guest = path;
    }
}

impl Page for RoomPage {
    fn title(&self) -> &str {
        "Room"
    }

    fn keys(&self) -> Keys {
        &[]
    }

    fn open(&mut self, stage: &mut Stage) -> Result<(), Failed> {
        stage.cue_file("ROOM.SCN", Fit::Paced)?;
        stage.start()
    }

    fn draw(&self, screen: &mut Screen, stage: &Stage) {
        screen.print_wrapped(PANEL_ROWS, PANEL_COLUMNS, Style::Accent, stage.player.caption());
    }
}
