//! From C's integers to the engine's units.

use core::ffi::c_int;

use sb16::engine::{Angle, Gain, Pitch, Time};
use sb16::{Bits, Channels};

use crate::error::Error;

/// 1 in Q16: a gain or a pitch that changes nothing, a metre, a degree or a decibel.
pub const SB16_ONE: c_int = 65536;

pub(crate) fn unsigned(value: c_int, name: &'static str) -> Result<u32, Error> {
    u32::try_from(value).map_err(|_| Error::Range(name))
}

pub(crate) fn narrow<T: TryFrom<c_int>>(value: c_int, name: &'static str) -> Result<T, Error> {
    T::try_from(value).map_err(|_| Error::Range(name))
}

pub(crate) fn saturated(value: impl TryInto<c_int>) -> c_int {
    value.try_into().unwrap_or(c_int::MAX)
}

pub(crate) fn time(ms: c_int) -> Result<Time, Error> {
    unsigned(ms, "a time").map(Time::millis)
}

pub(crate) fn gain(gain_q16: c_int) -> Result<Gain, Error> {
    unsigned(gain_q16, "a gain").map(Gain::from_q16)
}

pub(crate) fn pitch(pitch_q16: c_int) -> Result<Pitch, Error> {
    unsigned(pitch_q16, "pitch_q16").map(Pitch::from_q16)
}

pub(crate) fn angle(degrees_q16: c_int) -> Angle {
    Angle::from_degrees_q16(degrees_q16.into())
}

/// `None` for 0, which turns a setting off.
pub(crate) fn optional(value: c_int, name: &'static str) -> Result<Option<u32>, Error> {
    unsigned(value, name).map(|value| (value != 0).then_some(value))
}

pub(crate) fn bits(bits: c_int) -> Result<Bits, Error> {
    match bits {
        8 => Ok(Bits::Eight),
        16 => Ok(Bits::Sixteen),
        _ => Err(Error::Range("bits")),
    }
}

pub(crate) fn channels(channels: c_int) -> Result<Channels, Error> {
    match channels {
        1 => Ok(Channels::Mono),
        2 => Ok(Channels::Stereo),
        _ => Err(Error::Range("channels")),
    }
}

/// Refuses the flags of a later release, which this one would not obey.
pub(crate) fn flags(flags: c_int, known: c_int) -> Result<impl Fn(c_int) -> bool, Error> {
    let has = move |flag| flags & flag != 0;
    if has(!known) { Err(Error::Range("flags")) } else { Ok(has) }
}
