//! Finds and reads the user's files, the way DOS would: letter case never matters.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::file::same_name;

/// The largest file that is read: 25 minutes of CD audio.
const MAX_MEGABYTES: u64 = 256;

/// The last part of `path`.
pub fn file_name(path: &Path) -> Result<&str> {
    let name = path.file_name().and_then(|name| name.to_str());
    name.with_context(|| format!("{} is not the name of a file", path.display()))
}

/// Reads the file at `path`, in whatever letter case its name is.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let read = || read_if_there(path)?.with_context(|| absence(path));
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// As [`read`], but a file that is not there is no error.
pub fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>> {
    locate(path)?.map(load).transpose()
}

/// Says that `path` is not there, and where it was looked for.
pub fn absence(path: &Path) -> String {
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
