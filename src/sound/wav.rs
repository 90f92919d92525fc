//! WAV files, read where they lie.

use core::ops::Range;

use super::fold::Fold;
use super::riff::{Chunks, u32_at};
use super::wav_format::{Encoding, WavFormat};
use super::{Sound, SoundError};
use crate::Channels;

/// A WAV file of integer PCM: 8 to 32 bits, 1 to 32 channels, plain or extensible.
///
/// ```
/// use sb16::sound::{Sound, SoundError, Wav};
///
/// /// Uses `spare` only for a file that the mixer cannot play as it is.
/// fn load<'a>(file: &'a [u8], spare: &'a mut [i16]) -> Result<Sound<'a>, SoundError> {
///     let wav = Wav::parse(file)?;
///     wav.in_place().map_or_else(|| wav.decode(spare), Ok)
/// }
///
/// let refusal = load(b"OggS", &mut []).unwrap_err();
/// assert_eq!(refusal.to_string(), "Ogg audio is not supported; save it as a 16-bit PCM WAV");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Wav<'a> {
    format: WavFormat,
    data: &'a [u8],
    /// The `smpl` chunk, or nothing.
    sampler: &'a [u8],
    is_cut_off: bool,
}

impl<'a> Wav<'a> {
    /// Reads the headers. The time taken does not depend on the number of samples.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, SoundError> {
        let chunks = Chunks::of(bytes)?;
        let format = WavFormat::parse(chunks.get("fmt ")?.body)?;
        let data = chunks.get("data")?;
        let sampler = chunks.get("smpl").map(|chunk| chunk.body).unwrap_or_default();
        Ok(Self { format, data: data.body, sampler, is_cut_off: data.is_cut_off })
    }

    /// The sound without a copy, if it is mono or stereo, and 8-bit or 16-bit at an even address.
    pub fn in_place(&self) -> Option<Sound<'a>> {
        if self.needs_folding() {
            return None;
        }
        let (samples, rate_hz, channels) =
            (self.decoded_samples(), self.rate_hz(), self.channels());
        let sound = match self.format.encoding {
            Encoding::U8 => Sound::from_u8(self.data.get(..samples)?, rate_hz, channels),
            Encoding::I16 if cfg!(target_endian = "little") => {
                let bytes = self.data.get(..samples * size_of::<i16>())?;
                Sound::from_i16(bytemuck::try_cast_slice(bytes).ok()?, rate_hz, channels)
            }
            _ => return None,
        };
        Some(self.with_loop(sound))
    }

    /// The room that [`decode`](Self::decode) needs.
    pub fn decoded_samples(&self) -> usize {
        self.frames() * self.channels().count()
    }

    /// Writes the sound as 16-bit mono or stereo to the start of `memory`.
    ///
    /// Wider samples are rounded. More than two channels are folded down to stereo: the centre and
    /// surrounds at -3 dB, without the subwoofer, and scaled so that nothing clips.
    pub fn decode<'m>(&self, memory: &'m mut [i16]) -> Result<Sound<'m>, SoundError> {
        let (needed, available) = (self.decoded_samples(), memory.len());
        let samples = memory.get_mut(..needed).ok_or(SoundError::TooBig { needed, available })?;

        let mut slots = samples.iter_mut();
        let mut store = |sample| {
            // Part of a last frame finds no slot.
            if let Some(slot) = slots.next() {
                *slot = sample;
            }
        };
        let WavFormat { encoding, channels, speakers, .. } = self.format;
        if self.needs_folding() {
            let mut fold = Fold::new(channels, speakers);
            encoding.decode(self.data, |sample| {
                fold.push(sample).into_iter().flatten().for_each(&mut store);
            });
        } else {
            encoding.decode(self.data, store);
        }
        Ok(self.with_loop(Sound::from_i16(samples, self.rate_hz(), self.channels())))
    }

    /// Whether the file ends before the samples that its header promises. The rest still play.
    pub fn is_cut_off(&self) -> bool {
        self.is_cut_off
    }

    /// The whole frames that are present.
    pub fn frames(&self) -> usize {
        self.format.encoding.samples_in(self.data) / self.format.channels
    }

    /// Frames per second; never 0.
    pub fn rate_hz(&self) -> u32 {
        self.format.rate_hz
    }

    /// The channels of the sound, after any folding down.
    pub fn channels(&self) -> Channels {
        if self.format.channels == 1 { Channels::Mono } else { Channels::Stereo }
    }

    fn needs_folding(&self) -> bool {
        self.format.channels > Channels::Stereo.count()
    }

    fn with_loop<'s>(&self, sound: Sound<'s>) -> Sound<'s> {
        self.first_loop().map_or(sound, |frames| sound.with_loop_points(frames))
    }

    /// As much of the `smpl` chunk's first loop as is present, unless that is nothing.
    fn first_loop(&self) -> Option<Range<usize>> {
        const LOOP_COUNT: usize = 28;
        const FIRST_FRAME: usize = 44;
        const LAST_FRAME: usize = 48;

        let field = |offset| u32_at(self.sampler, offset).map(|value| value as usize);
        let frames = field(FIRST_FRAME)?..field(LAST_FRAME)?.saturating_add(1).min(self.frames());
        (field(LOOP_COUNT)? > 0 && !frames.is_empty()).then_some(frames)
    }
}
