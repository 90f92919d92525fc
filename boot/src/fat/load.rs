//! Reads the files of a hard disk's FAT16 partition into memory, as many as fit.
//!
//! The folders come first, the root leading, and then the files, each in one piece. Every entry is
//! rewritten to say where its contents lie, so the FAT is not kept.

use super::directory::{self, Entries, Entry, LEFT_OUT, NOWHERE, place};
use super::layout::{ENTRY_BYTES, FIRST_CLUSTER, Layout, SECTOR_BYTES, long_at, word_at};
use crate::disk::{Error, Kind};
use crate::text::clipped;

/// Where the master boot record gives the first sector of its first partition.
const PARTITION_START: usize = 454;
/// Keeps samples aligned.
const FILE_ALIGNMENT: usize = 16;

/// The names of the files that were left out, as far as a line holds them.
pub type Notice = heapless::String<80>;

/// What [`load`] has put in memory.
pub struct Loaded {
    pub(super) root_bytes: usize,
    pub(super) bytes: usize,
    pub(super) notice: Notice,
}

/// Fills `memory` from its start. `scratch` must have room for a FAT, which is up to 128 KB.
/// `read` fills a buffer of whole sectors, from the sector given on.
pub fn load(
    read: impl Fn(usize, &mut [u8]),
    memory: &mut [u8],
    scratch: &mut [u8],
) -> Result<Loaded, Error> {
    let sector = &mut scratch[..SECTOR_BYTES];
    read(0, sector);
    let partition = long_at(sector, PARTITION_START);
    read(partition, sector);
    let layout = Layout::fat16(sector).ok_or(Error::NotFat16)?;
    let sector_of = |offset| partition.wrapping_add(offset / SECTOR_BYTES);

    let fat_bytes = 2 * (usize::from(FIRST_CLUSTER) + layout.cluster_count);
    read(sector_of(layout.fat.start), &mut scratch[..fat_bytes.next_multiple_of(SECTOR_BYTES)]);
    let root = memory.get_mut(..layout.root.len()).ok_or(Error::LeftOut)?;
    read(sector_of(layout.root.start), root);
    let root_bytes = directory::used_bytes(root);

    let mut loader = Loader {
        read,
        fat: &mut scratch[..fat_bytes],
        data_sector: sector_of(layout.root.end),
        cluster_bytes: layout.cluster_bytes,
        memory,
        end: root_bytes,
    };
    loader.load_folders();
    let notice = loader.load_files();
    Ok(Loaded { root_bytes, bytes: loader.end, notice })
}

/// Files are loaded in rising order of this, so that one long song does not keep out a scene, the
/// settings or many short sounds.
fn rank(file: &Entry) -> u8 {
    match file.size {
        _ if file.dos_name() == "SB16.EXE" => NEVER,
        ..0x1_0000 => 0,
        _ if Kind::of(file.name(), false).is_none() => UNLISTED,
        0x1_0000..0x10_0000 => 1,
        _ => 2,
    }
}
/// Not named as a sound, though a scene may still play it.
const UNLISTED: u8 = 3;
const NEVER: u8 = 4;

struct Loader<'a, R> {
    read: R,
    /// A cluster is marked free once it has been read, so no chain or folder can loop.
    fat: &'a mut [u8],
    data_sector: usize,
    cluster_bytes: usize,
    memory: &'a mut [u8],
    /// Of what has been loaded.
    end: usize,
}

impl<R: Fn(usize, &mut [u8])> Loader<'_, R> {
    /// Each folder is put after the last, where the search for more folders comes to it in turn.
    fn load_folders(&mut self) {
        let (mut next, mut parent) = (0, 0..self.end);
        while let Some(entry) = self.next_entry(&mut next, self.end) {
            let own = next - ENTRY_BYTES;
            let start = self.end;
            match entry.dos_name() {
                _ if !entry.is_folder() => place(self.memory, own, LEFT_OUT, entry.size),
                "." => parent = entry.place..entry.place.wrapping_add(entry.size),
                ".." => {}
                _ => {
                    let is_litter = Kind::of(entry.name(), true).is_none();
                    let read = self.read_chain(&entry, if is_litter { 0 } else { usize::MAX });
                    let bytes = directory::used_bytes(&self.memory[start..start + read]);
                    place(self.memory, own, start, bytes);
                    for raw in self.memory[start..start + bytes].chunks_exact_mut(ENTRY_BYTES) {
                        match raw {
                            [b'.', b' ', ..] => place(raw, 0, start, bytes),
                            [b'.', b'.', ..] => place(raw, 0, parent.start, parent.len()),
                            _ => {}
                        }
                    }
                    self.end += bytes;
                }
            }
        }
    }

    fn load_files(&mut self) -> Notice {
        let folders_end = self.end;
        let (mut names, mut before) = (Notice::new(), "No memory for ");
        for turn in 0..NEVER {
            let mut next = 0;
            while let Some(file) = self.next_entry(&mut next, folders_end) {
                if file.is_folder() || rank(&file) != turn {
                    continue;
                }
                // Only whole sectors can be read.
                let room = (self.memory.len() - self.end) / SECTOR_BYTES * SECTOR_BYTES;
                if file.size <= room {
                    let read = self.read_chain(&file, file.size.next_multiple_of(SECTOR_BYTES));
                    let is_whole = read >= file.size;
                    let start = if is_whole { self.end } else { NOWHERE };
                    place(self.memory, next - ENTRY_BYTES, start, file.size);
                    self.end +=
                        if is_whole { file.size.next_multiple_of(FILE_ALIGNMENT) } else { 0 };
                } else if turn != UNLISTED {
                    names = clipped(&format_args!("{names}{before}{}", file.name()));
                    before = ", ";
                }
            }
        }
        names
    }

    /// The first entry between `next` and `end`. Moves `next` past it.
    fn next_entry(&self, next: &mut usize, end: usize) -> Option<Entry> {
        let mut entries = Entries::new(&self.memory[*next..end]);
        let entry = entries.next();
        *next = end - entries.bytes_left();
        entry
    }

    /// Reads up to `most` bytes to the end of what is loaded, and says how many there were.
    /// Neighbouring clusters are read in one call.
    fn read_chain(&mut self, entry: &Entry, most: usize) -> usize {
        let room = &mut self.memory[self.end..];
        let most = most.min(room.len() / SECTOR_BYTES * SECTOR_BYTES);
        let (mut cluster, mut done) = (usize::from(entry.first_cluster), 0);
        loop {
            let (first, start) = (cluster, done);
            let mut following = first;
            while cluster == following
                && done < most
                && cluster >= FIRST_CLUSTER.into()
                && let Some(link) = self.fat.get_mut(2 * cluster..2 * cluster + 2)
                && link != [0, 0]
            {
                cluster = word_at(link, 0).into();
                link.fill(0);
                following += 1;
                done = most.min(done + self.cluster_bytes);
            }
            if done == start {
                return done;
            }
            let sector = (first - usize::from(FIRST_CLUSTER)) * (self.cluster_bytes / SECTOR_BYTES);
            (self.read)(self.data_sector.wrapping_add(sector), &mut room[start..done]);
        }
    }
}
