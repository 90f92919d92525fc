//! Finds and reads the user's files, the way DOS would: letter case never matters.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::floppy::File;

/// The largest file that is read: 25 minutes of CD audio.
const MAX_MEGABYTES: u64 = 256;

/// Whether two file names mean the same file on a FAT disk.
fn same_name(a: &str, b: &str) -> bool {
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
    locate(path).and_then(load).with_context(|| format!("cannot read {}", path.display()))
}

/// Reads the file called `name` in the folder of `scene`.
pub fn read_beside(scene: &Path, name: &str) -> Result<Vec<u8>> {
    load(locate(&scene.with_file_name(name.replace('\\', "/")))?)
}

fn locate(path: &Path) -> Result<PathBuf> {
    if path.exists() {
        return Ok(path.into());
    }
    let name = file_name(path)?;
    let path = std::path::absolute(path)?;
    let folder = locate(path.parent().context("no such folder")?)?;
    let mut matches = Vec::new();
    for entry in fs::read_dir(&folder)? {
        let found = entry?.file_name().to_string_lossy().into_owned();
        matches.extend(same_name(&found, name).then_some(found));
    }
    matches.sort();
    match &matches[..] {
        [] => bail!("there is no {name} in {}", folder.display()),
        [only] => Ok(folder.join(only)),
        several => bail!("it could be {}", several.join(" or ")),
    }
}

fn load(path: PathBuf) -> Result<Vec<u8>> {
    let limit = MAX_MEGABYTES << 20;
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= limit, "it is larger than {MAX_MEGABYTES} MB");
    Ok(bytes)
}
