//! The system's temporary folder, where emulators keep their disks and recordings.

use std::env;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, anyhow};
use tempfile::TempDir;

use super::os::TEMPORARY_VARIABLE;
use super::terminal::shown;

/// A new folder, which is removed when it is dropped.
pub fn folder() -> Result<TempDir> {
    TempDir::with_prefix("sb16-").map_err(blame)
}

/// Writes a file in such a folder.
pub fn write(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
    std::fs::write(path, bytes).map_err(blame)
}

/// Fails if the folder is full. An emulator does not say so: it only stops recording.
pub fn check_room() -> Result<()> {
    // Only a write finds quotas too. It is more than is left after an emulator's has failed.
    let probe = [0; 64 * 1024];
    tempfile::tempfile().and_then(|mut file| file.write_all(&probe)).map_err(blame)
}

fn blame(error: io::Error) -> anyhow::Error {
    let folder = shown(env::temp_dir());
    let remedy = format!("set {TEMPORARY_VARIABLE} to another");
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            anyhow!("the temporary folder {folder} is full; make room, or {remedy}")
        }
        kind => anyhow!("cannot use the temporary folder {folder}: {kind}; {remedy}"),
    }
}
