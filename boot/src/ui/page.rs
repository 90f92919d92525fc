//! What the shell asks of each of its screens.

use super::Screen;
use crate::stage::{Failed, Path, Stage};

/// A key that was pressed, or that repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are on the keys")]
pub enum Key {
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Home,
    End,
    Enter,
    Escape,
    Tab,
    Backspace,
    /// A letter is in lower case.
    Char(char),
}

/// Keys for the footer, each with what it does.
pub type Keys = &'static [(&'static str, &'static str)];

/// The menu, and the screens on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Menu,
    Tour,
    Room,
    Lab,
    Files,
    Doctor,
}

/// As much of a file's name as the room can show.
pub type GuestName = heapless::String<32>;

/// What the shell is to do next.
pub enum Next {
    /// Nothing.
    Stay,
    /// Draw before the next tick.
    Redraw,
    /// Stop the sound and go there.
    Open(Place),
    /// Play this scene file as it is written.
    PlayScene(Path),
    /// Open the room with the sound at this path in it, under this name.
    PutInRoom(Path, GuestName),
}

/// One screen: a state machine that lives as long as the shell does.
pub trait Page {
    /// For the panel's edge and the log.
    fn title(&self) -> &str;

    /// Its own keys. Esc and the volume keys are the shell's.
    fn keys(&self) -> Keys;

    /// Called on each arrival, with the card stopped.
    fn open(&mut self, _stage: &mut Stage) -> Result<(), Failed> {
        Ok(())
    }

    /// Takes a key.
    fn press(&mut self, _key: Key, _stage: &mut Stage) -> Result<Next, Failed> {
        Ok(Next::Stay)
    }

    /// Called after every interrupt, so about every 10 ms.
    fn tick(&mut self, _stage: &mut Stage) -> Result<Next, Failed> {
        Ok(Next::Stay)
    }

    /// Draws the panel, ten times a second and after each key.
    fn draw(&self, screen: &mut Screen, stage: &Stage);
}
