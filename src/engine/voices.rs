//! Playing sounds, and changing them and their groups.

use core::time::Duration;

use super::director::SpatialStart;
use super::playbacks::Playback;
use super::{Engine, EngineError, Group, Play, State, Time};
use crate::acoustics::{Emitter, Track};
use crate::mixer::control::order::{Change, Control, Order};
use crate::mixer::control::play::Material;
use crate::mixer::{self, Command, Gain, MixerError, Pan, Pitch, VoiceId};
use crate::signal::Cutoff;
use crate::spatial::{Parameter, Parameters};
use crate::sync::Ordering::Relaxed;

pub(super) const TOO_MANY_PARAMETERS: EngineError =
    EngineError::TooMany { what: "parameters", most: Parameters::CAPACITY };

/// What a change is to. A [`VoiceId`] and a [`Group`] each turn into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// One sound. Once that has ended, a change to it does nothing.
    Voice(VoiceId),
    /// Every member of a group and of the groups inside it, later ones too.
    Group(Group),
}

impl From<VoiceId> for Target {
    fn from(voice: VoiceId) -> Self {
        Self::Voice(voice)
    }
}

impl From<Group> for Target {
    fn from(group: Group) -> Self {
        Self::Group(group)
    }
}

/// Playing sounds, and changing them.
///
/// A `fade` is a straight line from the present value. With [`Time::ZERO`] it takes 256 frames, so that
/// it does not click. A group's gain and pitch multiply its members', its pan is added to theirs, and
/// the lowest low-pass is the one that is heard.
impl Engine {
    /// Starts a sound. Its handle is good until it ends, and harmless after that.
    pub fn play(&mut self, play: impl Into<Play>) -> Result<VoiceId, EngineError> {
        self.state.play(&play.into())
    }

    /// Says what [`play`](Self::play) would refuse, however much room there is.
    pub fn check(&self, play: &Play) -> Result<(), EngineError> {
        self.state.resolve(play)?.check(self.state.control.psdmax())?;
        let machine = self.state.control.shared.machine();
        play.plugins.map_or(Ok(()), |plugins| plugins.check(&machine)).map_err(MixerError::from)?;
        play.parameters.map(drop).ok_or(TOO_MANY_PARAMETERS)
    }

    /// Fades out and ends a sound, or all of a group's. Those that have yet to start never do. What is
    /// already on its way to the listener still arrives.
    pub fn stop(
        &mut self,
        target: impl Into<Target>,
        fade: impl Into<Time>,
    ) -> Result<(), EngineError> {
        let fade = self.state.frames(fade.into());
        self.state.change(target.into(), Change::Stop { fade })
    }

    /// Fades out, and holds its place. A sound plays only while neither it nor any of its groups is paused.
    pub fn pause(
        &mut self,
        target: impl Into<Target>,
        fade: impl Into<Time>,
    ) -> Result<(), EngineError> {
        let fade = self.state.frames(fade.into());
        self.state.change(target.into(), Change::Pause { fade })
    }

    /// Undoes a [`pause`](Self::pause) of the same target.
    pub fn resume(
        &mut self,
        target: impl Into<Target>,
        fade: impl Into<Time>,
    ) -> Result<(), EngineError> {
        let fade = self.state.frames(fade.into());
        self.state.change(target.into(), Change::Resume { fade })
    }

    /// That of [`Group::MASTER`] scales the whole mix, reverb tails and effects included.
    pub fn set_gain(
        &mut self,
        target: impl Into<Target>,
        gain: Gain,
        fade: impl Into<Time>,
    ) -> Result<(), EngineError> {
        self.state.set(target.into(), Control::Gain, gain.q16() as i32, fade.into())
    }

    /// Turns one side down.
    pub fn set_pan(
        &mut self,
        target: impl Into<Target>,
        pan: Pan,
        fade: impl Into<Time>,
    ) -> Result<(), EngineError> {
        self.state.set(target.into(), Control::Pan, pan.q16(), fade.into())
    }

    /// The waveform carries on from where it is. A fade goes in steps of 256 frames.
    pub fn set_pitch(
        &mut self,
        target: impl Into<Target>,
        pitch: Pitch,
        fade: impl Into<Time>,
    ) -> Result<(), EngineError> {
        self.state.set(target.into(), Control::Pitch, pitch.q16() as i32, fade.into())
    }

    /// Sets the [low-pass](Play::low_pass), or with `None` opens it. Its fade is even in octaves.
    pub fn set_low_pass(
        &mut self,
        target: impl Into<Target>,
        hz: Option<u32>,
        fade: impl Into<Time>,
    ) -> Result<(), EngineError> {
        let Cutoff(value) = hz.map_or(Cutoff::OPEN, Cutoff::from_hz);
        self.state.set(target.into(), Control::LowPass, value, fade.into())
    }

    /// Cross-fades to another Phase Shift Delay. The sound must have been played with [one](Play::psd).
    pub fn set_psd(&mut self, voice: VoiceId, frames: usize) -> Result<(), EngineError> {
        self.state.control.check(Command::Psd(voice, frames))?;
        self.state.change(voice.into(), Change::Psd(frames))
    }

