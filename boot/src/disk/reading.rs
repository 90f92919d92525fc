//! Sounds from a disk that is not in memory: read into the engine, or streamed if they are long.

use core::ops::{ControlFlow, Range};

use sb16::Channels;
use sb16::engine::{Engine, SoundId};
use sb16::sound::{LongWav, Samples, Sound, SoundError, SoundFile};

use super::{Error, Request, Streaming};
use crate::sounds::{self, LoadError, SoundInfo};

/// A longer file is slow to load. A floppy holds less, and is too slow to stream from.
const LONG_BYTES: usize = 1440 * 1024;
/// Between two reports of progress.
const READ_BYTES: usize = 16 * 1024;
/// Enough for the headers of nearly every file.
const HEAD_BYTES: usize = 2048;

/// A stream reads up to this much at a time: 46 ms of a CD.
const PIECE_WORDS: usize = 4 * 1024;
/// The length of a stream's buffer: a piece, and what ADPCM makes of it.
pub const BUFFER_WORDS: usize = 5 * PIECE_WORDS;

const PLAYS_ONCE: &str = "too long for memory, so it is read as it plays, and can play only once";

/// An open file.
pub trait File: Send + 'static {
    /// Memory outside the engine's, of [`BUFFER_WORDS`].
    type Buffer: AsMut<[i16]> + Send;

    /// Gives that, if there is any.
    fn buffer() -> Option<Self::Buffer>;
    /// Its length.
    fn bytes(&self) -> usize;
    /// Fills all of `into`.
    fn read_at(&mut self, offset: usize, into: &mut [u8]) -> Result<(), Error>;
}

/// Readies `file` to be played on `engine`.
pub fn load<F: File>(
    mut file: F,
    engine: &mut Engine,
    request: Request,
) -> Result<(SoundId, SoundInfo), LoadError> {
    let Request { unrolls, streaming, .. } = request;
    let (wav, is_long) = (read_headers(&mut file, engine)?, file.bytes() > LONG_BYTES);
    let first_frame = if let Streaming::From(frame) = streaming { Some(frame) } else { None };
    let may_stream = first_frame.is_some() || is_long && streaming == Streaming::AsLastResort;
    let mut refusal = None;
    if !(wav.is_some() && first_frame.is_some() && is_long) {
        // A right guess saves reading the file twice.
        let guess = wav.as_ref().map_or(0, |wav| {
            let format = wav.piece(bytemuck::cast_slice(&[0_i16; 2]));
            sounds::samples_needed(&format, wav.frames(), engine.used_bytes(), unrolls)
        });
        match read_whole(&mut file, engine, guess, request) {
            Err(error @ LoadError::Memory(_)) if may_stream && !unrolls => refusal = Some(error),
            loaded => return loaded,
        }
    }
    let Some(mut stream) = wav.and_then(|wav| Stream::new(file, wav)) else {
        return Err(refusal.unwrap_or(Error::Dos("it is too long for memory").into()));
    };
    let mut info = SoundInfo::new(&stream.wav.piece(&[]));
    info.warning = first_frame.is_none().then_some(PLAYS_ONCE).or(info.warning);
    (info.frames, info.is_streamed) = (stream.wav.frames(), true);
    info.first_frame = stream.skip_towards(first_frame.unwrap_or(0));
    Ok((engine.load_stream(info.rate_hz, info.channels, stream)?, info))
}

/// Gives `None` for any other kind of file, and for a bad one that is short enough to be read whole.
fn read_headers(file: &mut impl File, engine: &mut Engine) -> Result<Option<LongWav>, LoadError> {
    let (mut head_bytes, mut parsed) = (HEAD_BYTES, Err(SoundError::Empty));
    loop {
        let bytes = head_bytes.min(file.bytes());
        let scratch = engine.load_with(bytes.div_ceil(2), |memory| {
            let head = &mut bytemuck::cast_slice_mut(memory)[..bytes];
            file.read_at(0, head)?;
            parsed = LongWav::parse(head, file.bytes());
            if parsed.as_ref().is_err_and(|error| *error == SoundError::UnknownKind)
                && let Err(named @ (SoundError::NeedsConverting(_) | SoundError::Unsupported(_))) =
                    SoundFile::parse(head)
            {
                parsed = Err(named);
            }
            Ok::<_, LoadError>(Sound::from_i16(&[], 8000, Channels::Mono))
        });
        let had_room = match scratch.map(|scratch| engine.unload(scratch)) {
            Err(LoadError::Memory(_)) if head_bytes > HEAD_BYTES => false,
            read => read.map(|()| true)?,
        };
        // A picture or a tag may come before the samples.
        let may_come_later = had_room && bytes < file.bytes() && head_bytes < 256 * HEAD_BYTES;
        match parsed {
            Ok(wav) => return Ok(Some(wav)),
            Err(SoundError::MissingChunk(_) | SoundError::NeedsConverting("MP3"))
                if may_come_later =>
            {
                head_bytes *= 4;
            }
            Err(SoundError::UnknownKind) => return Ok(None),
            Err(_) if file.bytes() <= LONG_BYTES => return Ok(None),
            Err(error) => return Err(error.into()),
        }
    }
}

