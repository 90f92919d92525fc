//! DOSBox 0.74 and DOSBox-X: the emulators that have the older cards, and fault on what a 386 lacks.
//!
//! Their live output stretches and drops audio whenever the host is busy. Their own recorders run
//! in emulated time and lose nothing, however fast or slow that passes.

mod classic;
mod x;
mod x11;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use sb16::Format;
use tempfile::TempDir;

use super::guest::Allowance;
use super::process::{Process, Program};
use super::{Card, Cpu, DEFAULT_TIMEOUT, Guest, Model, START_LIMIT};
use crate::audio::Audio;
use crate::host::{os, temporary};
use crate::kernel::log::Log;

/// A host that cannot keep up only takes longer.
const INSTRUCTIONS_PER_MS: u32 = 100_000;

/// In emulated time, for booting, finding the card and playing the ring out. DOSBox-X reads a floppy
/// at a real drive's speed, so a full one takes it a minute.
const OVERHEAD: Duration = Duration::from_secs(90);

/// A PC to boot. Unless changed: a 386 with 4 MB and an SB16, recording a minute at 44.1 kHz.
#[derive(Clone)]
#[must_use]
pub struct Dosbox<'a> {
    disk: &'a [u8],
    is_x: bool,
    start: fn(&Path, &str, Duration) -> Result<Started>,
    cpu: Cpu,
    instructions_per_ms: u32,
    card: Card,
    rate_hz: u32,
    scene_length: Duration,
    timeout: Duration,
}

impl<'a> Dosbox<'a> {
    /// Boots a copy of the floppy image `disk` in DOSBox 0.74.
    pub fn new(disk: &'a [u8]) -> Self {
        Self {
            disk,
            is_x: false,
            start: classic::start,
            cpu: Cpu::I386,
            instructions_per_ms: INSTRUCTIONS_PER_MS,
            card: Card::default(),
            rate_hz: 44_100,
            scene_length: Duration::from_secs(60),
            timeout: DEFAULT_TIMEOUT,
        }
    }

    /// Boots it in DOSBox-X, where the 386 has no FPU.
    pub fn x(disk: &'a [u8]) -> Self {
        Self { is_x: true, start: x::start, ..Self::new(disk) }
    }

    /// Boots it in DOSBox-X in real time, to be worked by keys. The card has FM, MIDI, and a
    /// 500 Hz tone at its input.
    pub fn x_with_whole_card(disk: &'a [u8]) -> Self {
        Self { start: x::start_whole, ..Self::x(disk) }
    }

    /// Chooses the processor.
    pub fn cpu(self, cpu: Cpu) -> Self {
        Self { cpu, ..self }
    }

    /// Runs this many instructions in each emulated millisecond, whatever the host's speed.
    pub fn speed(self, instructions_per_ms: u32) -> Self {
        Self { instructions_per_ms, ..self }
    }

    /// Chooses the card.
    pub fn card(self, card: Card) -> Self {
        Self { card, ..self }
    }

    /// Records at this rate, in 16-bit stereo. DOSBox resamples any other stream.
    pub fn record_at(self, rate_hz: u32) -> Self {
        Self { rate_hz, ..self }
    }

    /// Makes every wait fail once the PC has had time to boot and to play for this long.
    /// A PC that hangs idle gets there in moments.
    pub fn scene_length(self, scene_length: Duration) -> Self {
        Self { scene_length, ..self }
    }

    /// Makes every wait fail once DOSBox has run for this long.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Starts DOSBox, its recorder and the floppy.
    pub fn boot(self) -> Result<RunningDosbox> {
        // Only a signal makes it finish its recording.
        os::require_unix("recording from DOSBox")?;
        self.check()?;
        let folder = temporary::folder()?;
        temporary::write(folder.path().join("disk.img"), self.disk)?;
        fs::create_dir(folder.path().join("captures"))?;

        let Started { mut process, log, display } =
            (self.start)(folder.path(), &self.settings()?, self.timeout.min(START_LIMIT))?;
        let recording = process.poll("its recorder", || recording_in(folder.path()))?;
        process.set_timeout(self.timeout);

        let allowance = Allowance {
            recording: recording.clone(),
            bytes_per_second: u64::from(self.rate_hz) * Format::CD.frame_bytes() as u64,
            seconds: (self.scene_length + OVERHEAD).as_secs(),
        };
        let guest = Guest::new(process, log).within(allowance);
        Ok(RunningDosbox { guest, display, recording, folder })
    }

