//! `sb16 run`: the disk on the desktop or, where there is none, into files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use crate::audio::convert;
use crate::disk::contents::{Contents, Disk};
use crate::emulator::Qemu;
use crate::host::{os, output, temporary, terminal};
use crate::{capture, disk, kernel, scene};

const GDB_ADDRESS: &str = "127.0.0.1:1234";

/// With no display, the screenshot is taken this far into the scene, unless it ends sooner.
const SCREENSHOT_SECONDS: u64 = 6;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sb16 run
  sb16 run MY.SCN
  sb16 run SONG.MP3 --mono --adpcm --rate 22050
  sb16 run -- -cpu pentium           mix with MMX
  sb16 run --gdb")]
pub struct Args {
    /// Wait for gdb before the first instruction, and print the command that attaches it
    #[arg(long)]
    gdb: bool,
    #[command(flatten)]
    disk: super::files::Args,
    /// Added to QEMU's command line
    #[arg(last = true, help_heading = None)]
    qemu_args: Vec<OsString>,
}

pub fn execute(Args { mut disk, gdb, qemu_args }: Args) -> Result<()> {
    disk.autorun = disk.autorun.or_else(|| scene_to_play(&disk.files));
    let disk = disk.build(Contents::smallest_medium)?;
    super::files::report(&disk)?;
    boot(&disk, gdb, &qemu_args)
}

/// The file that is called AUTORUN.SCN, or else the first scene, or else a sound that is given alone.
fn scene_to_play(files: &[PathBuf]) -> Option<PathBuf> {
    let is_autorun =
        |path: &Path| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(disk::AUTORUN));
    if let [only] = files
        && convert::is_named_as_sound(&only.to_string_lossy())
    {
        return Some(only.clone());
    }
    files.iter().filter(|path| scene::is_scene(path)).min_by_key(|path| !is_autorun(path)).cloned()
}

/// Boots a disk with the log on stderr. With `gdb`, the PC waits for a debugger first.
fn boot(Disk { image, megabytes, .. }: &Disk, gdb: bool, qemu_args: &[OsString]) -> Result<()> {
    let mut qemu = Qemu::new(image).memory(*megabytes).verbose();
    let symbols = gdb.then(temporary::folder).transpose()?;
    if let Some(folder) = &symbols {
        let elf = folder.path().join("kernel.elf");
        temporary::write(&elf, kernel::ELF)?;
        let attach = format!("target remote {GDB_ADDRESS}");
        let gdb = os::command_line(["gdb", &elf.to_string_lossy(), "-ex", &attach])?;
        terminal::say(format!("The PC waits for: {gdb}"))?;
        qemu = qemu.args(["-S", "-gdb", &format!("tcp:{GDB_ADDRESS}")]).timeout(Duration::MAX);
    }
    qemu = qemu.args(qemu_args);

    if os::has_display() {
        qemu.on_desktop().boot()?.guest.wait_for_exit()
    } else {
        run_unseen(image, qemu)
    }
}

fn run_unseen(image: &[u8], qemu: Qemu) -> Result<()> {
    terminal::say("There is no display, so the sound and the screen go into files.")?;
    let piece = disk::read::boot_scene(image)?;
    piece.require_end()?;
    let format = piece.format();
    let mut pc = qemu.record_as(format).boot()?;

    let recorded_bytes = pc.recorded_bytes();
    let bytes_per_second = u64::from(format.rate_hz) * 2 * u64::from(format.bits.count() / 8);
    let under_way = || recorded_bytes() > SCREENSHOT_SECONDS * bytes_per_second;
    let progress = pc.start_scene().and_then(|()| pc.guest.wait_for_or("scene ended:", under_way));
    // The screen is worth most when the kernel has failed.
    let saved = pc.screenshot().and_then(|png| save("sb16-run.png", &png));
    progress.and(saved)?;

    let playback = pc.guest.wait_for_scene()?;
    save("sb16-run.wav", &capture::cut(&pc.finish()?, 0, &playback)?.to_wav()?)
}

fn save(name: &str, bytes: &[u8]) -> Result<()> {
    output::write(Path::new(name), bytes)?;
    terminal::say(terminal::shown(std::path::absolute(name)?))
}
