//! Changes the rate of sounds and their loops, with a sinc filter.

use anyhow::Result;
use rubato::audioadapter_buffers::number_to_float::InterleavedNumbers;
use rubato::{Async, FixedAsync, Resampler, SincInterpolationParameters};

use super::looping::Loop;

/// More than the filter reaches to either side.
const MARGIN_FRAMES: usize = 512;

/// The sample that the resampler is given as 1.
const FULL_SCALE: f64 = 32_768.0;

/// `to` frames for every `from`.
#[derive(Clone, Copy)]
pub struct Ratio {
    pub from: usize,
    pub to: usize,
}

impl Ratio {
    pub fn of_rates(from_hz: u32, to_hz: u32) -> Self {
        Self { from: from_hz as usize, to: to_hz as usize }
    }

    /// The first new frame that is not before the old `frame`.
    pub fn scale(self, frame: usize) -> usize {
        (frame as u64 * self.to as u64).div_ceil(self.from as u64) as usize
    }

    /// How long after the old `frame` that one is, in units of 1 / `from` new frames.
    fn lag(self, frame: usize) -> u64 {
        self.scale(frame) as u64 * self.from as u64 - frame as u64 * self.to as u64
    }
}

/// A sound that has silence before and after it.
pub fn once(samples: &[i16], channels: usize, ratio: Ratio) -> Result<Vec<i16>> {
    const CHUNK_FRAMES: usize = 1024;
    let (factor, filter) =
        (ratio.to as f64 / ratio.from as f64, SincInterpolationParameters::default());
    // With `f32`, the last bit would depend on the C library's sines and on the processor's vectors.
    let mut resampler =
        Async::<f64>::new_sinc(factor, 1.0, &filter, CHUNK_FRAMES, channels, FixedAsync::Input)?;
    let frames = samples.len() / channels;
    let levels = InterleavedNumbers::<_, f64>::new(samples, channels, frames)?;
    let resampled = resampler.process_all(&levels, frames, None)?.take_data();
    let mut samples: Vec<_> = resampled.iter().map(|x| (x * FULL_SCALE).round() as i16).collect();
    samples.resize(ratio.scale(frames) * channels, 0);
    Ok(samples)
}

/// `frames` of the loop, from its start. The filter sees the laps before and after, so if `ratio`
/// gives a lap a whole number of frames, its end runs into its start as it did.
pub fn lap(
    samples: &[i16],
    channels: usize,
    ratio: Ratio,
    repeat: &Loop,
    frames: usize,
) -> Result<Vec<i16>> {
    // The new frames should fall where they do in the whole sound, so that the two can be joined.
    let misfit = |lead: &usize| ratio.lag(*lead).abs_diff(ratio.lag(repeat.frames.start));
    let lead = (MARGIN_FRAMES..4 * MARGIN_FRAMES).min_by_key(misfit).unwrap_or(MARGIN_FRAMES);
    let offsets = -(lead as isize)..(repeat.frames.len() + 2 * MARGIN_FRAMES) as isize;
    let laps =
        offsets.flat_map(|offset| &samples[repeat.frame_at(offset) * channels..][..channels]);
    let mut lap = once(&laps.copied().collect::<Vec<_>>(), channels, ratio)?;
    lap.drain(..ratio.scale(lead) * channels);
    lap.resize(frames * channels, 0);
    Ok(lap)
}
