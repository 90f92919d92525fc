//! Linux and macOS.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use rustix::fs::{Access, access};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tempfile::{Builder, NamedTempFile};
use walkdir::DirEntry;

const IS_MACOS: bool = cfg!(target_os = "macos");

/// The variable that chooses the temporary folder.
pub const TEMPORARY_VARIABLE: &str = "TMPDIR";

/// QEMU's window. GTK's freezes while the SB16 plays.
pub const QEMU_DISPLAY: &str = if IS_MACOS { "cocoa" } else { "sdl" };

/// QEMU's way to the speakers.
pub const QEMU_AUDIO: &str = if IS_MACOS { "coreaudio" } else { "sdl" };

/// The command line, with wildcards expanded.
pub fn arguments() -> impl Iterator<Item = OsString> {
    env::args_os()
}

/// From now on, the signals that end a program only set `flag`.
pub fn catch_signals(flag: Arc<AtomicBool>) -> Result<()> {
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, flag.clone())?;
    }
    Ok(())
}

/// Calls `work` with 8 MB of stack, as the main thread has here.
pub fn with_full_stack(work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    work()
}

/// Refuses, on other systems, something that only works on these.
pub fn require_unix(_what: &str) -> Result<()> {
    Ok(())
}

/// Whether the system hides a file for another reason than a dot before its name.
pub fn is_hidden(_: &DirEntry) -> bool {
    false
}

/// Whether `path` names a device or a pipe.
pub fn is_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// Standard output, without the buffer that `io::stdout` keeps for lines of text.
pub fn stdout() -> io::Result<File> {
    Ok(io::stdout().as_fd().try_clone_to_owned()?.into())
}

/// Whether this is standard output by another name, such as `/dev/stdout`. `/dev/null` never is.
pub fn is_stdout(path: &Path) -> bool {
    let own = stdout().and_then(|stdout| stdout.metadata());
    let (Ok(own), Ok(file)) = (own, fs::metadata(path)) else { return false };
    (own.dev(), own.ino()) == (file.dev(), file.ino())
        && (io::stdout().is_terminal() || !file.file_type().is_char_device())
}

/// Fails if it can be told beforehand that this user may not write a file or folder.
pub fn check_writable(path: &Path) -> io::Result<()> {
    Ok(access(path, Access::WRITE_OK)?)
}

/// An empty file in `folder`, with the mode and owner of any `old` one that it is to replace.
pub fn draft(
    named: &mut Builder,
    folder: &Path,
    old: Option<Metadata>,
) -> io::Result<NamedTempFile> {
    let mode = old.as_ref().map_or(Permissions::from_mode(0o666), Metadata::permissions);
    let draft = named.permissions(mode).tempfile_in(folder)?;
    if let Some(old) = old {
        let _only_root_may = fchown(&draft, Some(old.uid()), Some(old.gid()));
        // Restores the bits that the umask cleared. A file system with no modes may refuse.
        let _ = draft.as_file().set_permissions(old.permissions());
    }
    Ok(draft)
}

/// Whether a window can be opened.
pub fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    IS_MACOS || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// The `PATH` to find `program` on: the user's own, and then the folder where `qemu/setup` unpacks
/// a copy that apt cannot install.
pub fn search_path(program: &str) -> OsString {
    let cache = env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    let unpacked = cache.map(|cache| cache.join("sb16").join(program));
    // What `execvp` assumes. An empty `PATH` would mean the working folder.
    let path = env::var_os("PATH").unwrap_or("/bin:/usr/bin".into());
    env::join_paths(env::split_paths(&path).chain(unpacked)).unwrap_or(path)
}

/// What to type to get a missing program.
pub fn install_command(apt_packages: &str, brew_package: &str) -> String {
    if IS_MACOS {
        format!("brew install {brew_package}")
    } else {
        format!("sudo apt-get install {apt_packages}")
    }
}

/// `words` as they would be typed.
pub fn command_line<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<String> {
    Ok(shlex::try_join(words)?)
}

/// Sends the signal on which an emulator closes its files and ends.
pub fn ask_to_end(child: &mut Child) -> io::Result<()> {
    Ok(kill_process(Pid::from_child(child), Signal::TERM)?)
}

/// Has the system kill the child if this program is killed, when no destructor runs.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub fn end_with_parent(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    use rustix::process::{getpid, getppid, set_parent_process_death_signal};

    let parent = getpid();
    let arrange = move || {
        set_parent_process_death_signal(Some(Signal::KILL))?;
        // The parent may have gone before that.
        if getppid() == Some(parent) { Ok(()) } else { Err(io::ErrorKind::Interrupted.into()) }
    };
    // SAFETY: between fork and exec it makes two system calls, and neither allocates nor locks.
    unsafe { command.pre_exec(arrange) };
}

/// Only Linux can.
#[cfg(not(target_os = "linux"))]
pub fn end_with_parent(_: &mut Command) {}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    #[test]
    fn a_write_with_no_room_names_the_folder_and_the_remedy() {
        let message = crate::host::temporary::write("/dev/full", "x").unwrap_err().to_string();
        assert!(message.starts_with("the temporary folder /") && message.contains("is full"));
        assert!(message.contains("TMPDIR"));
    }
}
