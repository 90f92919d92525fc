//! Exact instruction counts of the kernel's mixer in QEMU.

use std::fs;
use std::io::BufReader;
use std::ops::Range;

use anyhow::{Context, Result, ensure};

use super::trace::{Code, Profile};
use super::{Tally, Workload};
use crate::emulator::{Cpu, Qemu};
use crate::floppy::{self, File};

/// The processor that takes each mixing path, and the path's name.
pub const PATHS: [(Cpu, &str); 3] = [(Cpu::I486, "scalar"), (Cpu::Mmx, "mmx"), (Cpu::Sse2, "sse2")];

/// The fills that are counted. Earlier ones start the voices.
const COUNTED_FILLS: Range<usize> = 3..7;

/// The cost of a voice is the slope between these two numbers of voices.
const VOICES: [usize; 2] = [8, 32];

/// What one path costs, per frame.
#[derive(Clone, Copy, Debug)]
pub struct GuestCosts {
    /// Per voice.
    pub panned: Tally,
    /// Per voice.
    pub psd: Tally,
    /// Per voice.
    pub resampled: Tally,
    /// What the panned workload costs beyond its voices.
    pub fixed: Tally,
}

impl GuestCosts {
    /// Boots each workload on `cpu`. With `profile`, prints where the instructions went.
    pub fn measure(cpu: Cpu, profile: bool) -> Result<Self> {
        let code = Code::of_kernel()?;
        let line = |workload: Workload| -> Result<(Tally, Tally)> {
            let [few, many] =
                VOICES.map(|voices| count(&code, cpu, &workload.files(voices, 0.35)?));
            let (few, many) = (few?, many?);
            if profile {
                print_profile(&format!("{cpu:?}, {} {workload:?} voices", VOICES[1]), &many);
            }
            let slope = (total(&many) - total(&few)) / (VOICES[1] - VOICES[0]) as f64;
            Ok((slope, total(&few) - slope * VOICES[0] as f64))
        };
        let (panned, fixed) = line(Workload::Panned)?;
        let (psd, resampled) = (line(Workload::Psd)?.0, line(Workload::Resampled)?.0);
        Ok(Self { panned, psd, resampled, fixed })
    }
}

/// The instructions per frame that mixing the disk's scene takes.
fn count(code: &Code, cpu: Cpu, files: &[File]) -> Result<Profile> {
    let log = tempfile::NamedTempFile::with_prefix("sb16-")?;
    let disk = floppy::build(files)?;
    let mut pc = Qemu::new(&disk).cpu(cpu).args(code.qemu_args(log.path())).boot()?;
    let half_frames: f64 = pc.guest.wait_for("half frames:")?.parse()?;
    let playback = pc.guest.wait_for_scene()?;
    pc.finish()?;
    ensure!(PATHS.contains(&(cpu, &playback.mixing_path)), "{cpu:?} took the wrong mixing path");

    let periods = code.periods(BufReader::new(fs::File::open(log.path())?))?;
    let periods = periods.get(COUNTED_FILLS).context("QEMU's log does not list what it ran")?;
    let mut profile = Profile::new();
    for (function, &tally) in periods.iter().flat_map(|period| &period.fill) {
        *profile.entry(function).or_default() += tally / (half_frames * periods.len() as f64);
    }
    Ok(profile)
}

fn total(profile: &Profile) -> Tally {
    let mut total = Tally::default();
    profile.values().for_each(|&tally| total += tally);
    total
}

fn print_profile(title: &str, profile: &Profile) {
    println!("{title}: instructions and modelled 486 cycles per frame");
    let mut rows = Vec::from_iter(profile);
    rows.sort_by(|a, b| b.1.instructions.total_cmp(&a.1.instructions));
    for (function, tally) in rows.into_iter().take_while(|(_, tally)| tally.instructions >= 0.01) {
        println!("{:9.2} {:9.2}  {function}", tally.instructions, tally.modelled_486_cycles());
    }
    println!();
}

/// Measures every path and prints the table.
pub fn print_guest_table(profile: bool) -> Result<()> {
    let mut costs = Vec::new();
    for (cpu, name) in PATHS {
        eprintln!("Counting the {name} path in QEMU");
        costs.push(GuestCosts::measure(cpu, profile)?);
    }
    let row = |title: &str, peer: &str, cost: fn(&GuestCosts) -> Tally| {
        let cell =
            |tally: Tally| format!("{:.2} ({:.1})", tally.instructions, tally.multiplies.abs());
        let cells: String =
            costs.iter().map(|costs| format!("{:>14}", cell(cost(costs)))).collect();
        println!("{title:<36}{peer:>10}{cells}");
    };
    let heads: String = PATHS.iter().map(|(_, name)| format!("{name:>14}")).collect();
    println!("{:<36}{:>10}{heads}", "Guest instructions (multiplies)", "libmikmod");
    row("Panned voice, per frame", "14.0 (2)", |costs| costs.panned);
    row("PSD voice, per frame", "", |costs| costs.psd);
    row("Resampled voice, per frame", "22.0 (3)", |costs| costs.resampled);
    row("Fixed cost per frame", "19", |costs| costs.fixed);
    Ok(())
}
