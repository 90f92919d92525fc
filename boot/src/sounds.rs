//! From a name on the disk to a sound that the mixer can play.

use sb16::sound::{Sound, SoundError, Wav};

use crate::arena::{Arena, OutOfMemory};
use crate::fat::{self, Volume};

/// Why a sound cannot be played.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The file cannot be read.
    #[error(transparent)]
    Disk(#[from] fat::Error),
    /// The file is not a sound that we know.
    #[error(transparent)]
    Sound(#[from] SoundError),
    /// The sound must be decoded, and there is no room for that.
    #[error("{0}; as 8- or 16-bit PCM it would need none")]
    Memory(#[from] OutOfMemory),
}

/// Plays the file at `path` where it lies if it can, and otherwise decodes it into `arena`.
pub fn load<'a>(
    volume: &Volume<'a>,
    arena: &mut Arena<'a>,
    path: &str,
) -> Result<Sound<'a>, LoadError> {
    let wav = Wav::parse(volume.read(path)?)?;
    match wav.in_place() {
        Some(sound) => Ok(sound),
        None => Ok(wav.decode(arena.take(wav.decoded_samples())?)?),
    }
}
