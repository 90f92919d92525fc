//! DOSBox 0.74, the emulator that faults on what a 386 lacks.
//!
//! Its live output stretches and drops audio whenever the host is busy. Its own recorder runs in
//! emulated time and loses nothing, but only a hot key starts it: hence the X server.

use std::fs;
use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::log::Log;
use super::process::{Process, Program};
use super::x11::Display;
use super::{Cpu, DEFAULT_TIMEOUT, Guest};
use crate::audio::Audio;

const DOSBOX: Program = Program { name: "dosbox", apt_packages: "dosbox", brew_package: "dosbox" };

/// The only rates that DOSBox's mixer can be set to.
const RATES_HZ: [u32; 6] = [8000, 11_025, 16_000, 22_050, 32_000, 44_100];

/// Instructions per emulated millisecond. A host that cannot keep up only takes longer.
const CYCLES: u32 = 100_000;

/// Binds these two keys, and passes none to the PC. A key that reached it could count as held at boot.
const KEY_MAP: &str = include_str!("dosbox.map");
const RECORD_KEY: &str = "r";
const FAST_FORWARD_KEY: &str = "t";

/// In host time. Starting takes a second or two.
const START_LIMIT: Duration = Duration::from_secs(30);

/// A PC to boot. Unless changed: a 386 with 4 MB and an SB16, recording at 44.1 kHz.
#[derive(Clone)]
#[must_use]
pub struct Dosbox<'a> {
    disk: &'a [u8],
    cpu: Cpu,
    rate_hz: u32,
    timeout: Duration,
}

impl<'a> Dosbox<'a> {
    /// Boots a copy of the floppy image `disk`.
    pub fn new(disk: &'a [u8]) -> Self {
        Self { disk, cpu: Cpu::I386, rate_hz: 44_100, timeout: DEFAULT_TIMEOUT }
    }

    /// Chooses the processor.
    pub fn cpu(self, cpu: Cpu) -> Self {
        Self { cpu, ..self }
    }

    /// Records at this rate, in 16-bit stereo. DOSBox resamples any other stream.
    pub fn record_at(self, rate_hz: u32) -> Self {
        Self { rate_hz, ..self }
    }

    /// Makes every wait fail once DOSBox has run for this long.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Starts DOSBox, then its recorder, then the floppy.
    pub fn boot(self) -> Result<RunningDosbox> {
        let folder = TempDir::with_prefix("sb16-")?;
        // COM1 can only be a network cable here.
        let com1 = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        com1.set_nonblocking(true)?;
        fs::write(folder.path().join("dosbox.conf"), self.settings(com1.local_addr()?.port())?)?;
        fs::write(folder.path().join("disk.img"), self.disk)?;
        fs::write(folder.path().join("dosbox.map"), KEY_MAP)?;
        fs::create_dir(folder.path().join("captures"))?;

        let display = Display::start(folder.path(), self.timeout)?;
        let mut dosbox = DOSBOX.command();
        display.host(&mut dosbox);
        // With these two folders its own, it sees no awkward path and none of the user's settings.
        dosbox.current_dir(&folder).env("HOME", folder.path());
        dosbox.args(["-conf", "dosbox.conf"]).env("SDL_AUDIODRIVER", "dummy");
        dosbox.stdin(Stdio::null()).stdout(Stdio::null());
        let mut process = Process::spawn(DOSBOX, dosbox, Some(folder.path()), self.timeout)?;

        process.set_timeout(self.timeout.min(START_LIMIT));
        let serial = process.poll("its serial port", || match com1.accept() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
            accepted => Ok(Some(accepted?.0)),
        })?;
        serial.set_nonblocking(true)?;
        let recording = start_recorder(&mut process, &display, folder.path())?;
        display.hold(FAST_FORWARD_KEY)?;
        process.set_timeout(self.timeout);

        let guest = Guest { process, log: Log::new(serial) };
        Ok(RunningDosbox { guest, _display: display, recording, _folder: folder })
    }

    fn settings(&self, com1_port: u16) -> Result<String> {
        let rate = self.rate_hz;
        ensure!(RATES_HZ.contains(&rate), "DOSBox cannot record at {rate} Hz, only {RATES_HZ:?}");
        let cpu = match self.cpu {
            Cpu::I386 => "386",
            Cpu::I486 => "486_slow",
            Cpu::Mmx | Cpu::Sse2 => bail!("DOSBox has neither MMX nor SSE2; QEMU has both"),
        };
        Ok(format!(
            include_str!("dosbox.conf"),
            cpu = cpu,
            cycles = CYCLES,
            rate = rate,
            port = com1_port
        ))
    }
}

/// Gives the recording's path. A key is lost if DOSBox is replacing its window just then, but a
/// second press too soon would stop the recorder: so the wait is counted in DOSBox's own time.
fn start_recorder(process: &mut Process, display: &Display, folder: &Path) -> Result<PathBuf> {
    /// `LAPS` grows by a line for each lap of the batch file's loop.
    const PATIENCE_BYTES: u64 = 1000;
    let laps = || folder.join("LAPS").metadata().map_or(0, |file| file.len());
    let mut press_after = 0;
    process.poll("its recorder", || {
        let is_due = laps() > press_after;
        if let Some(recording) = fs::read_dir(folder.join("captures"))?.next() {
            return Ok(Some(recording?.path()));
        }
        if is_due {
            display.press(RECORD_KEY)?;
            press_after = laps() + PATIENCE_BYTES;
        }
        Ok(None)
    })
}

/// A PC that is running.
pub struct RunningDosbox {
    /// The kernel and its log.
    pub guest: Guest,
    _display: Display,
    recording: PathBuf,
    _folder: TempDir,
}

impl RunningDosbox {
    /// Ends DOSBox and gives all that it has played, with the silence of the boot before it.
    pub fn finish(mut self) -> Result<Audio> {
        self.guest.process.ask_to_end();
        self.guest.process.wait(|| Ok(()))?;
        Audio::load(&self.recording).context("DOSBox left a broken recording")
    }
}
