//! Makes WAV files of MP3, FLAC and Ogg, and makes sounds smaller.

mod compressed;
mod wav;

use anyhow::{Context, Result, ensure};
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler, SincInterpolationParameters};
use sb16::Channels;
use sb16::mixer::RATES_HZ;
use sb16::sound::{Samples, SoundError, SoundFile};

use crate::host::file::File;
use crate::host::{interrupt, progress};
use wav::{Shape, Storage};

/// The most that one sound may decode to: 25 minutes of CD audio.
const MAX_SAMPLES: usize = 128 << 20;

/// `file` as the kernel can read it: a WAV of the same name, if it was MP3, FLAC or Ogg.
pub fn readable(File { name, mut bytes }: File) -> Result<File> {
    if let Err(SoundError::NeedsConverting(kind)) = SoundFile::parse(&bytes) {
        bytes = compressed::to_wav(&name, bytes)
            .with_context(|| format!("cannot decode this {kind} file"))?;
    }
    let sound = SoundFile::parse(&bytes)?;
    check_size(sound.decoded_samples())?;
    let (rate_hz, least, most) = (sound.rate_hz(), RATES_HZ.start(), RATES_HZ.end());
    ensure!(
        RATES_HZ.contains(&rate_hz),
        "its rate is {rate_hz} Hz; save it at one from {least} to {most} Hz"
    );
    Ok(File { name, bytes })
}

/// Refuses a sound that would take too much of this machine's memory.
pub(crate) fn check_size(samples: usize) -> Result<()> {
    let megabytes = (MAX_SAMPLES * size_of::<i16>()) >> 20;
    ensure!(samples <= MAX_SAMPLES, "it decodes to more than {megabytes} MB; shorten it");
    Ok(())
}

/// Whether `bytes` start as some kind of sound file does, even one that cannot be played.
pub fn is_sound(bytes: &[u8]) -> bool {
    !matches!(SoundFile::parse(bytes), Err(SoundError::UnknownKind | SoundError::Empty))
}

/// Whether `name` ends as those of the sounds that can be played do.
pub fn is_named_as_sound(name: &str) -> bool {
    [".WAV", ".VOC", ".MP3", ".FLAC", ".OGG"].iter().any(|end| name.to_uppercase().ends_with(end))
}

/// Whether `file` holds a WAV, whatever its name.
pub fn is_wav(file: &File) -> bool {
    file.bytes.starts_with(b"RIFF") && SoundFile::parse(&file.bytes).is_ok()
}

/// The name that a converted file takes, and that the kernel tries when `name` is missing.
pub fn wav_name(name: &str) -> String {
    let split = name.rsplit_once('.').filter(|(_, extension)| !extension.contains(['/', '\\']));
    format!("{}.WAV", split.map_or(name, |(stem, _)| stem))
}

/// Ways to make sounds smaller. A sound that is already as small is left as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::Args)]
pub struct Shrink {
    /// Resample sounds of a higher rate to this one
    #[arg(long, value_name = "HZ", value_parser = clap::value_parser!(u32).range(4_000..=48_000))]
    pub rate: Option<u32>,
    /// Mix stereo sounds down to mono
    #[arg(long)]
    pub mono: bool,
    /// Store sounds as IMA ADPCM, in a quarter of the room of 16 bits
    #[arg(long)]
    pub adpcm: bool,
}

impl Shrink {
    /// The size that [`apply`](Self::apply) would give, without the work.
    pub fn size_of(self, file: &File) -> usize {
        self.plan(&file.bytes).map_or(file.bytes.len(), |(_, shape)| shape.file_bytes())
    }

    /// A smaller WAV of the same name, or else `file` itself.
    pub fn apply(self, file: &File) -> Result<File> {
        let Some((source, shape)) = self.plan(&file.bytes) else { return Ok(file.clone()) };
        let _clock = progress::show(format!("Shrinking {}", file.name), None);
        let mut samples = vec![0; source.decoded_samples()];
        let old_loop = source.decode(&mut samples)?.loop_points();
        if shape.channels < source.channels().count() {
            samples =
                samples.as_chunks().0.iter().map(|&[a, b]: &[i16; 2]| a.midpoint(b)).collect();
        }
        if shape.rate_hz != source.rate_hz() {
            samples = resample(&samples, source.rate_hz(), shape)?;
        }
        interrupt::check()?;
        let scale = |frame| scaled(frame, source.rate_hz(), shape.rate_hz);
        let bytes = shape.write(&samples, scale(old_loop.start)..scale(old_loop.end))?;
        Ok(File { name: file.name.clone(), bytes })
    }

    fn plan(self, bytes: &[u8]) -> Option<(SoundFile<'_>, Shape)> {
        let source = SoundFile::parse(bytes).ok().filter(|_| self != Self::default())?;
        check_size(source.decoded_samples()).ok()?;
        let rate_hz = source.rate_hz().min(self.rate.unwrap_or(u32::MAX));
        // No sound is given more bits a sample than it has.
        let is_eight_bit = matches!(source.in_place().map(|s| s.samples()), Some(Samples::U8(_)));
        let storage = match bytes.len().checked_div(source.decoded_samples())? {
            bytes_per_sample if bytes_per_sample == 0 || self.adpcm => Storage::ImaAdpcm,
            _ if is_eight_bit => Storage::Eight,
            _ => Storage::Sixteen,
        };
        let channels = if self.mono { Channels::Mono } else { source.channels() }.count();
        let frames = scaled(source.frames(), source.rate_hz(), rate_hz);
        let shape = Shape { frames, rate_hz, channels, storage };
        let is_changed = rate_hz < source.rate_hz() || channels < source.channels().count();
        let is_asked_for = is_changed || self.adpcm && !source.encoding_name().contains("ADPCM");
        (is_asked_for && shape.file_bytes() < bytes.len()).then_some((source, shape))
    }
}

fn scaled(frames: usize, from_hz: u32, to_hz: u32) -> usize {
    (frames as u64 * u64::from(to_hz)).div_ceil(from_hz.into()) as usize
}

fn resample(samples: &[i16], from_hz: u32, shape: Shape) -> Result<Vec<i16>> {
    const CHUNK_FRAMES: usize = 1024;
    let (ratio, channels) = (f64::from(shape.rate_hz) / f64::from(from_hz), shape.channels);
    let filter = SincInterpolationParameters::default();
    let mut resampler =
        Async::<f32>::new_sinc(ratio, 1.0, &filter, CHUNK_FRAMES, channels, FixedAsync::Input)?;
    let levels: Vec<_> = samples.iter().copied().map(f32::from).collect();
    let frames = levels.len() / channels;
    let resampled =
        resampler.process_all(&InterleavedSlice::new(&levels, channels, frames)?, frames, None)?;
    let mut samples: Vec<_> = resampled.take_data().iter().map(|x| x.round() as i16).collect();
    samples.resize(shape.frames * channels, 0);
    Ok(samples)
}
