//! What the sounds are made of: levels at one rate, resonances and noise.
//!
//! The maths comes from `libm`, not the system's library, so that every host makes the same bytes.

use std::f64::consts::{PI, TAU};

use libm::{cos, exp, sin};

pub const RATE_HZ: u32 = 22_050;
pub const RATE: f64 = RATE_HZ as f64;

/// A resonance: its frequency in Hz, the seconds in which it falls by 1/e, and its level.
pub type Mode = (f64, f64, f64);

/// A mono sound at any level.
#[derive(Clone)]
pub struct Wave(pub Vec<f64>);

pub fn frames(seconds: f64) -> usize {
    (seconds * RATE).round() as usize
}

impl Wave {
    pub fn silence(seconds: f64) -> Self {
        Self(vec![0.0; frames(seconds)])
    }

    /// From its level at each time in seconds.
    pub fn of(seconds: f64, mut level: impl FnMut(f64) -> f64) -> Self {
        Self((0..frames(seconds)).map(|frame| level(frame as f64 / RATE)).collect())
    }

    /// A blow that lasts `seconds`. The softer the hammer, the longer, and the duller what it rings.
    pub fn blow(seconds: f64) -> Self {
        let count = frames(seconds) as u32 + 1;
        let push = |frame| sin(PI * f64::from(frame) / f64::from(count)) / f64::from(count);
        Self((0..count).map(push).collect())
    }

    /// White noise that falls by 1/e every `decay_seconds`.
    pub fn burst(decay_seconds: f64, random: &mut fastrand::Rng) -> Self {
        let level = |frame| (random.f64() - 0.5) * exp(-(frame as f64) / RATE / decay_seconds);
        Self((0..frames(7.0 * decay_seconds)).map(level).collect())
    }

    /// Mixes in `other` from `seconds` on. What overhangs the end comes round to the start.
    pub fn add(&mut self, seconds: f64, level: f64, other: &Self) {
        let (start, length) = (frames(seconds), self.0.len());
        for (frame, sample) in (start..).zip(&other.0) {
            self.0[frame % length] += level * sample;
        }
    }

    /// The first `seconds` of something with these modes that this wave drives, at a peak of 1.
    pub fn ring(&self, seconds: f64, modes: &[Mode]) -> Self {
        let mut sum = Self::silence(seconds);
        for &(hz, decay_seconds, level) in modes {
            let (turn, radius) = (TAU * hz / RATE, exp(-1.0 / RATE / decay_seconds));
            let (drive, pull, drag) =
                (level * sin(turn), 2.0 * radius * cos(turn), radius * radius);
            let (mut last, mut before) = (0.0, 0.0);
            for (frame, out) in sum.0.iter_mut().enumerate() {
                let input = self.0.get(frame).unwrap_or(&0.0);
                (last, before) = (drive * input + pull * last - drag * before, last);
                *out += last;
            }
        }
        sum.with_peak(1.0)
    }

    /// Falls by 6 dB an octave above `hz`.
    pub fn low_passed(mut self, hz: f64) -> Self {
        let (share, mut smooth) = (1.0 - exp(-TAU * hz / RATE), 0.0);
        for level in &mut self.0 {
            smooth += share * (*level - smooth);
            *level = smooth;
        }
        self
    }

    /// Falls by 6 dB an octave below `hz`.
    pub fn high_passed(mut self, hz: f64) -> Self {
        let (kept, mut last, mut out) = (exp(-TAU * hz / RATE), 0.0, 0.0);
        for level in &mut self.0 {
            (out, last) = (kept * out + (*level - last) * kept.midpoint(1.0), *level);
            *level = out;
        }
        self
    }

    pub fn cut(mut self, seconds: f64) -> Self {
        self.0.truncate(frames(seconds));
        self
    }

    pub fn with_peak(mut self, peak: f64) -> Self {
        let scale = peak / self.0.iter().fold(0.0, |most, level| level.abs().max(most));
        self.0.iter_mut().for_each(|level| *level *= scale);
        self
    }

    /// Rises from nothing in half a millisecond.
    pub fn risen(mut self) -> Self {
        ease(self.0.iter_mut(), 0.0005);
        self
    }

    /// [Rises](Self::risen), and falls to nothing over its last `seconds`.
    pub fn faded(mut self, seconds: f64) -> Self {
        ease(self.0.iter_mut().rev(), seconds);
        self.risen()
    }
}

fn ease<'a>(levels: impl Iterator<Item = &'a mut f64>, seconds: f64) {
    let span = frames(seconds);
    for (frame, level) in (0..span).zip(levels) {
        *level *= 0.5 - 0.5 * cos(PI * frame as f64 / span as f64);
    }
}
