//! `sb16 page`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::disk::medium::Medium;
use crate::host::output::{self, Output};
use crate::host::terminal;
use crate::page;

/// A browser holds several copies of the disk while the page opens.
const MOST_MEGABYTES: usize = 100;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sb16 page -o DEMO.html
  sb16 page SONG.MOD MY.SCN -o MINE.html
  sb16 page --autorun MY.SCN --no-demo -o MINE.html")]
pub struct Args {
    /// The page to write, or - for standard output
    #[arg(short, long, value_name = "DEMO.html")]
    output: PathBuf,
    #[command(flatten)]
    disk: super::files::Args,
}

pub fn execute(args: &Args) -> Result<()> {
    let mut medium = Medium::FLOPPY;
    let disk = args.disk.build(|contents, choices| {
        let megabytes = contents.megabytes_needed(choices);
        ensure!(
            megabytes <= MOST_MEGABYTES,
            "the files need {megabytes} MB, and a page holds {MOST_MEGABYTES}; \
             leave some off, or add --adpcm, --mono or --rate"
        );
        medium = contents.smallest_medium(choices)?;
        Ok(medium)
    })?;
    let file = Output::of_kind(&args.output, "HTML")?;
    let html = page::build(&disk.image, matches!(medium, Medium::Floppy(_)))?;
    output::write_all([(&file, html.as_bytes())])?;
    let kilobytes = html.len().div_ceil(1024);
    terminal::say(format!("{}\nThe page is {kilobytes} KB. Open it in a browser.", disk.usage))
}
