//! What goes on a floppy, and what is on one.

use std::fmt::Write;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use fatfs::{FileSystem, FsOptions};

use crate::floppy::{self, File, Geometry};
use crate::piece::{self, Piece};
use crate::{demo, input};

/// The scene that plays at boot.
pub const AUTORUN: &str = "AUTORUN.SCN";

/// The scene that plays when there is no [`AUTORUN`].
pub const DEMO: &str = "DEMO.SCN";

/// The files for a floppy. Every scene among them has been checked and has its sounds.
#[derive(Default)]
pub struct Contents {
    files: Vec<File>,
}

impl Contents {
    /// The files at `paths`, `autorun` as the scene that plays at boot, and the sounds that the
    /// scenes name.
    pub fn gather(paths: &[PathBuf], autorun: Option<&Path>) -> Result<Self> {
        let named = paths.iter().map(|path| Ok((input::file_name(path)?, path.as_path())));
        let mut named = named.collect::<Result<Vec<_>>>()?;
        named.extend(autorun.map(|path| (AUTORUN, path)));

        let mut contents = Self::default();
        for &(name, path) in &named {
            contents.add(name, input::read(path)?)?;
        }
        let given = contents.files.len();
        for (_, path) in named.into_iter().filter(|(name, _)| is_scene(name.as_ref())) {
            for file in Piece::load(path, &contents.files[..given])?.into_files() {
                contents.add(&file.name, file.bytes)?;
            }
        }
        if let Some(settings) = input::find(&contents.files, sb16::config::FILE_NAME) {
            piece::parse_config(&settings.bytes)?;
        }
        Ok(contents)
    }

    /// Adds the demo. A file of the same name that is already there takes its place.
    pub fn with_demo(mut self) -> Result<Self> {
        let mut demo = demo::files()?;
        demo.retain(|file| input::find(&self.files, &file.name).is_none());
        self.files.append(&mut demo);
        Ok(self)
    }

    /// A bootable 1.44 MB floppy image.
    pub fn image(&self) -> Result<Vec<u8>> {
        self.image_as(Geometry::KB_1440)
    }

    /// A bootable floppy image of any size.
    pub fn image_as(&self, geometry: Geometry) -> Result<Vec<u8>> {
        floppy::build_as(geometry, &self.files)
    }

    fn add(&mut self, name: &str, bytes: Vec<u8>) -> Result<()> {
        match input::find(&self.files, name) {
            Some(twin) => ensure!(twin.bytes == bytes, "two different files are named {name}"),
            None => self.files.push(File { name: name.into(), bytes }),
        }
        Ok(())
    }
}

/// Whether a file's name marks it as a scene.
pub fn is_scene(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("scn"))
}

/// Reads a floppy image from the host.
pub fn load(path: &Path) -> Result<Vec<u8>> {
    let image = input::read(path)?;
    mount(&image).with_context(|| format!("{} is not a FAT floppy image", path.display()))?;
    Ok(image)
}

/// The scene that `image` plays at boot.
pub fn boot_scene(image: &[u8]) -> Result<Piece> {
    let volume = mount(image)?;
    let read = |name: &str| {
        let mut bytes = Vec::new();
        let mut file = volume
            .root_dir()
            .open_file(&name.replace('\\', "/"))
            .ok()
            .context("not on the disk")?;
        file.read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    for name in [AUTORUN, DEMO] {
        if let Ok(text) = read(name) {
            return Piece::new(name, text, read);
        }
    }
    bail!("the disk has neither {AUTORUN} nor {DEMO}")
}

/// A table of the files on `image`, and the room that is left.
pub fn usage(image: &[u8]) -> Result<String> {
    let volume = mount(image)?;
    let mut table = String::new();
    for entry in volume.root_dir().iter() {
        let entry = entry?;
        writeln!(table, "{:>9}  {}", entry.len(), entry.file_name())?;
    }
    let stats = volume.stats()?;
    let kilobytes = |clusters: u32| clusters * stats.cluster_size() / 1024;
    let (total, free) = (kilobytes(stats.total_clusters()), kilobytes(stats.free_clusters()));
    write!(table, "{} KB of {total} KB used, {free} KB free", total - free)?;
    Ok(table)
}

fn mount(image: &[u8]) -> Result<FileSystem<Cursor<Vec<u8>>>> {
    Ok(FileSystem::new(Cursor::new(image.to_vec()), FsOptions::new())?)
}
