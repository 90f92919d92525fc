//! Finds the files that a scene names.

use std::path::Path;

use anyhow::{Context, Result};

use crate::audio::convert::{is_wav, wav_name};
use crate::host::file::{self, File, same_name};
use crate::host::input;

/// The file that `scene` calls `name`, from `given` or else from the scene's folder.
pub fn file(scene: &Path, given: &[File], name: &str) -> Result<Option<File>> {
    let path = name.replace('\\', "/");
    let path = path.trim_start_matches("./");
    if let Some(file) = file::find(given, path) {
        return Ok(Some(file.clone()));
    }
    let bytes = input::read_if_there(&scene.with_file_name(path))?;
    Ok(bytes.map(|bytes| File { name: path.into(), bytes }))
}

/// As [`file()`], but `SONG.WAV` answers for a missing `SONG.MP3`, as on the floppy, and a
/// given `SONG.MP3` for the `SONG.WAV` that it will become.
pub fn sound(scene: &Path, given: &[File], name: &str) -> Result<File> {
    for name in [name, &wav_name(name)] {
        if let Some(file) = file(scene, given, name)? {
            return Ok(file);
        }
    }
    let becomes_it = |file: &&File| is_wav(file) && same_name(&wav_name(&file.name), name);
    let found = given.iter().find(becomes_it).cloned();
    found.with_context(|| input::absence(&scene.with_file_name(name)))
}
