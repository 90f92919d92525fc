//! IMA and Microsoft ADPCM: four bits a sample, in blocks that each start afresh.

use audio_codec_algorithms::{AdpcmImaState, decode_adpcm_ima};

use super::SoundError;
use super::fold::MAX_CHANNELS;
use super::sample::ByteOrder;
use super::sink::Sink;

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
        let mut states = [Channel::default(); MAX_CHANNELS];
        for block in data.chunks(self.block_bytes) {
            for frame in 0..self.frames_in_block(block.len()) {
                if sink.is_stopped() {
                    return;
                }
                for (channel, state) in states.iter_mut().enumerate().take(self.channels) {
                    let place = Place { block, channels: self.channels, channel, frame };
                    let sample = match self.scheme {
                        Scheme::Ima => state.ima(place),
                        Scheme::Microsoft(predictors) => state.microsoft(place, predictors),
                    };
                    sink.push(sample.unwrap_or(0));
                }
            }
        }
    }
}

/// One sample of a block.
#[derive(Clone, Copy)]
struct Place<'a> {
    block: &'a [u8],
    channels: usize,
    channel: usize,
    frame: usize,
}

/// What a decoder remembers of one channel.
#[derive(Clone, Copy, Default)]
struct Channel {
    /// The latest sample, and the one before.
    history: [i16; 2],
    weights_q8: [i16; 2],
    /// For IMA, an index into its table of sizes.
    step: i32,
}

impl Channel {
    #[inline(never)]
    fn ima(&mut self, Place { block, channels, channel, frame }: Place) -> Option<i16> {
        let turn = |index: usize| block.get((index * channels + channel) * IMA_TURN_BYTES..);
        let mut state = AdpcmImaState { predictor: self.history[0], step_index: self.step as u8 };
        if let Some(code) = frame.checked_sub(1) {
            let byte = turn(1 + code / 8)?.get(code % 8 / 2)?;
            decode_adpcm_ima(byte >> (code % 2 * 4), &mut state);
        } else {
            let &[low, high, step_index] = turn(0)?.first_chunk()?;
            state = AdpcmImaState { predictor: i16::from_le_bytes([low, high]), step_index };
        }
        (self.history[0], self.step) = (state.predictor, state.step_index.into());
        Some(state.predictor)
    }

    #[inline(never)]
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
