use std::collections::BTreeMap;
use std::io::Cursor;

use fatfs::{FatType, FileSystem, FormatVolumeOptions, FsOptions};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sb16_boot::disk::{Disk, Error};
use sb16_boot::fat::{self, Volume};

use crate::disk::{Root, append};
use crate::fat::{fragment, pattern};

const PARTITION: usize = 3 * 512;

fn hard_disk(cluster_bytes: usize, fill: impl FnOnce(Root)) -> Vec<u8> {
    let mut image = vec![0; 4400 * cluster_bytes];
    image[454] = (PARTITION / 512) as u8;
    let options =
        FormatVolumeOptions::new().fat_type(FatType::Fat16).bytes_per_cluster(cluster_bytes as u32);
    fatfs::format_volume(Cursor::new(&mut image[PARTITION..]), options).unwrap();
    let volume = FileSystem::new(Cursor::new(&mut image[PARTITION..]), FsOptions::new()).unwrap();
    fill(volume.root_dir());
    volume.unmount().unwrap();
    image
}

/// Sectors past the end of `image` are left as they were.
fn load(image: &[u8], memory_bytes: usize) -> Result<Volume<'static>, Error> {
    let memory = vec![0xAA; memory_bytes].leak();
    let read = |sector: usize, into: &mut [u8]| {
        assert!(!into.is_empty() && into.len().is_multiple_of(512));
        if let Some(bytes) = image.get(sector * 512..sector * 512 + into.len()) {
            into.copy_from_slice(bytes);
        }
    };
    let loaded = fat::load(read, memory, &mut vec![0; 128 << 10])?;
    let (volume, spare) = Volume::of_loaded(loaded, memory);
    spare.fill(0x55);
    Ok(volume)
}

#[test]
fn small_files_come_first_and_those_left_out_are_named() {
    let image = hard_disk(1024, |root| {
        root.create_dir("System Volume Information").unwrap();
        root.create_dir("a").unwrap().create_dir("b").unwrap();
        for (path, kilobytes) in [
            ("System Volume Information/tracking.log", 60),
            ("SB16.EXE", 60),
            ("Holiday.jpg", 200),
            ("First song.wav", 1100),
            ("a/Second song.wav", 1200),
            ("a/b/Bell.wav", 200),
            ("MY.SCN", 1),
        ] {
            append(&root, path, &pattern(kilobytes, kilobytes << 10));
        }
    });
    let volume = load(&image, 1250 << 10).unwrap();
    assert_eq!(volume.notice(), "No memory for First song.wav, Second song.wav");
    assert_eq!(volume.read("first song.wav"), Err(Error::LeftOut));
    assert_eq!(volume.read("a/b/../b/bell.wav"), Ok(&pattern(200, 200 << 10)[..]));
    assert_eq!(volume.read("a/b/../../my.scn"), Ok(&pattern(1, 1024)[..]));

    // Neither litter nor a picture takes a sound's room.
    let volume = load(&image, 2510 << 10).unwrap();
    assert_eq!(volume.notice(), "");
    assert_eq!(volume.read("a/second song.wav"), Ok(&pattern(1200, 1200 << 10)[..]));
}

#[test]
fn a_broken_or_circular_chain_harms_only_its_file() {
    let clean = hard_disk(512, |root| {
        append(&root, "A", &pattern(1, 2048));
        append(&root, "B", &pattern(2, 2048));
    });
    for next_cluster in [0, 2, 0xFFF7, 0xFFFF_u16] {
        let mut image = clean.clone();
        image[PARTITION + 512 + 2 * 3..][..2].copy_from_slice(&next_cluster.to_le_bytes());
        let volume = load(&image, 1 << 16).unwrap();
        assert_eq!(volume.read("A"), Err(Error::Damaged));
        assert_eq!(volume.read("B"), Ok(&pattern(2, 2048)[..]));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(16),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn fragmented_files_and_folders_read_whole(
        cluster_bytes in prop::sample::select(&[512, 2048][..]),
        steps in prop::collection::vec((0..12_usize, prop::option::weighted(0.8, 0..3000_usize)), 60),
    ) {
        let mut expected = BTreeMap::new();
        let image = hard_disk(cluster_bytes, |root| expected = fragment(&root, steps));
        let volume = load(&image, 1 << 18).unwrap();
        prop_assert_eq!(volume.list("in").unwrap().count(), expected.len());
        for (path, bytes) in expected {
            prop_assert_eq!(volume.read(&path), Ok(&bytes[..]));
        }
    }

    /// The changes fall in the parameter block, the FAT, and the first entries of both folders.
    #[test]
    fn corruption_never_panics_or_hangs(
        changes in prop::collection::vec((0..4_usize, 0..160_usize, any::<u8>()), 1..20),
        memory_bytes in 16_000..40_000_usize,
    ) {
        let mut image = hard_disk(512, |root| {
            root.create_dir("in").unwrap();
            for round in 0..8 {
                append(&root, ["in/first one.wav", "second.wav"][round % 2], &pattern(round, 3500));
            }
        });
        let sector_with = |name: &[u8]| 512 * (image.chunks(32).position(|it| it.starts_with(name)).unwrap() / 16);
        let areas = [PARTITION, PARTITION + 512, sector_with(b"SECOND"), sector_with(b"FIRSTO")];
        for (area, offset, byte) in changes {
            image[areas[area] + offset] = byte;
        }
        if let Ok(volume) = load(&image, memory_bytes) {
            for path in ["in/first one.wav", "in/../second.wav"] {
                prop_assert!(volume.read(path).map_or(0, <[u8]>::len) <= memory_bytes);
            }
        }
    }
}
