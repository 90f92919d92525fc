//! `sb16 image`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::disk::floppy::Geometry;
use crate::disk::medium::Medium;
use crate::disk::{hard_disk, iso};
use crate::host::output::{self, Output};
use crate::kernel;

/// Fits a card that is sold as 64 MB.
const USUAL_MEGABYTES: usize = 60;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sb16 image -o DISK.IMG
  sb16 image --autorun MY.SCN --no-demo -o DISK.IMG
  sb16 image SONG.MP3 --mono --adpcm --rate 22050 -o DISK.IMG
  sb16 image --format 720 -o DISK.IMG
  sb16 image MUSIC --format hd -o STICK.IMG
  sb16 image -o SB16.ISO
  sb16 image --kernel SB16.SYS -o DISK.IMG    for GRUB or qemu -kernel")]
pub struct Args {
    /// The image to write, or - for standard output
    #[arg(short, long, value_name = "DISK.IMG")]
    output: PathBuf,
    /// The kind of disk [default: iso if the output's name ends in .iso, or else 1440]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// The size of an hd image, from 4 to 1024 [default: 60, or as much as the files need]
    #[arg(long, value_name = "MB", value_parser = parse_size)]
    size: Option<usize>,
    /// Also write the Multiboot kernel, which takes the floppy image as its module
    #[arg(long, value_name = "SB16.SYS")]
    kernel: Option<PathBuf>,
    #[command(flatten)]
    disk: super::files::Args,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// A 1.44 MB floppy
    #[value(name = "1440", aliases = ["1.44", "1.44M", "1440K"])]
    Kb1440,
    /// A 1.2 MB floppy
    #[value(name = "1200", aliases = ["1.2", "1.2M", "1200K"])]
    Kb1200,
    /// A 720 KB floppy
    #[value(name = "720", alias = "720K")]
    Kb720,
    /// A USB stick, CF card or hard disk
    Hd,
    /// A CD
    Iso,
}

pub fn execute(args: &Args) -> Result<()> {
    let is_named_iso = args.output.extension().is_some_and(|end| end.eq_ignore_ascii_case("iso"));
    let format = args.format.unwrap_or(if is_named_iso { Format::Iso } else { Format::Kb1440 });
    ensure!(
        args.kernel.is_none() || !matches!(format, Format::Hd | Format::Iso),
        "--kernel needs a floppy image for its module, not a hard disk or an ISO"
    );
    ensure!(args.size.is_none() || format == Format::Hd, "--size needs --format hd");

    let disk = args.disk.build(|contents, choices| {
        Ok(match format {
            Format::Kb1440 => Medium::FLOPPY,
            Format::Kb1200 => Medium::Floppy(Geometry::KB_1200),
            Format::Kb720 => Medium::Floppy(Geometry::KB_720),
            Format::Hd => Medium::HardDisk(
                args.size
                    .unwrap_or_else(|| contents.megabytes_needed(choices).max(USUAL_MEGABYTES)),
            ),
            // More BIOSes can boot a CD as a floppy than as a hard disk.
            Format::Iso => contents.smallest_medium(choices)?,
        })
    })?;
    let image_file =
        Output::of_kind(&args.output, if format == Format::Iso { "ISO" } else { "IMG" })?;
    let kernel_file =
        args.kernel.as_deref().map(|path| Output::of_kind(path, "SYS")).transpose()?;
    kernel_file.iter().try_for_each(|file| image_file.check_apart_from(file))?;
    super::files::report(&disk)?;

    let image = if format == Format::Iso { iso::build(&disk.image)? } else { disk.image };
    let kernel = kernel_file.iter().map(|file| (file, kernel::SYSTEM_FILE));
    output::write_all([(&image_file, &*image)].into_iter().chain(kernel))
}

fn parse_size(text: &str) -> Result<usize> {
    let (least, most) = hard_disk::MEGABYTES.into_inner();
    let megabytes = text.trim_end_matches(['M', 'm', 'B', 'b']).parse().ok();
    (megabytes.filter(|megabytes| hard_disk::MEGABYTES.contains(megabytes)))
        .with_context(|| format!("give a whole number of megabytes from {least} to {most}"))
}
