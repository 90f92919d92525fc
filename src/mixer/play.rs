//! How a sound is to be played.

use super::{Gain, MixerError, RATES_HZ};
use crate::sound::Sound;

/// A place between the speakers, from -1 to 1 in Q16.
///
/// The near side stays at full level and the far side falls in a straight line to nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Pan(i32);

impl Pan {
    /// Only the left side.
    pub const LEFT: Self = Self(-(1 << 16));
    /// Both sides at full level.
    pub const CENTER: Self = Self(0);
    /// Only the right side.
    pub const RIGHT: Self = Self(1 << 16);

    /// A pan of `q16` / 65,536, saturating.
    pub const fn from_q16(q16: i32) -> Self {
        if q16 < Self::LEFT.0 {
            Self::LEFT
        } else if q16 > Self::RIGHT.0 {
            Self::RIGHT
        } else {
            Self(q16)
        }
    }

    /// For constants, and for callers that have an FPU.
    pub const fn from_f32(pan: f32) -> Self {
        Self::from_q16((pan * 65_536.0) as i32)
    }

    /// The pan times 65,536.
    pub const fn q16(self) -> i32 {
        self.0
    }

    /// Left and right.
    pub(super) fn gains(self) -> [Gain; 2] {
        [self.0, -self.0].map(|away| Gain::from_q16((Self::RIGHT.0 - away.max(0)) as u32))
    }
}

/// Playing speed as a ratio, from 1/64 to 16 in Q16.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Pitch(u32);

impl Pitch {
    /// Six octaves down.
    pub const MIN: Self = Self(1 << 10);
    /// The speed that the sound was recorded at.
    pub const NORMAL: Self = Self(1 << 16);
    /// Four octaves up.
    pub const MAX: Self = Self(16 << 16);

    /// A ratio of `q16` / 65,536, saturating.
    pub const fn from_q16(q16: u32) -> Self {
        if q16 < Self::MIN.0 {
            Self::MIN
        } else if q16 > Self::MAX.0 {
            Self::MAX
        } else {
            Self(q16)
        }
    }

    /// For constants, and for callers that have an FPU.
    pub const fn from_f32(ratio: f32) -> Self {
        Self::from_q16((ratio * 65_536.0 + 0.5) as u32)
    }

    /// The ratio times 65,536.
    pub const fn q16(self) -> u32 {
        self.0
    }
}

/// A sound and its settings, for [`Controller::play`](super::Controller::play).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Play {
    pub(super) sound: Sound<'static>,
    pub(super) gain: Gain,
    pub(super) pan: Pan,
    pub(super) pitch: Pitch,
    pub(super) psd: Option<usize>,
    pub(super) priority: u8,
    pub(super) looped: bool,
}

impl Play {
    /// The priority of a sound that was given none.
    pub const DEFAULT_PRIORITY: u8 = 128;

    /// Once through, unchanged, on both sides.
    pub const fn new(sound: Sound<'static>) -> Self {
        Self {
            sound,
            gain: Gain::UNITY,
            pan: Pan::CENTER,
            pitch: Pitch::NORMAL,
            psd: None,
            priority: Self::DEFAULT_PRIORITY,
            looped: false,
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
    /// and among those one that is ending, then one that does not loop, then the oldest.
    pub const fn priority(self, priority: u8) -> Self {
        Self { priority, ..self }
    }

    /// Repeats the sound's [loop points](Sound::loop_points) until it is stopped.
    pub const fn looped(self) -> Self {
        Self { looped: true, ..self }
    }

    /// Whether a mixer with this `PSDMAX` could play it.
    pub(crate) fn check(&self, psdmax: usize) -> Result<(), MixerError> {
        let (rate_hz, frames) = (self.sound.rate_hz(), self.sound.frames());
        if !RATES_HZ.contains(&rate_hz) {
            return Err(MixerError::Rate { rate_hz });
        }
        let points = self.sound.loop_points();
        if self.looped && (points.is_empty() || points.end > frames) {
            return Err(MixerError::LoopPoints { start: points.start, end: points.end, frames });
        }
        self.psd.map_or(Ok(()), |psd| check_psd(psd, psdmax))
    }
}

pub(crate) fn check_psd(frames: usize, psdmax: usize) -> Result<(), MixerError> {
    if frames < psdmax { Ok(()) } else { Err(MixerError::PsdTooLong { frames, most: psdmax - 1 }) }
}
