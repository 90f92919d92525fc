//! Images for a USB stick, CF card or hard disk: a megabyte that holds the loader and the kernel,
//! and then one FAT16 partition for the files.

use std::io::Cursor;
use std::ops::RangeInclusive;

use anyhow::Result;
use fatfs::FatType;

use super::root::SECTOR_BYTES;
use super::{File, volume};
use crate::kernel;

/// The sizes that can be written: from enough clusters for FAT16 to all the cylinders of a BIOS.
pub const MEGABYTES: RangeInclusive<usize> = 4..=1024;

// A cylinder is then a megabyte. Only a CD is read with this geometry: for a drive, the loader
// asks the BIOS.
const HEADS: u8 = 64;
const TRACK_SECTORS: u8 = 32;
const CYLINDER_SECTORS: u32 = HEADS as u32 * TRACK_SECTORS as u32;
const CYLINDER_BYTES: usize = CYLINDER_SECTORS as usize * SECTOR_BYTES;

// Places in the master boot record, and in the partition's boot sector.
const DISK_SIGNATURE: usize = 440;
const PARTITION_TABLE: usize = 446;
const BOOT_SIGNATURE: usize = 510;
const HIDDEN_SECTORS: usize = 28;

/// The partition's type.
pub const FAT16: u8 = 0x06;
const ACTIVE: u8 = 0x80;

/// The partition with `files` in it, without the zeros that end it.
pub(super) fn partition(megabytes: usize, files: &[File]) -> Result<Vec<u8>> {
    const MOST_CLUSTERS: u32 = 65_500;
    let sectors = partition_sectors(megabytes)?;
    let cluster_sectors = sectors.div_ceil(MOST_CLUSTERS).next_power_of_two();
    let options = volume::options()
        .fat_type(FatType::Fat16)
        .total_sectors(sectors)
        .heads(HEADS.into())
        .sectors_per_track(TRACK_SECTORS.into())
        .bytes_per_cluster(cluster_sectors * SECTOR_BYTES as u32)
        .max_root_dir_entries(512)
        .media(0xF8)
        .drive_num(0x80);
    let mut partition = Vec::new();
    fatfs::format_volume(Cursor::new(&mut partition), options)?;
    partition[HIDDEN_SECTORS..][..4].copy_from_slice(&CYLINDER_SECTORS.to_le_bytes());
    volume::fill(&mut partition, None, files)?;
    Ok(partition)
}

/// The whole disk round a [`partition`].
pub(super) fn around(megabytes: usize, partition: &[u8]) -> Result<Vec<u8>> {
    let [cylinder_low, cylinder_high] = u16::try_from(megabytes - 1)?.to_le_bytes();
    let entry = [
        [ACTIVE, 0, 1, 1],
        [FAT16, HEADS - 1, TRACK_SECTORS | cylinder_high << 6, cylinder_low],
        CYLINDER_SECTORS.to_le_bytes(),
        partition_sectors(megabytes)?.to_le_bytes(),
    ];
    let mut image = vec![0; megabytes * CYLINDER_BYTES];
    for (offset, bytes) in [
        (0, kernel::HARD_DISK_START),
        (DISK_SIGNATURE, &volume::SERIAL_NUMBER.to_le_bytes()),
        (PARTITION_TABLE, entry.as_flattened()),
        (BOOT_SIGNATURE, &[0x55, 0xAA]),
        (kernel::HARD_DISK_START.len(), kernel::SYSTEM_FILE),
        (CYLINDER_BYTES, partition),
    ] {
        image[offset..][..bytes.len()].copy_from_slice(bytes);
    }
    Ok(image)
}

/// The partition of `image`, if that is a hard disk as written here.
pub fn partition_of(image: &[u8]) -> Option<&[u8]> {
    let entry = image.get(PARTITION_TABLE..BOOT_SIGNATURE)?;
    let is_ours = entry[0] == ACTIVE && entry[8..12] == CYLINDER_SECTORS.to_le_bytes();
    image.get(CYLINDER_BYTES..).filter(|_| is_ours)
}

fn partition_sectors(megabytes: usize) -> Result<u32> {
    Ok(u32::try_from(megabytes - 1)? * CYLINDER_SECTORS)
}
