//! Finds and reads the user's files, the way DOS would: letter case never matters.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::convert::{is_wav, wav_name};
use crate::floppy::File;

/// The largest file that is read: 25 minutes of CD audio.
const MAX_MEGABYTES: u64 = 256;

/// Whether two file names mean the same file on a FAT disk.
pub fn same_name(a: &str, b: &str) -> bool {
    let fold = |name: &str| name.to_uppercase().replace('\\', "/");
    fold(a) == fold(b)
}

/// The one of `files` that is called `name`.
pub fn find<'a>(files: &'a [File], name: &str) -> Option<&'a File> {
    files.iter().find(|file| same_name(&file.name, name))
}

/// The last part of `path`.
pub fn file_name(path: &Path) -> Result<&str> {
    let name = path.file_name().and_then(|name| name.to_str());
    name.with_context(|| format!("{} is not the name of a file", path.display()))
}

/// Reads the file at `path`, in whatever letter case its name is.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let read = || load(locate(path)?.with_context(|| absence(path))?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// The file that `scene` calls `name`, from `given` or else from the scene's folder.
pub fn find_for_scene(scene: &Path, given: &[File], name: &str) -> Result<Option<File>> {
    let path = name.replace('\\', "/");
    let path = path.trim_start_matches("./");
    if let Some(file) = find(given, path) {
        return Ok(Some(file.clone()));
    }
    let found = locate(&scene.with_file_name(path))?;
    found.map(|found| Ok(File { name: path.into(), bytes: load(found)? })).transpose()
}

/// As [`find_for_scene`], but `SONG.WAV` answers for a missing `SONG.MP3`, as on the floppy, and a
/// given `SONG.MP3` for the `SONG.WAV` that it will become.
pub fn find_sound(scene: &Path, given: &[File], name: &str) -> Result<File> {
    for name in [name, &wav_name(name)] {
        if let Some(file) = find_for_scene(scene, given, name)? {
            return Ok(file);
        }
    }
    let becomes_it = |file: &&File| is_wav(file) && same_name(&wav_name(&file.name), name);
    let found = given.iter().find(becomes_it).cloned();
    found.with_context(|| absence(&scene.with_file_name(name)))
}

fn absence(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let (name, folder) = (path.file_name().unwrap_or_default(), path.parent().unwrap_or(&path));
    format!("there is no {} in {}", name.display(), folder.display())
}

fn locate(path: &Path) -> Result<Option<PathBuf>> {
    if path.exists() {
        return Ok(Some(path.into()));
    }
    let name = file_name(path)?;
    let path = std::path::absolute(path)?;
    let Some(folder) = locate(path.parent().context("no such folder")?)? else { return Ok(None) };
    let mut matches = Vec::new();
    for entry in fs::read_dir(&folder)? {
        let found = entry?.file_name().to_string_lossy().into_owned();
        matches.extend(same_name(&found, name).then_some(found));
    }
    matches.sort();
    ensure!(matches.len() < 2, "it could be {}", matches.join(" or "));
    Ok(matches.first().map(|only| folder.join(only)))
}

fn load(path: PathBuf) -> Result<Vec<u8>> {
    let limit = MAX_MEGABYTES << 20;
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= limit, "it is larger than {MAX_MEGABYTES} MB");
    Ok(bytes)
}
