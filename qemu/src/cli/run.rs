//! `sb16 run`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use sb16_tool::floppy::Geometry;
use sb16_tool::{disk, run};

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
    disk: super::disk::Args,
    /// Added to QEMU's command line
    #[arg(last = true, help_heading = None)]
    qemu_args: Vec<OsString>,
}

pub fn execute(Args { mut disk, gdb, qemu_args }: Args) -> Result<()> {
    disk.autorun = disk.autorun.or_else(|| scene_to_play(&disk.files));
    let disk = disk.build(Geometry::KB_1440)?;
    run::run(&disk, gdb, &qemu_args)
}

/// The file that is called AUTORUN.SCN, or else the first scene.
fn scene_to_play(files: &[PathBuf]) -> Option<PathBuf> {
    let is_autorun =
        |path: &Path| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(disk::AUTORUN));
    files.iter().filter(|path| disk::is_scene(path)).min_by_key(|path| !is_autorun(path)).cloned()
}
