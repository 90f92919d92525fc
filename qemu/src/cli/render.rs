//! `sb16 render`.

use std::path::PathBuf;

use anstream::println;
use anyhow::Result;

use crate::audio::plot;
use crate::host::output;
use crate::scene::{self, Piece};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sb16 render MY.SCN -o HOST.WAV
  sb16 render MY.SCN -o HOST.WAV --plot HOST.PNG
  sb16 render SONG.MP3 --plot SONG.PNG")]
pub struct Args {
    /// A scene, whose sounds are looked up beside it, or one sound
    scene: PathBuf,
    /// The WAV file to write
    #[arg(short, long, value_name = "OUT.WAV", required_unless_present = "plot")]
    output: Option<PathBuf>,
    /// Draw both channels and a spectrogram
    #[arg(long, value_name = "OUT.PNG")]
    plot: Option<PathBuf>,
}

pub fn execute(args: &Args) -> Result<()> {
    let (piece, files) = Piece::load(&args.scene, &[])?;
    files.iter().for_each(scene::warn_if_cut_off);
    let audio = piece.render()?;

    let mut outputs = Vec::new();
    if let Some(path) = &args.output {
        outputs.push((path, audio.to_wav()?));
    }
    if let Some(path) = &args.plot {
        let title = args.scene.file_name().unwrap_or_default().to_string_lossy();
        outputs.push((path, plot::draw(&title, &audio)?));
    }
    let outputs: Vec<_> = outputs.iter().map(|(path, bytes)| (path.as_path(), &**bytes)).collect();
    output::write_all(&outputs)?;
    outputs.iter().for_each(|(path, _)| println!("{}: {audio}", path.display()));
    Ok(())
}
