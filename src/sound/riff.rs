//! The chunks of a RIFF, RIFX or RF64 file, as programs really write them.

use super::sample::ByteOrder;
use super::{SoundError, tags};

const FILE_HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;
/// A program that writes to a pipe cannot know the size, and puts one of about 2 or 4 GB.
const STREAMED_SIZE: u32 = 0x7FFF_0000;
/// Chunks that are recognised even when the pad byte before them was left out.
const COMMON_IDS: [[u8; 4]; 6] = [*b"fmt ", *b"data", *b"smpl", *b"fact", *b"cue ", *b"LIST"];

#[derive(Clone, Copy)]
pub(super) struct Chunk<'a> {
    id: &'a [u8],
    /// As much of the contents as the file holds.
    pub body: &'a [u8],
    pub order: ByteOrder,
    /// Its size, if its writer knew that.
    pub stated_bytes: Option<usize>,
}

impl Chunk<'_> {
    pub fn u16_at(&self, offset: usize) -> Option<u16> {
        self.order.read(self.body, offset, 2).map(|word| word as u16)
    }

    pub fn u32_at(&self, offset: usize) -> Option<u32> {
        self.order.read(self.body, offset, 4)
    }
}

#[derive(Clone)]
pub(super) struct Chunks<'a> {
    rest: &'a [u8],
    order: ByteOrder,
    /// What the file header says is left. Too often wrong to end the walk.
    declared_rest: usize,
    /// The size of the data, if a `ds64` chunk has given it.
    rf64_size: Option<u32>,
}

impl<'a> Chunks<'a> {
    pub fn of(file: &'a [u8]) -> Result<Self, SoundError> {
        let (header, rest) =
            file.split_first_chunk::<FILE_HEADER_BYTES>().ok_or(SoundError::UnknownKind)?;
        let order = match &header[..4] {
            b"RIFF" | b"RF64" | b"BW64" => ByteOrder::Little,
            b"RIFX" => ByteOrder::Big,
            _ => return Err(SoundError::UnknownKind),
        };
        let size = order.read(header, 4, 4).unwrap_or(0) as usize;
        Ok(Self { rest, order, declared_rest: size.saturating_sub(b"WAVE".len()), rf64_size: None })
    }

    /// The first chunk called `id`.
    #[inline(never)]
    pub fn get(&self, id: &'static str) -> Result<Chunk<'a>, SoundError> {
        self.clone().find(|chunk| chunk.id == id.as_bytes()).ok_or(SoundError::MissingChunk(id))
    }

    #[inline(never)]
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
        let (id, mut size) = (header.get(..4)?, self.order.read(header, 4, 4)?);
        if id == b"data" && size == u32::MAX {
            size = self.rf64_size.unwrap_or(size);
        }

        // A recorder that was killed never went back to fill in either size.
        let unfinished = id == b"data" && size == 0 && self.declared_rest == 0;
        let streamed = unfinished || size >= STREAMED_SIZE;
        let body = self.take_bytes(if unfinished { usize::MAX } else { size as usize });
        let body = if streamed { tags::before_id3v1(body) } else { body };
        let stated_bytes = (!streamed).then_some(size as usize);
        let chunk = Chunk { id, body, order: self.order, stated_bytes };

        // Its sizes have 64 bits, and are 0 from a pipe.
        if id == b"ds64" && chunk.u32_at(0) != Some(0) && chunk.u32_at(12) == Some(0) {
            self.rf64_size = chunk.u32_at(8);
        }
        if size % 2 == 1 && !COMMON_IDS.iter().any(|id| self.rest.starts_with(id)) {
            self.take_bytes(1);
        }
        Some(chunk)
    }
}
