//! Where things are on a FAT disk: the BIOS parameter block and the allocation table.

use core::iter;
use core::ops::Range;

/// The number of the data area's first cluster.
pub const FIRST_CLUSTER: u16 = 2;
/// A volume with more clusters is FAT16.
pub const MOST_CLUSTERS: usize = 4084;
/// The size of a directory entry.
pub const ENTRY_BYTES: usize = 32;

/// The only size of sector that a BIOS boots from.
pub const SECTOR_BYTES: usize = 512;

/// A volume with more clusters is FAT32.
const MOST_FAT16_CLUSTERS: usize = 65_524;
const FREE: u16 = 0;
const BAD: u16 = 0xFF7;

/// The little-endian word at `offset`.
pub fn word_at(bytes: &[u8], offset: usize) -> u16 {
    u16::from_le_bytes([bytes[offset], bytes[offset + 1]])
}

/// The little-endian 32 bits at `offset`.
pub fn long_at(bytes: &[u8], offset: usize) -> usize {
    usize::from(word_at(bytes, offset)) | usize::from(word_at(bytes, offset + 2)) << 16
}

/// The areas of a disk, as byte ranges. The clusters follow the root directory.
pub struct Layout {
    pub fat: Range<usize>,
    pub root: Range<usize>,
    pub cluster_bytes: usize,
    pub cluster_count: usize,
}

impl Layout {
    /// That of a floppy. Clusters past the end of `disk` are left out of the count.
    pub fn fat12(disk: &[u8]) -> Option<Self> {
        let mut layout = Self::parse(disk).filter(|it| it.cluster_count <= MOST_CLUSTERS)?;
        let present = disk.len().checked_sub(layout.root.end)? / layout.cluster_bytes;
        layout.cluster_count = layout.cluster_count.min(present);
        layout.has_entries_of(12).then_some(layout)
    }

    /// That of the partition whose first sector this is.
    pub fn fat16(sector: &[u8]) -> Option<Self> {
        let counts = MOST_CLUSTERS + 1..=MOST_FAT16_CLUSTERS;
        Self::parse(sector).filter(|it| counts.contains(&it.cluster_count) && it.has_entries_of(16))
    }

    fn has_entries_of(&self, bits: usize) -> bool {
        (self.cluster_count + usize::from(FIRST_CLUSTER)) * bits <= self.fat.len() * 8
    }

    /// Reads the parameter block.
    fn parse(disk: &[u8]) -> Option<Self> {
        let sector = disk.get(..SECTOR_BYTES)?;
        let word = |offset| usize::from(word_at(sector, offset));
        let cluster_sectors = usize::from(sector[13]);
        let fat_start = word(14) * SECTOR_BYTES;
        let fat_count = usize::from(sector[16]);
        let root_bytes = (word(17) * ENTRY_BYTES).next_multiple_of(SECTOR_BYTES);
        let sectors = if word(19) == 0 { long_at(sector, 32) } else { word(19) };
        let fat_bytes = word(22) * SECTOR_BYTES;

        let root_start = fat_start.checked_add(fat_count.checked_mul(fat_bytes)?)?;
        let root = root_start..root_start.checked_add(root_bytes)?;
        let cluster_count =
            sectors.checked_sub(root.end / SECTOR_BYTES)?.checked_div(cluster_sectors)?;
        let is_fat = word(11) == SECTOR_BYTES && fat_start > 0 && fat_count > 0 && root_bytes > 0;
        let (fat, cluster_bytes) =
            (fat_start..fat_start + fat_bytes, cluster_sectors * SECTOR_BYTES);
        is_fat.then_some(Self { fat, root, cluster_bytes, cluster_count })
    }
}

/// A floppy's file allocation table: twelve bits a cluster, naming the next one in its file.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    bytes: &'a [u8],
    end: u16,
}

impl<'a> Table<'a> {
    pub fn new(bytes: &'a [u8], cluster_count: usize) -> Self {
        Self { bytes, end: FIRST_CLUSTER + cluster_count as u16 }
    }

    /// Every cluster that is in use, in the order of the disk.
    pub fn allocated(self) -> impl Iterator<Item = u16> {
        (FIRST_CLUSTER..self.end).filter(move |&cluster| self.is_allocated(cluster))
    }

    /// The cluster after `cluster`, unless its chain ends or breaks there.
    pub fn next(self, cluster: u16) -> Option<u16> {
        Some(self.entry(cluster)).filter(|&next| self.is_allocated(next))
    }

    /// An allocated cluster and those that follow it: without end, if the chain is a loop.
    pub fn chain(self, first: u16) -> impl Iterator<Item = u16> {
        iter::successors(Some(first), move |&cluster| self.next(cluster))
    }

    fn is_allocated(self, cluster: u16) -> bool {
        (FIRST_CLUSTER..self.end).contains(&cluster) && !matches!(self.entry(cluster), FREE | BAD)
    }

    fn entry(self, cluster: u16) -> u16 {
        let word = word_at(self.bytes, usize::from(cluster) * 3 / 2);
        if cluster.is_multiple_of(2) { word & 0xFFF } else { word >> 4 }
    }
}
