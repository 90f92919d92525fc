//! How a sound is to be played.

use super::{EngineError, Group, SoundId, Time};
use crate::Channels;
use crate::acoustics::{Cone, Point, Range};
use crate::mixer::control::play::Material;
use crate::mixer::{self, Feeder, Gain, Pan, Pitch};
use crate::signal::{Cutoff, Resample};
use crate::sound::Sound;
use crate::spatial::{Parameter, Parameters, Plugins};

/// Samples to play. A [`SoundId`], a `static` [`Sound`], and a [`Feeder`] that the game writes to itself
/// each turn into one.
#[derive(Clone, Copy, Debug)]
pub struct Playable(Origin);

#[derive(Clone, Copy, Debug)]
enum Origin {
    Loaded(SoundId),
    Lent(Material),
}

impl From<SoundId> for Playable {
    fn from(sound: SoundId) -> Self {
        Self(Origin::Loaded(sound))
    }
}

impl From<Sound<'static>> for Playable {
    fn from(sound: Sound<'static>) -> Self {
        Self(Origin::Lent(Material::Whole(sound)))
    }
}

impl From<&Feeder> for Playable {
    fn from(feeder: &Feeder) -> Self {
        Self(Origin::Lent(Material::Fed(feeder.0)))
    }
}

/// A sound and its settings, for [`Engine::play`](super::Engine::play).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Play {
    /// Stands in for the samples in `dry`.
    pub(super) loaded: Option<SoundId>,
    pub(super) dry: mixer::Play,
    loop_points: Option<(usize, usize)>,
    offset: Time,
    pub(super) fade: Time,
    pub(super) channels: Option<u32>,

    pub(super) position: Option<Point>,
    pub(super) range: Range,
    pub(super) cone: Cone,
    pub(super) send: Option<Gain>,
    pub(super) rt60_ms: Option<u32>,
    /// Those that it was given, and those that its settings call for. Only the settings name the
    /// plugins that ship, so a program with no 3D has none of their code.
    pub(super) plugins: Option<Plugins>,
    pub(super) implied_plugins: Option<&'static Plugins>,
    /// `None` once it has been given too many.
    pub(super) parameters: Option<Parameters>,
}

impl Play {
    /// Once through, unchanged, on both sides.
    pub fn new(sound: impl Into<Playable>) -> Self {
        match sound.into().0 {
            Origin::Lent(material) => Self::of(material, None),
            Origin::Loaded(id) => {
                Self::of(Material::Whole(Sound::from_i16(&[], 0, Channels::Mono)), Some(id))
            }
        }
    }

    const fn of(material: Material, loaded: Option<SoundId>) -> Self {
        Self {
            loaded,
            dry: mixer::Play { is_managed: true, ..mixer::Play::of(material) },
            loop_points: None,
            offset: Time::ZERO,
            fade: Time::ZERO,
            channels: None,
            position: None,
            range: Range::DEFAULT,
            cone: Cone::ALL_ROUND,
            send: None,
            rt60_ms: None,
            plugins: None,
            implied_plugins: None,
            parameters: Some(Parameters::NONE),
        }
    }

    /// Makes it a member of `group`, in place of [`Group::MASTER`].
    pub const fn group(mut self, group: Group) -> Self {
        self.dry.group = group.0;
        self
    }

    /// Scales the sound.
    pub const fn gain(self, gain: Gain) -> Self {
        Self { dry: self.dry.gain(gain), ..self }
    }

    /// Turns one side down. A sound with a position is placed by that instead.
    pub const fn pan(self, pan: Pan) -> Self {
        Self { dry: self.dry.pan(pan), ..self }
    }

    /// Plays the sound faster or slower.
    pub const fn pitch(self, pitch: Pitch) -> Self {
        Self { dry: self.dry.pitch(pitch), ..self }
    }

    /// How it is read between its samples, for its rate, its pitch and its Doppler.
    pub const fn resample(mut self, resample: Resample) -> Self {
        self.dry.resample = resample;
        self
    }

    /// Takes 3 dB off at `hz`, and 12 dB an octave well above it.
    pub fn low_pass(mut self, hz: u32) -> Self {
        self.dry.cutoff = Cutoff::from_hz(hz);
        self
    }

    /// Phase Shift Delay: the sound, folded to mono, starts at once on the left and `frames` output
    /// frames later on the right. `frames` must be under the mixer's `PSDMAX`.
    pub const fn psd(self, frames: usize) -> Self {
        Self { dry: self.dry.psd(frames), ..self }
    }

