//! IMA and Microsoft ADPCM: four bits a sample, in blocks that each start afresh.

use audio_codec_algorithms::{AdpcmImaState, decode_adpcm_ima};

use super::fold::MAX_CHANNELS;
use super::sample::ByteOrder;
use super::sink::Sink;
use super::{Run, SoundError};

/// IMA's channels take turns of this many bytes, and each has a header of the same size.
const IMA_TURN_BYTES: usize = 4;
const MS_HEADER_BYTES: usize = 7;
/// What each of Microsoft's codes does to the step size, in Q8.
const MS_ADAPTATION: [i16; 16] =
    [230, 230, 230, 230, 307, 409, 512, 614, 768, 614, 512, 409, 307, 230, 230, 230];
const MS_LEAST_STEP: i32 = 16;
/// Only a damaged file gets here. The next step still fits 32 bits.
const MS_MOST_STEP: i32 = i32::MAX / 768;

#[derive(Clone, Copy, Debug)]
pub(super) enum Scheme<'a> {
    Ima,
    /// With the file's table of predictors: pairs of 16-bit weights in Q8.
    Microsoft(&'a [u8]),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Adpcm<'a> {
    pub scheme: Scheme<'a>,
    channels: usize,
    pub block_bytes: usize,
    block_frames: usize,
}

impl<'a> Adpcm<'a> {
    /// `stated_frames` to a block counts only if a block can hold them.
    pub fn new(
        scheme: Scheme<'a>,
        channels: usize,
        block_bytes: usize,
        stated_frames: usize,
    ) -> Result<Self, SoundError> {
        let mut adpcm = Self { scheme, channels, block_bytes, block_frames: usize::MAX };
        adpcm.block_frames = match adpcm.frames_in_block(block_bytes) {
            0 => return Err(SoundError::BadHeader),
            room if stated_frames == 0 => room,
            room => room.min(stated_frames),
        };
        Ok(adpcm)
    }

    pub fn with_scheme(self, scheme: Scheme) -> Adpcm {
        let Self { channels, block_bytes, block_frames, .. } = self;
        Adpcm { scheme, channels, block_bytes, block_frames }
    }

    pub fn name(&self) -> &'static str {
        match self.scheme {
            Scheme::Ima => "IMA ADPCM",
            Scheme::Microsoft(_) => "MS ADPCM",
        }
    }

    pub fn block_frames(&self) -> usize {
        self.block_frames
    }

    pub fn samples_in(&self, bytes: usize) -> usize {
        let whole = bytes / self.block_bytes * self.block_frames;
        (whole + self.frames_in_block(bytes % self.block_bytes)) * self.channels
    }

    /// The last block may be short.
    #[inline(never)]
    fn frames_in_block(&self, bytes: usize) -> usize {
        let each = bytes / self.channels;
        let frames = match self.scheme {
            Scheme::Ima => {
                let turns = if self.channels == 1 { each } else { each - each % IMA_TURN_BYTES };
                turns.checked_sub(IMA_TURN_BYTES).map(|codes| 1 + 2 * codes)
            }
            Scheme::Microsoft(_) => (bytes.checked_sub(MS_HEADER_BYTES * self.channels))
                .map(|codes| 2 + 2 * codes / self.channels),
        };
        frames.unwrap_or(0).min(self.block_frames)
    }

    pub fn decode(&self, data: &[u8], sink: &mut Sink) {
        let (mut bookmarks, mut buffer) = ([Bookmark::START; MAX_CHANNELS], [0; 256]);
        let mut samples_left = self.samples_in(data.len());
        while samples_left > 0 && !sink.is_stopped() {
            let samples = &mut buffer[..samples_left.min(256 - 256 % self.channels)];
            for (channel, bookmark) in bookmarks.iter_mut().enumerate().take(self.channels) {
                self.decode_on(data, channel, bookmark, &mut samples[channel..], self.channels);
            }
            sink.extend(samples);
            samples_left -= samples.len();
        }
    }

    pub fn decode_run(
        &self,
        data: &[u8],
        Run { channel, first_frame, out, bookmark, overlap }: Run,
    ) {
        let block_start = first_frame - first_frame % self.block_frames;
        if !(block_start..=first_frame).contains(&bookmark.frame()) {
            bookmark.frame = block_start as u32;
        }
        // What is passed over goes where the run will.
        while bookmark.frame() < first_frame && !out.is_empty() {
            let passed = out.len().min(first_frame - bookmark.frame());
            self.decode_on(data, channel, bookmark, &mut out[..passed], 1);
        }
        let (once, again) = out.split_at_mut(out.len().saturating_sub(overlap));
        self.decode_on(data, channel, bookmark, once, 1);
        self.decode_on(data, channel, &mut { *bookmark }, again, 1);
    }

    /// Decodes a channel on from its bookmark, into every `stride`th sample of `out`.
    #[inline(never)]
    fn decode_on(
        &self,
        data: &[u8],
        channel: usize,
        mark: &mut Bookmark,
        mut out: &mut [i16],
        stride: usize,
    ) {
        while !out.is_empty() {
            let (number, frame) =
                (mark.frame() / self.block_frames, mark.frame() % self.block_frames);
            let block = data.get(number * self.block_bytes..).unwrap_or_default();
            let frames = (self.block_frames - frame).min(out.len().div_ceil(stride));
            let (part, rest) = out.split_at_mut(out.len().min(frames * stride));
            let place = Place { block, channels: self.channels, channel, frame };
            match self.scheme {
                Scheme::Ima => mark.ima(place, part, stride),
                Scheme::Microsoft(predictors) => {
                    for (sample, frame) in part.iter_mut().step_by(stride).zip(frame..) {
                        *sample = mark.microsoft(Place { frame, ..place }, predictors).unwrap_or(0);
                    }
                }
            }
            (mark.frame, out) = (mark.frame.wrapping_add(frames as u32), rest);
        }
    }
}

