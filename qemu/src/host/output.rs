//! Outputs: files that appear whole or not at all, and devices and pipes that are written in place.

use std::fs::{self, File, Metadata};
use std::io::{self, IsTerminal, Seek, SeekFrom, Write};
use std::mem;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use tempfile::{NamedTempFile, TempPath};

use super::file::same_name;
use super::terminal::{self, shown};
use super::{input, interrupt, os};

/// A name that ends in one of these promises a format.
const KNOWN_EXTENSIONS: &str = "AAC AIF AIFC AIFF AU BMP FLAC GIF JPEG JPG M4A MP2 MP3 MP4 OGA OGG \
                                OPUS PDF PNG SVG TIF TIFF VOC WAV WEBM WEBP WMA";

const BUFFER_BYTES: usize = 256 * 1024;

/// Writes `bytes` to `path`. On failure, a file that was there is left as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_all([(&Output::new(path)?, bytes)])
}

/// Writes several outputs. No file appears until all are ready.
pub fn write_all<'a>(outputs: impl IntoIterator<Item = (&'a Output, &'a [u8])>) -> Result<()> {
    let mut writers = Vec::new();
    for (output, bytes) in outputs {
        let mut writer = output.open()?;
        writer.write(bytes)?;
        writers.push(writer);
    }
    finish(writers)
}

/// Puts finished outputs in place, unless Ctrl-C has come by then.
pub fn finish<'a>(writers: impl IntoIterator<Item = Writer<'a>>) -> Result<()> {
    let mut writers = Vec::from_iter(writers);
    writers.iter_mut().try_for_each(Writer::flush)?;
    interrupt::check()?;
    for Writer { output, draft, .. } in writers {
        if let (Some(draft), Place::File(real)) = (draft, &output.place) {
            draft.persist(real).map_err(|refusal| refusal.error).context(output.failure())?;
        }
    }
    Ok(())
}

/// Somewhere that may be written. It is checked before the work, and opened after it.
pub struct Output {
    /// As the user gave it.
    path: PathBuf,
    place: Place,
}

#[derive(PartialEq)]
enum Place {
    Stdout,
    /// Renaming over a floppy drive or a pipe would replace it instead of writing to it.
    Device,
    /// The real path, which a finished draft takes.
    File(PathBuf),
}

impl Output {
    /// `-` is standard output. Inputs must have been read by now, so that none is replaced.
    pub fn new(path: &Path) -> Result<Self> {
        let place = Place::of(path).with_context(|| format!("cannot write {}", shown(path)))?;
        if place == Place::Stdout {
            terminal::reserve_stdout();
        }
        Ok(Self { path: path.into(), place })
    }

    /// As [`new`](Self::new), but refuses a name that promises another format than `extension`'s.
    pub fn of_kind(path: &Path, extension: &str) -> Result<Self> {
        let output = Self::new(path)?;
        let given = path.extension().unwrap_or_default().to_string_lossy().to_uppercase();
        if given != extension && KNOWN_EXTENSIONS.split(' ').any(|known| known == given) {
            let better = shown(path.with_extension(extension));
            bail!(
                "{}: this output is {extension}, not {given}; name it {better}",
                output.failure()
            );
        }
        Ok(output)
    }

    /// Refuses a pair that would spoil each other.
    pub fn check_apart_from(&self, other: &Self) -> Result<()> {
        let is_same = self.place == other.place && self.place != Place::Device;
        ensure!(!is_same, "two outputs name the same file, {}", other.name());
        Ok(())
    }

    /// What to call it in a message.
    pub fn name(&self) -> String {
        if self.place == Place::Stdout { "standard output".into() } else { shown(&self.path) }
    }

    /// Whether its start can be [rewritten](Writer::rewrite_start).
    pub fn is_file(&self) -> bool {
        matches!(self.place, Place::File(_))
    }

    /// Starts to write it. Give the writer to [`finish`].
    pub fn open(&self) -> Result<Writer<'_>> {
        let path = self.path.clone();
        let opened = match &self.place {
            Place::Stdout => os::stdout().map(|file| (file, None)),
            // A named pipe does not open until it has a reader.
            Place::Device => interrupt::during(|| File::options().write(true).open(path))?
                .map(|file| (file, None)),
            Place::File(real) => draft(real).map(|(file, draft)| (file, Some(draft))),
        };
        let (file, draft) = opened.context(self.failure())?;
        Ok(Writer { output: self, file: file.into(), draft, buffer: Vec::new() })
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.name())
    }
}

impl Place {
    fn of(path: &Path) -> Result<Self> {
        if path == "-" || os::is_stdout(path) {
            ensure!(!io::stdout().is_terminal(), "it is a terminal; send it to a file or a pipe");
            // The shell may have sent it to a file, as with `>>`.
            refuse_input(|read| read.is_file() && os::is_stdout(read))?;
            return Ok(Self::Stdout);
        }
        if os::is_device(path) {
            return Ok(Self::Device);
        }
        let old = fs::metadata(path).ok();
        let path = path.canonicalize().or_else(|_| path::absolute(path))?;
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(path::is_separator);
        let name = path.file_name().filter(|_| !is_folder);
        let name = name.context("that is a folder's name; give a file's")?;
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        let real = folder.join(name);
        refuse_input(|read| same_name(&read.to_string_lossy(), &real.to_string_lossy()))?;
        // A rename ignores the old file's mode, and root may write anything.
        let is_locked =
            |old: Metadata| old.permissions().readonly() || os::check_writable(&real).is_err();
        ensure!(!old.is_some_and(is_locked), "it is read-only; choose another name, or remove it");
        os::check_writable(&folder)?;
        Ok(Self::File(real))
    }
}

fn refuse_input(is_it: impl Fn(&Path) -> bool) -> Result<()> {
    ensure!(!input::any_read(is_it), "it is one of the inputs; choose another name");
    Ok(())
}

/// An empty file beside `real`, which is to take its place.
fn draft(real: &Path) -> io::Result<(File, TempPath)> {
    let (folder, old) = (real.parent().unwrap_or(real), fs::metadata(real).ok());
    os::draft(tempfile::Builder::new().prefix(".sb16-"), folder, old).map(NamedTempFile::into_parts)
}

/// An output that is being written. If it is dropped, no file appears.
pub struct Writer<'a> {
    output: &'a Output,
    file: Arc<File>,
    draft: Option<TempPath>,
    buffer: Vec<u8>,
}

impl Writer<'_> {
    /// Adds to the end.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() < BUFFER_BYTES { Ok(()) } else { self.flush() }
    }

    /// Replaces the first bytes of a file.
    pub fn rewrite_start(&mut self, bytes: &[u8]) -> Result<()> {
        self.flush()?;
        let written = self.file.rewind().and_then(|()| self.file.write_all(bytes));
        written.and_then(|()| self.file.seek(SeekFrom::End(0))).context(self.output.failure())?;
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        let written = if self.draft.is_some() {
            let written = self.file.write_all(&self.buffer);
            self.buffer.clear();
            written
        } else {
            // A pipe's reader may stall for good.
            let (mut file, bytes) = (self.file.clone(), mem::take(&mut self.buffer));
            interrupt::during(move || file.write_all(&bytes))?
        };
        written.context(self.output.failure())
    }
}
