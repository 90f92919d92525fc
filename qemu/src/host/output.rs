//! Output files that appear whole or not at all.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// Writes `bytes` to `path`. On failure, a file that was there is left as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_all(&[(path, bytes)])
}

/// Writes several files, of which none appears until all are ready.
pub fn write_all(files: &[(&Path, &[u8])]) -> Result<()> {
    let failure = |path: &Path| format!("cannot write {}", path.display());
    let mut drafts = Vec::new();
    for &(path, bytes) in files {
        let is_repeated = files.iter().filter(|(other, _)| *other == path).count() > 1;
        ensure!(!is_repeated, "two outputs name the same file, {}", path.display());
        drafts.extend(draft(path, bytes).with_context(|| failure(path))?);
    }
    for (draft, path) in drafts {
        draft.persist(&path).with_context(|| failure(&path))?;
    }
    Ok(())
}

/// A finished temporary file, and the path that it is to take.
fn draft(path: &Path, bytes: &[u8]) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    // Renaming over a floppy drive or a pipe would replace it instead of writing to it.
    if path.exists() && !path.is_file() {
        return fs::write(path, bytes).map(|()| None);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path).canonicalize()?;
    let mut draft =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    draft.write_all(bytes)?;
    Ok(Some((draft, path)))
}
