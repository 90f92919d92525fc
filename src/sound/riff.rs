//! The chunks of a RIFF WAVE file, as programs really write them.

use super::SoundError;

const FILE_HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;
/// A program that writes to a pipe cannot know the size, and puts one of about 2 or 4 GB.
const STREAMED_SIZE: u32 = 0x7FFF_0000;
/// Chunks that are recognised even when the pad byte before them was left out.
const COMMON_IDS: [&[u8]; 6] = [b"fmt ", b"data", b"smpl", b"fact", b"cue ", b"LIST"];

/// Other kinds of sound file, by how they begin.
const OTHER_FILES: [(&[u8], &str); 12] = [
    (b"RIFX", "big-endian WAV (RIFX)"),
    (b"RF64", "RF64"),
    (b"Creative Voice File", "Creative VOC"),
    (b"ID3", "MP3"),
    (b"\xFF\xFB", "MP3"),
    (b"\xFF\xF3", "MP3"),
    (b"\xFF\xE3", "MP3"),
    (b"OggS", "Ogg"),
    (b"fLaC", "FLAC"),
    (b"FORM", "AIFF"),
    (b".snd", "Sun AU"),
    (b"MThd", "MIDI"),
];

pub(super) struct Chunk<'a> {
    id: &'a [u8],
    /// As much of the contents as the file holds.
    pub body: &'a [u8],
    pub is_cut_off: bool,
}

#[derive(Clone)]
pub(super) struct Chunks<'a> {
    rest: &'a [u8],
    /// What the file header says is left. Too often wrong to end the walk.
    declared_rest: usize,
}

impl<'a> Chunks<'a> {
    pub fn of(file: &'a [u8]) -> Result<Self, SoundError> {
        match file.split_first_chunk::<FILE_HEADER_BYTES>() {
            Some((header, rest)) if header.starts_with(b"RIFF") && header.ends_with(b"WAVE") => {
                let size = u32_at(header, 4).unwrap_or(0) as usize;
                Ok(Self { rest, declared_rest: size.saturating_sub(b"WAVE".len()) })
            }
            _ if file.is_empty() => Err(SoundError::Empty),
            _ => Err(OTHER_FILES
                .iter()
                .find(|(start, _)| file.starts_with(start))
                .map_or(SoundError::NotWav, |(_, name)| SoundError::Unsupported(name))),
        }
    }

    /// The first chunk called `id`.
    pub fn get(&self, id: &'static str) -> Result<Chunk<'a>, SoundError> {
        self.clone().find(|chunk| chunk.id == id.as_bytes()).ok_or(SoundError::MissingChunk(id))
    }

    fn take_bytes(&mut self, at_most: usize) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(at_most.min(self.rest.len()));
        self.rest = rest;
        self.declared_rest = self.declared_rest.saturating_sub(taken.len());
        taken
    }
}

impl<'a> Iterator for Chunks<'a> {
    type Item = Chunk<'a>;

    fn next(&mut self) -> Option<Chunk<'a>> {
        let header = self.take_bytes(CHUNK_HEADER_BYTES);
        let (id, size) = (header.get(..4)?, u32_at(header, 4)?);

        // A recorder that was killed never went back to fill in either size.
        let unfinished = id == b"data" && size == 0 && self.declared_rest == 0;
        let streamed = unfinished || size >= STREAMED_SIZE;
        let body = self.take_bytes(if unfinished { usize::MAX } else { size as usize });

        if size % 2 == 1 && !COMMON_IDS.iter().any(|id| self.rest.starts_with(id)) {
            self.take_bytes(1);
        }
        Some(Chunk { id, body, is_cut_off: !streamed && body.len() < size as usize })
    }
}

pub(super) fn u16_at(bytes: &[u8], offset: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

pub(super) fn u32_at(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}