    /// Of a module, plays only the channels whose bits are set; bit 0 is the first. Voices that start
    /// on one frame stay in step, so each channel can have a delay or a position of its own.
    pub const fn channels(self, mask: u32) -> Self {
        Self { channels: Some(mask), ..self }
    }

    /// When voices run out, the lowest priority goes first, and within that the least audible. The
    /// default is 128.
    pub const fn priority(self, priority: u8) -> Self {
        Self { dry: self.dry.priority(priority), ..self }
    }

    /// Repeats the sound's [loop points](Sound::loop_points), until it is stopped or
    /// [leaves the loop](super::Engine::leave_loop).
    pub const fn looped(mut self) -> Self {
        self.dry.looped = true;
        self
    }

    /// The same for these frames of the sound.
    pub const fn looped_over(self, frames: core::ops::Range<usize>) -> Self {
        Self { loop_points: Some((frames.start, frames.end)), ..self.looped() }
    }

    /// Starts this far into the sound. An offset beyond a loop is taken round it.
    pub fn offset(self, offset: impl Into<Time>) -> Self {
        Self { offset: offset.into(), ..self }
    }

    /// Starts from silence, and rises in a straight line.
    pub fn fade_in(self, fade: impl Into<Time>) -> Self {
        Self { fade: fade.into(), ..self }
    }

    /// Puts the sound in the world, with distance, direction, Doppler, walls and the room's reverb.
    pub const fn position(self, position: Point) -> Self {
        Self { position: Some(position), implied_plugins: Some(&Plugins::SPATIAL), ..self }
    }

    /// How a sound with a position falls off with distance.
    pub const fn range(self, range: Range) -> Self {
        Self { range, ..self }
    }

    /// Which way a sound with a position is loudest.
    pub const fn cone(self, cone: Cone) -> Self {
        Self { cone, ..self }
    }

    /// How much goes to the reverb, in place of the room's choice.
    pub const fn send(self, send: Gain) -> Self {
        Self { send: Some(send), ..self.sending() }
    }

    /// The time in which its tail falls 60 dB, in place of the room's.
    pub fn rt60(self, time: impl Into<Time>) -> Self {
        let milliseconds = u32::try_from(time.into().to_frames(1000)).unwrap_or(u32::MAX);
        Self { rt60_ms: Some(milliseconds), ..self.sending() }
    }

    const fn sending(self) -> Self {
        match self.implied_plugins {
            Some(_) => self,
            None => Self { implied_plugins: Some(&Plugins::SENDS), ..self },
        }
    }

    /// Takes it through these, in place of those that a position or a send would give it.
    pub const fn plugins(self, plugins: Plugins) -> Self {
        Self { plugins: Some(plugins), ..self }
    }

    /// A setting for its plugins, which they see as they are made.
    pub fn parameter(self, parameter: Parameter, value: i32) -> Self {
        Self { parameters: self.parameters.and_then(|known| known.with(parameter, value)), ..self }
    }

    /// What the mixer is to be sent, once a loaded sound's samples are in `material`.
    pub(crate) fn resolve(&self, material: Option<Material>) -> Result<mixer::Play, EngineError> {
        let mut dry = mixer::Play { material: material.unwrap_or(self.dry.material), ..self.dry };
        dry.offset = self.offset.to_sound_frames(dry.sound().rate_hz());
        #[cfg(feature = "music")]
        let count = dry.sound().module().map_or(0, |module| module.channels() as u32);
        #[cfg(not(feature = "music"))]
        let count = 0;
        if self.channels.is_some_and(|mask| count == 0 || mask.checked_shr(count).unwrap_or(0) != 0)
        {
            return Err(EngineError::NoSuchChannel);
        }
        match (&mut dry.material, self.loop_points) {
            (Material::Fed(_), _) if dry.offset != 0 => return Err(EngineError::CannotSeek),
            (Material::Fed(_), _) => {}
            (Material::Whole(sound), Some((start, end))) => {
                *sound = sound.with_loop_points(start..end)
            }
            (Material::Whole(sound), None) if dry.looped => *sound = sound.unrolled(),
            (Material::Whole(sound), None) if dry.offset > sound.frames() => {
                return Err(EngineError::BeyondEnd);
            }
            (Material::Whole(_), None) => {}
        }
        Ok(dry)
    }
}

impl<Samples: Into<Playable>> From<Samples> for Play {
    fn from(sound: Samples) -> Self {
        Self::new(sound)
    }
}
