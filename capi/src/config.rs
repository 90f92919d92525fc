//! What `sb16_open` is asked for, and the three sizes of engine.

use core::ffi::{c_char, c_int};

use sb16::Format;
use sb16::engine::{Engine, EngineError, Mixer, Settings};
use sb16::spatial::PluginMemory;

use crate::error::Error;
use crate::units;

/// The layout of this header's structures. Later libraries take every earlier one.
pub const SB16_VERSION: c_int = 1;

/// A `size`: 16 voices, 8 of them in 3D or with a delay of up to 4,095 frames, and one reverb bus.
pub const SB16_SMALL: c_int = 1;
/// A `size`: 32 voices, 16 of them in 3D or with a delay of up to 8,191 frames, and three buses.
pub const SB16_MEDIUM: c_int = 2;
/// A `size`: 64 voices, 32 of them in 3D or with a delay of up to 16,383 frames, and three buses.
pub const SB16_LARGE: c_int = 3;

/// A flag of `sb16_config`: lower the level when the mix would clip.
pub const SB16_LIMITER: c_int = 1;
/// A flag of `sb16_config`: leave the card alone, and call `sb16_fill`. Outside DOS it is implied.
pub const SB16_NO_CARD: c_int = 2;

/// How to open the library. Start from `SB16_CONFIG_DEFAULTS`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct sb16_config {
    /// `SB16_VERSION`.
    pub version: c_int,
    /// `SB16_LIMITER` and `SB16_NO_CARD`, or 0.
    pub flags: c_int,
    /// The output's rate. A card plays the nearest format that it can: see `sb16_query`.
    pub rate_hz: c_int,
    /// 8, which are unsigned, or 16.
    pub bits: c_int,
    /// 1 or 2.
    pub channels: c_int,
    /// `SB16_SMALL`, `SB16_MEDIUM` or `SB16_LARGE`.
    pub size: c_int,
    /// The sounds and streams that can be loaded at once, up to 65,535.
    pub sounds: c_int,
    /// How far ahead `sb16_update` plans moves, or 0 to follow the pace of updates and fills.
    pub lead_ms: c_int,
    /// DOS: what each interrupt mixes. A multiple of 256, up to 2,048.
    pub buffer_frames: c_int,
    /// DOS: `getenv("BLASTER")`. What it leaves out, or all if it is null, is probed for.
    pub blaster: *const c_char,
}

/// An initialiser for `sb16_config`: 22,050 Hz 16-bit stereo, of medium size, for 128 sounds.
#[expect(clippy::zero_ptr, reason = "cbindgen can write a cast, but not a call")]
pub const SB16_CONFIG_DEFAULTS: sb16_config = sb16_config {
    version: SB16_VERSION,
    flags: 0,
    rate_hz: 22050,
    bits: 16,
    channels: 2,
    size: SB16_MEDIUM,
    sounds: 128,
    lead_ms: 0,
    buffer_frames: 1024,
    blaster: 0 as *const c_char,
};

pub(crate) const GROUPS: u8 = 32;

/// [`Settings`] of any size.
pub(crate) trait Size {
    fn bytes(&self) -> usize;
    /// The sounds that can be playing, virtual or about to start.
    fn most_playing(&self) -> usize;
    fn build_in(&self, memory: PluginMemory) -> Result<(Engine, Mixer), EngineError>;
}

struct Preset<const PSDMAX: usize, const VOICES: usize, const SPATIAL: usize>(
    Settings<PSDMAX, VOICES, SPATIAL>,
);

impl<const PSDMAX: usize, const VOICES: usize, const SPATIAL: usize>
    Preset<PSDMAX, VOICES, SPATIAL>
{
    /// Enough for several changes to each voice between two fills.
    const COMMANDS: usize = 4 * VOICES;

    fn new(format: Format, sounds: u16) -> Self {
        Self(Settings::new(format).commands(Self::COMMANDS).groups(GROUPS).sounds(sounds))
    }
}

impl<const PSDMAX: usize, const VOICES: usize, const SPATIAL: usize> Size
    for Preset<PSDMAX, VOICES, SPATIAL>
{
    fn bytes(&self) -> usize {
        self.0.bytes()
    }

    fn most_playing(&self) -> usize {
        VOICES + SPATIAL + Self::COMMANDS
    }

    fn build_in(&self, memory: PluginMemory) -> Result<(Engine, Mixer), EngineError> {
        self.0.build_in(memory)
    }
}

impl sb16_config {
    pub(crate) fn format(&self) -> Result<Format, Error> {
        let rate_hz = units::unsigned(self.rate_hz, "rate_hz")?;
        Ok(Format::new(rate_hz, units::bits(self.bits)?, units::channels(self.channels)?))
    }

    pub(crate) fn sounds(&self) -> Result<u16, Error> {
        units::narrow(self.sounds, "sounds")
    }

    pub(crate) fn half_frames(&self) -> Result<usize, Error> {
        match self.buffer_frames {
            frames @ 256..=2048 if frames % 256 == 0 => Ok(frames as usize),
            _ => Err(Error::Range("buffer_frames")),
        }
    }

    pub(crate) fn with_size<R>(&self, work: impl FnOnce(&dyn Size) -> R) -> Result<R, Error> {
        let (format, sounds) = (self.format()?, self.sounds()?);
        let size: &dyn Size = match self.size {
            SB16_SMALL => &Preset(Preset::<4096, 16, 8>::new(format, sounds).0.one_bus()),
            SB16_MEDIUM => &Preset::<8192, 32, 16>::new(format, sounds),
            SB16_LARGE => &Preset::<16_384, 64, 32>::new(format, sounds),
            _ => return Err(Error::Range("size")),
        };
        Ok(work(size))
    }
}
