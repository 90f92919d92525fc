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
    /// How the file stores them: `16-bit`, `IMA ADPCM`.
    pub encoding: &'static str,
    /// What to tell the user, after the file's name and a colon.
    pub warning: Option<&'static str>,
}

impl SoundInfo {
    pub(crate) const NONE: Self = Self {
        rate_hz: 0,
        channels: Channels::Mono,
        frames: 0,
        has_loop_points: false,
        needs_unrolling: false,
        encoding: "",
        warning: None,
    };

    pub(crate) fn new(file: &SoundFile, sound: Sound) -> Self {
        Self {
            rate_hz: sound.rate_hz(),
            channels: sound.channels(),
            frames: sound.frames(),
            has_loop_points: sound.unrolled().loop_points() != (0..sound.frames()),
            needs_unrolling: file.unrolled_samples() != 0,
            encoding: file.encoding_name(),
            warning: file.is_cut_off().then_some(CUT_OFF),
        }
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
    if *unrolling != Unrolling::Off {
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
    let warning = info.needs_unrolling.then_some(NOT_UNROLLED).or(info.warning);
    Ok((sound, SoundInfo { warning, ..info }))
}

/// The memory that `file` needs besides itself.
pub(crate) fn samples_needed(file: &SoundFile, unrolls: bool) -> usize {
    let decoded = if file.in_place().is_some() { 0 } else { file.decoded_samples() };
    decoded.saturating_add(if unrolls { file.unrolled_samples() } else { 0 })
}

/// Puts what cannot play from the file into `memory`, which is [as long as needed](samples_needed).
pub(crate) fn decode<'m>(
    file: &SoundFile<'m>,
    memory: &'m mut [i16],
    request: Request,
) -> Result<Sound<'m>, SoundError> {
    let samples = samples_needed(file, false);
    let (plain, unrolled) = memory.split_at_mut(samples);
    let sound = match file.in_place() {
        Some(sound) => sound,
        None => file.decode_reporting(plain, &mut |done| (request.progress)(done, samples))?,
    };
    if unrolled.is_empty() { Ok(sound) } else { file.unroll(sound, unrolled) }
}

fn converted_name(path: &str) -> Option<Name> {
    let split = path.rsplit_once('.').filter(|(_, extension)| !extension.contains(['/', '\\']));
    let mut name = Name::try_from(split.map_or(path, |(stem, _)| stem)).ok()?;
    name.push_str(".WAV").ok()?;
    Some(name)
}
