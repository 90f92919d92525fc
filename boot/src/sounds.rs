//! From a name on the disk to a sound that the mixer can play.

use core::ops::ControlFlow;

use sb16::Channels;
use sb16::engine::{Engine, EngineError, Playable};
use sb16::sound::{Sound, SoundError, SoundFile};

use crate::disk::{self, Disk, Request, Streaming};
use crate::fat::Name;

/// A sound that can be played.
pub type Loaded = (Playable, SoundInfo);

/// What the screens tell of a loaded sound.
#[derive(Clone, Copy, Debug)]
pub struct SoundInfo {
    /// Its own rate.
    pub rate_hz: u32,
    /// Mono or stereo.
    pub channels: Channels,
    /// Its length.
    pub frames: usize,
    /// Whether the file marks a loop other than the whole sound played forward.
    pub has_loop_points: bool,
    /// Whether that loop is a ping-pong or backward one.
    pub needs_unrolling: bool,
    /// Of a module, a bit for each channel that ever plays.
    pub module_channels: u32,
    /// Whether it is read from the disk as it plays.
    pub is_streamed: bool,
    /// The frame that such a stream starts from.
    pub first_frame: usize,
    /// How the file stores them: `16-bit`, `IMA ADPCM`.
    pub encoding: &'static str,
    /// What to tell the user, after the file's name and a colon.
    pub warning: Option<&'static str>,
}

impl SoundInfo {
    pub(crate) fn new(file: &SoundFile) -> Self {
        Self {
            rate_hz: file.rate_hz(),
            channels: file.channels(),
            frames: file.frames(),
            has_loop_points: false,
            needs_unrolling: file.unrolled_samples() != 0,
            module_channels: 0,
            is_streamed: false,
            first_frame: 0,
            encoding: file.encoding_name(),
            warning: file.is_cut_off().then_some(CUT_OFF),
        }
    }

    /// Adds what only the loaded sound knows.
    pub(crate) fn with(mut self, sound: Option<Sound>) -> Self {
        if let Some(sound) = sound {
            self.has_loop_points = sound.unrolled().loop_points() != (0..sound.frames());
            self.module_channels = sound.module().map_or(0, |module| module.played_channels());
        }
        self
    }
}

/// Whether ping-pong and backward loops get the memory to play as marked. If not, they play forward.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unrolling {
    /// They are unrolled while there is room.
    Allowed,
    /// The same, and one has been.
    Used,
    /// One was unrolled, and then another sound found no room.
    CausedShortage,
    /// None is unrolled.
    Off,
}

