//! A WAV file's `fmt ` chunk, and the sample encodings that it can name.

use super::SoundError;
use super::fold::MAX_CHANNELS;
use super::riff::{u16_at, u32_at};

/// Where the chunk's fields are.
mod field {
    pub const TAG: usize = 0;
    pub const CHANNELS: usize = 2;
    pub const RATE: usize = 4;
    pub const FRAME_BYTES: usize = 12;
    pub const BITS: usize = 14;
    pub const SPEAKERS: usize = 20;
    /// An extensible file's real tag, which begins its sub-format GUID.
    pub const SUB_TAG: usize = 24;
}

const PCM: u16 = 0x0001;
const EXTENSIBLE: u16 = 0xFFFE;
const OTHER_TAGS: [(u16, &str); 9] = [
    (0x0002, "MS ADPCM"),
    (0x0003, "floating-point"),
    (0x0006, "A-law"),
    (0x0007, "mu-law"),
    (0x0011, "IMA ADPCM"),
    (0x0031, "GSM 6.10"),
    (0x0050, "MPEG"),
    (0x0055, "MP3"),
    (0x2000, "AC-3"),
];

#[derive(Clone, Copy, Debug)]
pub(super) struct WavFormat {
    pub encoding: Encoding,
    pub rate_hz: u32,
    /// From 1 to [`MAX_CHANNELS`].
    pub channels: usize,
    /// A bit for each channel's loudspeaker, or 0 if the file does not say.
    pub speakers: u32,
}

impl WavFormat {
    pub fn parse(chunk: &[u8]) -> Result<Self, SoundError> {
        const SHORT: SoundError = SoundError::MissingChunk("fmt ");
        let word = |offset| u16_at(chunk, offset).ok_or(SHORT);
        let long = |offset| u32_at(chunk, offset).ok_or(SHORT);

        let (tag, speakers) = match word(field::TAG)? {
            EXTENSIBLE => (word(field::SUB_TAG)?, long(field::SPEAKERS)?),
            tag => (tag, 0),
        };
        let channels = word(field::CHANNELS)?;
        if !(1..=MAX_CHANNELS).contains(&channels.into()) {
            return Err(SoundError::BadChannels(channels));
        }
        let slot_bytes = word(field::FRAME_BYTES)? / channels;
        let encoding = Encoding::new(tag, word(field::BITS)?, slot_bytes)?;
        match long(field::RATE)? {
            0 => Err(SoundError::ZeroRate),
            rate_hz => Ok(Self { encoding, rate_hz, channels: channels.into(), speakers }),
        }
    }
}

/// How samples are stored. Widths in between, such as 12 bits, fill the next size from the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    U8,
    I16,
    I24,
    /// 24 bits in the low three bytes of four, as ALSA records them.
    I24In32,
    I32,
}

impl Encoding {
    fn new(tag: u16, bits: u16, slot_bytes: u16) -> Result<Self, SoundError> {
        // The frame size is often wrong, so it decides only what the width leaves open.
        match (tag, bits) {
            (PCM, 8) => Ok(Self::U8),
            (PCM, 9..=16) => Ok(Self::I16),
            (PCM, 17..=24) if slot_bytes == 4 => Ok(Self::I24In32),
            (PCM, 17..=24) => Ok(Self::I24),
            (PCM, 25..=32) => Ok(Self::I32),
            (PCM, _) => Err(SoundError::BadBits(bits)),
            _ => Err(OTHER_TAGS
                .iter()
                .find(|(other, _)| *other == tag)
                .map_or(SoundError::UnknownEncoding(tag), |(_, name)| {
                    SoundError::Unsupported(name)
                })),
        }
    }

    /// The whole samples in `data`.
    pub fn samples_in(self, data: &[u8]) -> usize {
        let sample_bytes = match self {
            Self::U8 => 1,
            Self::I16 => 2,
            Self::I24 => 3,
            Self::I24In32 | Self::I32 => 4,
        };
        data.len() / sample_bytes
    }

    /// Gives `emit` each sample of `data` in order, as 16 bits.
    pub fn decode(self, data: &[u8], emit: impl FnMut(i16)) {
        match self {
            Self::U8 => each(data, |[byte]| (i16::from(byte) - 0x80) << 8, emit),
            Self::I16 => each(data, i16::from_le_bytes, emit),
            Self::I24 => each(data, round_24, emit),
            Self::I24In32 => each(data, |[low @ .., _]: [u8; 4]| round_24(low), emit),
            Self::I32 => each(data, |[_, high @ ..]: [u8; 4]| round_24(high), emit),
        }
    }
}

fn each<const N: usize>(data: &[u8], convert: impl Fn([u8; N]) -> i16, emit: impl FnMut(i16)) {
    data.as_chunks().0.iter().copied().map(convert).for_each(emit);
}

fn round_24([dropped, low, high]: [u8; 3]) -> i16 {
    i16::from_le_bytes([low, high]).saturating_add((dropped >> 7).into())
}
