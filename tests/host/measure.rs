//! Measurements on rendered audio, in floating point.

use std::f64::consts::TAU;

pub fn decibels(amplitude_ratio: f64) -> f64 {
    20.0 * amplitude_ratio.log10()
}

pub fn rms(samples: &[i16]) -> f64 {
    (samples.iter().map(|&s| f64::from(s).powi(2)).sum::<f64>() / samples.len() as f64).sqrt()
}

pub fn correlation(a: &[i16], b: &[i16]) -> f64 {
    let product: f64 = a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum();
    product / (a.len() as f64 * rms(a) * rms(b))
}

/// In cycles per frame, from the first and last upward zero crossings.
pub fn frequency(samples: &[i16]) -> f64 {
    let crossing = |(frame, pair): (usize, &[i16])| {
        let (a, b) = (f64::from(pair[0]), f64::from(pair[1]));
        (a < 0.0 && b >= 0.0).then(|| frame as f64 + a / (a - b))
    };
    let crossings: Vec<_> = samples.windows(2).enumerate().filter_map(crossing).collect();
    (crossings.len() - 1) as f64 / (crossings[crossings.len() - 1] - crossings[0])
}

/// The frame on which an impulse is centred, and its size.
pub fn impulse(samples: &[i16]) -> (f64, f64) {
    let size: f64 = samples.iter().map(|&s| f64::from(s)).sum();
    let moment: f64 =
        samples.iter().enumerate().map(|(frame, &s)| frame as f64 * f64::from(s)).sum();
    (moment / size, size)
}

/// The largest change of slope. A sine of amplitude A at w radians a frame reaches A w^2.
pub fn sharpest_bend(samples: &[i16]) -> i32 {
    let bend = |s: &[i16]| (i32::from(s[0]) - 2 * i32::from(s[1]) + i32::from(s[2])).abs();
    samples.windows(3).map(bend).max().unwrap()
}

/// The largest change from one sample to the next.
pub fn largest_step(samples: &[i16]) -> i32 {
    samples.windows(2).map(|pair| (i32::from(pair[1]) - i32::from(pair[0])).abs()).max().unwrap()
}

/// The sine of `cycles_per_frame` that fits best.
pub struct Tone {
    pub amplitude: f64,
    /// In radians at the first sample; 0 for a sine that starts there.
    pub phase: f64,
    /// The power of all that is left, relative to the tone's.
    pub rest_db: f64,
}

impl Tone {
    pub fn fit(samples: &[i16], cycles_per_frame: f64) -> Self {
        let basis = |frame: usize| (TAU * cycles_per_frame * frame as f64).sin_cos();
        let (mut ss, mut cc, mut sc, mut xs, mut xc) = (0.0, 0.0, 0.0, 0.0, 0.0);
        for (frame, &x) in samples.iter().enumerate() {
            let ((s, c), x) = (basis(frame), f64::from(x));
            (ss, cc, sc, xs, xc) = (ss + s * s, cc + c * c, sc + s * c, xs + x * s, xc + x * c);
        }
        let determinant = ss * cc - sc * sc;
        let (a, b) = ((xs * cc - xc * sc) / determinant, (xc * ss - xs * sc) / determinant);
        let rest = |(frame, &x): (usize, &i16)| {
            let (s, c) = basis(frame);
            (f64::from(x) - a * s - b * c).powi(2)
        };
        let rest_power = samples.iter().enumerate().map(rest).sum::<f64>() / samples.len() as f64;
        let amplitude = a.hypot(b);
        Self {
            amplitude,
            phase: b.atan2(a),
            rest_db: decibels((2.0 * rest_power).sqrt() / amplitude),
        }
    }
}
