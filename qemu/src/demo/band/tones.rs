//! The pitched instruments, as sums of harmonics that settle into a loop.

use std::f64::consts::{PI, TAU};

use fastrand::Rng;
use libm::{exp, exp2, pow, sin};

use super::instruments::Sample;
use crate::demo::wave::Wave;

/// The highest partial, as a share of the sample's rate. Interpolation makes higher ones gritty.
const TOP: f64 = 0.42;

/// Nine cents, as a share of a frequency.
const DETUNE: f64 = 0.005;

struct Tone<'a> {
    /// In frames.
    cycle: usize,
    /// In cycles: before the loop, and in it.
    attack: usize,
    looped: usize,
    /// In semitones.
    notes: &'a [i32],
    /// The level of two more players, a little sharp and a little flat.
    chorus: f64,
}

impl Tone<'_> {
    /// `level` is given a harmonic's number, and an age that goes from 0 to 1 in the attack.
    fn sample(&self, level: impl Fn(f64, f64) -> f64) -> Sample {
        let (cycles, looped) = (self.attack + self.looped, self.looped * self.cycle);
        let sine: Vec<_> = (0..looped).map(|at| sin(TAU * at as f64 / looped as f64)).collect();
        let mut wave = Wave(vec![0.0; cycles * self.cycle]);
        let mut random = Rng::with_seed(7);
        for (harmonic, turns, share) in self.partials() {
            let level = |cycle| share * level(harmonic, self.age(cycle));
            let (mut phase, mut now) = ((random.f64() * looped as f64) as usize, level(0));
            for (cycle, frames) in (1..).zip(wave.0.chunks_mut(self.cycle)) {
                let slope = (level(cycle) - now) / self.cycle as f64;
                for frame in frames {
                    *frame += now * sine[phase];
                    (phase, now) = ((phase + turns) % looped, now + slope);
                }
            }
        }
        Sample { wave: wave.with_peak(1.0).risen(), looped, cycle: self.cycle }
    }

    /// It slows to a stop, so that the start of the loop is not heard.
    fn age(&self, cycle: usize) -> f64 {
        let left = self.attack.saturating_sub(cycle) as f64 / self.attack.max(1) as f64;
        1.0 - left * left
    }

    /// Each one's harmonic, its turns in the loop, which must be whole, and its share of the level.
    fn partials(&self) -> Vec<(f64, usize, f64)> {
        let mut partials = Vec::new();
        let most_turns = TOP * (self.looped * self.cycle) as f64;
        for &note in self.notes {
            let lowest = (self.looped as f64 * exp2(f64::from(note) / 12.0)).round();
            for harmonic in (1..=(most_turns / lowest) as u32).map(f64::from) {
                let turns = lowest * harmonic;
                partials.push((harmonic, turns as usize, 1.0));
                if self.chorus > 0.0 {
                    // Where one turn is too far out of tune, they are quieter instead.
                    let (by, share) = ((turns * DETUNE).ceil(), (turns * DETUNE).min(1.0));
                    let sides = [turns - by, turns + by];
                    partials.extend(sides.map(|it| (harmonic, it as usize, share * self.chorus)));
                }
            }
        }
        partials
    }
}

/// A string plucked at `place` along it, whose higher harmonics die sooner.
fn plucked(harmonic: f64, age: f64, place: f64, damping: f64) -> f64 {
    sin(PI * harmonic * place) / harmonic * exp(-age * (0.35 + damping * harmonic))
}

/// Adds the noise of a pick or of breath, which is over before the loop.
fn with_noise(mut sample: Sample, level: f64, decay_seconds: f64) -> Sample {
    let noise = Wave::burst(decay_seconds, &mut Rng::with_seed(8)).high_passed(1500.0);
    sample.wave.add(0.0, level, &noise.risen());
    sample
}

pub fn bass() -> Sample {
    let tone = Tone { cycle: 192, attack: 19, looped: 1, notes: &[0], chorus: 0.0 };
    let body = |n: f64| 1.0 + 1.2 / (n * n);
    with_noise(tone.sample(|n, age| body(n) * plucked(n, age, 0.17, 0.16)), 0.15, 0.003)
}

pub fn guitar() -> Sample {
    let tone = Tone { cycle: 48, attack: 88, looped: 1, notes: &[0], chorus: 0.0 };
    with_noise(tone.sample(|n, age| plucked(n, age, 0.12, 0.17)), 0.4, 0.003)
}

/// A round note, and the ping of its tine far above.
pub fn electric_piano(notes: &[i32]) -> Sample {
    Tone { cycle: 96, attack: 20, looped: 32, notes, chorus: 0.0 }.sample(|n, age| {
        let tine = if n == 9.0 || n == 14.0 { 0.2 * exp(-3.0 * age) } else { 0.0 };
        pow(n, -1.25) * exp(-age * (0.1 + 0.17 * n)) + tine
    })
}

/// The octave speaks first, with a puff of breath.
pub fn flute() -> Sample {
    let tone = Tone { cycle: 32, attack: 32, looped: 96, notes: &[0], chorus: 0.12 };
    let level = |n: f64, age: f64| {
        let speed = if n == 2.0 { 12.0 } else { 4.0 };
        pow(n, if n % 2.0 == 1.0 { -1.5 } else { -1.8 }) * (1.0 - exp(-speed * age))
    };
    with_noise(tone.sample(level), 0.3, 0.006)
}

/// Three sawtooths, whose treble comes in late and then falls back.
pub fn brass() -> Sample {
    Tone { cycle: 32, attack: 40, looped: 128, notes: &[0], chorus: 0.45 }.sample(|n, age| {
        let brightest = 1.5 + 22.0 * sin(0.8 * PI * age);
        (1.0 - exp(-14.0 * age)) * pow(n, -0.8) * exp(-n / brightest)
    })
}

pub fn strings(notes: &[i32]) -> Sample {
    Tone { cycle: 64, attack: 1, looped: 92, notes, chorus: 0.8 }.sample(|n, _| pow(n, -0.9))
}
