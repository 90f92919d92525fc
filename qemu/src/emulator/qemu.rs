//! QEMU: its command line, and its screen, keyboard and recording once it runs.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use sb16::{Bits, Format};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::process::{Process, Program};
use super::qmp::Qmp;
use super::{Cpu, DEFAULT_TIMEOUT, Guest};
use crate::audio::Audio;
use crate::disk::hard_disk;
use crate::host::{os, temporary, terminal};
use crate::kernel::log::Log;
use crate::kernel::memory::{LEAST_MEGABYTES, MOST_MEGABYTES};

pub(crate) const QEMU: Program = Program {
    name: "qemu-system-i386",
    apt_packages: "qemu-system-x86 qemu-system-gui",
    brew_package: "qemu",
};

/// Guest time is 2 ns an instruction and skips ahead when idle. DMA alone is done in host time, and
/// the kernel sees to it that it is never more than a timer tick late.
const COUNTED_TIME: &str = "shift=1,sleep=off";

const TEXT_MEMORY: u32 = 0xB_8000;
const TEXT_ROW_BYTES: usize = 80 * 2;
const TEXT_ROWS: usize = 25;

// The files in the temporary folder.
const DISK: &str = "disk.img";
/// Not `com1`, which on Windows is the port, whatever its folder and extension.
const SERIAL: &str = "serial.defmt";
const RECORDING: &str = "card.wav";

/// A PC to boot. Unless changed: a 486 with 4 MB, an SB16 and COM1, unseen, recording CD audio.
#[derive(Clone)]
#[must_use]
pub struct Qemu<'a> {
    disk: &'a [u8],
    cpu: Cpu,
    format: Format,
    card: Option<String>,
    serial: bool,
    megabytes: usize,
    desktop: bool,
    verbose: bool,
    timeout: Duration,
    extra_args: Vec<OsString>,
    working_folder: &'a Path,
}

impl<'a> Qemu<'a> {
    /// Boots a copy of the image `disk`, in a floppy drive or as an IDE disk.
    pub fn new(disk: &'a [u8]) -> Self {
        Self {
            disk,
            cpu: Cpu::I486,
            format: Format::CD,
            card: Some("sb16".into()),
            serial: true,
            megabytes: LEAST_MEGABYTES,
            desktop: false,
            verbose: false,
            timeout: DEFAULT_TIMEOUT,
            extra_args: Vec::new(),
            working_folder: Path::new("."),
        }
    }

    /// Chooses the processor.
    pub fn cpu(self, cpu: Cpu) -> Self {
        Self { cpu, ..self }
    }

