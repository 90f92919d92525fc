//! `sb16 dos`.

use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::disk::contents::Contents;
use crate::disk::fit::Choices;
use crate::dos::is_dos_path;
use crate::host::output::{self, Output};
use crate::host::terminal::{self, shown};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sb16 dos -o SB16
  sb16 dos MY.SCN SONG.MP3 --no-demo -o SB16")]
pub struct Args {
    /// The folder to write, which is made if need be
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// Files and folders to add; MP3, FLAC, Ogg, M4A and AIFF are converted, and a scene brings the sounds that it names
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    choices: Choices,
}

pub fn execute(args: &Args) -> Result<()> {
    ensure!(args.output != Path::new("-"), "a folder cannot go to standard output");
    let files = Contents::gather(&args.files, None)?.for_dos(args.choices)?;
    let mut paths = Vec::new();
    for file in &files {
        let name = PathBuf::from(file.name.replace('\\', "/"));
        ensure!(
            name.components().all(|part| matches!(part, Component::Normal(_))),
            "{}: keep a scene's sounds in its folder or below",
            shown(&name)
        );
        if !is_dos_path(&file.name) {
            terminal::warn(format!(
                "{}: DOS will know it by another name, and a scene will not find it; use 8.3 letters",
                shown(&name)
            ));
        }
        paths.push(args.output.join(name));
    }

    // Where letter case does not count, `SB16.EXE` and `sb16.exe` are one file.
    let program = env::current_exe().and_then(fs::canonicalize);
    ensure!(
        !program.is_ok_and(|own| paths.iter().flat_map(fs::canonicalize).any(|path| path == own)),
        "SB16.EXE would take the place of this program; choose another folder"
    );

    let mut outputs = Vec::new();
    for (path, file) in paths.iter().zip(&files) {
        let folder = path.parent().unwrap_or(&args.output);
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", shown(folder)))?;
        // The folder may be the one that the files came from.
        if !fs::read(path).is_ok_and(|old| old == file.bytes) {
            outputs.push((Output::new(path)?, &file.bytes[..]));
        }
    }
    output::write_all(outputs.iter().map(|(output, bytes)| (output, *bytes)))?;
    let kilobytes = files.iter().map(|file| file.bytes.len()).sum::<usize>().div_ceil(1024);
    terminal::say(format!("{} files, {kilobytes} KB. Under DOS, run SB16 there.", files.len()))
}
