//! Sounds for the mixer, which wants them to outlive any interrupt.

use std::sync::{LazyLock, Mutex, PoisonError};

use anyhow::Result;
use sb16::sound::{Sound, SoundFile};

use super::Budget;

/// Every file that has been loaded, and its sound. Their memory is never given back, so all scenes
/// share them and one budget.
static LOADED: LazyLock<Mutex<Loaded>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Loaded {
    sounds: Vec<(&'static [u8], Sound<'static>)>,
    budget: Budget,
}

/// The sound of a module, or of a WAV or VOC file with its loop unrolled.
pub fn playable(bytes: Vec<u8>) -> Result<Sound<'static>> {
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    let Loaded { sounds, budget } = &mut *loaded;
    if let Some(&(_, sound)) = sounds.iter().find(|(file, _)| *file == bytes) {
        return Ok(sound);
    }
    budget.spend(&sounds.len().to_string(), &bytes)?;
    let bytes = &*bytes.leak();
    let sound = SoundFile::parse(bytes)?.leak()?;
    sounds.push((bytes, sound));
    Ok(sound)
}
