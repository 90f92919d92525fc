//! A FAT disk in memory, where every file is one slice and a sound can be played where it lies.
//!
//! A floppy is copied whole, and mounting moves the clusters of each file together. A hard disk is
//! [loaded](load()) file by file.

mod case;
mod directory;
mod disk;
mod layout;
mod load;
mod pack;

use core::ops::Range;

use directory::Entries;
pub use directory::{Entry, Name};
use layout::{Layout, Table};
use load::Notice;
pub use load::{Loaded, load};
use pack::Places;

use crate::disk::Error;

/// A mounted disk.
pub struct Volume<'a> {
    root: &'a [u8],
    data: &'a [u8],
    /// A hard disk's entries need none to find their contents.
    chains: Option<Chains<'a>>,
    notice: Notice,
}

/// Where a floppy's clusters are.
struct Chains<'a> {
    table: Table<'a>,
    cluster_bytes: usize,
    places: Places,
}

impl<'a> Volume<'a> {
    /// Mounts the floppy that starts `memory`, and gives back the memory that its files do not fill.
    ///
    /// `memory` may end after the last allocated cluster or go on past the end of the disk.
    /// Free clusters may hold anything. The room of `SB16.SYS` and `SB16.EXE` is given back too.
    pub fn mount(memory: &'a mut [u8]) -> Result<(Self, &'a mut [u8]), Error> {
        let layout = Layout::fat12(memory).ok_or(Error::NotFat12)?;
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
        let (root, data) = kept[fat.end..].split_at(root_bytes);
        let table = Table::new(&kept[fat], cluster_count);
        let chains = Some(Chains { table, cluster_bytes, places });
        Ok((Self { root, data, chains, notice: Notice::new() }, spare))
    }

    /// Mounts what [`load()`] has put in `memory`, and gives back the rest.
    pub fn of_loaded(loaded: Loaded, memory: &'a mut [u8]) -> (Self, &'a mut [u8]) {
        let Loaded { root_bytes, bytes, notice } = loaded;
        let (data, spare) = memory.split_at_mut(bytes);
        (Self { root: &data[..root_bytes], data, chains: None, notice }, spare)
    }

    /// The contents of the file at `path`. Letter case is ignored, and `/` or `\` ends a folder.
    pub fn read(&self, path: &str) -> Result<&'a [u8], Error> {
        let (folder, name) = path.rsplit_once(SEPARATORS).unwrap_or(("", path));
        let entry = self.list(folder)?.find(|entry| entry.is_named(name)).ok_or(Error::NotFound)?;
        if entry.is_folder() {
            return Err(Error::IsFolder);
        }
        let is_left_out = self.chains.is_none() && entry.place == directory::LEFT_OUT;
        let error = if is_left_out { Error::LeftOut } else { Error::Damaged };
        self.contents(&entry).get(..entry.size).ok_or(error)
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
                _ => self.contents(&entry),
            };
        }
        Ok(Entries::new(folder))
    }

    /// As much of a file or folder as there is.
    fn contents(&self, entry: &Entry) -> &'a [u8] {
        let bytes = match &self.chains {
            Some(chains) => chains.bytes_from(entry.first_cluster),
            None => entry.place..entry.place.wrapping_add(entry.size),
        };
        self.data.get(bytes).unwrap_or(&[])
    }
}

impl Chains<'_> {
    /// The clusters chained from `first`, for as long as they lie together.
    fn bytes_from(&self, first: u16) -> Range<usize> {
        let Some(start) = self.places.of(first) else { return 0..0 };
        let count = (self.table.chain(first).zip(start..))
            .take_while(|&(cluster, place)| self.places.of(cluster) == Some(place))
            .count();
        start * self.cluster_bytes..(start + count) * self.cluster_bytes
    }
}

/// The one has served, and the other is for DOS.
const PROGRAMS: [&str; 2] = ["SB16.SYS", "SB16.EXE"];
const SEPARATORS: [char; 2] = ['/', '\\'];
