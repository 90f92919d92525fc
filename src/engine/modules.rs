//! Each playing of a module has two trackers: the mixer's, and one for the game to look at. They are
//! freed when its voice has ended.

#![allow(unsafe_code)]

use super::files::no_room;
use super::playbacks::NO_ENTRY;
use super::{Engine, EngineError, State, VoiceId};
use crate::mixer;
use crate::mixer::voice::LentTracker;
use crate::music::{Module, Tracker};
use crate::spatial::Memory;

impl Engine {
    /// Where the module that `voice` plays has been mixed to: its order, its row and its channels.
    ///
    /// It costs the mixer nothing. The engine follows the song only when asked, so the first call,
    /// and the one after a jump back, take as long as a seek.
    pub fn tracker(&mut self, voice: VoiceId) -> Option<&Tracker<'_>> {
        let frame = self.position_frames(voice)?;
        let index = self.state.playbacks.find(voice)?.0.tracker;
        let start = self.state.storage.entry(index.into())?.start;
        // SAFETY: the game's tracker starts that entry, and the mixer has only the other one. Only a
        // call on this engine, which stays borrowed, frees it.
        let tracker = unsafe { start.cast::<Tracker>().as_mut() };
        tracker.seek(frame);
        Some(tracker)
    }
}

impl State {
    /// If `dry` plays a module, gives it a tracker of those `channels`. Returns the entry of both.
    pub(super) fn lend_tracker(
        &mut self,
        dry: &mut mixer::Play,
        channels: Option<u32>,
    ) -> Result<u16, EngineError> {
        let Some(module) = dry.sound().module() else { return Ok(NO_ENTRY) };
        let (index, mut memory) = self.allocate(2 * size_of::<Tracker>(), align_of::<Tracker>())?;
        let mut place = |frame| place(&mut memory, module, channels.unwrap_or(u32::MAX), frame);
        let _the_games_own = place(0)?;
        // Here there is time to go all the way, so that an offset is exact.
        let lap = dry.sound().loop_points();
        dry.tracker = Some(place(match dry.offset {
            offset if dry.looped && offset >= lap.end => {
                lap.start + (offset - lap.start) % lap.len().max(1)
            }
            offset => offset,
        })?);
        Ok(index as u16)
    }
}

#[inline(never)] // A tracker takes much stack.
fn place(
    memory: &mut Memory<'static>,
    module: &'static Module<'static>,
    channels: u32,
    frame: usize,
) -> Result<LentTracker, EngineError> {
    let tracker = memory.place(Tracker::new(module, channels)).map_err(no_room)?;
    tracker.seek(frame);
    Ok(LentTracker::new(tracker))
}
