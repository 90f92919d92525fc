//! Whether sounds fit the floppy and the PC's memory, and what to do when they do not.

use anyhow::{Context, Result};
use object::{Object, ObjectSymbol};
use sb16::sound::SoundFile;

use crate::convert::Shrink;
use crate::kernel;

/// The rates that are offered, from the top.
const RATES_HZ: [u32; 6] = [44_100, 32_000, 22_050, 16_000, 11_025, 8_000];

/// The memory of the smallest PC.
pub const LEAST_MEGABYTES: usize = 4;
/// The most memory that the kernel uses.
pub const MOST_MEGABYTES: usize = 15;

/// All the options that bear on a disk's size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::Args)]
#[command(next_help_heading = "To make room")]
pub struct Choices {
    /// Leave the demo off the disk
    #[arg(long)]
    pub no_demo: bool,
    /// What to do to the sounds.
    #[command(flatten)]
    pub shrink: Shrink,
}

impl Choices {
    /// What could be added to these, as typed: each way that is enough and has nothing to spare,
    /// with the highest rates first.
    pub(crate) fn remedies(self, fits: impl Fn(Self) -> bool) -> Vec<String> {
        let own_rate = self.shrink.rate;
        let lower = RATES_HZ.into_iter().filter(|&rate| own_rate.is_none_or(|own| rate < own));
        let mut ways = Vec::new();
        // The sets of switches that have sufficed. One that holds another of them is wasteful.
        let mut sufficient = Vec::new();
        for rate in [own_rate].into_iter().chain(lower.map(Some)) {
            for switches in 0..0b1000_u8 {
                let choices = self.with(switches, rate);
                if !sufficient.iter().any(|fewer| fewer & switches == *fewer) && fits(choices) {
                    sufficient.push(switches);
                    ways.push(choices.beyond(self));
                }
            }
        }
        ways
    }

    fn with(mut self, switches: u8, rate: Option<u32>) -> Self {
        self.no_demo |= switches & 0b001 != 0;
        self.shrink.mono |= switches & 0b010 != 0;
        self.shrink.adpcm |= switches & 0b100 != 0;
        self.shrink.rate = rate;
        self
    }

    fn beyond(self, given: Self) -> String {
        let (new, old) = (self.shrink, given.shrink);
        let options = [
            (self.no_demo != given.no_demo).then(|| "--no-demo".into()),
            (new.mono != old.mono).then(|| "--mono".into()),
            (new.adpcm != old.adpcm).then(|| "--adpcm".into()),
            new.rate.filter(|_| new.rate != old.rate).map(|rate| format!("--rate {rate}")),
        ];
        options.into_iter().flatten().collect::<Vec<String>>().join(" ")
    }
}

/// The memory that the kernel decodes a file into: none, if it plays where it lies.
pub(crate) fn decoded_bytes(file: &[u8]) -> usize {
    let decoded = SoundFile::parse(file).ok().filter(|sound| sound.in_place().is_none());
    decoded.map_or(0, |sound| sound.decoded_samples().saturating_mul(size_of::<i16>()))
}

/// The memory of a PC that can hold a disk with `bytes` of files, and of sounds decoded from them.
pub(crate) fn megabytes_for(bytes: usize) -> Result<usize> {
    /// What a BIOS may keep at the top, and the disk's FAT and root.
    const RESERVED: usize = (128 + 7) << 10;
    let elf = object::File::parse(kernel::ELF)?;
    let start = elf.symbol_by_name("__disk_start").context("the kernel has no __disk_start")?;
    // The kernel takes back the room of its own file.
    let end =
        (bytes - kernel::SYSTEM_FILE.len()).saturating_add(start.address() as usize + RESERVED);
    Ok(end.div_ceil(1 << 20).max(LEAST_MEGABYTES))
}
