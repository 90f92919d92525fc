//! Starts DOSBox 0.74. Only a hot key starts its recorder: hence the X server.

use std::fs;
use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::x11::Display;
use super::{Started, recording_in, spawn};
use crate::emulator::process::{Process, Program};
use crate::kernel::log::Log;

const DOSBOX: Program = Program { name: "dosbox", apt_packages: "dosbox", brew_package: "dosbox" };

/// The only rates that its mixer can be set to.
pub const RATES_HZ: [u32; 6] = [8000, 11_025, 16_000, 22_050, 32_000, 44_100];

/// Binds these two keys, and passes none to the PC, where it could count as held at boot.
const KEY_MAP: &str = include_str!("classic.map");
const RECORD_KEY: &str = "r";
const FAST_FORWARD_KEY: &str = "t";

/// Starts DOSBox, then its recorder, then the floppy.
pub fn start(folder: &Path, settings: &str, timeout: Duration) -> Result<Started> {
    // COM1 can only be a network cable here.
    let com1 = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    com1.set_nonblocking(true)?;
    let own_settings = format!(include_str!("classic.conf"), port = com1.local_addr()?.port());
    fs::write(folder.join("dosbox.map"), KEY_MAP)?;

    let display = Display::start(folder, timeout)?;
    let mut command = DOSBOX.command();
    display.host(&mut command);
    let mut process = spawn(DOSBOX, command, folder, &[settings, &own_settings], timeout)?;

    let serial = process.poll("its serial port", || match com1.accept() {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        accepted => Ok(Some(accepted?.0)),
    })?;
    serial.set_nonblocking(true)?;
    start_recorder(&mut process, &display, folder)?;
    display.hold(FAST_FORWARD_KEY)?;
    Ok(Started { process, log: Log::new(serial), display: Some(display) })
}

/// A key is lost if DOSBox is replacing its window just then, but a second press too soon would
/// stop the recorder: so the wait between presses is counted in DOSBox's own time.
fn start_recorder(process: &mut Process, display: &Display, folder: &Path) -> Result<()> {
    /// `LAPS` grows by two bytes for each lap of the batch file's loop.
    const PATIENCE_BYTES: u64 = 1000;
    let laps = || folder.join("LAPS").metadata().map_or(0, |file| file.len());
    let mut press_after = 0;
    process.poll("its recorder", || {
        let is_due = laps() > press_after;
        if recording_in(folder)?.is_some() {
            return Ok(Some(()));
        }
        if is_due {
            display.press(RECORD_KEY)?;
            press_after = laps() + PATIENCE_BYTES;
        }
        Ok(None)
    })
}
