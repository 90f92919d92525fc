//! Turns a scene's events into timed commands, a little ahead of the mixer.

use heapless::Deque;

use super::cues::{Cues, MAX_NAMES, Names};
use super::statement::{Action, VoiceAction};
use super::{Scene, SceneError};
use crate::mixer::{Command, Controller, MixerError, VoiceId};
use crate::sound::Sound;

/// Plays a [`Scene`] from the main loop. It takes about 50 KB.
pub struct Player<'t> {
    scene: Scene<'t>,
    cues: Cues<'t>,
    voices: Names<'t, VoiceId, MAX_NAMES>,
    /// The mixer's frame for the scene's frame 0, from the first pump on.
    origin: Option<u64>,
    /// The first cue that has not been read, and the first that has not been mixed.
    next_cue: usize,
    unmixed_cue: usize,
    /// Commands, with their scene frames, that the queue has not yet taken.
    unsent: Deque<(u32, Command), 4>,
    end_is_sent: bool,
    caption: &'t str,
}

impl<'t> Player<'t> {
    /// How far ahead of the mixer commands are queued: 186 ms at 44.1 kHz.
    pub const LEAD_FRAMES: u64 = 8192;

    /// Checks the scene as a whole, and calls `load` once for each sound that it names.
    pub fn new<E>(
        scene: Scene<'t>,
        mut load: impl FnMut(&'t str) -> Result<Sound<'static>, E>,
    ) -> Result<Self, SceneError<'t, E>> {
        let mut player = Self {
            scene,
            cues: Cues::new(),
            voices: Names::new(),
            origin: None,
            next_cue: 0,
            unmixed_cue: 0,
            unsent: Deque::new(),
            end_is_sent: false,
            caption: "",
        };
        player.cues.gather(&scene, &mut load)?;
        player.rewind();
        Ok(player)
    }

    /// Goes back to the start. Reset the mixer as well.
    pub fn rewind(&mut self) {
        (self.origin, self.next_cue, self.unmixed_cue) = (None, 0, 0);
        (self.end_is_sent, self.caption) = (false, "");
        self.unsent.clear();
        let header = self.scene.header;
        let limiter = header.limiter.then_some(Command::Limiter(true));
        self.hold(0, [header.voice_limit.map(Command::VoiceLimit), limiter]);
    }

    /// Whether the scene has no `end` and leaves a sound looping or paused.
    pub fn is_endless(&self) -> bool {
        self.cues.is_endless
    }

    /// The frame of the scene's `end`, if it has one.
    pub fn end_frame(&self) -> Option<u64> {
        self.cues.end.map(u64::from)
    }

    /// The last `say` that the mixer has passed.
    pub fn caption(&self) -> &'t str {
        self.caption
    }

    /// Queues what is coming. Call it before the first fill, and at least once every 4,096 frames.
    ///
    /// Once the whole scene has been mixed, this returns its length in frames. The mixer must be a
    /// [`Mixer`](super::Mixer) with [`Queues`](super::Queues), set to the scene's format.
    #[inline(never)] // `sb16 bench` finds it by name.
    pub fn pump(&mut self, control: &mut Controller) -> Option<u64> {
        let origin = *self.origin.get_or_insert(control.now());
        let now = control.now().saturating_sub(origin);
        // A full queue only means that the rest waits for the next pump.
        let _full = self.queue_until(now + Self::LEAD_FRAMES, origin, control);
        while let Some(cue) = self.cues.list.get(self.unmixed_cue)
            && u64::from(cue.frame) <= now
        {
            if let Some(Action::Say(caption)) = self.scene.action_at(cue.offset as usize) {
                self.caption = caption;
            }
            self.unmixed_cue += 1;
        }

        if let Some(end) = self.end_frame() {
            return (now >= end).then_some(end);
        }
        let last_cue = self.cues.list.last().map_or(0, |cue| u64::from(cue.frame));
        let status = control.status();
        let all_done = self.next_cue == self.cues.list.len()
            && self.unsent.is_empty()
            && status.waiting_commands == 0
            && now >= last_cue;
        let silent_from = status.idle_since.filter(|_| all_done)?;
        Some(silent_from.saturating_sub(origin).max(last_cue))
    }

    fn queue_until(
        &mut self,
        horizon: u64,
        origin: u64,
        control: &mut Controller,
    ) -> Result<(), MixerError> {
        loop {
            while let Some(&(frame, command)) = self.unsent.front() {
                control.send_at(origin + u64::from(frame), command)?;
                self.unsent.pop_front();
            }
            match (self.cues.list.get(self.next_cue).copied(), self.cues.end) {
                (Some(cue), _) if u64::from(cue.frame) < horizon => {
                    if let Some(action) = self.scene.action_at(cue.offset as usize) {
                        self.act(action, cue.frame, origin, control)?;
                    }
                    self.next_cue += 1;
                }
                (None, Some(end)) if !self.end_is_sent && u64::from(end) < horizon => {
                    self.hold(end, [Some(Command::Halt)]);
                    self.end_is_sent = true;
                }
                _ => return Ok(()),
            }
        }
    }

    fn act(
        &mut self,
        action: Action<'t>,
        frame: u32,
        origin: u64,
        control: &mut Controller,
    ) -> Result<(), MixerError> {
        match action {
            Action::Play(line) => {
                if let Some(play) = self.cues.play(&line) {
                    let id = control.play_at(origin + u64::from(frame), play)?;
                    let _room_was_checked = self.voices.set(line.name, id, "");
                }
            }
            Action::Voice(name, action) => {
                let Some(&mut id) = self.voices.get(name) else { return Ok(()) };
                match action {
                    VoiceAction::Set(tuning) => self.hold(
                        frame,
                        [
                            tuning.gain.map(|gain| Command::Gain(id, gain)),
                            tuning.pan.map(|pan| Command::Pan(id, pan)),
                            tuning.pitch.map(|pitch| Command::Pitch(id, pitch)),
                            tuning.psd.map(|frames| Command::Psd(id, frames)),
                        ],
                    ),
                    VoiceAction::Pause => self.hold(frame, [Some(Command::Pause(id))]),
                    VoiceAction::Resume => self.hold(frame, [Some(Command::Resume(id))]),
                    VoiceAction::Stop => self.hold(frame, [Some(Command::Stop(id))]),
                }
            }
            Action::Master(gain) => self.hold(frame, [Some(Command::Master(gain))]),
            Action::Say(_) | Action::End => {}
        }
        Ok(())
    }

    fn hold(&mut self, frame: u32, commands: impl IntoIterator<Item = Option<Command>>) {
        for command in commands.into_iter().flatten() {
            let _always_fits = self.unsent.push_back((frame, command));
        }
    }
}