/// Reads the file into the engine, with room for `samples` after it, or more if it needs that.
fn read_whole(
    file: &mut impl File,
    engine: &mut Engine,
    mut samples: usize,
    request: Request,
) -> Result<(SoundId, SoundInfo), LoadError> {
    let Request { unrolls, streaming, progress } = request;
    let (bytes, used_bytes, mut info) = (file.bytes(), engine.used_bytes(), None);
    loop {
        let room = samples;
        let too_small = SoundError::TooBig { needed: room + 1, available: room };
        let mut needs_no_more = |parsed: &SoundFile| {
            samples = sounds::samples_needed(parsed, parsed.frames(), used_bytes, unrolls);
            info = Some(SoundInfo::new(parsed));
            if samples <= room { Ok(samples) } else { Err(too_small) }
        };
        let loaded = if room == 0 {
            engine.load_encoded_with(bytes, |copy| {
                let parsed = read_and_parse(file, copy, progress)?;
                Ok(needs_no_more(&parsed).map(|_| parsed)?)
            })
        } else {
            engine.load_with(bytes.div_ceil(2).saturating_add(room), |memory| {
                let (copy, spare) = memory.split_at_mut(bytes.div_ceil(2));
                let parsed =
                    read_and_parse(file, &mut bytemuck::cast_slice_mut(copy)[..bytes], progress)?;
                // A guess may have been more than the file would ask for, and is then all used.
                let needed = needs_no_more(&parsed)?;
                let needed = if needed == 0 && parsed.in_place().is_none() {
                    parsed.decoded_samples()
                } else {
                    needed
                };
                let spare = spare.get_mut(..needed).ok_or(too_small)?;
                Ok::<_, LoadError>(sounds::decode(
                    &parsed,
                    spare,
                    Request { unrolls, streaming, progress },
                )?)
            })
        };
        if samples <= room {
            let id = loaded?;
            return Ok((id, info.ok_or(SoundError::Empty)?.with(engine.sound(id))));
        }
    }
}

fn read_and_parse<'c>(
    file: &mut impl File,
    copy: &'c mut [u8],
    progress: &mut dyn FnMut(usize, usize) -> ControlFlow<()>,
) -> Result<SoundFile<'c>, LoadError> {
    let bytes = copy.len();
    for (done, part) in (0..).step_by(READ_BYTES).zip(copy.chunks_mut(READ_BYTES)) {
        if progress(done, bytes).is_break() {
            return Err(SoundError::Stopped.into());
        }
        file.read_at(done, part)?;
    }
    Ok(SoundFile::parse(copy)?)
}

/// The samples of a WAV file. It ends early if the file cannot be read.
struct Stream<F: File> {
    file: F,
    wav: LongWav,
    buffer: F::Buffer,
    piece_bytes: usize,
    /// The part of the file that is still to be read.
    unread: Range<usize>,
    /// The part of the buffer that is still to be played.
    unplayed: Range<usize>,
}

impl<F: File> Stream<F> {
    fn new(file: F, wav: LongWav) -> Option<Self> {
        let blocks = Some(2 * PIECE_WORDS / wav.block_bytes()).filter(|&blocks| blocks > 0)?;
        let (piece_bytes, unread) = (blocks * wav.block_bytes(), wav.data());
        Some(Self { file, wav, buffer: F::buffer()?, piece_bytes, unread, unplayed: 0..0 })
    }

    /// Goes to the block that holds `frame`, and gives that block's first frame.
    fn skip_towards(&mut self, frame: usize) -> usize {
        let block_frames = self.wav.frames_in(self.wav.block_bytes()).max(1);
        let blocks = frame.min(self.wav.frames()) / block_frames;
        self.unread.start += blocks * self.wav.block_bytes();
        blocks * block_frames
    }

    #[inline(never)]
    fn read_piece(&mut self) -> Option<usize> {
        let (piece, decoded) = self.buffer.as_mut().split_at_mut(PIECE_WORDS);
        let bytes = &mut bytemuck::cast_slice_mut(piece)[..self.piece_bytes.min(self.unread.len())];
        self.file.read_at(self.unread.start, bytes).ok()?;
        self.unread.start += bytes.len();
        let file = self.wav.piece(bytes);
        let start = match file.in_place().map(|sound| sound.samples()) {
            Some(Samples::I16(_)) => 0,
            _ => file.decode(decoded).map(|_| PIECE_WORDS).ok()?,
        };
        self.unplayed = start..start + file.decoded_samples();
        self.unplayed.next()
    }
}

impl<F: File> Iterator for Stream<F> {
    type Item = i16;

    #[inline(always)]
    fn next(&mut self) -> Option<i16> {
        let index = self.unplayed.next().or_else(|| self.read_piece())?;
        self.buffer.as_mut().get(index).copied()
    }
}
