//! The commands: their arguments, and what they print.

mod capture;
mod files;
mod image;
mod log;
mod render;
mod run;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::bench;
use crate::host::interrupt;

/// Spatial audio for a Sound Blaster 16, on one boot floppy.
#[derive(Parser)]
#[command(name = "sb16", version)]
#[command(after_help = "Examples:
  sb16 run                           boot the floppy in QEMU
  sb16 run MY.SCN                    hear your own scene
  sb16 image -o DISK.IMG             write a floppy image for a real PC
  sb16 render MY.SCN -o HOST.WAV     mix a scene on this machine
  sb16 capture MY.SCN -o CARD.WAV    record it from an emulated card
  sb16 log CAPTURE.BIN               read what a real PC sent over COM1")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Boot the floppy in QEMU
    ///
    /// It plays the first scene given, or a sound given alone; otherwise it opens the menu. With no
    /// display, the sound goes into sb16-run.wav and the screen into sb16-run.png.
    Run(run::Args),
    /// Write a bootable floppy or CD image
    Image(image::Args),
    /// Mix a scene on this machine, into a WAV of the scene's format or a picture
    Render(render::Args),
    /// Boot a scene in an emulator and record the card
    ///
    /// The WAV has the format and length that `render` gives.
    Capture(capture::Args),
    /// Decode the kernel's log, as captured from a real PC's serial port
    Log(log::Args),
    /// Print the speed tables
    #[command(after_help = "Examples:
  sb16 bench
  sb16 bench guest --only room --path scalar --profile
  sb16 bench guest --check docs/performance.md")]
    Bench(bench::Args),
}

/// Runs the command that the program was given.
pub fn main() -> ExitCode {
    match execute(Cli::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("sb16: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn execute(command: Command) -> Result<()> {
    // `log` has nothing to clean up, and may be waiting on a silent port when Ctrl-C comes.
    if !matches!(command, Command::Log(_)) {
        interrupt::catch()?;
    }
    match command {
        Command::Run(args) => run::execute(args),
        Command::Image(args) => image::execute(&args),
        Command::Render(args) => render::execute(&args),
        Command::Capture(args) => capture::execute(&args),
        Command::Log(args) => log::execute(&args),
        Command::Bench(args) => bench::run(args),
    }
}
