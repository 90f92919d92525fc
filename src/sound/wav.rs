//! What a WAV file's chunks say.

use core::ops::Range;

use super::adpcm::{Adpcm, Scheme};
use super::encoding::Encoding;
use super::file::Body;
use super::fold::MAX_CHANNELS;
use super::riff::{Chunk, Chunks};
use super::sample::Sample;
use super::{LoopDirection, SoundError, SoundFile};

/// Where the fields of the `fmt ` chunk are.
mod field {
    pub const TAG: usize = 0;
    pub const CHANNELS: usize = 2;
    pub const RATE: usize = 4;
    /// The size of a frame, or of a block of ADPCM.
    pub const BLOCK_BYTES: usize = 12;
    pub const BITS: usize = 14;
    pub const BLOCK_FRAMES: usize = 18;
    pub const SPEAKERS: usize = 20;
    pub const PREDICTORS: usize = 22;
    /// An extensible file's real tag, which begins its sub-format GUID.
    pub const SUB_TAG: usize = 24;
}

mod tag {
    pub const PCM: u16 = 0x0001;
    pub const MS_ADPCM: u16 = 0x0002;
    pub const FLOAT: u16 = 0x0003;
    pub const A_LAW: u16 = 0x0006;
    pub const MU_LAW: u16 = 0x0007;
    pub const IMA_ADPCM: u16 = 0x0011;
    pub const TRUESPEECH: u16 = 0x0022;
    pub const GSM: u16 = 0x0031;
    pub const MPEG: u16 = 0x0050;
    pub const MP3: u16 = 0x0055;
    pub const AC_3: u16 = 0x2000;
    pub const EXTENSIBLE: u16 = 0xFFFE;
}

const SHORT_FORMAT: SoundError = SoundError::MissingChunk("fmt ");
/// Every MS ADPCM file starts its table with the same seven pairs of weights.
const LEAST_PREDICTOR_BYTES: usize = 7 * 4;

pub(super) fn parse_with_data(bytes: &[u8]) -> Result<(SoundFile<'_>, Chunk<'_>), SoundError> {
    let chunks = Chunks::of(bytes)?;
    let format = chunks.get("fmt ")?;
    let word = |offset| format.u16_at(offset).ok_or(SHORT_FORMAT);
    let long = |offset| format.u32_at(offset).ok_or(SHORT_FORMAT);

    let (tag, speakers) = match word(field::TAG)? {
        // Big-endian writers differ on whether the tag is a word or a long.
        tag::EXTENSIBLE => match word(field::SUB_TAG)? {
            0 => (word(field::SUB_TAG + 2)?, long(field::SPEAKERS)?),
            tag => (tag, long(field::SPEAKERS)?),
        },
        tag => (tag, 0),
    };
    let channels = match word(field::CHANNELS)? {
        count if (1..=MAX_CHANNELS).contains(&count.into()) => usize::from(count),
        count => return Err(SoundError::BadChannels(count)),
    };
    let encoding = encoding(&format, tag, channels)?;
    let rate_hz = Some(long(field::RATE)?).filter(|&rate| rate > 0).ok_or(SoundError::ZeroRate)?;

    let data = chunks.get("data")?;
    let mut frames = encoding.samples_in(data.body.len()) / channels;
    // `fact` says where the padding of the last block starts. Any other count in it is a mistake.
    if let Encoding::Adpcm(adpcm) = encoding
        && let Some(stated) = chunks.get("fact").ok().and_then(|fact| fact.u32_at(0))
        && frames.checked_sub(stated as usize).is_some_and(|spare| spare < adpcm.block_frames())
        && stated > 0
    {
        frames = stated as usize;
    }
    let (loop_frames, loop_direction) =
        chunks.get("smpl").ok().and_then(first_loop).unwrap_or_default();
    let file = SoundFile {
        body: Body::Whole(data.body),
        encoding,
        rate_hz,
        channels,
        speakers,
        frames,
        loop_frames,
        loop_direction,
        is_cut_off: data.stated_bytes.is_some_and(|bytes| data.body.len() < bytes),
    };
    Ok((file, data))
}

fn encoding<'a>(format: &Chunk<'a>, tag: u16, channels: usize) -> Result<Encoding<'a>, SoundError> {
    let block_bytes = usize::from(format.u16_at(field::BLOCK_BYTES).ok_or(SHORT_FORMAT)?);
    let bits = format.u16_at(field::BITS).ok_or(SHORT_FORMAT)?;
    let plain = |sample| Ok(Encoding::Plain(sample, format.order));
    let adpcm = |scheme| {
        // An extensible file may use that field for the width of a sample.
        let stated = format.u16_at(field::BLOCK_FRAMES).filter(|&frames| frames != bits);
        Adpcm::new(scheme, channels, block_bytes, stated.unwrap_or(0).into()).map(Encoding::Adpcm)
    };
    // The frame size is often wrong, so it decides only what the width leaves open.
    match (tag, bits) {
        (tag::PCM, 8) => plain(Sample::U8),
        (tag::PCM, 9..=16) => plain(Sample::I16),
        (tag::PCM, 17..=24) if block_bytes == 4 * channels => plain(Sample::I24In32),
        (tag::PCM, 17..=24) => plain(Sample::I24),
        (tag::PCM, 25..=32) => plain(Sample::I32),
        (tag::FLOAT, 32) => plain(Sample::F32),
        (tag::FLOAT, 64) => plain(Sample::F64),
        (tag::A_LAW, _) => plain(Sample::ALaw),
        (tag::MU_LAW, _) => plain(Sample::MuLaw),
        (tag::IMA_ADPCM, 4) => adpcm(Scheme::Ima),
        (tag::MS_ADPCM, 4) if format.u16_at(field::TAG) == Some(tag) => {
            let table = format.body.get(field::PREDICTORS..);
            let table = table.filter(|table| table.len() >= LEAST_PREDICTOR_BYTES);
            adpcm(Scheme::Microsoft(table.ok_or(SHORT_FORMAT)?))
        }
        (tag::MS_ADPCM, 4) => Err(SoundError::Unsupported("extensible MS ADPCM")),
        (tag::PCM | tag::FLOAT | tag::IMA_ADPCM | tag::MS_ADPCM, _) => {
            Err(SoundError::BadBits(bits))
        }
        (tag::MP3, _) => Err(SoundError::NeedsConverting("MP3")),
        (tag::TRUESPEECH, _) => Err(SoundError::Unsupported("TrueSpeech")),
        (tag::GSM, _) => Err(SoundError::Unsupported("GSM 6.10")),
        (tag::MPEG, _) => Err(SoundError::NeedsConverting("MP2")),
        (tag::AC_3, _) => Err(SoundError::Unsupported("AC-3")),
        _ => Err(SoundError::UnknownEncoding(tag)),
    }
}

fn first_loop(sampler: Chunk) -> Option<(Range<usize>, LoopDirection)> {
    const LOOP_COUNT: usize = 28;
    const DIRECTION: usize = 40;
    const FIRST_FRAME: usize = 44;
    const LAST_FRAME: usize = 48;

    let field = |offset| sampler.u32_at(offset).map(|value| value as usize);
    let direction = match field(DIRECTION)? {
        1 => LoopDirection::PingPong,
        2 => LoopDirection::Backward,
        _ => LoopDirection::Forward,
    };
    let frames = field(FIRST_FRAME)?..field(LAST_FRAME)?.saturating_add(1);
    (field(LOOP_COUNT)? > 0).then_some((frames, direction))
}
