//! The level at each frequency, over a stretch of audio.

use std::array;
use std::f32::consts::PI;
use std::ops::Range;

use libm::{log10f, sinf};

use crate::audio::Audio;

const WINDOW_FRAMES: usize = 2048;
/// How far a window reaches on each side of its frame.
pub const REACH_FRAMES: usize = WINDOW_FRAMES / 2;
const BINS: usize = WINDOW_FRAMES / 2;

/// A window of this needs no transform.
static SILENCE: [i16; 2 * WINDOW_FRAMES] = [0; _];

pub struct Analyser<'a> {
    audio: &'a Audio,
    /// A Hann window, scaled so that a full-scale sine has a power of 1.
    window: [f32; WINDOW_FRAMES],
}

pub struct Spectrum {
    powers: [f32; BINS],
    bin_hz: f32,
}

impl<'a> Analyser<'a> {
    pub fn new(audio: &'a Audio) -> Self {
        let length = WINDOW_FRAMES as f32;
        let weight = |index| sinf(PI * index as f32 / length).powi(2) * 4.0 / length / 32_768.0;
        Self { audio, window: array::from_fn(weight) }
    }

    /// The most that either channel reaches during `frames`. They are never added, since a delay
    /// between them would show as notches that neither has.
    pub fn peak(&self, frames: Range<usize>) -> Spectrum {
        let channels = self.audio.format.channels.count();
        let mut powers = [0.0_f32; BINS];
        for middle in frames.step_by(REACH_FRAMES) {
            let first = middle.saturating_sub(REACH_FRAMES) * channels;
            let reached = self.audio.samples.get(first..).unwrap_or_default();
            if reached.starts_with(&SILENCE[..WINDOW_FRAMES * channels]) {
                continue;
            }
            for channel in 0..channels {
                let mut windowed = array::from_fn(|index| {
                    let frame = (middle + index).checked_sub(REACH_FRAMES);
                    let sample = frame.and_then(|n| self.audio.samples.get(n * channels + channel));
                    sample.map_or(0.0, |&sample| f32::from(sample) * self.window[index])
                });
                for (power, bin) in powers.iter_mut().zip(microfft::real::rfft_2048(&mut windowed))
                {
                    *power = power.max(bin.norm_sqr());
                }
            }
        }
        Spectrum { powers, bin_hz: self.audio.format.rate_hz as f32 / WINDOW_FRAMES as f32 }
    }
}

impl Spectrum {
    /// The highest level in the band, in dB of full scale.
    pub fn decibels(&self, band_hz: Range<f32>) -> f32 {
        let [low, high] = [band_hz.start, band_hz.end].map(|hz| hz / self.bin_hz);
        let power = |bin: usize| self.powers[bin.min(BINS - 1)];
        // A low band is narrower than a bin, and lies between two.
        let between =
            power(low as usize) * (1.0 - low.fract()) + power(low as usize + 1) * low.fract();
        10.0 * log10f((low as usize + 1..=high as usize).map(power).fold(between, f32::max))
    }
}

#[cfg(test)]
mod tests {
    use sb16::Format;

    use super::*;

    #[test]
    fn a_sine_at_half_of_full_scale_on_one_side_is_6_db_down_at_its_own_frequency() {
        let hz = 100.0 * 44_100.0 / WINDOW_FRAMES as f32;
        let level = |frame| 16_384.0 * (2.0 * PI * hz * frame as f32 / 44_100.0).sin();
        let samples = (0..4096).flat_map(|frame| [0, level(frame) as i16]).collect();
        let spectrum = Analyser::new(&Audio { format: Format::CD, samples }).peak(2048..2049);
        assert!((spectrum.decibels(hz - 10.0..hz + 10.0) + 6.02).abs() < 0.05);
        assert!(spectrum.decibels(2.0 * hz..3.0 * hz) < -80.0);
    }
}
