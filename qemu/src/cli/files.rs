//! What `run`, `image` and `page` share: the files for the disk.

use std::path::PathBuf;

use anyhow::Result;

use crate::disk::contents::{Contents, Disk};
use crate::disk::fit::Choices;
use crate::disk::medium::Medium;
use crate::host::terminal;
use crate::kernel::memory::{LEAST_MEGABYTES, MOST_MEGABYTES};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Files and folders to add; MP3, FLAC, Ogg, M4A and AIFF are converted, and a scene brings the sounds that it names
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Play this scene or sound at boot, as AUTORUN.SCN
    #[arg(long, value_name = "SCENE")]
    pub autorun: Option<PathBuf>,
    #[command(flatten)]
    choices: Choices,
}

impl Args {
    /// Puts the files on the medium that `choose` picks for them.
    pub fn build(&self, choose: impl FnOnce(&Contents, Choices) -> Result<Medium>) -> Result<Disk> {
        let contents = Contents::gather(&self.files, self.autorun.as_deref())?;
        contents.build(choose(&contents, self.choices)?, self.choices)
    }
}

/// Says what fills the disk.
pub fn report(disk: &Disk) -> Result<()> {
    terminal::say(&disk.usage)?;
    warn_about_memory(disk);
    Ok(())
}

pub fn warn_about_memory(&Disk { least_megabytes: megabytes, .. }: &Disk) {
    if megabytes > LEAST_MEGABYTES {
        let beyond = if megabytes > MOST_MEGABYTES { ", more than the kernel can use" } else { "" };
        terminal::warn(format!("the sounds need a PC with {megabytes} MB of memory{beyond}"));
    }
}
