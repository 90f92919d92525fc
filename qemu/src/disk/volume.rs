//! Writes files to a FAT volume. The same files always give the same bytes.

use std::collections::{BTreeSet, HashSet};
use std::io::{Cursor, Write};

use anyhow::{Context, Result, bail, ensure};
use fatfs::{Date, DateTime, FileSystem, FormatVolumeOptions, FsOptions, Time};

use super::File;
use super::root::{self, ENTRY_BYTES, SECTOR_BYTES};
use crate::host::terminal::escape;

/// The name under which a floppy's boot sector looks for the loader and the kernel.
pub const SYSTEM_FILE_NAME: &str = "SB16.SYS";
/// Of every volume, and of a hard disk.
pub const SERIAL_NUMBER: u32 = 0x5B16_1993;

/// What all formats have in common.
pub fn options() -> FormatVolumeOptions {
    FormatVolumeOptions::new().volume_id(SERIAL_NUMBER).volume_label(*b"SB16       ")
}

/// Writes the `system` file, if any, and then `files` to a volume that has just been formatted.
/// `image` may end before the volume does, and then grows as need be.
pub fn fill(image: &mut Vec<u8>, system: Option<(&str, &[u8])>, files: &[File]) -> Result<()> {
    let paths: Vec<_> = files.iter().map(|file| file.name.replace('\\', "/")).collect();
    check_names(&paths)?;
    let contents = files.iter().map(|file| &*file.bytes);
    let files: Vec<_> =
        system.into_iter().chain(paths.iter().map(String::as_str).zip(contents)).collect();

    root::widen(image);
    create_folders(image, &paths)?;
    write_files(image, &files, system.map_or(0, |(_, bytes)| bytes.len()))?;
    root::narrow(image)
}

fn check_names(paths: &[String]) -> Result<()> {
    let mut seen = HashSet::new();
    for path in paths {
        // FAT bars the first few. `fatfs` cannot write those that take two UTF-16 units.
        let is_barred = |c: &char| c.is_control() || "\"*:<>?|".contains(*c) || c.len_utf16() > 1;
        if let Some(letter) = path.chars().find(is_barred) {
            let path = escape(path);
            bail!("{path}: cannot go on a FAT disk with {letter:?} in its name; rename it");
        }
        ensure!(
            !path.eq_ignore_ascii_case(SYSTEM_FILE_NAME),
            "{path}: that name is taken by the kernel"
        );
        ensure!(
            path.split('/').all(|name| !matches!(name, "" | "." | "..")),
            "{path}: a name on the disk must lead down from its root; keep a scene's sounds in \
             its folder or below"
        );
        ensure!(
            seen.insert(path.to_lowercase()),
            "{path}: two files have this name, and letter case does not count on the disk"
        );
    }
    Ok(())
}

fn create_folders(image: &mut Vec<u8>, paths: &[String]) -> Result<()> {
    // Sorted, so that a folder comes before those inside it.
    let folders: BTreeSet<_> = paths
        .iter()
        .flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end]))
        .collect();
    let volume = mount(image)?;
    for folder in folders {
        volume.root_dir().create_dir(folder).map_err(|error| entry_error(folder, error))?;
    }
    volume.unmount()?;

    // `fatfs` gives "." and ".." long names, but they must be a folder's first two entries.
    // No file has been written yet, so nothing else can look like them.
    for sector in image.as_chunks_mut::<SECTOR_BYTES>().0 {
        if let [first, dot, third, dot_dot, ..] = sector.as_chunks_mut::<ENTRY_BYTES>().0
            && dot.starts_with(b".          ")
        {
            const DELETED: u8 = 0xE5;
            (*first, *dot) = (*dot, *dot_dot);
            (third[0], dot_dot[0]) = (DELETED, DELETED);
        }
    }
    Ok(())
}

fn write_files(image: &mut Vec<u8>, files: &[(&str, &[u8])], system_bytes: usize) -> Result<()> {
    let volume = mount(image)?;
    // All entries first: folders grow with them, and only then is the room for contents known.
    let entries =
        (files.iter()).map(|(path, _)| create_new(&volume, path)).collect::<Result<Vec<_>>>()?;

    let cluster_bytes = usize::try_from(volume.cluster_size())?;
    let room = usize::try_from(volume.stats()?.free_clusters())? * cluster_bytes;
    let needed: usize =
        files.iter().map(|(_, bytes)| bytes.len().next_multiple_of(cluster_bytes)).sum();
    if needed > room {
        let kernel = system_bytes.next_multiple_of(cluster_bytes);
        bail!(
            "the files are {} KB too big for the disk: they take {} KB, and it has room for {} KB",
            (needed - room).div_ceil(1024),
            (needed - kernel).div_ceil(1024),
            room.saturating_sub(kernel) / 1024,
        );
    }

    for (mut entry, (path, bytes)) in entries.into_iter().zip(files) {
        entry.write_all(bytes).with_context(|| format!("cannot write {path} to the image"))?;
    }
    Ok(volume.unmount()?)
}

type Disk<'a> = Cursor<&'a mut Vec<u8>>;

pub fn mount(image: &mut Vec<u8>) -> Result<FileSystem<Disk<'_>>> {
    Ok(FileSystem::new(Cursor::new(image), FsOptions::new().time_provider(&FixedClock))?)
}

fn create_new<'a, 'b>(
    volume: &'a FileSystem<Disk<'b>>,
    path: &str,
) -> Result<fatfs::File<'a, Disk<'b>>> {
    ensure!(
        volume.root_dir().open_file(path).is_err(),
        "{path}: that is already the DOS name of another file"
    );
    volume.root_dir().create_file(path).map_err(|error| entry_error(path, error))
}

fn entry_error(path: &str, error: std::io::Error) -> anyhow::Error {
    match error.kind() {
        std::io::ErrorKind::WriteZero | std::io::ErrorKind::UnexpectedEof => {
            anyhow::anyhow!("{path}: {}; {}", root::FULL, root::ADVICE)
        }
        _ => anyhow::anyhow!("{path}: cannot go on a FAT disk: {error}"),
    }
}

/// Stamps every file with the first day that FAT can express.
#[derive(Debug)]
struct FixedClock;

impl fatfs::TimeProvider for FixedClock {
    fn get_current_date(&self) -> Date {
        Date { year: 1980, month: 1, day: 1 }
    }

    fn get_current_date_time(&self) -> DateTime {
        DateTime {
            date: self.get_current_date(),
            time: Time { hour: 0, min: 0, sec: 0, millis: 0 },
        }
    }
}
