//! What the shell asks of each of its screens.

use super::{Key, Keys, Screen};
use crate::context::{Context, Failed, Path};

/// The menu, and the screens on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageId {
    Menu,
    Tour,
    Room,
    Lab,
    Files,
    Doctor,
}

/// As much of a file's name as the room can show.
pub type SoundName = heapless::String<32>;

/// What the shell is to do next.
pub enum Next {
    /// Nothing.
    Stay,
    /// Draw before the next tick.
    Redraw,
    /// Stop the sound and go there.
    Open(PageId),
    /// Play this scene file as it is written.
    PlayScene(Path),
    /// Open the room with the sound at this path in it, under this name.
    PutInRoom(Path, SoundName),
}

/// One screen: a state machine that lives as long as the shell does.
pub trait Page {
    /// For the panel's edge and the log. A page within another needs none.
    fn title(&self) -> &str {
        ""
    }

    /// Its own keys. Esc and the volume keys are the shell's.
    fn keys(&self, context: &Context) -> Keys;

    /// Called on each arrival, with the card stopped.
    fn open(&mut self, _context: &mut Context) -> Result<(), Failed> {
        Ok(())
    }

    /// Called on leaving, to end any sound that is not the engine's.
    fn close(&mut self, _context: &mut Context) {}

    /// Takes a key.
    fn press(&mut self, _key: Key, _context: &mut Context) -> Result<Next, Failed> {
        Ok(Next::Stay)
    }

    /// Called after every interrupt, so about every 10 ms.
    fn tick(&mut self, _context: &mut Context) -> Result<Next, Failed> {
        Ok(Next::Stay)
    }

    /// Draws the panel, ten times a second and after each key.
    fn draw(&self, screen: &mut Screen, context: &Context);
}
