//! The drum kit.

use std::f64::consts::TAU;

use fastrand::Rng;
use libm::{exp, sin, tanh};

use super::instruments::Sample;
use crate::demo::wave::{Mode, Wave};

fn once(wave: Wave) -> Sample {
    Sample { wave, looped: 0, cycle: 0 }
}

/// A skin at `hz`, which the blow first stretches to `sharp_hz` above that.
fn skin(hz: f64, sharp_hz: f64, decay_seconds: f64, seconds: f64) -> Wave {
    const SETTLING_SECONDS: f64 = 0.02;
    Wave::of(seconds, |time| {
        let turns = hz * time + sharp_hz * SETTLING_SECONDS * (1.0 - exp(-time / SETTLING_SECONDS));
        sin(TAU * turns) * exp(-time / decay_seconds)
    })
}

/// As a tape does, which makes a drum louder for the same peak.
fn saturated(wave: Wave, drive: f64) -> Wave {
    Wave(wave.with_peak(drive).0.into_iter().map(tanh).collect())
}

/// A plate has very many modes, in no order. They are driven by `noise`.
fn metal(noise: &Wave, seconds: f64, random: &mut Rng) -> Wave {
    let mode = |_| (2800.0 + 7800.0 * random.f64(), 0.012, random.f64() - 0.5);
    let modes: [Mode; 40] = std::array::from_fn(mode);
    let mut metal = noise.ring(seconds, &modes);
    metal.add(0.0, 1.2, &noise.clone().high_passed(5000.0));
    metal.high_passed(3000.0)
}

pub fn kick() -> Sample {
    let mut kick = skin(52.0, 150.0, 0.08, 0.2);
    kick.add(0.0, 0.9, &Wave::burst(0.004, &mut Rng::with_seed(9)).high_passed(1500.0));
    once(saturated(kick, 1.6).faded(0.06))
}

pub fn snare() -> Sample {
    const SECONDS: f64 = 0.25;
    let mut snare = skin(175.0, 70.0, 0.04, SECONDS);
    snare.add(0.0, 0.5, &skin(330.0, 60.0, 0.025, SECONDS));
    let wires = Wave::burst(0.065, &mut Rng::with_seed(10)).cut(SECONDS).high_passed(900.0);
    snare.add(0.0, 2.3, &wires.low_passed(7000.0));
    once(saturated(snare, 2.0).faded(0.08))
}

pub fn hi_hat() -> Sample {
    let random = &mut Rng::with_seed(11);
    let hat = metal(&Wave::burst(0.025, random), 0.175, random);
    once(saturated(hat, 1.5).cut(0.14).faded(0.04))
}

/// It settles into a loop, and the score's effects fade it.
pub fn cymbal() -> Sample {
    const SECONDS: f64 = 0.28;
    let random = &mut Rng::with_seed(12);
    let noise = Wave::of(SECONDS, |time| (random.f64() - 0.5) * (0.6 + exp(-time / 0.03)));
    let wave = saturated(metal(&noise, SECONDS, random), 1.5).risen();
    Sample { wave, looped: 4000, cycle: 0 }
}
