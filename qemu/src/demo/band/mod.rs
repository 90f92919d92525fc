//! `BAND.MOD`: a piece for eight players, made from a score and from formulas.

mod drums;
mod instruments;
mod protracker;
mod score;
mod tones;

use anyhow::Result;

/// The module's bytes.
pub fn module() -> Result<Vec<u8>> {
    let instruments = instruments::all();
    let parts = score::read(include_str!("SCORE.TXT"), &instruments)?;
    Ok(protracker::write("Open Doors", &instruments, &parts))
}
