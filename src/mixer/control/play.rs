//! How a sound is to be played.

use super::feed::Stream;
use crate::mixer::render::groups::{GroupIndex, MASTER};
use crate::mixer::{Feeder, Gain, MixerError, Pan, Pitch, check_rate};
use crate::signal::{Cutoff, Resample};
use crate::sound::Sound;

/// Where a voice's samples come from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Material {
    Whole(Sound<'static>),
    Fed(Stream),
}

/// A sound and its settings, for [`Controller::play`](crate::mixer::Controller::play).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Play {
    pub(crate) material: Material,
    pub(crate) gain: Gain,
    pub(crate) pan: Pan,
    pub(crate) pitch: Pitch,
    pub(crate) psd: Option<usize>,
    pub(crate) priority: u8,
    pub(crate) looped: bool,
    /// An engine's sound. It waits for its paths, can be cancelled, and may outlive its voice. Only an
    /// engine sets the rest.
    pub(crate) is_managed: bool,
    pub(crate) group: GroupIndex,
    pub(crate) cutoff: Cutoff,
    pub(crate) resample: Resample,
    /// The frame of the sound to start from.
    pub(crate) offset: usize,
    pub(crate) fade_frames: u32,
    #[cfg(feature = "music")]
    pub(crate) tracker: Option<crate::mixer::voice::LentTracker>,
}

impl Play {
    /// The priority of a sound that was given none.
    pub const DEFAULT_PRIORITY: u8 = 128;

    /// Once through, unchanged, on both sides.
    ///
    /// The interrupt reads the samples where they lie, hence `'static`. It is done with them once it
    /// has sent [`Event::Ended`](crate::mixer::Event::Ended) for the voice, or has been
    /// [reset](crate::mixer::PsdMixer::reset), so memory that was leaked for them may then be taken back.
    pub const fn new(sound: Sound<'static>) -> Self {
        Self::of(Material::Whole(sound))
    }

    /// What `feeder` writes, until it is finished. It cannot be [looped](Self::looped).
    pub const fn fed(feeder: &Feeder) -> Self {
        Self::of(Material::Fed(feeder.0))
    }

    pub(crate) const fn of(material: Material) -> Self {
        Self {
            material,
            gain: Gain::UNITY,
            pan: Pan::CENTER,
            pitch: Pitch::NORMAL,
            psd: None,
            priority: Self::DEFAULT_PRIORITY,
            looped: false,
            is_managed: false,
            group: MASTER,
            cutoff: Cutoff::OPEN,
            resample: Resample::Linear,
            offset: 0,
            fade_frames: 0,
            #[cfg(feature = "music")]
            tracker: None,
        }
    }

    /// Scales the sound.
    pub const fn gain(self, gain: Gain) -> Self {
        Self { gain, ..self }
    }

    /// Turns one side down.
    pub const fn pan(self, pan: Pan) -> Self {
        Self { pan, ..self }
    }

    /// Plays the sound faster or slower.
    pub const fn pitch(self, pitch: Pitch) -> Self {
        Self { pitch, ..self }
    }

    /// Phase Shift Delay: the sound, folded to mono, starts at once on the left and `frames` output
    /// frames later on the right. `frames` must be under the mixer's `PSDMAX`.
    pub const fn psd(self, frames: usize) -> Self {
        Self { psd: Some(frames), ..self }
    }

    /// When voices run out, a sound takes the voice of one whose priority is no higher: the lowest,
    /// and among those the least audible. Among those within 6 dB of that, it takes one that is
    /// ending, then one that neither loops nor is still being fed, then the oldest.
    pub const fn priority(self, priority: u8) -> Self {
        Self { priority, ..self }
    }

    /// Repeats the sound's [loop points](Sound::loop_points) until it is stopped.
    pub const fn looped(self) -> Self {
        let material = match self.material {
            Material::Whole(sound) => Material::Whole(sound.unrolled()),
            fed => fed,
        };
        Self { material, looped: true, ..self }
    }

    /// A stream is a sound with no samples yet.
    pub(crate) fn sound(&self) -> Sound<'static> {
        match self.material {
            Material::Whole(sound) => sound,
            Material::Fed(stream) => Sound::from_i16(&[], stream.rate_hz, stream.channels),
        }
    }

    /// Whether a mixer with this `PSDMAX` could play it.
    pub(crate) fn check(&self, psdmax: usize) -> Result<(), MixerError> {
        let sound = self.sound();
        let frames = sound.frames();
        check_rate(sound.rate_hz())?;
        if self.looped && matches!(self.material, Material::Fed(_)) {
            return Err(MixerError::LoopedFeed);
        }
        #[cfg(feature = "music")]
        if !self.is_managed && sound.module().is_some() {
            return Err(MixerError::NeedsEngine);
        }
        let points = sound.loop_points();
        if self.looped && (points.is_empty() || points.end > frames) {
            return Err(MixerError::LoopPoints { start: points.start, end: points.end, frames });
        }
        self.psd.map_or(Ok(()), |psd| check_psd(psd, psdmax))
    }
}

pub(crate) fn check_psd(frames: usize, psdmax: usize) -> Result<(), MixerError> {
    if frames < psdmax { Ok(()) } else { Err(MixerError::PsdTooLong { frames, most: psdmax - 1 }) }
}
