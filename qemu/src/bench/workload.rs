//! What is measured: ordinary scenes, played by the code that ships.

use std::fmt::Write;

use anyhow::Result;
use sb16::{Bits, Channels, Format};

use crate::audio::Audio;
use crate::disk::File;
use crate::{demo, disk};

/// The cost of a voice is the slope between these two numbers of voices.
pub const FEW: usize = 8;
pub const MANY: usize = 32;

/// 32 voices of this peak, all in step, just fail to clip.
const NOISE_PEAK: i16 = 1000;

/// The times of the short, medium and long bus. A voice with one of them sends to that bus alone.
const BUS_SECONDS: [f64; 3] = [0.5, 1.5, 3.0];

/// A kind of voice. Each loops a second of mono 16-bit noise into 44.1 kHz 16-bit stereo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Voice {
    /// At the output rate, each at its own pan.
    Panned,
    /// The same, each with its own delay.
    Psd,
    /// Panned, from 32 kHz.
    Resampled,
    /// The same, band-limited.
    Sinc,
    /// From 32 kHz, flying past at 5 to 12 m/s and 5 to 12 m away, in a free field.
    Moving,
    /// The same, for headphones.
    Hrtf,
}

/// A scene to measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Workload {
    /// This many voices of one kind.
    Voices(Voice, usize),
    /// Three panned voices with one send each, which between them feed this many buses.
    Buses(usize),
    /// The same with three buses, whose treble dies twice as fast.
    Damped,
    /// The default disk's reference room.
    Room,
    /// The same, with four more sources.
    Room8,
    /// Eight sources in four rooms with doors.
    Doors,
    /// The demo's module of eight channels, at 22,050 Hz.
    Module,
    /// A little of everything.
    Medley,
}

impl Workload {
    /// The scene as `AUTORUN.SCN`, and its sounds. Only the noise workloads take `seconds`.
    pub fn files(self, seconds: f64) -> Result<Vec<File>> {
        let (kind, voices) = match self {
            Self::Voices(kind, voices) => (kind, voices),
            Self::Buses(_) | Self::Damped => (Voice::Panned, BUS_SECONDS.len()),
            Self::Room => return with_demo_sounds(demo::ROOM),
            Self::Room8 => {
                return with_demo_sounds(&[demo::ROOM, include_bytes!("ROOM8.SCN")].concat());
            }
            Self::Doors => return with_demo_sounds(include_bytes!("DOORS.SCN")),
            Self::Module => {
                return with_demo_sounds(
                    b"output rate=22050\nat 0 play BAND.MOD offset=16\nat 4 end",
                );
            }
            Self::Medley => return with_demo_sounds(include_bytes!("MEDLEY.SCN")),
        };
        let mut scene = format!("at {seconds:.6} end\n");
        let buses = match self {
            Self::Buses(buses) => Some(buses),
            Self::Damped => {
                scene += "reverb treble=0.5\n";
                Some(BUS_SECONDS.len())
            }
            _ => None,
        };
        for voice in 0..voices {
            write!(scene, "at 0 play NOISE.WAV loop gain=0.9 ")?;
            // No side is silent or at unity, so no voice gets a short cut.
            let pan = (2 * voice + 1) as f64 / (voices + voices % 2) as f64 - 1.0;
            match kind {
                Voice::Panned | Voice::Resampled => write!(scene, "pan={pan:.6}")?,
                Voice::Psd => write!(scene, "pan={pan:.6} psd={}", 200 + 37 * voice)?,
                Voice::Sinc => write!(scene, "pan={pan:.6} resample=sinc")?,
                Voice::Moving | Voice::Hrtf => {
                    if kind == Voice::Hrtf {
                        scene += "spatializer=hrtf ";
                    }
                    let (x, y) = ((5 + voice % 8) as f64 * seconds / 2.0, 5 + voice * 3 % 8);
                    writeln!(scene, "as=v{voice} send=0 position=-{x},{y},0")?;
                    write!(scene, "at 0 move v{voice} to={x},{y},0 over={seconds}")?;
                }
            }
            if let Some(buses) = buses {
                write!(scene, " send=0.5 rt60={}", BUS_SECONDS[(1 + voice % buses) % 3])?;
            }
            scene.push('\n');
        }
        let rate_hz = if matches!(kind, Voice::Panned | Voice::Psd) { 44_100 } else { 32_000 };
        Ok(vec![
            File { name: disk::AUTORUN.into(), bytes: scene.into() },
            File { name: "NOISE.WAV".into(), bytes: noise(rate_hz).to_wav()? },
        ])
    }
}

fn noise(rate_hz: u32) -> Audio {
    let mut random = fastrand::Rng::with_seed(16);
    Audio {
        format: Format::new(rate_hz, Bits::Sixteen, Channels::Mono),
        samples: (0..rate_hz).map(|_| random.i16(-NOISE_PEAK..=NOISE_PEAK)).collect(),
    }
}

fn with_demo_sounds(scene: &[u8]) -> Result<Vec<File>> {
    let mut files = demo::files()?;
    files.push(File { name: disk::AUTORUN.into(), bytes: scene.into() });
    Ok(files)
}