/// Why a sound cannot be played. Show it after the file's name and a colon.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The file cannot be read.
    #[error(transparent)]
    Disk(#[from] disk::Error),
    /// The file is not a sound that we know.
    #[error(transparent)]
    Sound(#[from] SoundError),
    /// The sound must be decoded, and there is no room for that.
    #[error("{0}; shorten it, lower its rate or make it mono")]
    Memory(EngineError),
    /// The engine refuses it for another reason.
    #[error(transparent)]
    Engine(EngineError),
}

impl From<EngineError> for LoadError {
    fn from(error: EngineError) -> Self {
        match error {
            EngineError::OutOfMemory { .. } => Self::Memory(error),
            _ => Self::Engine(error),
        }
    }
}

/// A 386 decodes this much ADPCM in under a second.
const DECODED_AT_ONCE_BYTES: usize = 512 * 1024;
/// So short a sound may loop within one block of ADPCM, which each lap would decode again.
const TINY_SAMPLES: usize = 4096;

const CUT_OFF: &str = "the file is cut off; what there is of it will play";
const NOT_UNROLLED: &str = "too little memory to turn its loop; it will loop forward";

/// Readies the file at `path` to be played on `engine`.
///
/// `SONG.WAV` stands in for a missing `SONG.MP3`, since `sb16 image` renames what it converts.
/// The other arguments are those of a [`Request`].
pub fn load(
    disk: &dyn Disk,
    engine: &mut Engine,
    path: &str,
    unrolling: &mut Unrolling,
    streaming: Streaming,
    progress: &mut dyn FnMut(usize, usize) -> ControlFlow<()>,
) -> Result<Loaded, LoadError> {
    let mut load =
        |path: &str, unrolls| disk.load(engine, path, Request { unrolls, streaming, progress });
    let mut attempt = |unrolls| match (load(path, unrolls), converted_name(path)) {
        (Err(LoadError::Disk(disk::Error::NotFound)), Some(converted)) => load(&converted, unrolls),
        (loaded, _) => loaded,
    };
    let plays_once = matches!(streaming, Streaming::From(_));
    if *unrolling != Unrolling::Off && !plays_once {
        match attempt(true) {
            Err(LoadError::Memory(_)) => {}
            loaded @ Ok((_, SoundInfo { needs_unrolling: true, .. })) => {
                *unrolling = Unrolling::Used;
                return loaded;
            }
            loaded => return loaded,
        }
    }
    let loaded = attempt(false);
    if matches!(loaded, Err(LoadError::Memory(_))) && *unrolling == Unrolling::Used {
        *unrolling = Unrolling::CausedShortage;
    }
    let (sound, info) = loaded?;
    let warning = (info.needs_unrolling && !plays_once).then_some(NOT_UNROLLED).or(info.warning);
    Ok((sound, SoundInfo { warning, ..info }))
}

/// Does the work of [`Disk::load`] for a file that is in memory. It plays where it lies, if it can.
#[inline]
pub fn load_bytes(
    bytes: &'static [u8],
    engine: &mut Engine,
    request: Request,
) -> Result<Loaded, LoadError> {
    let file = SoundFile::parse(bytes)?;
    let samples = samples_needed(&file, file.frames(), engine.used_bytes(), request.unrolls);
    let info = SoundInfo::new(&file);
    let id = match file.in_place() {
        Some(sound) if samples == 0 => return Ok((sound.into(), info.with(Some(sound)))),
        None if samples == 0 && file.plays_where_it_lies() => engine.load_in_place(file)?,
        _ => engine
            .load_with(samples, |memory| Ok::<_, LoadError>(decode(&file, memory, request)?))?,
    };
    Ok((id.into(), info.with(engine.sound(id))))
}

/// The memory that `file` is to take besides itself, if it is not to play where it lies.
///
/// Short sounds are decoded at once, as many voices may play them. The rest are decoded as they play.
pub(crate) fn samples_needed(
    file: &SoundFile,
    frames: usize,
    used_bytes: usize,
    unrolls: bool,
) -> usize {
    let unrolled = if unrolls { file.unrolled_samples() } else { 0 };
    if file.in_place().is_some() || file.is_module() {
        return unrolled;
    }
    let decoded = frames.saturating_mul(file.channels().count());
    let is_short = unrolls
        && decoded <= (DECODED_AT_ONCE_BYTES.saturating_sub(used_bytes) / 2).max(TINY_SAMPLES);
    if is_short || unrolled != 0 || !file.plays_where_it_lies() {
        decoded.saturating_add(unrolled)
    } else {
        0
    }
}

/// Puts what cannot play from the file into `memory`, which is [as long as needed](samples_needed).
pub(crate) fn decode<'m>(
    file: &SoundFile<'m>,
    memory: &'m mut [i16],
    request: Request,
) -> Result<Sound<'m>, SoundError> {
    let samples = if file.in_place().is_some() { 0 } else { file.decoded_samples() };
    let (plain, unrolled) = memory.split_at_mut(samples);
    let sound = match file.in_place() {
        Some(sound) => sound,
        None => file.decode_reporting(plain, &mut |done| (request.progress)(done, samples))?,
    };
    if unrolled.is_empty() { Ok(sound) } else { file.unroll(sound, unrolled) }
}

/// What `sb16 image` would call the file at `path` once it had converted it.
pub fn converted_name(path: &str) -> Option<Name> {
    let split = path.rsplit_once('.').filter(|(_, extension)| !extension.contains(['/', '\\']));
    let mut name = Name::try_from(split.map_or(path, |(stem, _)| stem)).ok()?;
    name.push_str(".WAV").ok()?;
    Some(name)
}
