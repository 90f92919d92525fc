//! Disks written by `fatfs`, an independent implementation.

use std::io::{Cursor, Seek, SeekFrom, Write};

use fatfs::{FatType, FileSystem, FormatVolumeOptions, FsOptions};

pub const DISK_BYTES: usize = 720 * 512;

pub type Root<'a, 'b> = fatfs::Dir<'a, Cursor<&'b mut [u8]>>;

pub fn disk(cluster_bytes: u32, fill: impl FnOnce(Root)) -> Vec<u8> {
    let mut image = vec![0; DISK_BYTES];
    let options = FormatVolumeOptions::new()
        .fat_type(FatType::Fat12)
        .bytes_per_cluster(cluster_bytes)
        .volume_label(*b"LABEL      ");
    fatfs::format_volume(Cursor::new(&mut image[..]), options).unwrap();
    let volume = FileSystem::new(Cursor::new(&mut image[..]), FsOptions::new()).unwrap();
    fill(volume.root_dir());
    volume.unmount().unwrap();
    image
}

pub fn append(root: &Root, path: &str, bytes: &[u8]) {
    let mut file = root.create_file(path).unwrap();
    file.seek(SeekFrom::End(0)).unwrap();
    file.write_all(bytes).unwrap();
}
