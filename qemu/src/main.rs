//! The `sb16` program: its command line, and what it prints.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anstream::println;
use anyhow::Result;
use clap::{Args, Parser, Subcommand};
use sb16_tool::capture::{self, Capture, Emulator};
use sb16_tool::disk::{self, Contents};
use sb16_tool::emulator::{Cpu, DEFAULT_TIMEOUT};
use sb16_tool::piece::Piece;
use sb16_tool::{bench, interrupt, output, run};

/// Spatial audio for a Sound Blaster 16, on one boot floppy.
#[derive(Parser)]
#[command(name = "sb16", version)]
#[command(after_help = "Examples:
  sb16 run                           hear the demo in QEMU
  sb16 run MY.SCN                    hear your own scene
  sb16 image -o DISK.IMG             write a floppy image for a real PC
  sb16 render MY.SCN -o HOST.WAV     mix a scene on this machine
  sb16 capture MY.SCN -o CARD.WAV    record it from an emulated card")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Boot the floppy in QEMU
    ///
    /// It plays the first scene given, or else the demo. With no display, the sound goes into
    /// sb16-run.wav and the screen into sb16-run.png.
    #[command(after_help = "Examples:
  sb16 run
  sb16 run MY.SCN
  sb16 run -- -cpu pentium           mix with MMX
  sb16 run --gdb")]
    Run {
        #[command(flatten)]
        disk: DiskArgs,
        /// Wait for gdb before the first instruction, and print the command that attaches it
        #[arg(long)]
        gdb: bool,
        /// Added to QEMU's command line
        #[arg(last = true)]
        qemu_args: Vec<OsString>,
    },
    /// Write a bootable 1.44 MB floppy image
    #[command(after_help = "Examples:
  sb16 image -o DISK.IMG
  sb16 image --autorun MY.SCN --no-demo -o DISK.IMG")]
    Image {
        #[command(flatten)]
        disk: DiskArgs,
        /// The image to write
        #[arg(short, long, value_name = "DISK.IMG")]
        output: PathBuf,
    },
    /// Mix a scene on this machine, into a WAV of the scene's format
    #[command(after_help = "Example:\n  sb16 render MY.SCN -o HOST.WAV")]
    Render {
        /// The scene; its sounds are looked up beside it
        scene: PathBuf,
        /// The WAV file to write
        #[arg(short, long, value_name = "OUT.WAV")]
        output: PathBuf,
    },
    /// Boot a scene in an emulator and record the card
    ///
    /// The WAV has the format and length that `render` gives.
    #[command(after_help = "Examples:
  sb16 capture MY.SCN -o CARD.WAV
  sb16 capture MY.SCN --cpu sse2 -o CARD.WAV
  sb16 capture --disk DISK.IMG --emulator dosbox -o CARD.WAV")]
    Capture(CaptureArgs),
    /// Print the speed tables
    #[command(after_help = "Examples:
  sb16 bench
  sb16 bench guest --only room --path scalar --profile
  sb16 bench guest --check docs/performance.md")]
    Bench(bench::Args),
}

#[derive(Args)]
struct DiskArgs {
    /// Files to add; a scene is checked, and brings the sounds that it names
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Add this scene as AUTORUN.SCN, which plays at boot
    #[arg(long, value_name = "SCENE")]
    autorun: Option<PathBuf>,
    /// Leave the demo off the disk
    #[arg(long)]
    no_demo: bool,
}

#[derive(Args)]
struct CaptureArgs {
    /// The scene; its sounds are looked up beside it
    #[arg(required_unless_present = "disk")]
    scene: Option<PathBuf>,
    /// Boot this image instead, and record the scene that it plays
    #[arg(long, value_name = "DISK.IMG", conflicts_with = "scene")]
    disk: Option<PathBuf>,
    /// The WAV file to write
    #[arg(short, long, value_name = "OUT.WAV")]
    output: PathBuf,
    /// The program that plays the PC
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    emulator: Emulator,
    /// The processor [default: 486 in QEMU, 386 in DOSBox]
    #[arg(long, value_enum, ignore_case = true)]
    cpu: Option<Cpu>,
    /// Give up after this long
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT.as_secs())]
    timeout: u64,
}

fn main() -> ExitCode {
    match execute(Cli::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("sb16: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn execute(command: Command) -> Result<()> {
    interrupt::catch()?;
    match command {
        Command::Run { mut disk, gdb, qemu_args } => {
            disk.autorun = disk.autorun.or_else(|| scene_to_play(&disk.files));
            run::run(&build(&disk)?, gdb, &qemu_args)
        }
        Command::Image { disk, output } => output::write(&output, &build(&disk)?),
        Command::Render { scene, output } => render(&scene, &output),
        Command::Capture(args) => record(&args),
        Command::Bench(args) => bench::run(args),
    }
}

/// The file that is called AUTORUN.SCN, or else the first scene.
fn scene_to_play(files: &[PathBuf]) -> Option<PathBuf> {
    let is_autorun =
        |path: &Path| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(disk::AUTORUN));
    files.iter().filter(|path| disk::is_scene(path)).min_by_key(|path| !is_autorun(path)).cloned()
}

fn build(args: &DiskArgs) -> Result<Vec<u8>> {
    let contents = Contents::gather(&args.files, args.autorun.as_deref())?;
    let image = if args.no_demo { contents } else { contents.with_demo()? }.image()?;
    println!("{}", disk::usage(&image)?);
    Ok(image)
}

fn render(scene: &Path, output: &Path) -> Result<()> {
    let audio = Piece::load(scene, &[])?.render()?;
    audio.save(output)?;
    println!("{}: {audio}", output.display());
    Ok(())
}

fn record(args: &CaptureArgs) -> Result<()> {
    let image = match &args.disk {
        Some(path) => disk::load(path)?,
        None => Contents::gather(&[], args.scene.as_deref())?.image()?,
    };
    let timeout = Duration::from_secs(args.timeout);
    let options = capture::Options { emulator: args.emulator, cpu: args.cpu, timeout };
    let Capture { audio, playback } = capture::capture(&image, options)?;
    audio.save(&args.output)?;
    println!("{}: {audio}, {} mixing", args.output.display(), playback.mixing_path);
    if playback.underruns > 0 || playback.late > 0 {
        eprintln!(
            "sb16: warning: the PC fell behind ({} underruns, {} late commands), so the \
             recording differs from a render",
            playback.underruns, playback.late
        );
    }
    Ok(())
}
