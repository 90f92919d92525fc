//! Sounds from a disk that is not in memory: read into the engine, or streamed if they are long.

use core::ops::Range;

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

/// Loads `file`, and says whether it is streamed.
pub fn load<F: File>(
    mut file: F,
    engine: &mut Engine,
    request: Request,
) -> Result<(SoundId, SoundInfo, bool), LoadError> {
    let Request { unrolls, streaming, progress } = request;
    let wav = read_headers(&mut file, engine)?;
    let mut refusal = None;
    let (is_welcome, is_long) = (streaming == Streaming::Welcome, file.bytes() > LONG_BYTES);
    let may_stream = is_welcome || is_long && streaming == Streaming::AsLastResort;
    if !(wav.is_some() && is_welcome && is_long) {
        // A right guess saves reading the file twice.
        let decoded = wav
            .as_ref()
            .filter(|wav| !is_plain(wav))
            .map_or(0, |wav| wav.frames().saturating_mul(wav.piece(&[]).channels().count()));
        match read_whole(&mut file, engine, decoded, Request { unrolls, streaming, progress }) {
            Err(error @ LoadError::Memory(_)) if may_stream && !unrolls => refusal = Some(error),
            loaded => return loaded.map(|(id, info)| (id, info, false)),
        }
    }
    let Some(stream) = wav.and_then(|wav| Stream::new(file, wav)) else {
        return Err(refusal.unwrap_or(Error::Dos("it is too long for memory").into()));
    };
    let format = stream.wav.piece(&[]);
    let info = SoundInfo::new(&format, Sound::from_i16(&[], format.rate_hz(), format.channels()));
    let warning = (!is_welcome).then_some(PLAYS_ONCE).or(info.warning);
    let info = SoundInfo { frames: stream.wav.frames(), warning, ..info };
    Ok((engine.load_stream(info.rate_hz, info.channels, stream)?, info, true))
}

/// Whether the mixer plays its samples as they are.
fn is_plain(wav: &LongWav) -> bool {
    wav.piece(bytemuck::cast_slice(&[0_i16; 2])).in_place().is_some()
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
    let (bytes, mut info) = (file.bytes(), SoundInfo::NONE);
    loop {
        let room = samples;
        let loaded = engine.load_with(bytes.div_ceil(2).saturating_add(room), |memory| {
            let (copy, spare) = memory.split_at_mut(bytes.div_ceil(2));
            let copy = &mut bytemuck::cast_slice_mut(copy)[..bytes];
            for (done, part) in (0..).step_by(READ_BYTES).zip(copy.chunks_mut(READ_BYTES)) {
                if progress(done, bytes).is_break() {
                    return Err(SoundError::Stopped.into());
                }
                file.read_at(done, part)?;
            }
            let parsed = SoundFile::parse(copy)?;
            samples = sounds::samples_needed(&parsed, unrolls);
            let too_big = SoundError::TooBig { needed: samples, available: room };
            let spare = spare.get_mut(..samples).ok_or(too_big)?;
            let sound = sounds::decode(&parsed, spare, Request { unrolls, streaming, progress })?;
            info = SoundInfo::new(&parsed, sound);
            Ok::<_, LoadError>(sound)
        });
        if samples <= room || loaded.is_ok() {
            return Ok((loaded?, info));
        }
    }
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
