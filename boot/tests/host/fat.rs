use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sb16_boot::disk::{Disk, Error, Kind};
use sb16_boot::fat::Volume;

use crate::disk::{DISK_BYTES, Root, append, disk};

const FAT_START: usize = 512;

/// Differs from cluster to cluster and from seed to seed.
pub fn pattern(seed: usize, length: usize) -> Vec<u8> {
    (0..length).map(|index| (index % 251 + index / 251 + 37 * seed) as u8).collect()
}

fn entry_offset(image: &[u8], dos_name: &[u8; 11]) -> usize {
    32 * image.chunks(32).position(|entry| entry.starts_with(dos_name)).unwrap()
}

#[test]
fn names_match_in_any_case_and_spelling() {
    let mut image = disk(512, |root| {
        root.create_dir("My Sounds").unwrap().create_dir("deep").unwrap();
        append(&root, "My Sounds/deep/Glocke über dem Tor, take 2.wav", b"bell");
        append(&root, "thirteen.char", b"13");
        append(&root, "EMPTY", b"");
    });
    let (volume, _) = Volume::mount(&mut image).unwrap();
    for path in [
        "My Sounds/deep/Glocke über dem Tor, take 2.wav",
        "\\MY SOUNDS\\DEEP\\GLOCKE ÜBER DEM TOR, TAKE 2.WAV",
        "./mysoun~1/deep/../deep/glocke~1.wav",
    ] {
        assert_eq!(volume.read(path), Ok(&b"bell"[..]), "{path}");
    }
    assert_eq!(volume.read("my sounds/../Thirteen.Char"), Ok(&b"13"[..]));
    assert_eq!(volume.read("empty"), Ok(&b""[..]));
    assert_eq!(volume.read("my sounds"), Err(Error::IsFolder));
    for path in ["", "LABEL", "thirteen", "empty/x", "deep"] {
        assert_eq!(volume.read(path), Err(Error::NotFound), "{path}");
    }
}

#[test]
fn a_listing_leaves_out_the_label_and_deleted_files() {
    let mut image = disk(512, |root| {
        append(&root, "gone for good.wav", b"1");
        append(&root, "Kept.wav", b"2");
        root.create_dir("Folder").unwrap();
        root.remove("gone for good.wav").unwrap();
    });
    let (volume, _) = Volume::mount(&mut image).unwrap();
    let names: Vec<_> = volume.list("").unwrap().map(|entry| entry.name().to_owned()).collect();
    assert_eq!(names, ["Kept.wav", "Folder"]);
    assert_eq!(volume.list("folder").unwrap().count(), 0);
}

#[test]
fn a_browser_sees_folders_scenes_and_sounds_but_no_litter() {
    let image = disk(512, |root| {
        for folder in [".Trashes", "System Volume Information", "__MACOSX", "Drums"] {
            root.create_dir(folder).unwrap();
        }
        for file in ["Bell.wav", "._Bell.wav", ".DS_Store", "SB16.SYS", "x.Mp3", "My.scn", "WAV"] {
            append(&root, file, b"contents");
        }
        append(&root, "_BELL~1.WAV", b"\0\x05\x16\x07 as DOS copies ._Bell.wav");
        append(&root, "Drums/KICK.VOC", b"");
    });
    let (volume, _) = Volume::mount(image.leak()).unwrap();
    let browse = |path| {
        let mut seen = (Vec::new(), Vec::new());
        volume
            .browse(path, &mut |entry| seen.extend([(entry.kind, entry.name.to_owned())]))
            .unwrap();
        seen
    };
    assert_eq!(browse("").0, [Kind::Folder, Kind::Scene, Kind::Sound, Kind::Sound]);
    assert_eq!(browse("").1, ["Drums", "My.scn", "Bell.wav", "x.Mp3"]);
    assert_eq!(browse("drums").1, ["KICK.VOC"]);
}

#[test]
fn a_rename_under_dos_drops_the_long_name() {
    let mut image = disk(512, |root| append(&root, "long name.wav", b"x"));
    let entry = entry_offset(&image, b"LONGNA~1WAV");
    image[entry..entry + 11].copy_from_slice(b"NEW     WAV");
    let (volume, _) = Volume::mount(&mut image).unwrap();
    assert_eq!(volume.read("new.wav"), Ok(&b"x"[..]));
    assert_eq!(volume.read("long name.wav"), Err(Error::NotFound));
}

