//! The kinds of disk that files can go on, and the room on each.

use std::fmt;

use anyhow::Result;

use super::floppy::{self, Geometry};
use super::{File, hard_disk, volume};

/// A kind and size of disk.
#[derive(Clone, Copy, Debug)]
pub enum Medium {
    /// The kernel is one of its files.
    Floppy(Geometry),
    /// Of this many megabytes. The kernel lies before its partition.
    HardDisk(usize),
}

/// The room on a disk that has the kernel and the names of some files, but not their contents.
#[derive(Clone, Copy, Debug)]
pub(super) struct Room {
    /// The size of the data area.
    pub total_bytes: usize,
    /// What is left of it.
    pub free_bytes: usize,
    /// Every file takes a whole number of these.
    pub cluster_bytes: usize,
    /// Whether the kernel is in it.
    pub has_kernel: bool,
}

impl Medium {
    /// The 1.44 MB floppy.
    pub const FLOPPY: Self = Self::Floppy(Geometry::KB_1440);

    /// A bootable image that holds `files`.
    pub(super) fn build(self, files: &[File]) -> Result<Vec<u8>> {
        let volume = self.volume(files)?;
        match self {
            Self::Floppy(_) => Ok(volume),
            Self::HardDisk(megabytes) => hard_disk::around(megabytes, &volume),
        }
    }

    pub(super) fn holds(self, files: &[File]) -> bool {
        self.volume(files).is_ok()
    }

    pub(super) fn room_beside<'a>(self, names: impl Iterator<Item = &'a str>) -> Result<Room> {
        let empty: Vec<_> = names.map(|name| File { name: name.into(), bytes: vec![] }).collect();
        let stats = volume::mount(&mut self.volume(&empty)?)?.stats()?;
        let cluster_bytes = stats.cluster_size() as usize;
        Ok(Room {
            total_bytes: stats.total_clusters() as usize * cluster_bytes,
            free_bytes: stats.free_clusters() as usize * cluster_bytes,
            cluster_bytes,
            has_kernel: matches!(self, Self::Floppy(_)),
        })
    }

    fn volume(self, files: &[File]) -> Result<Vec<u8>> {
        match self {
            Self::Floppy(geometry) => floppy::build_as(geometry, files),
            Self::HardDisk(megabytes) => hard_disk::partition(megabytes, files),
        }
    }
}

impl fmt::Display for Medium {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Floppy(_) => write!(f, "the floppy"),
            Self::HardDisk(megabytes) => write!(f, "a disk of {megabytes} MB"),
        }
    }
}
