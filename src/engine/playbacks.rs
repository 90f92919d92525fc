//! The sounds and effects that the mixer holds, as the main loop knows them.

use super::EngineError;
use crate::mixer::control::status::SoundStatus;
use crate::mixer::{MixerError, VoiceId};

/// An `Option` would make every playback larger.
pub(super) const NO_ENTRY: u16 = u16::MAX;

#[derive(Clone, Copy)]
pub(super) struct Playback {
    pub id: VoiceId,
    /// The entry in the storage that it reads.
    pub entry: Option<u16>,
    /// If it plays a module, the entry of its trackers, and otherwise [`NO_ENTRY`].
    pub tracker: u16,
    /// Its sound's rate, or 0 for an effect.
    pub rate_hz: u32,
    pub is_stream: bool,
    /// Whether it has been told to end, since its entry is unwanted.
    pub is_leaving: bool,
}

/// A place is free again once the mixer has released its status.
pub(super) struct Playbacks {
    statuses: &'static [SoundStatus],
    list: &'static mut [Option<Playback>],
    /// No place from this one on is in use.
    span: usize,
}

impl Playbacks {
    pub fn new(statuses: &'static [SoundStatus], list: &'static mut [Option<Playback>]) -> Self {
        Self { statuses, list, span: 0 }
    }

    fn get(&self, index: usize) -> Option<(Playback, &'static SoundStatus)> {
        let status = &self.statuses[index];
        self.list[index].filter(|playback| status.is_held_by(playback.id)).map(|it| (it, status))
    }

    pub fn find(&self, id: VoiceId) -> Option<(Playback, &'static SoundStatus)> {
        let is_it = |playback: &Option<Playback>| playback.is_some_and(|it| it.id == id);
        self.get(self.list[..self.span].iter().position(is_it)?)
    }

    /// Whether the mixer may still read an entry of the storage.
    pub fn uses(&self, entry: usize) -> bool {
        let mut held = (0..self.span).filter_map(|index| self.get(index));
        held.any(|(playback, _)| {
            [playback.entry, Some(playback.tracker)].contains(&Some(entry as u16))
        })
    }

    pub fn held_mut(&mut self) -> impl Iterator<Item = &mut Playback> {
        let places = self.list[..self.span].iter_mut().zip(self.statuses);
        places.filter_map(|(playback, status)| {
            playback.as_mut().filter(|it| status.is_held_by(it.id))
        })
    }

    /// Gives `send` a free status to claim and send, and notes the playback that it returns.
    pub fn add(
        &mut self,
        send: impl FnOnce(&'static SoundStatus) -> Result<Playback, EngineError>,
    ) -> Result<VoiceId, EngineError> {
        while self.span > 0 && self.get(self.span - 1).is_none() {
            self.span -= 1;
        }
        let index = (0..self.span).find(|&index| self.get(index).is_none()).unwrap_or(self.span);
        // There is a place for every voice and every waiting command.
        let playback = send(self.statuses.get(index).ok_or(MixerError::QueueFull)?)?;
        (self.list[index], self.span) = (Some(playback), self.span.max(index + 1));
        Ok(playback.id)
    }
}
