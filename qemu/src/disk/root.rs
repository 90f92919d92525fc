//! Fits as many files as it has entries into a disk's root folder.
//!
//! `fatfs` gives every file a long name, which takes a second entry. So it works on an image whose
//! root is too wide, and the entries that are needed are then moved into one of the true size.

use std::ops::Range;

use anyhow::{Result, ensure};

pub const ENTRY_BYTES: usize = 32;
pub const SECTOR_BYTES: usize = 512;

/// Wide enough that whatever overflows it could not be made to fit.
const WIDENING: usize = 3;

// Places in the boot sector.
const RESERVED_SECTORS: usize = 14;
const FAT_COUNT: usize = 16;
const ROOT_ENTRIES: usize = 17;
const TOTAL_SECTORS: usize = 19;
const FAT_SECTORS: usize = 22;
const LONG_TOTAL_SECTORS: usize = 32;
const LABEL: Range<usize> = 43..54;

// Places and values in an entry.
const ATTRIBUTES: usize = 11;
const VOLUME_LABEL: u8 = 0x08;
const LONG_NAME_PART: u8 = 0x0F;
const LAST_AND_FIRST_PART: u8 = 0x41;
const LONG_NAME_UNITS: [usize; 13] = [1, 3, 5, 7, 9, 14, 16, 18, 20, 22, 24, 28, 30];

pub const FULL: &str = "the disk's root has room for no more names";
pub const ADVICE: &str = "use folders, names of 8.3 letters, or --no-demo";

type Entry = [u8; ENTRY_BYTES];

/// Makes room in the root of a formatted image for long names that will not be kept.
pub fn widen(image: &mut Vec<u8>) {
    let mut root = image[place(image)].to_vec();
    root.resize(root.len() * WIDENING, 0);
    replace(image, root);
}

/// Undoes [`widen`]. A long name that only repeats the DOS name is dropped. If the root is still
/// too full, so are those that only differ in letter case, and the disk's label.
pub fn narrow(image: &mut Vec<u8>) -> Result<()> {
    let wide = image[place(image)].as_chunks().0;
    let room = wide.len() / WIDENING;
    let mut entries = without_long_names(wide, |long, dos| long == dos);
    if entries.len() > room {
        entries = without_long_names(wide, str::eq_ignore_ascii_case);
    }
    if entries.len() > room {
        entries.retain(|entry| entry[ATTRIBUTES] != VOLUME_LABEL);
        image[LABEL].copy_from_slice(b"NO NAME    ");
    }
    ensure!(entries.len() <= room, "{FULL}: these take {} of its {room}; {ADVICE}", entries.len());
    entries.resize(room, [0; ENTRY_BYTES]);
    replace(image, entries.into_flattened());
    Ok(())
}

/// The entries in use, but for the long names that `is_needless` finds so, given the DOS name too.
fn without_long_names(root: &[Entry], is_needless: fn(&str, &str) -> bool) -> Vec<Entry> {
    let is_dropped = |entry: &Entry, next: &Entry| {
        (entry[0], entry[ATTRIBUTES]) == (LAST_AND_FIRST_PART, LONG_NAME_PART)
            && is_needless(&long_name(entry), &dos_name(next))
    };
    let used = root.iter().zip(&root[1..]).take_while(|(entry, _)| entry[0] != 0);
    used.filter(|(entry, next)| !is_dropped(entry, next)).map(|(entry, _)| *entry).collect()
}

fn long_name(part: &Entry) -> String {
    let units = LONG_NAME_UNITS.map(|at| word(part, at) as u16);
    String::from_utf16_lossy(units.split(|&unit| unit == 0).next().unwrap_or_default())
}

fn dos_name(entry: &Entry) -> String {
    let [stem, extension] =
        [&entry[..8], &entry[8..11]].map(|part| String::from_utf8_lossy(part.trim_ascii_end()));
    if extension.is_empty() { stem.into() } else { format!("{stem}.{extension}") }
}

fn place(image: &[u8]) -> Range<usize> {
    let fats = usize::from(image[FAT_COUNT]) * word(image, FAT_SECTORS);
    let start = (word(image, RESERVED_SECTORS) + fats) * SECTOR_BYTES;
    start..start + word(image, ROOT_ENTRIES) * ENTRY_BYTES
}

/// Clusters are numbered from the root's end, so its size can change under them.
fn replace(image: &mut Vec<u8>, root: Vec<u8>) {
    let entries = root.len() / ENTRY_BYTES;
    let old = place(image);
    let long_total = word(image, LONG_TOTAL_SECTORS) | word(image, LONG_TOTAL_SECTORS + 2) << 16;
    let total = word(image, TOTAL_SECTORS).max(long_total) + root.len() / SECTOR_BYTES
        - old.len() / SECTOR_BYTES;
    image.splice(old, root);
    let (short, long) = u16::try_from(total).map_or((0, total as u32), |short| (short, 0));
    image[ROOT_ENTRIES..][..2].copy_from_slice(&(entries as u16).to_le_bytes());
    image[TOTAL_SECTORS..][..2].copy_from_slice(&short.to_le_bytes());
    image[LONG_TOTAL_SECTORS..][..4].copy_from_slice(&long.to_le_bytes());
}

fn word(bytes: &[u8], at: usize) -> usize {
    u16::from_le_bytes([bytes[at], bytes[at + 1]]).into()
}
