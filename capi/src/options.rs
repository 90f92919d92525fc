//! How a sound is to be played.

use core::ffi::{c_int, c_uint};

use sb16::engine::{Pan, Play, Point, Range, Resample};
use sb16::spatial::{HRTF, Plugins};

use crate::config::SB16_VERSION;
use crate::error::Error;
use crate::handles::{SB16_MASTER, sb16_group};
use crate::units::{self, SB16_ONE};

/// A flag of `sb16_options`: repeat the sound, or the loop that its file marks.
pub const SB16_LOOP: c_int = 1;
/// A flag of `sb16_options`: put it in the world, with distance, Doppler, walls and reverb.
pub const SB16_3D: c_int = 2;
/// A flag of `sb16_options`: the same for headphones, with front and back, and up and down.
/// A program that uses it must credit Bill Gardner and Keith Martin, MIT Media Lab.
pub const SB16_HRTF: c_int = 4;
/// A flag of `sb16_options`: fold it to mono, and delay the right side by `psd_frames`.
pub const SB16_PSD: c_int = 8;
/// A flag of `sb16_options`: resample it cleanly, which under DOS takes some thirty times as long.
pub const SB16_SINC: c_int = 16;

/// How to play a sound. Start from `SB16_OPTIONS_DEFAULTS`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct sb16_options {
    /// `SB16_VERSION`.
    pub version: c_int,
    /// `SB16_LOOP`, `SB16_3D`, `SB16_HRTF`, `SB16_PSD` and `SB16_SINC`, or 0.
    pub flags: c_int,
    /// The group that it joins.
    pub group: sb16_group,
    /// From 0 to 255. When voices run out, the lowest goes first.
    pub priority: c_int,
    /// From 0 to 8.
    pub gain_q16: c_int,
    /// From -1, the left, to 1.
    pub pan_q16: c_int,
    /// A ratio, from 1/64 to 16.
    pub pitch_q16: c_int,
    /// Where a low-pass takes 3 dB off, or 0 for none.
    pub low_pass_hz: c_int,
    /// How far into the sound to start.
    pub offset_ms: c_int,
    /// How long it takes to rise from silence.
    pub fade_ms: c_int,
    /// With `SB16_LOOP`: the first frame that repeats.
    pub loop_start: c_int,
    /// The frame after the last. With both at 0, the sound's own loop is used.
    pub loop_end: c_int,
    /// With `SB16_PSD`: the Phase Shift Delay, in frames of the output.
    pub psd_frames: c_int,
    /// With `SB16_3D` or `SB16_HRTF`: metres to the right.
    pub x_q16: c_int,
    /// Metres ahead.
    pub y_q16: c_int,
    /// Metres up.
    pub z_q16: c_int,
    /// The metres within which it has its full level. Beyond them it has near / distance.
    pub near_q16: c_int,
    /// The metres at which it has faded out, or 0 for no end.
    pub far_q16: c_int,
    /// Of a module, a bit for each channel that is to play, from bit 0 on; or 0 for all.
    pub channels: c_uint,
}

/// An initialiser for `sb16_options`: once through, unchanged, on both sides.
pub const SB16_OPTIONS_DEFAULTS: sb16_options = sb16_options {
    version: SB16_VERSION,
    flags: 0,
    group: SB16_MASTER,
    priority: 128,
    gain_q16: SB16_ONE,
    pan_q16: 0,
    pitch_q16: SB16_ONE,
    low_pass_hz: 0,
    offset_ms: 0,
    fade_ms: 0,
    loop_start: 0,
    loop_end: 0,
    psd_frames: 0,
    x_q16: 0,
    y_q16: 0,
    z_q16: 0,
    near_q16: SB16_ONE,
    far_q16: 0,
    channels: 0,
};

impl sb16_options {
    /// Gives `play` all but the group.
    pub(crate) fn apply(&self, play: Play) -> Result<Play, Error> {
        let has = units::flags(self.flags, SB16_LOOP | SB16_3D | SB16_HRTF | SB16_PSD | SB16_SINC)?;
        let mut play = play
            .priority(units::narrow(self.priority, "priority")?)
            .gain(units::gain(self.gain_q16)?)
            .pan(Pan::from_q16(self.pan_q16))
            .pitch(units::pitch(self.pitch_q16)?)
            .offset(units::time(self.offset_ms)?)
            .fade_in(units::time(self.fade_ms)?);
        if let Some(hz) = units::optional(self.low_pass_hz, "low_pass_hz")? {
            play = play.low_pass(hz);
        }
        if self.channels != 0 {
            play = play.channels(self.channels);
        }
        if has(SB16_LOOP) {
            let start = units::narrow(self.loop_start, "loop_start")?;
            play = match (start, units::narrow(self.loop_end, "loop_end")?) {
                (0, 0) => play.looped(),
                (start, end) => play.looped_over(start..end),
            };
        }
        if has(SB16_PSD) {
            play = play.psd(units::narrow(self.psd_frames, "psd_frames")?);
        }
        if has(SB16_SINC) {
            play = play.resample(Resample::Sinc);
        }
        if has(SB16_3D | SB16_HRTF) {
            let near_q16 = units::unsigned(self.near_q16, "near_q16")?;
            let far_q16 = units::optional(self.far_q16, "far_q16")?.unwrap_or(u32::MAX);
            play = play
                .position(Point::from_q16(self.x_q16, self.y_q16, self.z_q16))
                .range(Range::from_q16(near_q16, far_q16));
        }
        if has(SB16_HRTF) {
            let mut plugins = Plugins::SPATIAL;
            plugins.spatializer = Some(&HRTF);
            play = play.plugins(plugins);
        }
        Ok(play)
    }
}