    /// Records at the rate and width of `format`, in stereo. QEMU resamples any other stream.
    pub fn record_as(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// Replaces the card with a `-device`, such as `sb16,irq=7`, or with nothing.
    pub fn card(self, device: Option<&str>) -> Self {
        Self { card: device.map(String::from), ..self }
    }

    /// Fits this much memory in place of 4 MB, up to what the kernel can use.
    pub fn memory(self, megabytes: usize) -> Self {
        Self { megabytes: megabytes.min(MOST_MEGABYTES), ..self }
    }

    /// Leaves out the serial port, and with it the log.
    pub fn without_serial(self) -> Self {
        Self { serial: false, ..self }
    }

    /// Plays in real time, in a window and through the speakers, with nothing recorded.
    pub fn on_desktop(self) -> Self {
        Self { desktop: true, timeout: Duration::MAX, ..self }
    }

    /// Prints the command line, QEMU's own messages and the kernel's log.
    pub fn verbose(self) -> Self {
        Self { verbose: true, ..self }
    }

    /// Makes every wait fail once QEMU has run for this long.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Adds to the end of QEMU's command line.
    pub fn args(mut self, args: impl IntoIterator<Item: Into<OsString>>) -> Self {
        self.extra_args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Runs QEMU in `folder`, for options that cannot take just any path.
    pub fn in_folder(self, folder: &'a Path) -> Self {
        Self { working_folder: folder, ..self }
    }

    /// Starts QEMU.
    pub fn boot(self) -> Result<RunningQemu> {
        let folder = temporary::folder()?;
        temporary::write(folder.path().join(DISK), self.disk)?;
        // On Windows, QEMU cannot open a file that another program may write.
        temporary::write(folder.path().join(SERIAL), [])?;
        let mut log = Log::new(File::open(folder.path().join(SERIAL))?);
        log.echo = self.verbose;

        let mut command = self.command(folder.path())?;
        let qmp = (!self.desktop).then(|| Qmp::attach(&mut command)).transpose()?;
        command.args(&self.extra_args).current_dir(self.working_folder);
        if self.verbose {
            terminal::note(shell_words(&command)?);
        }
        let stderr_folder = (!self.verbose).then_some(folder.path());
        let process = Process::spawn(QEMU, command, stderr_folder, self.timeout)?;

        let mut running = RunningQemu { guest: Guest::new(process, log), qmp, folder };
        if !self.desktop {
            running.execute("qmp_capabilities", json!({}))?;
        }
        Ok(running)
    }

    fn command(&self, folder: &Path) -> Result<Command> {
        // In an option list, a comma that is part of a value is doubled.
        let folder = folder.to_str().context("the temporary folder's path is not UTF-8")?;
        let folder = folder.replace(',', ",,");
        let cpu = match self.cpu {
            Cpu::I386 => bail!("QEMU's oldest processor is the 486; DOSBox has a 386"),
            Cpu::I486 => "486",
            Cpu::Mmx => "pentium",
            Cpu::Sse2 => "coreduo",
        };

        let mut qemu = QEMU.command();
        qemu.args(["-nodefaults", "-name", "sb16", "-cpu", cpu, "-vga", "std"]);
        qemu.args(["-m", &self.megabytes.to_string()]);
        let is_hard_disk = hard_disk::partition_of(self.disk).is_some();
        let (drive, interface) = if is_hard_disk { ("c", "ide") } else { ("a", "floppy") };
        qemu.args(["-boot", drive, "-drive"]);
        qemu.arg(format!("if={interface},format=raw,file.filename={folder}/{DISK}"));
        if self.serial {
            qemu.args(["-chardev", &format!("file,id=log,path={folder}/{SERIAL}")]);
            qemu.args(["-serial", "chardev:log"]);
        }
        if self.desktop {
            qemu.args(["-display", os::QEMU_DISPLAY]);
            qemu.args(["-audiodev", &format!("{},id=out", os::QEMU_AUDIO)]);
        } else {
            // Only these settings keep samples unchanged: a mono recording adds left to right,
            // and a 16-bit one of 8-bit sound is a step too high.
            let width = if self.format.bits == Bits::Eight { "u8" } else { "s16" };
            let rate = self.format.rate_hz;
            qemu.args(["-display", "none", "-no-reboot", "-icount", COUNTED_TIME, "-audiodev"]);
            qemu.arg(format!(
                "wav,id=out,out.frequency={rate},out.format={width},path={folder}/{RECORDING}"
            ));
        }
        if let Some(card) = &self.card {
            qemu.args(["-device", &format!("{card},audiodev=out")]);
        }
        Ok(qemu)
    }
}

fn shell_words(command: &Command) -> Result<String> {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
    os::command_line(words.iter().map(AsRef::as_ref))
}

/// A PC that is running.
pub struct RunningQemu {
    /// The kernel and its log.
    pub guest: Guest,
    qmp: Option<Qmp>,
    folder: TempDir,
}

impl RunningQemu {
    /// The 25 rows of the text screen, without trailing blanks.
    pub fn screen_text(&mut self) -> Result<String> {
        let path = self.file("screen.bin");
        let size = TEXT_ROWS * TEXT_ROW_BYTES;
        self.execute("pmemsave", json!({ "val": TEXT_MEMORY, "size": size, "filename": path }))?;
        let mut text = String::new();
        for row in fs::read(path)?.chunks(TEXT_ROW_BYTES) {
            let characters: Vec<u8> = row.iter().copied().step_by(2).collect();
            text += yore::code_pages::CP437.decode(&characters).trim_end();
            text += "\n";
        }
        Ok(text)
    }

    /// The screen's text, once it holds `wanted`.
    pub fn wait_for_text(&mut self, wanted: &str) -> Result<String> {
        loop {
            let text = self.screen_text()?;
            if text.contains(wanted) {
                return Ok(text);
            }
            let pause = self.guest.process.pause(&format!("`{wanted}` on the screen"));
            pause.map_err(|error| anyhow!("{error}:\n{text}"))?;
        }
    }

    /// The screen as a PNG file.
    pub fn screenshot(&mut self) -> Result<Vec<u8>> {
        let path = self.file("screen.png");
        self.execute("screendump", json!({ "filename": path, "format": "png" }))?;
        Ok(fs::read(path)?)
    }

    /// Presses keys together and lets them go. The names are QEMU's: `ctrl`, `esc`, `ret`, `a`.
    pub fn press(&mut self, keys: &[&str]) -> Result<()> {
        let keys: Vec<_> = keys.iter().map(|key| json!({ "type": "qcode", "data": key })).collect();
        self.execute("send-key", json!({ "keys": keys })).map(drop)
    }

    /// Plays the tour if the kernel opens its menu, as it does on a disk with no `AUTORUN.SCN`.
    pub fn start_scene(&mut self) -> Result<()> {
        if self.guest.wait_for("screen:")? == "Menu" {
            self.press(&["1"])?;
        }
        Ok(())
    }

    /// Writes a byte to one of the guest's I/O ports, behind the kernel's back.
    pub fn write_port(&mut self, port: u16, value: u8) -> Result<()> {
        let line = format!("o /b {port:#x} {value:#x}");
        self.execute("human-monitor-command", json!({ "command-line": line })).map(drop)
    }

    /// Reads a byte from one of them.
    pub fn read_port(&mut self, port: u16) -> Result<u8> {
        let line = format!("i /b {port:#x}");
        let reply = self.execute("human-monitor-command", json!({ "command-line": line }))?;
        let digits = reply.as_str().and_then(|text| text.split_once("= 0x"));
        let (_, digits) = digits.with_context(|| format!("QEMU answers {reply} to `{line}`"))?;
        Ok(u8::from_str_radix(digits.trim(), 16)?)
    }

    /// A gauge of the recording's size in bytes, which can be read while waiting on the guest.
    pub fn recorded_bytes(&self) -> impl Fn() -> u64 + use<> {
        let path = self.file(RECORDING);
        move || path.metadata().map_or(0, |file| file.len())
    }

    /// Ends QEMU and gives all that the card has played. Time with no stream leaves no gap.
    pub fn finish(mut self) -> Result<Audio> {
        // QEMU may close the monitor before it answers; its exit status tells.
        let _ = self.execute("quit", json!({}));
        self.guest.wait_for_exit()?;
        Audio::load(&self.file(RECORDING))
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn execute(&mut self, command: &str, arguments: Value) -> Result<Value> {
        let qmp = self.qmp.as_mut().context("a QEMU on the desktop takes no commands")?;
        let reply = qmp.execute(command, arguments).map_err(|e| self.guest.process.explain(e))?;
        reply.map_err(|refusal| anyhow!("QEMU refuses {command}: {refusal}"))
    }
}
