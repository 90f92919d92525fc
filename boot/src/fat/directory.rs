//! Directory entries, with their long names.

use core::slice;

use yore::code_pages::CP437;

use super::case::lowercase;
use super::layout::{ENTRY_BYTES, long_at, word_at};

const END_OF_DIRECTORY: u8 = 0;
const DELETED: u8 = 0xE5;
/// Stands for a first character of 0xE5.
const ESCAPED_E5: u8 = 0x05;

const ATTRIBUTES: usize = 11;
const VOLUME_LABEL: u8 = 0x08;
const FOLDER: u8 = 0x10;
const LONG_NAME_PART: u8 = 0x0F;

/// The field of the time and date, which [`place`] takes over.
const PLACE: usize = 22;
const SIZE: usize = 28;
/// The place of a file for which there was no memory.
pub const LEFT_OUT: usize = u32::MAX as usize;
/// The place of a file whose chain is broken.
pub const NOWHERE: usize = LEFT_OUT - 1;

/// Where the UTF-16 units lie in one part of a long name.
const UNIT_OFFSETS: [usize; 13] = [1, 3, 5, 7, 9, 14, 16, 18, 20, 22, 24, 28, 30];
const MOST_PARTS: usize = 20;
const MOST_UNITS: usize = MOST_PARTS * UNIT_OFFSETS.len();

/// A file's name. A UTF-16 unit takes up to three bytes.
pub type Name = heapless::String<{ 3 * MOST_UNITS }>;
type ShortName = heapless::String<{ 3 * 12 }>;

/// A file or a folder.
pub struct Entry {
    long_name: Name,
    short_name: ShortName,
    is_folder: bool,
    pub(super) first_cluster: u16,
    /// Where the contents lie in memory, if they were loaded from a hard disk.
    pub(super) place: usize,
    pub(super) size: usize,
}

impl Entry {
    /// The long name if there is one, otherwise the DOS name.
    pub fn name(&self) -> &str {
        if self.long_name.is_empty() { &self.short_name } else { &self.long_name }
    }

    /// The 8.3 name, which opens the file too and keeps a path short.
    pub fn dos_name(&self) -> &str {
        &self.short_name
    }

    /// The file's length in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Whether this is a folder.
    pub fn is_folder(&self) -> bool {
        self.is_folder
    }

    pub(super) fn is_named(&self, name: &str) -> bool {
        let same = |own: &str| lowercase(own).eq(lowercase(name));
        same(self.name()) || same(&self.short_name)
    }
}

/// Makes the entry at `offset` say where its contents lie in memory.
pub fn place(directory: &mut [u8], offset: usize, start: usize, bytes: usize) {
    let raw = &mut directory[offset..offset + ENTRY_BYTES];
    raw[PLACE..PLACE + 4].copy_from_slice(&(start as u32).to_le_bytes());
    raw[SIZE..SIZE + 4].copy_from_slice(&(bytes as u32).to_le_bytes());
}

/// The length of a directory, without the entries that have never been used.
pub fn used_bytes(directory: &[u8]) -> usize {
    let entries = directory.chunks_exact(ENTRY_BYTES);
    entries.take_while(|raw| raw[0] != END_OF_DIRECTORY).count() * ENTRY_BYTES
}

/// The live entries of one directory.
#[derive(Clone)]
pub struct Entries<'a>(slice::Iter<'a, [u8; ENTRY_BYTES]>);

impl<'a> Entries<'a> {
    pub fn new(directory: &'a [u8]) -> Self {
        Self(directory.as_chunks().0.iter())
    }

    pub fn bytes_left(&self) -> usize {
        self.0.len() * ENTRY_BYTES
    }
}

impl Iterator for Entries<'_> {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        let mut long_name = LongName::NONE;
        loop {
            let raw = self.0.next().filter(|raw| raw[0] != END_OF_DIRECTORY)?;
            if raw[0] != DELETED && raw[ATTRIBUTES] == LONG_NAME_PART {
                long_name.add_part(raw);
            } else if raw[0] == DELETED || raw[ATTRIBUTES] & VOLUME_LABEL != 0 {
                long_name = LongName::NONE;
            } else {
                return Some(Entry {
                    long_name: long_name.belonging_to(raw),
                    short_name: short_name(raw),
                    is_folder: raw[ATTRIBUTES] & FOLDER != 0,
                    first_cluster: word_at(raw, 26),
                    place: long_at(raw, PLACE),
                    size: long_at(raw, SIZE),
                });
            }
        }
    }
}

fn short_name(raw: &[u8; ENTRY_BYTES]) -> ShortName {
    let mut raw = *raw;
    if raw[0] == ESCAPED_E5 {
        raw[0] = DELETED;
    }
    let (stem, extension) = (raw[..8].trim_ascii_end(), raw[8..11].trim_ascii_end());
    let dot = (!extension.is_empty()).then_some(&b'.');
    stem.iter().chain(dot).chain(extension).map(|&byte| CP437.decode_byte(byte)).collect()
}

/// A long name, gathered from the entries that come before its file's own, last part first.
struct LongName {
    units: [u16; MOST_UNITS],
    checksum: u8,
}

impl LongName {
    const NONE: Self = Self { units: [0; MOST_UNITS], checksum: 0 };

    fn add_part(&mut self, raw: &[u8; ENTRY_BYTES]) {
        const LAST_PART: u8 = 0x40;
        if raw[0] & LAST_PART != 0 || raw[13] != self.checksum {
            *self = Self { checksum: raw[13], ..Self::NONE };
        }
        let index = usize::from(raw[0] & !LAST_PART).wrapping_sub(1);
        if let Some(part) = self.units.as_chunks_mut().0.get_mut(index) {
            *part = UNIT_OFFSETS.map(|offset| word_at(raw, offset));
        }
    }

    /// Empty if DOS, which knows nothing of long names, has since renamed or replaced the file.
    fn belonging_to(&self, raw: &[u8; ENTRY_BYTES]) -> Name {
        let checksum = raw[..11].iter().fold(0u8, |sum, &b| sum.rotate_right(1).wrapping_add(b));
        if checksum != self.checksum {
            return Name::new();
        }
        char::decode_utf16(self.units.iter().copied().take_while(|&unit| unit != 0))
            .map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER))
            .collect()
    }
}
