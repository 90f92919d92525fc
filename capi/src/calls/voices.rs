//! Playing sounds, and changing them and their groups.

use core::ffi::c_int;

use sb16::engine::{Engine, EngineError, Gain, Pan, Play, Target, Time};

use super::pointers;
use crate::error::{Error, SB16_ERROR_ENDED};
use crate::handles::{sb16_group, sb16_sound, sb16_target, sb16_voice};
use crate::options::{SB16_OPTIONS_DEFAULTS, sb16_options};
use crate::session::{Session, ask, tell};
use crate::units;

fn play(session: &mut Session, sound: sb16_sound, options: &sb16_options) -> Result<c_int, Error> {
    let play = Play::new(session.sounds.get(sound)?).group(session.group(options.group)?);
    let Session { engine, voices, .. } = session;
    let handle = voices.next(|voice| !engine.is_playing(voice))?;
    Ok(voices.put(handle, engine.play(options.apply(play)?)?))
}

fn fade<T>(
    target: sb16_target,
    value: Result<T, Error>,
    fade_ms: c_int,
    change: impl FnOnce(&mut Engine, Target, T, Time) -> Result<(), EngineError>,
) -> c_int {
    tell(|session| {
        let target = session.target(target)?;
        Ok(change(&mut session.engine, target, value?, units::time(fade_ms)?)?)
    })
}

/// Plays a sound once through, unchanged.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_play(sound: sb16_sound) -> sb16_voice {
    ask(|session| play(session, sound, &SB16_OPTIONS_DEFAULTS))
}

/// Plays a sound as the options say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sb16_play_with(
    sound: sb16_sound,
    options: *const sb16_options,
) -> sb16_voice {
    // SAFETY: the caller vouches for the pointer.
    ask(|session| play(session, sound, &unsafe { pointers::structure(options, "options") }?))
}

/// 1 until a voice ends, even while it is paused, and 0 from then on. Errors are negative: test `> 0`.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_is_playing(voice: sb16_voice) -> c_int {
    ask(|session| match session.voice(voice) {
        Err(error) if error.code() == SB16_ERROR_ENDED => Ok(0),
        found => found.map(|_| 1),
    })
}

/// How many milliseconds into its sound a voice has been mixed.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_tell(voice: sb16_voice) -> c_int {
    ask(|session| {
        let position = session.engine.position(session.voice(voice)?).ok_or(Error::ENDED)?;
        Ok(units::saturated(position.as_millis()))
    })
}

/// Cross-fades to another place in the sound.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_seek(voice: sb16_voice, to_ms: c_int) -> c_int {
    tell(|session| Ok(session.engine.seek(session.voice(voice)?, units::time(to_ms)?)?))
}

/// Lets a voice that loops play on to the end of its sound.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_leave_loop(voice: sb16_voice) -> c_int {
    tell(|session| Ok(session.engine.leave_loop(session.voice(voice)?)?))
}

/// Cross-fades to another Phase Shift Delay. The voice must have been played with `SB16_PSD`.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_set_psd(voice: sb16_voice, frames: c_int) -> c_int {
    tell(|session| {
        Ok(session.engine.set_psd(session.voice(voice)?, units::narrow(frames, "frames")?)?)
    })
}

/// A new group inside `parent`, of up to 32. A group's gain and pitch multiply its members',
/// its pan is added to theirs, and the lowest low-pass is heard.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_add_group(parent: sb16_group) -> sb16_group {
    ask(|session| {
        let (parent, handle) = (session.group(parent)?, session.groups.next(|_| false)?);
        Ok(session.groups.put(handle, session.engine.add_group(parent)?))
    })
}

/// Fades out and ends a voice, or all of a group's. A fade of 0 is the shortest that does not click.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_stop(target: sb16_target, fade_ms: c_int) -> c_int {
    fade(target, Ok(()), fade_ms, |engine, target, (), fade| engine.stop(target, fade))
}

/// Fades out, and holds the place. A voice plays while neither it nor any of its groups is paused.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_pause(target: sb16_target, fade_ms: c_int) -> c_int {
    fade(target, Ok(()), fade_ms, |engine, target, (), fade| engine.pause(target, fade))
}

/// Undoes `sb16_pause` of the same target.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_resume(target: sb16_target, fade_ms: c_int) -> c_int {
    fade(target, Ok(()), fade_ms, |engine, target, (), fade| engine.resume(target, fade))
}

/// Fades to a gain from 0 to 8. That of `SB16_MASTER` scales the reverb's tails too.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_set_gain(target: sb16_target, gain_q16: c_int, fade_ms: c_int) -> c_int {
    fade(target, units::gain(gain_q16), fade_ms, Engine::set_gain)
}

/// Fades to a pan from -1, the left, to 1.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_set_pan(target: sb16_target, pan_q16: c_int, fade_ms: c_int) -> c_int {
    fade(target, Ok(Pan::from_q16(pan_q16)), fade_ms, Engine::set_pan)
}

/// Glides to a pitch from 1/64 to 16.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_set_pitch(target: sb16_target, pitch_q16: c_int, fade_ms: c_int) -> c_int {
    fade(target, units::pitch(pitch_q16), fade_ms, Engine::set_pitch)
}

/// Glides to a low-pass that takes 3 dB off at `hz`, or with 0 to none.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_set_low_pass(target: sb16_target, hz: c_int, fade_ms: c_int) -> c_int {
    fade(target, units::optional(hz, "hz"), fade_ms, Engine::set_low_pass)
}

/// The gain, in Q16, of so many decibels. The library need not be open.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_gain_from_db(db_q16: c_int) -> c_int {
    units::saturated(Gain::from_db_q16(db_q16).q16())
}
