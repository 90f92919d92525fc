//! Starts DOSBox-X, which needs no display.

use std::fs::File;
use std::ops::RangeInclusive;
use std::path::Path;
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
    command.env("SDL_VIDEODRIVER", "dummy");
    let process = spawn(DOSBOX_X, command, folder, &[settings, include_str!("x.conf")], timeout)?;
    Ok(Started { process, log, display: None })
}
