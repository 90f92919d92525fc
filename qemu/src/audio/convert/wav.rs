//! Writes the WAV files that go on the disk. `hound` has neither ADPCM nor loops.

use std::ops::Range;

use anyhow::{Result, anyhow};
use audio_codec_algorithms::{AdpcmImaState, encode_adpcm_ima_ms};

/// A channel's share of a block: four bytes with the first frame, then two frames to a byte.
const ADPCM_BLOCK_BYTES: usize = 256;
const ADPCM_BLOCK_FRAMES: usize = 1 + 2 * (ADPCM_BLOCK_BYTES - 4);
/// With `fact`, `smpl` and a pad byte.
const MOST_HEADER_BYTES: usize = 129;

#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Eight,
    Sixteen,
    ImaAdpcm,
}

/// All that decides a file's size.
#[derive(Clone, Copy)]
pub struct Shape {
    pub frames: usize,
    pub rate_hz: u32,
    pub channels: usize,
    pub storage: Storage,
}

impl Shape {
    /// Never less than [`write`](Self::write) gives.
    pub fn file_bytes(self) -> usize {
        let (frames, bytes) = self.block();
        MOST_HEADER_BYTES + self.frames.div_ceil(frames) * bytes
    }

    /// The frames and bytes of the least piece that can be stored.
    fn block(self) -> (usize, usize) {
        match self.storage {
            Storage::Eight => (1, self.channels),
            Storage::Sixteen => (1, 2 * self.channels),
            Storage::ImaAdpcm => (ADPCM_BLOCK_FRAMES, ADPCM_BLOCK_BYTES * self.channels),
        }
    }

    pub fn write(self, samples: &[i16], loop_frames: Range<usize>) -> Result<Vec<u8>> {
        const PCM: usize = 0x01;
        const IMA_ADPCM: usize = 0x11;
        let (tag, bits, data) = match self.storage {
            Storage::Eight => (PCM, 8, samples.iter().copied().map(nearest_byte).collect()),
            Storage::Sixteen => (PCM, 16, samples.iter().flat_map(|s| s.to_le_bytes()).collect()),
            Storage::ImaAdpcm => (IMA_ADPCM, 4, self.adpcm(samples)?),
        };
        let ((block_frames, block_bytes), rate) = (self.block(), self.rate_hz as usize);
        let rates = longs(&[rate, rate * block_bytes / block_frames]);
        let mut format =
            [words(&[tag, self.channels]), rates, words(&[block_bytes, bits])].concat();

        let mut extras = Vec::new();
        if self.storage == Storage::ImaAdpcm {
            format.extend(words(&[size_of::<u16>(), block_frames]));
            extras.extend(chunk(b"fact", &longs(&[self.frames])));
        }
        if !loop_frames.is_empty() && loop_frames != (0..self.frames) {
            const MIDDLE_C: usize = 60;
            let sampler = longs(&[0, 0, 1_000_000_000 / rate, MIDDLE_C, 0, 0, 0, 1, 0]);
            let only_loop = longs(&[0, 0, loop_frames.start, loop_frames.end - 1, 0, 0]);
            extras.extend(chunk(b"smpl", &[sampler, only_loop].concat()));
        }
        let chunks = [b"WAVE".into(), chunk(b"fmt ", &format), extras, chunk(b"data", &data)];
        Ok(chunk(b"RIFF", &chunks.concat()))
    }

    fn adpcm(self, samples: &[i16]) -> Result<Vec<u8>> {
        let (block_frames, block_bytes) = self.block();
        let mut states = vec![AdpcmImaState::new(); self.channels];
        let mut data = vec![0; self.frames.div_ceil(block_frames) * block_bytes];
        let pieces = samples.chunks(block_frames * self.channels);
        for (index, (piece, block)) in pieces.zip(data.chunks_mut(block_bytes)).enumerate() {
            let mut piece = piece.to_vec();
            piece.resize(block_frames * self.channels, 0);
            let mut encode = |piece: &[i16], states: &mut [AdpcmImaState]| {
                encode_adpcm_ima_ms(piece, states, block).map_err(|error| anyhow!("{error:?}"))
            };
            if index == 0 {
                // A rehearsal finds the step size, so that a sharp attack is not smeared.
                encode(&piece, &mut states)?;
            }
            encode(&piece, &mut states)?;
        }
        Ok(data)
    }
}

fn nearest_byte(sample: i16) -> u8 {
    (sample.saturating_add(0x80) >> 8) as u8 ^ 0x80
}

fn words(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u16).to_le_bytes()).collect()
}

fn longs(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u32).to_le_bytes()).collect()
}

fn chunk(id: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [id, &*longs(&[body.len()]), body, &[0][..body.len() % 2]].concat()
}