    /// Sets a number for a sound's plugins, or for a group's effect.
    pub fn set_parameter(
        &mut self,
        target: impl Into<Target>,
        parameter: Parameter,
        value: i32,
    ) -> Result<(), EngineError> {
        let (state, target) = (&mut *self.state, target.into());
        let known = match target {
            Target::Group(group) => state.group(group)?.parameters,
            Target::Voice(voice) => match state.source(voice)? {
                Some(source) => source.parameters(),
                None => return Ok(()),
            },
        };
        let parameters = known.with(parameter, value).ok_or(TOO_MANY_PARAMETERS)?;
        state.change(target, Change::Parameters(parameters))?;
        if let Target::Group(group) = target {
            state.group(group)?.parameters = parameters;
        }
        Ok(())
    }

    /// Cross-fades to another place in the sound.
    pub fn seek(&mut self, voice: VoiceId, to: impl Into<Time>) -> Result<(), EngineError> {
        match self.state.playbacks.find(voice) {
            Some((Playback { is_stream: true, .. }, _)) => Err(EngineError::CannotSeek),
            Some((playback, _)) => self
                .state
                .change(voice.into(), Change::Seek(to.into().to_sound_frames(playback.rate_hz))),
            None => Ok(()),
        }
    }

    /// Lets a sound that loops play on to its last frame.
    pub fn leave_loop(&mut self, voice: VoiceId) -> Result<(), EngineError> {
        self.state.change(voice.into(), Change::LeaveLoop)
    }

    /// True until the sound ends, even while it is paused, virtual or about to start.
    pub fn is_playing(&self, voice: VoiceId) -> bool {
        self.state.playbacks.find(voice).is_some()
    }

    /// How far into its sound the mixer has got, until it ends.
    pub fn position(&self, voice: VoiceId) -> Option<Duration> {
        let rate_hz = self.state.playbacks.find(voice)?.0.rate_hz;
        Duration::from_secs(self.position_frames(voice)? as u64).checked_div(rate_hz)
    }

    /// The same in the sound's own frames.
    pub fn position_frames(&self, voice: VoiceId) -> Option<usize> {
        Some(self.state.playbacks.find(voice)?.1.position.load(Relaxed))
    }
}

impl State {
    /// What the mixer is to be sent: with samples, and in frames.
    pub(super) fn resolve(&self, play: &Play) -> Result<mixer::Play, EngineError> {
        let material = play.loaded.map(|sound| self.storage.material(sound)).transpose()?;
        if usize::from(play.dry.group) >= self.group_count {
            return Err(EngineError::Unknown);
        }
        Ok(mixer::Play { fade_frames: self.frames(play.fade), ..play.resolve(material)? })
    }

    #[inline(never)]
    pub(crate) fn play(&mut self, play: &Play) -> Result<VoiceId, EngineError> {
        let (dry, parameters) = (self.resolve(play)?, play.parameters.ok_or(TOO_MANY_PARAMETERS)?);
        self.check_room_to_wait()?;
        #[cfg(feature = "music")]
        let mut dry = dry;
        #[cfg(feature = "music")]
        let tracker = self.lend_tracker(&mut dry, play.channels)?;
        #[cfg(not(feature = "music"))]
        let tracker = super::playbacks::NO_ENTRY;
        let Self { control, director, playbacks, when, .. } = self;
        playbacks.add(|status| {
            let id = match play.plugins.or(play.implied_plugins.copied()) {
                None => control.start(*when, &dry, None, Some(status))?,
                Some(plugins) => {
                    let Play { position, rt60_ms, send, .. } = *play;
                    let emitter = Emitter {
                        track: position.map(Track::new),
                        rt60_ms,
                        send,
                        range: play.range,
                        cone: play.cone,
                    };
                    let start = SpatialStart {
                        play: &dry,
                        plugins,
                        parameters,
                        emitter,
                        status: Some(status),
                    };
                    director.start(control, when.unwrap_or_else(|| control.now()), start)?
                }
            };
            Ok(Playback {
                id,
                entry: play.loaded.map(|sound| sound.index),
                tracker,
                rate_hz: dry.sound().rate_hz(),
                is_stream: matches!(dry.material, Material::Fed(_)),
                is_leaving: false,
            })
        })
    }

    #[inline(never)]
    fn set(
        &mut self,
        target: Target,
        control: Control,
        value: i32,
        fade: Time,
    ) -> Result<(), EngineError> {
        let fade = self.frames(fade);
        match (target, control) {
            (Target::Group(Group::MASTER), Control::Gain) => {
                self.order(Order::Master(Gain::from_q16(value as u32), fade))
            }
            _ => self.change(target, Change::Set { control, value, fade }),
        }
    }

    #[inline(never)]
    fn change(&mut self, target: Target, change: Change) -> Result<(), EngineError> {
        match target {
            Target::Group(group) => {
                self.group(group)?;
                self.order(Order::Group(group.0, change))
            }
            Target::Voice(voice) if self.playbacks.find(voice).is_none() => Ok(()),
            Target::Voice(voice) => {
                self.order(Order::Voice(voice, change))?;
                self.director.source(voice).into_iter().for_each(|source| source.show(change));
                Ok(())
            }
        }
    }
}
