//! The demo that the default disk plays: two scenes, and sounds made from formulas.
//!
//! The maths comes from `libm`, not the system's library, so that every host makes the same bytes.

use std::f64::consts::TAU;

use anyhow::Result;
use libm::{exp, sin};
use sb16::{Bits, Channels, Format};

use crate::audio::Audio;
use crate::floppy::File;

const SCENE: &[u8] = include_bytes!("../../boot/demo/DEMO.SCN");

/// The reference room.
pub const ROOM: &[u8] = include_bytes!("../../boot/demo/ROOM.SCN");

const FORMAT: Format = Format::new(22_050, Bits::Sixteen, Channels::Mono);

/// Leaves room for two sounds at once.
const PEAK: f64 = 20_000.0;

/// Every sound rises over this long, and falls to nothing over its last quarter, so none clicks.
const ATTACK_SECONDS: f64 = 0.001;

/// The scenes and their sounds.
pub fn files() -> Result<Vec<File>> {
    let file = |name: &str, bytes| File { name: name.into(), bytes };
    Ok(vec![
        file(crate::disk::DEMO, SCENE.to_vec()),
        file("PSDSTEP.WAV", sound(0.16, step()).to_wav()?),
        file("PSDPLUCK.WAV", sound(0.9, pluck).to_wav()?),
        file("PSDBELL.WAV", sound(2.4, bell).to_wav()?),
        file("ROOM.SCN", ROOM.to_vec()),
        file("WALK.WAV", sound(0.5, step()).to_wav()?),
        file("MOTOR.WAV", sound(0.04, piston).to_wav()?),
    ])
}

/// Samples `wave`, a function of seconds, and brings it to the common level.
fn sound(seconds: f64, mut wave: impl FnMut(f64) -> f64) -> Audio {
    let rate = f64::from(FORMAT.rate_hz);
    let envelope = |t: f64| (t / ATTACK_SECONDS).min(4.0 * (1.0 - t / seconds)).min(1.0);
    let times = (0..(seconds * rate) as u32).map(|frame| f64::from(frame) / rate);
    let levels: Vec<f64> = times.map(|t| wave(t) * envelope(t)).collect();
    let peak = levels.iter().fold(0.0, |peak, level| level.abs().max(peak));
    let samples = levels.iter().map(|level| (level / peak * PEAK).round() as i16).collect();
    Audio { format: FORMAT, samples }
}

/// One mode of a vibrating thing, which falls by 1/e every `decay_seconds`.
fn partial(t: f64, hz: f64, decay_seconds: f64) -> f64 {
    sin(TAU * hz * t) * exp(-t / decay_seconds)
}

/// A string at 220 Hz, plucked a fifth of the way along. High harmonics die first.
fn pluck(t: f64) -> f64 {
    let harmonic = |n: f64| sin(n * TAU / 10.0) / n * partial(t, 220.0 * n, 0.6 / (1.0 + 0.4 * n));
    (1..=18).map(f64::from).map(harmonic).sum()
}

/// A church bell at 440 Hz. Each mode is a close pair, whose beating makes it shimmer.
fn bell(t: f64) -> f64 {
    // Frequency ratio, level and decay in seconds: hum, prime, minor third, fifth, nominal, ...
    const MODES: [(f64, f64, f64); 8] = [
        (0.5, 0.5, 1.4),
        (1.0, 0.8, 1.0),
        (1.19, 0.6, 0.8),
        (1.5, 0.25, 0.6),
        (2.0, 1.0, 0.6),
        (3.01, 0.5, 0.3),
        (4.17, 0.35, 0.2),
        (5.43, 0.2, 0.1),
    ];
    let mode = |&(ratio, level, decay): &(f64, f64, f64)| {
        level * (partial(t, 440.0 * ratio, decay) + 0.4 * partial(t, 441.5 * ratio, decay))
    };
    MODES.iter().map(mode).sum()
}

/// A heel on a wooden floor: a thud, and a burst of noise whose edge the ear can place.
fn step() -> impl FnMut(f64) -> f64 {
    let mut random = fastrand::Rng::with_seed(16);
    let mut dull_noise = 0.0;
    move |t| {
        dull_noise += 0.4 * (random.f64() * 2.0 - 1.0 - dull_noise);
        let boards = 0.6 * partial(t, 110.0, 0.035) + 0.35 * partial(t, 410.0, 0.02);
        boards + 1.5 * dull_noise * exp(-t / 0.018)
    }
}

/// One firing of a small engine. Looped, it runs at 1,500 strokes a minute.
fn piston(t: f64) -> f64 {
    partial(t, 150.0, 0.02) + 0.5 * partial(t, 620.0, 0.008) + 0.3 * partial(t, 1900.0, 0.004)
}
