//! Measurements on rendered audio, in floating point.

use std::f64::consts::TAU;

pub fn decibels(amplitude_ratio: f64) -> f64 {
    20.0 * amplitude_ratio.log10()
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
