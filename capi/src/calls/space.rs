//! The listener, and where each sound is.

use core::ffi::c_int;

use sb16::engine::{Cone, EngineError, Point};

use crate::handles::sb16_voice;
use crate::session::tell;
use crate::units::{self, SB16_ONE};

/// Moves a voice that is in 3D in a straight line. A move of 0 ms is a jump, with no Doppler.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_move_source(
    voice: sb16_voice,
    x_q16: c_int,
    y_q16: c_int,
    z_q16: c_int,
    over_ms: c_int,
) -> c_int {
    let to = Point::from_q16(x_q16, y_q16, z_q16);
    tell(|session| {
        Ok(session.engine.move_source(session.voice(voice)?, to, units::time(over_ms)?)?)
    })
}

/// For a game that moves things itself: has a voice glide here by the next `sb16_update`.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_set_source(
    voice: sb16_voice,
    x_q16: c_int,
    y_q16: c_int,
    z_q16: c_int,
) -> c_int {
    let to = Point::from_q16(x_q16, y_q16, z_q16);
    tell(|session| Ok(session.engine.set_position(session.voice(voice)?, to)?))
}

/// Gives a voice that is in 3D its full level within a cone that is `inner_q16` degrees wide,
/// and `gain_q16` outside one of `outer_q16`. The widths are rounded down to whole degrees.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_set_cone(
    voice: sb16_voice,
    facing_q16: c_int,
    inner_q16: c_int,
    outer_q16: c_int,
    gain_q16: c_int,
) -> c_int {
    let width = |q16: c_int| units::narrow(q16.div_euclid(SB16_ONE), "a cone's width");
    tell(|session| {
        let voice = session.voice(voice)?;
        let cone = Cone::new(width(inner_q16)?, width(outer_q16)?, units::gain(gain_q16)?);
        let emitter = session.engine.emitter_mut(voice).ok_or(EngineError::NotSpatial)?;
        emitter.cone = cone.facing(units::angle(facing_q16));
        Ok(())
    })
}

/// Moves the listener in a straight line. They start at 0, 0, 0, and face along y.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_move_listener(
    x_q16: c_int,
    y_q16: c_int,
    z_q16: c_int,
    over_ms: c_int,
) -> c_int {
    let to = Point::from_q16(x_q16, y_q16, z_q16);
    tell(|session| units::time(over_ms).map(|over| session.engine.move_listener(to, over)))
}

/// Turns the listener evenly, by the short way.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_turn_listener(facing_q16: c_int, over_ms: c_int) -> c_int {
    let facing = units::angle(facing_q16);
    tell(|session| units::time(over_ms).map(|over| session.engine.turn_listener(facing, over)))
}

/// Raises the listener's nose by `pitch_q16` degrees, and lowers their right ear by `roll_q16`.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_tilt_listener(pitch_q16: c_int, roll_q16: c_int, over_ms: c_int) -> c_int {
    let (pitch, roll) = (units::angle(pitch_q16), units::angle(roll_q16));
    tell(|session| units::time(over_ms).map(|over| session.engine.tilt_listener(pitch, roll, over)))
}

/// For a game that moves things itself: has the listener glide here by the next `sb16_update`.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_set_listener(
    x_q16: c_int,
    y_q16: c_int,
    z_q16: c_int,
    facing_q16: c_int,
) -> c_int {
    tell(|session| {
        session.engine.set_listener(Point::from_q16(x_q16, y_q16, z_q16), units::angle(facing_q16));
        Ok(())
    })
}
