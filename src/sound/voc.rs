//! Makes one sound of a Creative VOC file's samples, silences and repeats.

use super::creative::Decoder;
use super::encoding::Encoding;
use super::file::Body;
use super::sink::Sink;
use super::voc_blocks::{Block, Blocks, Format};
use super::{LoopDirection, SoundError, SoundFile};

/// Time constants are coarse, so rates that differ by one part in this many count as the same.
const RATE_TOLERANCE: u32 = 32;

pub(super) fn parse(bytes: &[u8]) -> Result<SoundFile<'_>, SoundError> {
    let (Format { encoding, rate_hz, channels }, first_data) = first_sound(bytes)?;
    let mut blocks = Blocks::of(bytes);
    let (mut samples, mut repeat, mut loop_frames) = (0_usize, None, 0..0);
    while let Some(block) = blocks.next()? {
        samples = samples.saturating_add(match block {
            Block::Sound { format, data, is_new } => {
                let drift = format.rate_hz.abs_diff(rate_hz);
                if format.channels != channels || drift > rate_hz / RATE_TOLERANCE {
                    return Err(SoundError::MixedFormats);
                }
                match format.encoding {
                    Encoding::Creative(codes) => codes.samples_in(data.len(), is_new),
                    encoding => encoding.samples_in(data.len()),
                }
            }
            Block::Silence { frames, rate_hz: own } => silence(frames, own, rate_hz, channels),
            Block::RepeatStart(times) => {
                repeat = Some((samples, times));
                0
            }
            Block::RepeatEnd => match repeat.take() {
                Some((start, Some(times))) => (samples - start).saturating_mul(times.into()),
                Some((start, None)) => {
                    loop_frames = start / channels..samples / channels;
                    0
                }
                None => 0,
            },
            Block::Other => 0,
        });
    }
    let is_whole = samples == encoding.samples_in(first_data.len());
    Ok(SoundFile {
        body: if is_whole { Body::Whole(first_data) } else { Body::Blocks(bytes) },
        encoding,
        rate_hz,
        channels,
        speakers: 0,
        frames: samples / channels,
        loop_frames,
        loop_direction: LoopDirection::Forward,
        is_cut_off: blocks.is_cut_off,
    })
}

/// Decodes the `bytes` that [`parse`] made `file` of.
pub(super) fn join(bytes: &[u8], file: &SoundFile, sink: &mut Sink) {
    let mut blocks = Blocks::of(bytes);
    let (mut decoder, mut repeat) = (Decoder::default(), None);
    while let Ok(Some(block)) = blocks.next() {
        match block {
            Block::Sound { format, data, is_new } => match format.encoding {
                Encoding::Creative(codes) => decoder.decode(codes, data, is_new, sink),
                encoding => encoding.decode(data, sink),
            },
            Block::Silence { frames, rate_hz } => {
                for _ in 0..silence(frames, rate_hz, file.rate_hz, file.channels) {
                    if sink.is_stopped() {
                        return;
                    }
                    sink.push(0);
                }
            }
            Block::RepeatStart(times) => repeat = times.map(|times| (sink.filled(), times)),
            Block::RepeatEnd => {
                if let Some((start, times)) = repeat.take() {
                    sink.repeat(start, (sink.filled() - start).saturating_mul(times.into()));
                }
            }
            Block::Other => {}
        }
    }
}

fn first_sound(bytes: &[u8]) -> Result<(Format, &[u8]), SoundError> {
    let mut blocks = Blocks::of(bytes);
    loop {
        if let Block::Sound { format, data, .. } = blocks.next()?.ok_or(SoundError::BadHeader)? {
            return Ok((format, data));
        }
    }
}

/// The samples that last as long as `frames` do at the silence's own rate.
#[inline(never)]
fn silence(frames: u32, own_rate_hz: u32, rate_hz: u32, channels: usize) -> usize {
    let frames = u64::from(frames) * u64::from(rate_hz) / u64::from(own_rate_hz);
    usize::try_from(frames).unwrap_or(usize::MAX).saturating_mul(channels)
}
