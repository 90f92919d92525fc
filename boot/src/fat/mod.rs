//! FAT12, read from a copy of the disk in memory.
//!
//! Mounting moves the clusters of each file together, so that every file is one slice and a
//! sound can be played where it lies.

mod case;
mod directory;
mod disk;
mod layout;
mod pack;

use directory::Entries;
pub use directory::{Entry, Name};
use layout::{Layout, Table};
use pack::Places;

use crate::disk::Error;

/// A mounted disk.
pub struct Volume<'a> {
    table: Table<'a>,
    root: &'a [u8],
    clusters: &'a [u8],
    cluster_bytes: usize,
    places: Places,
}

impl<'a> Volume<'a> {
    /// Mounts the disk that starts `memory`, and gives back the memory that its files do not fill.
    ///
    /// `memory` may end after the last allocated cluster or go on past the end of the disk.
    /// Free clusters may hold anything. The room of `SB16.SYS` and `SB16.EXE` is given back too.
    pub fn mount(memory: &'a mut [u8]) -> Result<(Self, &'a mut [u8]), Error> {
        let layout = Layout::parse(memory).ok_or(Error::NotFat12)?;
        let Layout { fat, root, cluster_bytes, cluster_count } = layout;
        let entries = &memory[root.clone()];
        let root_bytes = directory::used_bytes(entries);
        let find = |name| Entries::new(entries).find(|entry| entry.is_named(name));
        let programs = PROGRAMS.map(|name| find(name).map_or(0, |it| it.first_cluster));
        let table = Table::new(&memory[fat.clone()], cluster_count);
        let places = Places::plan(table, programs);
        let packed_bytes = places.pack(&mut memory[root.end..], cluster_bytes);

        // The spare FAT and the root's empty entries make way too.
        memory.copy_within(root.start..root.start + root_bytes, fat.end);
        memory.copy_within(root.end..root.end + packed_bytes, fat.end + root_bytes);
        let (kept, spare) = memory.split_at_mut(fat.end + root_bytes + packed_bytes);
        let (root, clusters) = kept[fat.end..].split_at(root_bytes);
        let table = Table::new(&kept[fat], cluster_count);
        Ok((Self { table, root, clusters, cluster_bytes, places }, spare))
    }

    /// The contents of the file at `path`. Letter case is ignored, and `/` or `\` ends a folder.
    pub fn read(&self, path: &str) -> Result<&'a [u8], Error> {
        let (folder, name) = path.rsplit_once(SEPARATORS).unwrap_or(("", path));
        let entry = self.list(folder)?.find(|entry| entry.is_named(name)).ok_or(Error::NotFound)?;
        if entry.is_folder() {
            return Err(Error::IsFolder);
        }
        self.chain(entry.first_cluster).get(..entry.size).ok_or(Error::Damaged)
    }

    /// The files and folders in the folder at `path`; the root's path is empty.
    pub fn list(&self, path: &str) -> Result<impl Iterator<Item = Entry> + use<'a>, Error> {
        Ok(self.entries(path)?.filter(|entry| !matches!(entry.name(), "." | "..")))
    }

    fn entries(&self, path: &str) -> Result<Entries<'a>, Error> {
        let mut folder = self.root;
        for name in path.split(SEPARATORS).filter(|name| !matches!(*name, "" | ".")) {
            let entry = Entries::new(folder)
                .find(|entry| entry.is_folder() && entry.is_named(name))
                .ok_or(Error::NotFound)?;
            folder = match entry.first_cluster {
                0 => self.root,
                first => self.chain(first),
            };
        }
        Ok(Entries::new(folder))
    }

    /// The clusters chained from `first`, for as long as they lie together.
    fn chain(&self, first: u16) -> &'a [u8] {
        let Some(start) = self.places.of(first) else { return &[] };
        let count = (self.table.chain(first).zip(start..))
            .take_while(|&(cluster, place)| self.places.of(cluster) == Some(place))
            .count();
        let bytes = start * self.cluster_bytes..(start + count) * self.cluster_bytes;
        self.clusters.get(bytes).unwrap_or(&[])
    }
}

/// The one has served, and the other is for DOS.
const PROGRAMS: [&str; 2] = ["SB16.SYS", "SB16.EXE"];
const SEPARATORS: [char; 2] = ['/', '\\'];