#[test]
fn a_damaged_file_does_not_harm_its_neighbour() {
    // A is clusters 2 and 3, whose entries share three bytes. B follows.
    let clean = disk(512, |root| {
        append(&root, "A", &pattern(1, 1024));
        append(&root, "B", &pattern(2, 1024));
    });
    let (cut_short, circular) = ([0xFF, 0x0F, 0x00], [0x03, 0x20, 0x00]);
    for entries in [cut_short, circular] {
        let mut image = clean.clone();
        image[FAT_START + 3..FAT_START + 6].copy_from_slice(&entries);
        let (volume, _) = Volume::mount(&mut image).unwrap();
        assert_eq!(volume.read("A"), Err(Error::Damaged));
        assert_eq!(volume.read("B"), Ok(&pattern(2, 1024)[..]));
    }
}

#[test]
fn the_room_of_the_kernel_and_of_deleted_files_comes_back_and_memory_may_end_early() {
    let mut image = disk(512, |root| {
        append(&root, "SB16.SYS", &pattern(2, 5 * 512));
        append(&root, "GONE", &pattern(1, 10 * 512));
        append(&root, "KEPT", b"the last cluster");
        root.remove("GONE").unwrap();
    });
    let last = image.chunks(512).position(|sector| sector.starts_with(b"the last")).unwrap();
    let (volume, spare) = Volume::mount(&mut image[..(last + 1) * 512]).unwrap();
    // So do a second FAT of two sectors or more, and nearly all of 512 root entries.
    assert!(spare.len() > (15 + 2 + 31) * 512, "{}", spare.len());
    spare.fill(0);
    assert_eq!(volume.read("kept"), Ok(&b"the last cluster"[..]));
}

#[test]
fn other_bytes_are_not_a_disk() {
    for mut bytes in [vec![], vec![0; DISK_BYTES], vec![0xFF; DISK_BYTES]] {
        assert_eq!(Volume::mount(&mut bytes).err(), Some(Error::NotFat12));
    }
}

#[test]
fn a_parameter_block_with_a_size_of_zero_is_refused() {
    // Of a sector, a cluster, the reserved area, the FATs, the root, the disk and a FAT.
    for field in [11..13, 13..14, 14..16, 16..17, 17..19, 19..21, 22..24] {
        let mut image = disk(512, |root| append(&root, "A", b"a"));
        image[field.clone()].fill(0);
        assert_eq!(Volume::mount(&mut image).err(), Some(Error::NotFat12), "{field:?}");
    }
}

/// Files that grow in turn, among deletions, end up interleaved and out of order. Each step is a
/// file's number, and its growth or else its deletion. Gives what the folder `in` then holds.
pub fn fragment(root: &Root, steps: Vec<(usize, Option<usize>)>) -> BTreeMap<String, Vec<u8>> {
    let mut expected = BTreeMap::<String, Vec<u8>>::new();
    root.create_dir("in").unwrap();
    for (step, (file, growth)) in steps.into_iter().enumerate() {
        let path = format!("in/a sound with the number {file}.wav");
        if let Some(length) = growth {
            append(root, &path, &pattern(step, length));
            expected.entry(path).or_default().extend(pattern(step, length));
        } else if expected.remove(&path).is_some() {
            root.remove(&path).unwrap();
        }
    }
    expected
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(16),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn fragmented_files_read_whole(
        cluster_bytes in prop::sample::select(&[512, 1024][..]),
        steps in prop::collection::vec((0..12_usize, prop::option::weighted(0.8, 0..3000_usize)), 80),
    ) {
        let mut expected = BTreeMap::new();
        let mut image = disk(cluster_bytes, |root| expected = fragment(&root, steps));
        let (volume, spare) = Volume::mount(&mut image).unwrap();
        spare.fill(0xAA);
        prop_assert_eq!(volume.list("in").unwrap().count(), expected.len());
        for (path, bytes) in expected {
            prop_assert_eq!(volume.read(&path), Ok(&bytes[..]));
        }
    }

    /// Whatever is read from a corrupt disk, reading ends and stays within the disk.
    #[test]
    fn corruption_never_panics_or_hangs(
        changes in prop::collection::vec(
            (prop_oneof![1 => 11..24_usize, 20 => FAT_START..FAT_START + 40, 9 => 0..24_000_usize], any::<u8>()),
            1..20,
        ),
    ) {
        let mut image = disk(512, |root| {
            root.create_dir("in").unwrap();
            for round in 0..8 {
                append(&root, ["in/first one.wav", "second.wav"][round % 2], &pattern(round, 1500));
            }
        });
        for (offset, byte) in changes {
            image[offset] = byte;
        }
        if let Ok((volume, _)) = Volume::mount(&mut image) {
            for path in ["in/first one.wav", "second.wav"] {
                prop_assert!(volume.read(path).map_or(0, <[u8]>::len) < DISK_BYTES);
            }
            prop_assert!(volume.list("in").map_or(0, Iterator::count) < DISK_BYTES / 32);
        }
    }
}
