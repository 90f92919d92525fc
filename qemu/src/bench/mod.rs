//! `sb16 bench`: the speed tables. `docs/performance.md` gives the method.

mod guest;
mod host;
mod render;
mod table;
mod workload;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use table::Table;

use crate::host::{interrupt, os, output, terminal};

/// The command line of `sb16 bench`.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    part: Option<Part>,
    /// Put the figures into the tables of this page
    #[arg(long, global = true, value_name = "PAGE.md")]
    write: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Part {
    /// Count the kernel's instructions in QEMU, and model their cycles
    Guest {
        #[command(flatten)]
        rows: guest::Args,
        /// Fail if a count is more than 5% above the one in this page, or the governor's estimates are out
        #[arg(long, value_name = "PAGE.md")]
        check: Option<PathBuf>,
    },
    /// Time the mixer on this machine, against OpenAL Soft and oddio
    Host,
    /// Count the instructions of `sb16 render` under callgrind
    Render,
}

/// Measures and prints the tables that `args` asks for.
pub fn run(args: Args) -> Result<()> {
    os::require_unix("`sb16 bench`")?;
    let show = |table: &Table| -> Result<()> {
        terminal::say(table)?;
        let Some(path) = &args.write else { return Ok(()) };
        let rewrite = || table.write_into(&fs::read_to_string(path)?);
        output::write(path, rewrite().with_context(|| path.display().to_string())?.as_bytes())
    };
    let show_guest = |rows: &guest::Args| -> Result<guest::Figures> {
        let figures = guest::measure(rows)?;
        [&figures.counts].into_iter().chain(&figures.machines).try_for_each(show)?;
        Ok(figures)
    };
    match args.part {
        Some(Part::Guest { rows, check }) => {
            let figures = show_guest(&rows)?;
            let Some(path) = check else { return Ok(()) };
            let check = || figures.counts.check(&fs::read_to_string(&path)?);
            check().with_context(|| path.display().to_string())?;
            figures.estimates.check()
        }
        Some(Part::Host) => host::tables()?.iter().try_for_each(show),
        Some(Part::Render) => show(&render::table()?),
        None => {
            show_guest(&guest::Args::default())?;
            optional("host tables", host::tables())?.iter().flatten().try_for_each(show)?;
            optional("render table", render::table())?.iter().try_for_each(show)
        }
    }
}

/// Some tables need more than an installed tool has, which is no reason to withhold the rest.
fn optional<T>(name: &str, measured: Result<T>) -> Result<Option<T>> {
    interrupt::check()?;
    Ok(measured.inspect_err(|error| terminal::warn(format!("no {name}: {error:#}"))).ok())
}
