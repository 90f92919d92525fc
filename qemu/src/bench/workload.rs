//! What is measured: ordinary scenes, played by the code that ships.

use std::fmt::Write;

use anyhow::Result;
use sb16::{Bits, Channels, Format};

use crate::audio::Audio;
use crate::floppy::File;

/// 32 voices of this peak, all in step, just fail to clip.
const NOISE_PEAK: i16 = 1000;

/// A kind of voice. Each plays mono 16-bit noise into 44.1 kHz 16-bit stereo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    /// At the output rate, each at its own pan.
    Panned,
    /// The same, each with its own delay.
    Psd,
    /// Panned, from 32 kHz.
    Resampled,
}

impl Workload {
    /// The scene, then its sound.
    pub fn files(self, voices: usize, seconds: f64) -> Result<Vec<File>> {
        let mut scene = format!("at {seconds:.6} end\n");
        for voice in 0..voices {
            // No side is silent or at unity, so no voice gets a short cut.
            let pan = (2 * voice + 1) as f64 / voices as f64 - 1.0;
            write!(scene, "at 0 play NOISE.WAV loop gain=0.9 pan={pan:.6}")?;
            if self == Self::Psd {
                write!(scene, " psd={}", 200 + 37 * voice)?;
            }
            scene.push('\n');
        }
        let rate_hz = if self == Self::Resampled { 32_000 } else { 44_100 };
        let mut random = fastrand::Rng::with_seed(16);
        let noise = Audio {
            format: Format::new(rate_hz, Bits::Sixteen, Channels::Mono),
            samples: (0..rate_hz).map(|_| random.i16(-NOISE_PEAK..=NOISE_PEAK)).collect(),
        };
        Ok(vec![
            File { name: crate::disk::AUTORUN.into(), bytes: scene.into() },
            File { name: "NOISE.WAV".into(), bytes: noise.to_wav()? },
        ])
    }
}