    /// Refuses what DOSBox would quietly replace with its default.
    fn check(&self) -> Result<()> {
        let (rate, card) = (self.rate_hz, self.card);
        ensure!(card.model != Model::Cs4231a, "only QEMU has a {}", card.model);
        if self.is_x {
            let lowest = x::RATES_HZ.start();
            ensure!(x::RATES_HZ.contains(&rate), "DOSBox-X cannot record below {lowest} Hz");
            return Ok(());
        }
        let rates = classic::RATES_HZ;
        ensure!(rates.contains(&rate), "DOSBox cannot record at {rate} Hz, only {rates:?}");
        let is_x_only = matches!(card.model, Model::Sb16Vibra | Model::Ess688 | Model::Ess1688);
        ensure!(!is_x_only, "DOSBox has no {}; DOSBox-X has", card.model);
        ensure!(!card.unassigned, "only DOSBox-X can leave a card unassigned");
        ensure!(card.dma != 0 && card.dma16 != 0, "DOSBox's DMA 0 cannot reach above 64 KB");
        Ok(())
    }

    fn settings(&self) -> Result<String> {
        let cpu = match (self.cpu, self.is_x) {
            (Cpu::I386, false) => "386",
            (Cpu::I486, false) => "486_slow",
            (Cpu::I386, true) => "386\nfpu=false",
            (Cpu::I486, true) => "486",
            (Cpu::Mmx, true) => "pentium_mmx",
            (Cpu::Mmx | Cpu::Sse2, false) => {
                bail!("DOSBox has neither MMX nor SSE2; QEMU has both")
            }
            (Cpu::Sse2, true) => bail!("DOSBox-X has no SSE2; QEMU has"),
        };
        let card = self.card;
        let assigned = |number: u8| if card.unassigned { -1 } else { i16::from(number) };
        Ok(format!(
            include_str!("common.conf"),
            cpu = cpu,
            cycles = self.instructions_per_ms,
            rate = self.rate_hz,
            model = card.model,
            port = card.port,
            irq = assigned(card.irq),
            dma = assigned(card.dma),
            dma16 = assigned(card.dma16),
        ))
    }
}

/// A DOSBox that is on its way to booting the floppy.
struct Started {
    process: Process,
    log: Log,
    display: Option<x11::Display>,
}

fn spawn(
    program: Program,
    mut command: Command,
    folder: &Path,
    settings: &[&str],
    timeout: Duration,
) -> Result<Process> {
    temporary::write(folder.join("dosbox.conf"), settings.concat())?;
    // With these folders its own, it sees no awkward path and none of the user's settings.
    command.current_dir(folder).env("HOME", folder).env_remove("XDG_CONFIG_HOME");
    command.args(["-conf", "dosbox.conf"]).env("SDL_AUDIODRIVER", "dummy");
    command.stdin(Stdio::null()).stdout(Stdio::null());
    Process::spawn(program, command, Some(folder), timeout)
}

fn recording_in(folder: &Path) -> Result<Option<PathBuf>> {
    Ok(fs::read_dir(folder.join("captures"))?.next().transpose()?.map(|entry| entry.path()))
}

/// A PC that is running.
pub struct RunningDosbox {
    /// The kernel and its log.
    pub guest: Guest,
    display: Option<x11::Display>,
    recording: PathBuf,
    folder: TempDir,
}

impl RunningDosbox {
    /// Presses a letter or a digit, on a PC with a [whole card](Dosbox::x_with_whole_card).
    pub fn press(&self, key: &str) -> Result<()> {
        self.display.as_ref().context("this DOSBox takes no keys")?.press(key)
    }

    /// The standard MIDI file of what such a PC sends during `work`.
    pub fn capture_midi(&mut self, work: impl FnOnce(&mut Self)) -> Result<Vec<u8>> {
        const END_OF_TRACK: [u8; 3] = [0xFF, 0x2F, 0x00];
        self.press(x::MIDI_KEY)?;
        work(self);
        self.press(x::MIDI_KEY)?;
        let captures = self.folder.path().join("captures");
        self.guest.process.poll("its MIDI capture", || {
            let mut paths = fs::read_dir(&captures)?.flatten().map(|entry| entry.path());
            let midi = paths.find(|path| *path != self.recording).map(fs::read).transpose()?;
            Ok(midi.filter(|bytes| bytes.ends_with(&END_OF_TRACK)))
        })
    }

    /// Ends DOSBox and gives all that it has played, with the silence of the boot before it.
    pub fn finish(mut self) -> Result<Audio> {
        self.guest.process.ask_to_end();
        self.guest.process.wait(|| Ok(()))?;
        Audio::load(&self.recording).context("DOSBox left a broken recording")
    }
}
