//! A scene's errors and warnings, for the editor.

use alloc::{format, string::String, vec::Vec};
use core::ops::ControlFlow;

use sb16::sound::{Sound, SoundError, SoundFile};
use sb16::spatial::{Plugins, Registry};
use sb16_boot::context::split_path;
use sb16_boot::disk::{Disk, Error};
use sb16_boot::sounds::{LoadError, converted_name};

use crate::disk::PageDisk;

/// A file with more is probably not a scene.
const MAX_ERRORS: usize = 100;
/// Of one decoded sound: 25 minutes of CD audio.
const MAX_SAMPLES: usize = 128 << 20;

/// What is wrong with a scene, in the order of its lines. Each is worded `line 3: ` and its cause.
pub struct Faults {
    /// These keep it from playing.
    pub errors: Vec<String>,
    /// These do not.
    pub warnings: Vec<String>,
}

/// Keeps each file's sound. A check wants sounds that last for ever, so each is made only once.
#[derive(Default)]
pub struct Checker {
    sounds: Vec<(&'static [u8], Sound<'static>)>,
}

impl Checker {
    pub fn check(&mut self, disk: &PageDisk, path: &str, plugins: Plugins) -> Faults {
        let load = |name: &str| {
            // Where the screens look: beside the scene and then at the top, also as a converted WAV.
            let places = [format!("{}{name}", split_path(path).0), name.into()];
            let mut paths = places.iter().flat_map(|place| {
                [Some(place.clone()), converted_name(place).map(|it| it.as_str().into())]
            });
            let found = paths.find_map(|path| path.filter(|path| disk.has(path)));
            self.sound(disk.read(&found.ok_or(Error::NotFound)?)?)
        };
        let mut errors = Vec::new();
        let text = disk.read(path).unwrap_or_default();
        let warnings = sb16::scene::check(text, &Registry::BUILT_IN, plugins, load, |error| {
            errors.push((error.line(), format!("{error}")));
            if errors.len() < MAX_ERRORS {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        let warnings = warnings.map(|warning| format!("{warning}")).collect();
        errors.sort_unstable();
        Faults { errors: errors.into_iter().map(|(_, text)| text).collect(), warnings }
    }

    fn sound(&mut self, bytes: &'static [u8]) -> Result<Sound<'static>, LoadError> {
        if let Some(&(_, sound)) = self.sounds.iter().find(|known| core::ptr::eq(known.0, bytes)) {
            return Ok(sound);
        }
        let file = SoundFile::parse(bytes)?;
        let decoded = if file.in_place().is_some() { 0 } else { file.decoded_samples() };
        let needed = decoded.saturating_add(file.unrolled_samples());
        if needed > MAX_SAMPLES {
            return Err(SoundError::TooBig { needed, available: MAX_SAMPLES }.into());
        }
        let sound = file.leak()?;
        self.sounds.push((bytes, sound));
        Ok(sound)
    }
}
