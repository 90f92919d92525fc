//! The commands: their arguments, and what they print.

mod capture;
mod check;
mod dos;
mod files;
mod image;
mod log;
mod page;
mod render;
mod run;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use crate::bench;
use crate::host::{interrupt, os, terminal};

/// The exit status for a command line that makes no sense.
const MISUSE_STATUS: u8 = 2;

/// Spatial audio for a Sound Blaster 16, on one boot floppy.
#[derive(Parser)]
#[command(name = "sb16", version)]
#[command(after_help = "Examples:
  sb16 run                           boot the floppy in QEMU
  sb16 run MY.SCN                    hear your own scene
  sb16 image -o DISK.IMG             write a floppy image for a real PC
  sb16 dos -o SB16                   write the DOS program into a folder
  sb16 page -o DEMO.html             write one file that plays in a browser
  sb16 check MY.SCN                  list its errors and warnings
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
    /// Write a bootable floppy, hard disk or CD image
    Image(image::Args),
    /// Write SB16.EXE into a folder, with the demo and your files
    Dos(dos::Args),
    /// Write one HTML file that runs the disk in a browser
    ///
    /// It works offline, with no server, and holds the disk's image for saving.
    Page(page::Args),
    /// Report every error and warning in scenes, sounds and SB16.CFG
    ///
    /// It writes nothing. The exit status is 1 if there are errors.
    Check(check::Args),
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
    let done = match Cli::try_parse_from(os::arguments()) {
        Ok(cli) => os::with_full_stack(|| execute(cli.command)),
        // It may quote an argument.
        Err(misuse) if misuse.use_stderr() => {
            terminal::note(misuse.to_string().trim_end());
            return ExitCode::from(MISUSE_STATUS);
        }
        Err(help) => help.print().context("cannot write to standard output"),
    };
    let Err(error) = done else { return ExitCode::SUCCESS };
    // What fails after Ctrl-C fails because of it.
    terminal::complain(&interrupt::check().err().unwrap_or(error));
    ExitCode::FAILURE
}

fn execute(command: Command) -> Result<()> {
    // `log` has nothing to clean up, and may be waiting on a silent port when Ctrl-C comes.
    if !matches!(command, Command::Log(_)) {
        interrupt::catch()?;
    }
    match command {
        Command::Run(args) => run::execute(args),
        Command::Image(args) => image::execute(&args),
        Command::Dos(args) => dos::execute(&args),
        Command::Page(args) => page::execute(&args),
        Command::Check(args) => check::execute(&args),
        Command::Render(args) => render::execute(&args),
        Command::Capture(args) => capture::execute(&args),
        Command::Log(args) => log::execute(&args),
        Command::Bench(args) => bench::run(args),
    }
}
