//! Bootable FAT12 floppy images.

use std::io::Cursor;
use std::ops::Range;

use anyhow::Result;
use fatfs::FatType;

use super::File;
use super::root::SECTOR_BYTES;
use super::volume::{self, SYSTEM_FILE_NAME};
use crate::kernel;

/// The part of the boot sector that describes the disk, and is the formatter's to write.
const PARAMETER_BLOCK: Range<usize> = 3..62;
const CYLINDERS: u16 = 80;
const HEADS: u16 = 2;

/// A floppy format of 80 cylinders and two sides, as DOS lays it out.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    sectors_per_track: u16,
    cluster_bytes: usize,
    root_entries: u16,
    media: u8,
}

impl Geometry {
    /// 3.5 inches, high density.
    pub const KB_1440: Self =
        Self { sectors_per_track: 18, cluster_bytes: 512, root_entries: 224, media: 0xF0 };
    /// 5.25 inches, high density.
    pub const KB_1200: Self =
        Self { sectors_per_track: 15, cluster_bytes: 512, root_entries: 224, media: 0xF9 };
    /// 3.5 inches, double density.
    pub const KB_720: Self =
        Self { sectors_per_track: 9, cluster_bytes: 1024, root_entries: 112, media: 0xF9 };
}

/// Makes a bootable 1.44 MB image that holds `files`.
pub fn build(files: &[File]) -> Result<Vec<u8>> {
    build_as(Geometry::KB_1440, files)
}

/// Makes a bootable image of any size.
pub fn build_as(geometry: Geometry, files: &[File]) -> Result<Vec<u8>> {
    let sectors = CYLINDERS * HEADS * geometry.sectors_per_track;
    let options = volume::options()
        .fat_type(FatType::Fat12)
        .total_sectors(sectors.into())
        .heads(HEADS)
        .sectors_per_track(geometry.sectors_per_track)
        .bytes_per_cluster(geometry.cluster_bytes.try_into()?)
        .max_root_dir_entries(geometry.root_entries)
        .media(geometry.media)
        .drive_num(0);

    let mut image = vec![0; usize::from(sectors) * SECTOR_BYTES];
    fatfs::format_volume(Cursor::new(&mut image), options)?;
    let mut boot_sector = *kernel::BOOT_SECTOR;
    boot_sector[PARAMETER_BLOCK].copy_from_slice(&image[PARAMETER_BLOCK]);
    image[..SECTOR_BYTES].copy_from_slice(&boot_sector);
    volume::fill(&mut image, Some((SYSTEM_FILE_NAME, kernel::SYSTEM_FILE)), files)?;
    Ok(image)
}
