//! `sb16 capture`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use crate::capture::{self, Capture, Emulator};
use crate::disk::contents::Contents;
use crate::disk::fit::Choices;
use crate::disk::medium::Medium;
use crate::disk::{hard_disk, read};
use crate::emulator::{Card, Cpu, DEFAULT_TIMEOUT};
use crate::host::output::{self, Output};
use crate::host::{progress, terminal};
use crate::kernel::memory::LEAST_MEGABYTES;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sb16 capture MY.SCN -o CARD.WAV
  sb16 capture MY.SCN --cpu sse2 -o CARD.WAV
  sb16 capture MY.SCN --emulator dosbox-x --card sbpro2 --irq 7 -o CARD.WAV
  sb16 capture --disk DISK.IMG --emulator dosbox -o CARD.WAV")]
pub struct Args {
    /// A scene, whose sounds are looked up beside it, or one sound
    #[arg(required_unless_present = "disk")]
    scene: Option<PathBuf>,
    /// Boot this image instead, and record the scene that it plays
    #[arg(long, value_name = "DISK.IMG", conflicts_with = "scene")]
    disk: Option<PathBuf>,
    /// The WAV file to write, or - for standard output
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

pub fn execute(args: &Args) -> Result<()> {
    let (image, megabytes) = match &args.disk {
        Some(path) => {
            let image = read::image(path)?;
            let partition = hard_disk::partition_of(&image).map_or(0, <[u8]>::len);
            (image, LEAST_MEGABYTES + (partition >> 20))
        }
        None => {
            let contents = Contents::gather(&[], args.scene.as_deref())?;
            let choices = Choices { no_demo: true, ..<_>::default() };
            let medium = match args.emulator {
                Emulator::Qemu => contents.smallest_medium(choices)?,
                _ => Medium::FLOPPY,
            };
            let disk = contents.build(medium, choices)?;
            super::files::warn_about_memory(&disk);
            (disk.image, disk.megabytes)
        }
    };
    let wav = Output::of_kind(&args.output, "WAV")?;
    let timeout = Duration::from_secs(args.timeout);
    let options = capture::Options {
        emulator: args.emulator,
        cpu: args.cpu,
        card: args.card,
        megabytes,
        timeout,
    };
    let clock = progress::show("Recording".into(), None);
    let Capture { audio, playback } = capture::capture(&image, options)?;
    drop(clock);
    output::write_all([(&wav, &*audio.to_wav()?)])?;
    terminal::say(format!("{}: {audio}, {} mixing", wav.name(), playback.mixing_path))?;
    terminal::say(format!("card: {}", playback.card))?;
    if playback.format != audio.format {
        terminal::warn(format!(
            "the card played {}, its nearest to the scene's format, so the recording differs from \
             a render",
            playback.format
        ));
    }
    if playback.underruns > 0 || playback.late > 0 || playback.shed > 0 {
        terminal::warn(format!(
            "the PC fell behind ({} underruns, {} late commands, work shed {} times), so the \
             recording differs from a render",
            playback.underruns, playback.late, playback.shed
        ));
    }
    Ok(())
}
