//! What `run` and `image` share: the files for the floppy.

use std::path::PathBuf;

use anstream::println;
use anyhow::Result;

use crate::disk::contents::{Contents, Disk};
use crate::disk::fit::Choices;
use crate::disk::floppy::Geometry;
use crate::kernel::memory::{LEAST_MEGABYTES, MOST_MEGABYTES};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Files and folders to add; MP3, FLAC and Ogg are converted, and a scene brings the sounds that it names
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Play this scene or sound at boot, as AUTORUN.SCN
    #[arg(long, value_name = "SCENE")]
    pub autorun: Option<PathBuf>,
    #[command(flatten)]
    choices: Choices,
}

impl Args {
    /// Builds the floppy, and says what fills it.
    pub fn build(&self, geometry: Geometry) -> Result<Disk> {
        let contents = Contents::gather(&self.files, self.autorun.as_deref())?;
        let disk = contents.build(geometry, self.choices)?;
        println!("{}", disk.usage);
        warn_about_memory(&disk);
        Ok(disk)
    }
}

pub fn warn_about_memory(&Disk { megabytes, .. }: &Disk) {
    if megabytes > LEAST_MEGABYTES {
        let beyond = if megabytes > MOST_MEGABYTES { ", more than the kernel can use" } else { "" };
        eprintln!(
            "sb16: warning: once decoded, the sounds need a PC with {megabytes} MB of memory{beyond}"
        );
    }
}
