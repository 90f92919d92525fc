//! The values that settings take, in the library's units.

use super::{PSDMAX, RATES_HZ};
use crate::acoustics::{self, Cone, Material};
use crate::signal::{Gain, Pan, Pitch, Resample};
use crate::spatial::Point;
use crate::text::{Cause, Decimal, Range, Setting};

type Read<'t, T> = Result<Option<T>, Cause<'t>>;

pub const SECONDS: Range = Range::number(0, 86_400, "a number of seconds from 0 to 86400");
pub const RATE: Range = Range::whole(
    *RATES_HZ.start() as i32,
    *RATES_HZ.end() as i32,
    "a whole number from 5000 to 44100",
);
pub const VOICES: Range = Range::whole(1, 32, "a whole number from 1 to 32");
pub const PSD: Range =
    Range::whole(0, PSDMAX as i32 - 1, "a whole number of frames from 0 to 16383");
pub const PRIORITY: Range = Range::whole(0, 255, "a whole number from 0 to 255");
pub const LOOP: Range = Range::whole(0, i32::MAX, "a start and an end frame, as in 100,2000");
/// A gain's range as a factor, and in decibels.
pub const GAIN: [Range; 2] =
    [Range::number(0, 8, "a number from 0 to 8"), Range::number(-200, 18, "from -200dB to 18dB")];
pub const SEND: [Range; 2] = [SHARE, Range::number(-200, 0, "from -200dB to 0dB")];
pub const TURNS: Range = Range::number(-10_000, 10_000, "a number from -10000 to 10000");
pub const SHARE: Range = Range::number(0, 1, "a number from 0 to 1");
pub const TREBLE: Range =
    Range::number(0, 1, "a number from 0.1 to 1").from(Decimal::millionths(100_000));
pub const AIR: Range = Range::number(0, 8, "a number from 0 to 8");
pub const HEIGHT: Range = Range { wanted: "a number of metres from 0.1 to 1000", ..SIZE };
const LOSS: Range = Range::number(0, 120, "a number of decibels from 0 to 120");
pub const RT60: Range = Range::number(0, 1000, "a number of seconds from 0 to 1000");
pub const BUS_RT60: Range =
    Range::number(0, 20, "a number of seconds from 0.05 to 20").from(Decimal::millionths(50_000));
pub const PLACE: Range =
    Range::number(-10_000, 10_000, "x,y,z in metres, each from -10000 to 10000");
pub const SIZE: Range = Range::number(0, 1000, "x,y,z in metres, each from 0.1 to 1000")
    .from(Decimal::millionths(100_000));

pub fn gain(setting: Setting, [range, in_decibels]: [Range; 2]) -> Read<Gain> {
    match setting.decibels(in_decibels)? {
        Some(db) => Ok(Some(Gain::from_db_q16(db.q16()))),
        None => factor(setting, range),
    }
}

pub fn loss_db_q16(setting: Setting) -> Read<u32> {
    let loss =
        setting.decibels(LOSS)?.map_or_else(|| setting.number(LOSS), |loss| Ok(Some(loss)))?;
    Ok(loss.map(|loss| loss.q16() as u32))
}

pub fn seconds(setting: Setting<'_>) -> Result<Decimal, Cause<'_>> {
    Ok(setting.number(SECONDS)?.unwrap_or(Decimal::ZERO))
}

/// `Some(None)` is `off`.
pub fn low_pass_hz(setting: Setting) -> Read<Option<u32>> {
    const CUTOFF: Range =
        Range::whole(10, 20_000, "off, or a whole number of hertz from 10 to 20000");
    Ok(if setting.is("off") {
        Some(None)
    } else {
        setting.count(CUTOFF)?.map(|hz| Some(hz as u32))
    })
}

pub fn factor(setting: Setting, range: Range) -> Read<Gain> {
    Ok(setting.number(range)?.map(|gain| Gain::from_q16(gain.q16() as u32)))
}

pub fn pan(setting: Setting) -> Read<Pan> {
    const PAN: Range = Range::number(-1, 1, "a number from -1 to 1");
    Ok(setting.number(PAN)?.map(|pan| Pan::from_q16(pan.q16())))
}

pub fn pitch(setting: Setting) -> Read<Pitch> {
    const PITCH: Range =
        Range::number(0, 16, "a number from 0.015625 to 16").from(Decimal::millionths(15_625));
    Ok(setting.number(PITCH)?.map(|pitch| Pitch::from_q16(pitch.q16() as u32)))
}

pub fn milliseconds(setting: Setting, range: Range) -> Read<u32> {
    Ok(setting.number(range)?.map(|seconds| seconds.times(1000) as u32))
}

pub fn degrees_q16(setting: Setting) -> Read<i64> {
    const DEGREES: Range =
        Range::number(-36_000, 36_000, "a number of degrees from -36000 to 36000");
    Ok(setting.number(DEGREES)?.map(|degrees| degrees.times(1 << 16)))
}

pub fn point(setting: Setting, range: Range) -> Read<Point> {
    Ok(setting.numbers(range)?.map(|[x, y, z]| Point::from_q16(x.q16(), y.q16(), z.q16())))
}

/// A bit for each of a module's channels that is listed.
pub fn channels(setting: Setting) -> Read<u32> {
    const CHANNEL: Range = Range::whole(1, 32, "channel numbers from 1 to 32, as in 1,4");
    setting.read(CHANNEL.wanted, |list| {
        list.split(',')
            .try_fold(0, |mask, text| Some(mask | 1 << (CHANNEL.read(text)?.times(1) - 1)))
    })
}

pub fn floor_point(setting: Setting) -> Read<Point> {
    const SPOT: Range = Range { wanted: "x,y in metres, each from -10000 to 10000", ..PLACE };
    Ok(setting.numbers(SPOT)?.map(|[x, y]| Point::from_q16(x.q16(), y.q16(), 0)))
}

pub fn material(setting: Setting) -> Read<Material> {
    const NAMES: [&str; Material::NAMED.len()] = {
        let (mut names, mut index) = ([""; _], 0);
        while index < names.len() {
            names[index] = Material::NAMED[index].0;
            index += 1;
        }
        names
    };
    Ok(setting.one_of(&NAMES)?.map(|index| Material::NAMED[index].1))
}

pub fn range(setting: Setting) -> Read<acoustics::Range> {
    const METRES: Range =
        Range::number(0, 30_000, "near,far in metres, rising from 0.01 to 30000, as in 2,50")
            .from(Decimal::millionths(10_000));
    setting.read(METRES.wanted, |_| {
        let [near, far] = setting.numbers(METRES).ok()??;
        (near < far).then(|| acoustics::Range::from_q16(near.q16() as u32, far.q16() as u32))
    })
}

pub fn cone(setting: Setting) -> Read<Cone> {
    const WIDTHS: Range = Range::whole(
        0,
        360,
        "inner,outer,gain with whole degrees rising from 0 to 360 and a gain up to 1, as in 90,240,-12dB",
    );
    setting.read(WIDTHS.wanted, |list| {
        let (widths, outside) = list.rsplit_once(',')?;
        let [inner, outer] = Setting::new("", widths).numbers(WIDTHS).ok()??;
        let outside = gain(Setting::new("", outside), SEND).ok()??;
        (inner <= outer).then(|| Cone::new(inner.times(1) as u16, outer.times(1) as u16, outside))
    })
}

pub fn resample(setting: Setting) -> Read<Resample> {
    setting.choice("linear or sinc", &[("linear", Resample::Linear), ("sinc", Resample::Sinc)])
}
