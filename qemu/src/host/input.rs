//! Finds and reads the user's files, the way DOS would: letter case never matters.

use std::ffi::OsStr;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::file::same_name;
use super::terminal::shown;
use super::{interrupt, os};

/// The largest file that is read: 25 minutes of CD audio.
const MAX_MEGABYTES: u64 = 256;

/// More than a floppy has use for, and few enough that a whole drive is soon refused.
const MAX_FOLDER_ENTRIES: usize = 1000;

/// The real path of every file that has been read.
static READ: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Whether `is_it` holds for the real path of any file that has been read.
pub fn any_read(is_it: impl Fn(&Path) -> bool) -> bool {
    READ.lock().is_ok_and(|read| read.iter().any(|path| is_it(path)))
}

/// The file at `path`, or all in the folder there but the hidden ones, each with its name on a disk.
pub fn list(path: &Path) -> Result<Vec<(String, PathBuf)>> {
    if !path.is_dir() {
        return Ok(vec![(file_name(path)?.into(), path.into())]);
    }
    // The real path gives `.` a name. It is kept out of messages: on Windows it starts with `\\?\`.
    let (real, folder) = (path.canonicalize()?, std::path::absolute(path)?);
    let top = real.file_name().with_context(|| format!("give a folder in {}", shown(path)))?;
    let is_hidden = |entry: &DirEntry| {
        entry.file_name().as_encoded_bytes().starts_with(b".") || os::is_hidden(entry)
    };
    let walk = WalkDir::new(&folder).min_depth(1).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    for (count, entry) in walk.into_iter().filter_entry(|e| !is_hidden(e)).enumerate() {
        ensure!(
            count < MAX_FOLDER_ENTRIES,
            "{} holds more than {MAX_FOLDER_ENTRIES} files and folders",
            shown(path)
        );
        let entry = entry?;
        if entry.file_type().is_file() {
            let inside = entry.path().strip_prefix(&folder)?;
            let parts = [top].into_iter().chain(inside).map(as_text);
            files.push((parts.collect::<Result<Vec<_>>>()?.join("/"), entry.into_path()));
        }
    }
    Ok(files)
}

/// The last part of `path`.
pub fn file_name(path: &Path) -> Result<&str> {
    as_text(path.file_name().with_context(|| format!("{} is not a file's name", shown(path)))?)
}

fn as_text(name: &OsStr) -> Result<&str> {
    name.to_str().with_context(|| format!("the name {} is not UTF-8; rename it", shown(name)))
}

/// Reads the file at `path`, in whatever letter case its name is.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let read = || read_if_there(path)?.with_context(|| absence(path));
    read().with_context(|| format!("cannot read {}", shown(path)))
}

/// As [`read`], but a file that is not there is no error.
pub fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>> {
    locate(path)?.map(load).transpose()
}

/// Says that `path` is not there, and where it was looked for.
pub fn absence(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let (name, folder) = (path.file_name().unwrap_or_default(), path.parent().unwrap_or(&path));
    format!("there is no {} in {}", shown(name), shown(folder))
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
    ensure!(matches.len() < 2, "it could be {}", shown(matches.join(" or ")));
    Ok(matches.first().map(|only| folder.join(only)))
}

fn load(path: PathBuf) -> Result<Vec<u8>> {
    let limit = MAX_MEGABYTES << 20;
    let real = path.canonicalize();
    let bytes = interrupt::during(move || {
        let mut bytes = Vec::new();
        fs::File::open(path)?.take(limit + 1).read_to_end(&mut bytes).map(|_| bytes)
    })??;
    ensure!(bytes.len() as u64 <= limit, "it is larger than {MAX_MEGABYTES} MB");
    if let Ok(mut read) = READ.lock() {
        read.extend(real);
    }
    Ok(bytes)
}
