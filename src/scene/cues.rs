//! A scene's events in the order of time, checked against each other and against the sounds.

use heapless::Vec;

use super::error::Cause;
use super::statement::{Action, PlayLine, Statement, Tuning, VoiceAction};
use super::{PSDMAX, Scene, SceneError};
use crate::mixer::{MixerError, Play};
use crate::sound::Sound;
use crate::text;

const MAX_EVENTS: usize = 4096;
const MAX_SOUNDS: usize = 128;
pub(super) const MAX_NAMES: usize = 512;

/// A kernel pumps the player once for each buffer, and fills two before it starts. A scene that
/// would overflow [`super::Queues`] in that time would be late there and not on the host.
const BUSY_FRAMES: u32 = 4096;
const MAX_BUSY_COMMANDS: usize = 440;

/// An event. Its line is parsed again when it is due, which keeps this small.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cue {
    pub frame: u32,
    pub offset: u32,
}

/// Values by name, in any letter case.
pub(super) struct Names<'t, T, const N: usize>(Vec<(&'t str, T), N>);

impl<'t, T, const N: usize> Names<'t, T, N> {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    pub fn get(&mut self, name: &str) -> Option<&mut T> {
        let entry = self.0.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(name));
        entry.map(|(_, value)| value)
    }

    /// Gives back what the name stood for until now. `what` names the entries if there is no room.
    pub fn set(
        &mut self,
        name: &'t str,
        value: T,
        what: &'static str,
    ) -> Result<Option<T>, Cause<'t>> {
        if let Some(known) = self.get(name) {
            return Ok(Some(core::mem::replace(known, value)));
        }
        self.0.push((name, value)).map(|()| None).map_err(|_| Cause::TooMany { what, most: N })
    }
}

/// What the lines so far have done to a voice.
#[derive(Clone, Copy)]
struct Fate {
    has_psd: bool,
    looped: bool,
    paused: bool,
    stopped: bool,
}

impl Fate {
    fn never_ends(self) -> bool {
        !self.stopped && (self.looped || self.paused)
    }
}

pub(super) struct Cues<'t> {
    pub list: Vec<Cue, MAX_EVENTS>,
    sounds: Names<'t, Sound<'static>, MAX_SOUNDS>,
    /// The frame of the first `end`. Later cues are dropped.
    pub end: Option<u32>,
    pub is_endless: bool,
}

impl<'t> Cues<'t> {
    pub const fn new() -> Self {
        Self { list: Vec::new(), sounds: Names::new(), end: None, is_endless: false }
    }

    pub fn gather<E>(
        &mut self,
        scene: &Scene<'t>,
        load: &mut dyn FnMut(&'t str) -> Result<Sound<'static>, E>,
    ) -> Result<(), SceneError<'t, E>> {
        for (offset, line) in text::lines(scene.text) {
            let Ok(Statement::Event(seconds, action)) = Statement::parse(line) else { continue };
            let fail = |cause| SceneError::new(scene.text, offset, cause);
            let frame = u32::try_from(seconds.times(scene.format().rate_hz)).unwrap_or(u32::MAX);
            self.list
                .push(Cue { frame, offset: offset as u32 })
                .map_err(|_| fail(Cause::TooMany { what: "events", most: MAX_EVENTS }))?;
            match action {
                Action::Play(PlayLine { file, .. }) if self.sounds.get(file).is_none() => {
                    let missing = |error| SceneError::sound(scene.text, offset, file, error);
                    self.sounds.set(file, load(file).map_err(missing)?, "sounds").map_err(fail)?;
                }
                Action::End => self.end = Some(self.end.map_or(frame, |end| end.min(frame))),
                _ => {}
            }
        }
        self.list.sort_unstable();
        self.check(scene)
            .map_err(|(cue, cause)| SceneError::new(scene.text, cue.offset as usize, cause))?;
        let end = self.end;
        self.list.retain(|cue| end.is_none_or(|end| cue.frame < end));
        Ok(())
    }

    fn check(&mut self, scene: &Scene<'t>) -> Result<(), (Cue, Cause<'t>)> {
        let mut fates = Names::<Fate, MAX_NAMES>::new();
        let commands = |cue: Cue| scene.action_at(cue.offset as usize).map_or(0, commands_in);
        let (mut oldest, mut busy) = (0, 0);
        for index in 0..self.list.len() {
            let cue = self.list[index];
            if let Some(action) = scene.action_at(cue.offset as usize) {
                self.follow(action, &mut fates).map_err(|cause| (cue, cause))?;
                busy += commands_in(action);
            }
            while cue.frame - self.list[oldest].frame >= BUSY_FRAMES {
                busy -= commands(self.list[oldest]);
                oldest += 1;
            }
            if busy > MAX_BUSY_COMMANDS {
                let what = "starts and changes within 4096 frames";
                return Err((cue, Cause::TooMany { what, most: MAX_BUSY_COMMANDS }));
            }
        }
        self.is_endless |= fates.0.iter().any(|(_, fate)| fate.never_ends());
        self.is_endless &= self.end.is_none();
        Ok(())
    }

    fn follow(
        &mut self,
        action: Action<'t>,
        fates: &mut Names<'t, Fate, MAX_NAMES>,
    ) -> Result<(), Cause<'t>> {
        match action {
            Action::Play(line) => {
                self.play(&line).map_or(Ok(()), |play| play.check(PSDMAX))?;
                let has_psd = line.tuning.psd.is_some();
                let fate = Fate { has_psd, looped: line.looped, paused: false, stopped: false };
                let nameless = fates.set(line.name, fate, "voice names")?;
                self.is_endless |= nameless.is_some_and(Fate::never_ends);
            }
            Action::Voice(name, action) => {
                let fate = fates.get(name).ok_or(Cause::NoSuchVoice(name))?;
                match action {
                    VoiceAction::Set(tuning) if tuning.psd.is_some() && !fate.has_psd => {
                        return Err(MixerError::NoPsd.into());
                    }
                    VoiceAction::Set(_) => {}
                    VoiceAction::Pause => fate.paused = true,
                    VoiceAction::Resume => fate.paused = false,
                    VoiceAction::Stop => fate.stopped = true,
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// What a `play` line asks of the mixer.
    pub fn play(&mut self, line: &PlayLine) -> Option<Play> {
        let sound = *self.sounds.get(line.file)?;
        let points = line.loop_points.map_or(sound.loop_points(), |[start, end]| start..end);
        let mut play = Play::new(sound.with_loop_points(points));
        let Tuning { gain, pan, pitch, psd } = line.tuning;
        play = gain.map_or(play, |gain| play.gain(gain));
        play = pan.map_or(play, |pan| play.pan(pan));
        play = pitch.map_or(play, |pitch| play.pitch(pitch));
        play = psd.map_or(play, |frames| play.psd(frames));
        play = line.priority.map_or(play, |priority| play.priority(priority));
        Some(if line.looped { play.looped() } else { play })
    }
}

/// The places that an action takes in the mixer's queue.
fn commands_in(action: Action) -> usize {
    match action {
        Action::Voice(_, VoiceAction::Set(Tuning { gain, pan, pitch, psd })) => {
            [gain.is_some(), pan.is_some(), pitch.is_some(), psd.is_some()]
                .map(usize::from)
                .iter()
                .sum()
        }
        Action::Say(_) => 0,
        _ => 1,
    }
}
