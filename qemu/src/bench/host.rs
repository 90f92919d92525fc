//! Runs the `sb16-bench` package, which times the mixer against its peers.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::table::Table;
use crate::host::interrupt;

/// Builds the package in the checkout that this program came from, and reads its tables.
pub fn tables() -> Result<Vec<Table>> {
    let package = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("bench");
    ensure!(
        package.is_dir(),
        "the peers are built from sb16's sources, and {} has gone. In a checkout, run: cargo run \
         --release -p sb16-tool -- bench",
        package.display()
    );
    let mut cargo = Command::new("cargo");
    cargo.current_dir(package).args(["run", "--release", "--locked"]).stderr(Stdio::inherit());
    let output = cargo.output().context("cannot start cargo")?;
    interrupt::check()?;
    ensure!(output.status.success(), "sb16-bench failed");
    Ok(String::from_utf8(output.stdout)?.split_terminator("\n\n").map(Table::from_tabs).collect())
}
