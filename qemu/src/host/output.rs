//! Output files that appear whole or not at all.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use super::input;

/// Writes `bytes` to `path`. On failure, a file that was there is left as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_all(&[(path, bytes)])
}

/// Writes several files, of which none appears until all are ready. None may replace an input.
pub fn write_all(files: &[(&Path, &[u8])]) -> Result<()> {
    let failure = |path: &Path| format!("cannot write {}", path.display());
    let mut drafts: Vec<(_, PathBuf)> = Vec::new();
    for &(path, bytes) in files {
        let Some((draft, real)) = draft(path, bytes).with_context(|| failure(path))? else {
            continue;
        };
        let is_repeated = drafts.iter().any(|(_, other)| *other == real);
        ensure!(!is_repeated, "two outputs name the same file, {}", path.display());
        drafts.push((draft, real));
    }
    for (draft, path) in drafts {
        draft.persist(&path).map_err(|refusal| refusal.error).with_context(|| failure(&path))?;
    }
    Ok(())
}

/// A finished temporary file, and the real path that it is to take.
fn draft(path: &Path, bytes: &[u8]) -> Result<Option<(NamedTempFile, PathBuf)>> {
    // Renaming over a floppy drive or a pipe would replace it instead of writing to it.
    if path.exists() && !path.is_file() {
        fs::write(path, bytes)?;
        return Ok(None);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let name = path.file_name().filter(|_| !path.to_string_lossy().ends_with('/'));
    let name = name.context("that is a folder's name; give a file's")?;
    let folder = path.parent().unwrap_or(&path).canonicalize()?;
    let real = folder.join(name);
    ensure!(!input::was_read(&real), "it is one of the inputs; choose another name");

    let mut draft =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    draft.write_all(bytes)?;
    Ok(Some((draft, real)))
}
