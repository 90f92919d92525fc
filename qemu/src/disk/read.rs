//! What is on a disk image.

use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use fatfs::{FileSystem, FsOptions};

use super::{AUTORUN, DEMO, hard_disk};
use crate::audio::convert;
use crate::host::input;
use crate::host::terminal::shown;
use crate::scene::Piece;

/// Reads a floppy's or a hard disk's image from the host.
pub fn image(path: &Path) -> Result<Vec<u8>> {
    let image = input::read(path)?;
    mount(&image).with_context(|| {
        format!("{} is not a FAT floppy image or one of `--format hd`", shown(path))
    })?;
    Ok(image)
}

/// The scene that `image` plays at boot.
pub fn boot_scene(image: &[u8]) -> Result<Piece> {
    let volume = mount(image)?;
    let read = |name: &str| -> Result<_> {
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
            let settings = read(sb16::config::FILE_NAME).ok();
            return Piece::new(name, text, settings, |name| {
                read(name).or_else(|_| read(&convert::wav_name(name)))
            });
        }
    }
    bail!("the disk has neither {AUTORUN} nor {DEMO}")
}

fn mount(image: &[u8]) -> Result<FileSystem<Cursor<Vec<u8>>>> {
    let volume = match hard_disk::partition_of(image) {
        Some(partition) => partition,
        None => check_parameters(image).map(|()| image)?,
    };
    Ok(FileSystem::new(Cursor::new(volume.to_vec()), FsOptions::new())?)
}

/// Names the field of a floppy's BIOS parameter block that the boot sector or the kernel would refuse.
fn check_parameters(image: &[u8]) -> Result<()> {
    let sector: &[u8; 512] = image.first_chunk().context("it is shorter than a sector")?;
    let byte = |offset: usize| u16::from(sector[offset]);
    let word = |offset: usize| byte(offset) | byte(offset + 1) << 8;
    for (value, allowed, what) in [
        (word(11), 512..=512, "bytes a sector"),
        (byte(13), 1..=128, "sectors a cluster"),
        (word(14), 1..=u16::MAX, "reserved sectors"),
        (byte(16), 1..=u16::MAX, "FATs"),
        (word(17), 1..=u16::MAX, "entries in the root"),
        (word(19), 1..=u16::MAX, "sectors in all"),
        (word(22), 1..=12, "sectors a FAT"),
        (word(24), 1..=60, "sectors a track"),
        (word(26), 1..=u16::MAX, "heads"),
    ] {
        ensure!(allowed.contains(&value), "its boot sector gives {value} {what}");
    }
    Ok(())
}
