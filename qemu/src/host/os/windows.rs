//! Windows.

use std::ffi::OsString;
use std::fs::{File, Metadata};
use std::os::windows::fs::MetadataExt;
use std::os::windows::io::AsHandle;
use std::path::{self, Component, Path, Prefix};
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, io, panic, thread};

use anyhow::{Result, bail};
use same_file::Handle;
use tempfile::{Builder, NamedTempFile};
use walkdir::DirEntry;

pub const TEMPORARY_VARIABLE: &str = "TMP";
pub const QEMU_DISPLAY: &str = "sdl";
pub const QEMU_AUDIO: &str = "dsound";

/// Neither cmd nor PowerShell expands wildcards.
pub fn arguments() -> impl Iterator<Item = OsString> {
    wild::args_os()
}

/// Ctrl-C and Ctrl-Break.
pub fn catch_signals(flag: Arc<AtomicBool>) -> Result<()> {
    Ok(ctrlc::set_handler(move || flag.store(true, Ordering::Relaxed))?)
}

/// The main thread has only 1 or 2 MB, as the linker chooses.
pub fn with_full_stack(work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, work)?;
        worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

pub fn require_unix(what: &str) -> Result<()> {
    bail!("{what} does not work on Windows; it does on Linux")
}

/// Explorer leaves such files, like `desktop.ini`, in folders of music.
pub fn is_hidden(entry: &DirEntry) -> bool {
    const HIDDEN: u32 = 2;
    entry.metadata().is_ok_and(|file| file.file_attributes() & HIDDEN != 0)
}

/// In full, `NUL` and `COM1` start with `\\.\`, as drives and pipes do.
pub fn is_device(path: &Path) -> bool {
    path::absolute(path).is_ok_and(|path| match path.components().next() {
        Some(Component::Prefix(start)) => matches!(start.kind(), Prefix::DeviceNS(_)),
        _ => false,
    })
}

pub fn stdout() -> io::Result<File> {
    Ok(io::stdout().as_handle().try_clone_to_owned()?.into())
}

/// A device is not opened to see: that would use up a pipe's one connection.
pub fn is_stdout(path: &Path) -> bool {
    !is_device(path)
        && Handle::from_path(path).is_ok_and(|file| Handle::stdout().is_ok_and(|own| own == file))
}

/// Only an attempt tells.
pub fn check_writable(_: &Path) -> io::Result<()> {
    Ok(())
}

/// A file takes its rights from its folder.
pub fn draft(named: &mut Builder, folder: &Path, _: Option<Metadata>) -> io::Result<NamedTempFile> {
    // An error would give the draft's path, with its `\\?\`.
    named.tempfile_in(folder).map_err(|error| error.kind().into())
}

pub fn has_display() -> bool {
    true
}

/// QEMU's installer leaves `PATH` alone.
pub fn search_path(_program: &str) -> OsString {
    let installed = env::var_os("ProgramFiles").map(|folder| Path::new(&folder).join("qemu"));
    let path = env::var_os("PATH").unwrap_or_default();
    env::join_paths(env::split_paths(&path).chain(installed)).unwrap_or(path)
}

/// QEMU is the only program that is started here.
pub fn install_command(_apt_packages: &str, _brew_package: &str) -> String {
    "winget install SoftwareFreedomConservancy.QEMU".into()
}

/// For cmd, which knows only double quotes.
pub fn command_line<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<String> {
    let is_plain = |letter: char| letter.is_alphanumeric() || r"-_.:/\".contains(letter);
    let quote = |word: &str| {
        if !word.is_empty() && word.chars().all(is_plain) {
            return word.into();
        }
        format!("\"{}\"", word.replace('"', "\"\""))
    };
    Ok(words.into_iter().map(quote).collect::<Vec<_>>().join(" "))
}

/// There is no gentler way. A QEMU whose recording is wanted has been told to quit by then.
pub fn ask_to_end(child: &mut Child) -> io::Result<()> {
    child.kill()
}

pub fn end_with_parent(_: &mut Command) {}