/// One sample of a block.
#[derive(Clone, Copy)]
struct Place<'a> {
    /// With all the data after it.
    block: &'a [u8],
    channels: usize,
    channel: usize,
    frame: usize,
}

/// How far one channel has been decoded, and what the decoder remembers there.
#[derive(Clone, Copy)]
pub(crate) struct Bookmark {
    /// The next to be decoded.
    frame: u32,
    /// The latest sample, and the one before.
    history: [i16; 2],
    weights_q8: [i16; 2],
    /// For IMA, an index into its table of sizes.
    step: i32,
}

impl Bookmark {
    pub const START: Self = Self { frame: 0, history: [0; 2], weights_q8: [0; 2], step: 0 };

    fn frame(&self) -> usize {
        self.frame as usize
    }

    /// Decodes from `place` on, into every `stride`th sample of `out`.
    #[inline(never)]
    fn ima(
        &mut self,
        Place { block, channels, channel, frame }: Place,
        out: &mut [i16],
        stride: usize,
    ) {
        let turn = |index: usize| {
            let bytes =
                block.get((index * channels + channel) * IMA_TURN_BYTES..).unwrap_or_default();
            ByteOrder::Little.read(bytes, 0, bytes.len().min(IMA_TURN_BYTES)).unwrap_or(0)
        };
        let mut state = AdpcmImaState { predictor: self.history[0], step_index: self.step as u8 };
        let (mut code, mut index) = (frame.saturating_sub(1), 0);
        if let (0, Some(first)) = (frame, out.first_mut()) {
            let header = turn(0);
            state = AdpcmImaState { predictor: header as i16, step_index: (header >> 16) as u8 };
            (*first, index) = (state.predictor, stride);
        }
        // A turn has eight codes, the first in its lowest bits.
        let mut codes = turn(1 + code / 8) >> (code % 8 * 4);
        while let Some(sample) = out.get_mut(index) {
            *sample = decode_adpcm_ima(codes as u8, &mut state);
            (code, index) = (code + 1, index + stride);
            codes = if code % 8 == 0 { turn(1 + code / 8) } else { codes >> 4 };
        }
        (self.history[0], self.step) = (state.predictor, state.step_index.into());
    }

    fn microsoft(&mut self, place: Place, predictors: &[u8]) -> Option<i16> {
        let Place { block, channels, channel, frame } = place;
        let word = |bytes, offset| ByteOrder::Little.read(bytes, offset, 2).unwrap_or(0) as i16;
        let Some(code) = frame.checked_sub(2).map(|frame| frame * channels + channel) else {
            // The header has each channel's predictor, then their steps, and then two frames.
            let predictor = 4 * usize::from(*block.get(channel)?);
            let field = |index: usize| word(block, channels + 2 * (index * channels + channel));
            self.weights_q8 = [word(predictors, predictor), word(predictors, predictor + 2)];
            (self.step, self.history) = (field(0).into(), [field(1), field(2)]);
            return Some(self.history[1 - frame]);
        };
        let byte = block.get(MS_HEADER_BYTES * channels + code / 2)? << (code % 2 * 4);
        let term = |age: usize| i32::from(self.history[age]) * i32::from(self.weights_q8[age]);
        let predicted = term(0).saturating_add(term(1)) >> 8;
        let sample = predicted + i32::from(byte.cast_signed() >> 4) * self.step;
        self.history = [sample.clamp(i16::MIN.into(), i16::MAX.into()) as i16, self.history[0]];
        let step = (self.step * i32::from(MS_ADAPTATION[usize::from(byte >> 4)])) >> 8;
        self.step = step.clamp(MS_LEAST_STEP, MS_MOST_STEP);
        Some(self.history[0])
    }
}
