//! Finished audio and its WAV file, its picture, and the conversion of sounds for the disk.

pub(crate) mod convert;
pub(crate) mod plot;

use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use hound::{SampleFormat, WavReader, WavSpec, WavWriter};
use sb16::{Bits, Channels, Format};

use crate::host::output;

/// Samples and their format.
#[derive(Clone, PartialEq, Eq)]
pub struct Audio {
    /// What a WAV file of it holds.
    pub format: Format,
    /// Interleaved and signed. An 8-bit sample is in the high byte.
    pub samples: Vec<i16>,
}

impl Audio {
    /// Decodes bytes as the card plays them.
    pub fn from_pcm(format: Format, bytes: &[u8]) -> Self {
        let samples = match format.bits {
            Bits::Eight => bytes.iter().map(|byte| i16::from_le_bytes([0, byte ^ 0x80])).collect(),
            Bits::Sixteen => bytes.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect(),
        };
        Self { format, samples }
    }

    /// Reads a WAV file in one of the card's formats.
    pub fn load(path: &Path) -> Result<Self> {
        let read = || {
            let wav = WavReader::open(path)?;
            let spec = wav.spec();
            let bits = match spec.bits_per_sample {
                8 => Bits::Eight,
                16 => Bits::Sixteen,
                bits => bail!("it has {bits} bits a sample"),
            };
            let channels = match spec.channels {
                1 => Channels::Mono,
                2 => Channels::Stereo,
                channels => bail!("it has {channels} channels"),
            };
            let format = Format::new(spec.sample_rate, bits, channels);
            let mut pcm = vec![0; wav.duration() as usize * format.frame_bytes()];
            wav.into_inner().read_exact(&mut pcm)?;
            Ok(Self::from_pcm(format, &pcm))
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    /// The bytes of a WAV file.
    pub fn to_wav(&self) -> Result<Vec<u8>> {
        let spec = WavSpec {
            channels: self.format.channels.count() as u16,
            sample_rate: self.format.rate_hz,
            bits_per_sample: self.format.bits.count(),
            sample_format: SampleFormat::Int,
        };
        let mut bytes = Cursor::new(Vec::new());
        let mut wav = WavWriter::new(&mut bytes, spec)?;
        if self.format.bits == Bits::Eight {
            self.samples.iter().try_for_each(|sample| wav.write_sample(sample >> 8))?;
        } else {
            // Written one at a time, samples cost more than mixing them did.
            for samples in self.samples.chunks(1 << 16) {
                let mut batch = wav.get_i16_writer(samples.len() as u32);
                samples.iter().for_each(|&sample| batch.write_sample(sample));
                batch.flush()?;
            }
        }
        wav.finalize()?;
        Ok(bytes.into_inner())
    }

    /// Writes a WAV file.
    pub fn save(&self, path: &Path) -> Result<()> {
        output::write(path, &self.to_wav()?)
    }

    /// The length in frames.
    pub fn frames(&self) -> usize {
        self.samples.len() / self.format.channels.count()
    }

    /// The length in seconds.
    pub fn seconds(&self) -> f64 {
        self.frames() as f64 / f64::from(self.format.rate_hz)
    }

    /// The samples of one channel: 0 is the left, or the only one.
    pub fn channel(&self, index: usize) -> impl Iterator<Item = i16> {
        self.samples.iter().copied().skip(index).step_by(self.format.channels.count())
    }
}

impl std::fmt::Display for Audio {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.2} s, {} frames, {}", self.seconds(), self.frames(), self.format)
    }
}
