//! `sb16 bench`: the speed tables. `docs/performance.md` gives the method.

mod guest;
mod table;
mod workload;

use std::fs;
use std::path::PathBuf;

use anstream::println;
use anyhow::{Context, Result};
use table::Table;
use workload::{Voice, Workload};

use crate::output;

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
    /// Count the kernel's instructions in QEMU
    Guest {
        #[command(flatten)]
        rows: guest::Args,
        /// Fail if a count is more than 5% above the one in this page
        #[arg(long, value_name = "PAGE.md")]
        check: Option<PathBuf>,
    },
}

/// Measures and prints the tables that `args` asks for.
pub fn run(args: Args) -> Result<()> {
    let show = |table: &Table| -> Result<()> {
        println!("{table}");
        let Some(path) = &args.write else { return Ok(()) };
        let rewrite = || table.write_into(&fs::read_to_string(path)?);
        output::write(path, rewrite().with_context(|| path.display().to_string())?.as_bytes())
    };
    match args.part {
        Some(Part::Guest { rows, check }) => {
            let table = guest::table(&rows)?;
            show(&table)?;
            let Some(path) = check else { return Ok(()) };
            let check = || table.check(&fs::read_to_string(&path)?);
            check().with_context(|| path.display().to_string())
        }
        None => show(&guest::table(&guest::Args::default())?),
    }
}
