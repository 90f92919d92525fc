//! Starts DOSBox-X, which needs no display.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::{Started, spawn};
use crate::emulator::process::Program;
use crate::kernel::log::Log;

const DOSBOX_X: Program = Program {
    name: "dosbox-x",
    apt_packages: "dosbox-x (before Debian 13: qemu/setup --tests)",
    brew_package: "dosbox-x",
};

/// The rates that its mixer can be set to.
pub const RATES_HZ: RangeInclusive<u32> = 8000..=192_000;

/// Starts DOSBox-X, which starts its recorder and the floppy by itself.
pub fn start(folder: &Path, settings: &str, timeout: Duration) -> Result<Started> {
    let log = Log::new(File::create_new(folder.join("com1.defmt"))?);
    let mut command = DOSBOX_X.command();
    command.env("PATH", search_path()?).env("SDL_VIDEODRIVER", "dummy");
    let process = spawn(DOSBOX_X, command, folder, &[settings, include_str!("x.conf")], timeout)?;
    Ok(Started { process, log, display: None })
}

/// The `PATH` to find DOSBox-X on: the user's own, and then the folder where `qemu/setup` puts
/// a copy if the system has no package.
pub fn search_path() -> Result<OsString> {
    let cache = env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    let unpacked = cache.map(|cache| cache.join("sb16/dosbox-x"));
    let path = env::var_os("PATH").unwrap_or_default();
    Ok(env::join_paths(env::split_paths(&path).chain(unpacked))?)
}
