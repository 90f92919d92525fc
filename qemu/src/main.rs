//! The `sb16` program: its command line, and what it prints.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anstream::println;
use anyhow::{Result, ensure};
use clap::{Args, Parser, Subcommand, ValueEnum};
use sb16_tool::capture::{self, Capture, Emulator};
use sb16_tool::disk::{self, Contents};
use sb16_tool::emulator::{Card, Cpu, DEFAULT_TIMEOUT};
use sb16_tool::floppy::Geometry;
use sb16_tool::piece::Piece;
use sb16_tool::{bench, interrupt, iso, kernel, output, run};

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
    /// Write a bootable floppy or CD image
    #[command(after_help = "Examples:
  sb16 image -o DISK.IMG
  sb16 image --autorun MY.SCN --no-demo -o DISK.IMG
  sb16 image --format 720 -o DISK.IMG
  sb16 image -o SB16.ISO
  sb16 image --kernel SB16.SYS -o DISK.IMG    for GRUB or qemu -kernel")]
    Image(ImageArgs),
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
  sb16 capture MY.SCN --emulator dosbox-x --card sbpro2 --irq 7 -o CARD.WAV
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
struct ImageArgs {
    #[command(flatten)]
    disk: DiskArgs,
    /// The image to write
    #[arg(short, long, value_name = "DISK.IMG")]
    output: PathBuf,
    /// The kind of disk [default: iso if the output's name ends in .iso, or else 1440]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Medium>,
    /// Also write the Multiboot kernel, which takes the floppy image as its module
    #[arg(long, value_name = "SB16.SYS")]
    kernel: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Medium {
    /// A 1.44 MB floppy
    #[value(name = "1440", aliases = ["1.44", "1.44M", "1440K"])]
    Kb1440,
    /// A 1.2 MB floppy
    #[value(name = "1200", aliases = ["1.2", "1.2M", "1200K"])]
    Kb1200,
    /// A 720 KB floppy
    #[value(name = "720", alias = "720K")]
    Kb720,
    /// A CD that boots a 1.44 MB floppy image
    Iso,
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
    /// The processor [default: 486 in QEMU, 386 in either DOSBox]
    #[arg(long, value_enum, ignore_case = true)]
    cpu: Option<Cpu>,
    #[command(flatten)]
    card: Card,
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
            run::run(&build(&disk, Geometry::KB_1440)?, gdb, &qemu_args)
        }
        Command::Image(args) => write_image(&args),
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

fn write_image(args: &ImageArgs) -> Result<()> {
    let is_named_iso = args.output.extension().is_some_and(|end| end.eq_ignore_ascii_case("iso"));
    let medium = args.format.unwrap_or(if is_named_iso { Medium::Iso } else { Medium::Kb1440 });
    ensure!(
        args.kernel.is_none() || medium != Medium::Iso,
        "--kernel needs a floppy image for its module, not an ISO"
    );
    ensure!(args.kernel.as_ref() != Some(&args.output), "--kernel and --output name the same file");

    let image = match medium {
        Medium::Kb1440 => build(&args.disk, Geometry::KB_1440)?,
        Medium::Kb1200 => build(&args.disk, Geometry::KB_1200)?,
        Medium::Kb720 => build(&args.disk, Geometry::KB_720)?,
        Medium::Iso => iso::build(&build(&args.disk, Geometry::KB_1440)?)?,
    };
    output::write(&args.output, &image)?;
    args.kernel.iter().try_for_each(|path| output::write(path, kernel::SYSTEM_FILE))
}

fn build(args: &DiskArgs, geometry: Geometry) -> Result<Vec<u8>> {
    let contents = Contents::gather(&args.files, args.autorun.as_deref())?;
    let image = if args.no_demo { contents } else { contents.with_demo()? }.image_as(geometry)?;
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
    let options =
        capture::Options { emulator: args.emulator, cpu: args.cpu, card: args.card, timeout };
    let Capture { audio, playback } = capture::capture(&image, options)?;
    audio.save(&args.output)?;
    println!("{}: {audio}, {} mixing", args.output.display(), playback.mixing_path);
    println!("card: {}", playback.card);
    if playback.format != audio.format {
        eprintln!(
            "sb16: warning: the card played {}, its nearest to the scene's format, so the \
             recording differs from a render",
            playback.format
        );
    }
    if playback.underruns > 0 || playback.late > 0 || playback.shed > 0 {
        eprintln!(
            "sb16: warning: the PC fell behind ({} underruns, {} late commands, work shed {} \
             times), so the recording differs from a render",
            playback.underruns, playback.late, playback.shed
        );
    }
    Ok(())
}
