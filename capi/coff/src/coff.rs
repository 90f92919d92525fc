//! Writes an object file of DJGPP's COFF, which is System V's and not Microsoft's.

use anyhow::{Context, Result};

use crate::library::Library;

const MAGIC_I386: u16 = 0x14C;
/// No line numbers, no local symbols, and 32-bit little-endian words.
const FILE_FLAGS: u16 = 0x010C;
/// Text and data.
const SECTION_FLAGS: [u32; 2] = [0x20, 0x40];
const HEADER_BYTES: usize = 20;
const SECTION_HEADER_BYTES: usize = 40;
const RELOCATE_ADDRESS: u16 = 6;
const CLASS_EXTERNAL: u8 = 2;
const CLASS_STATIC: u8 = 3;

#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend(bytes);
        self
    }

    fn u16(&mut self, value: u16) -> &mut Self {
        self.bytes(&value.to_le_bytes())
    }

    fn u32(&mut self, value: u32) -> &mut Self {
        self.bytes(&value.to_le_bytes())
    }

    fn short_name(&mut self, name: &str) -> &mut Self {
        self.bytes(format!("{name:\0<8}").as_bytes())
    }

    /// All of a symbol but its name. Sections count from 1.
    fn symbol(&mut self, address: u32, section: u16, class: u8) {
        self.u32(address).u16(section).u16(0).bytes(&[class, 0]);
    }
}

/// The sections keep the addresses that they were linked at, and the linker adds to each pointer
/// how far it moves the section that is pointed into. So the bytes need no change.
pub fn object(library: &Library) -> Result<Vec<u8>> {
    let Library { sections, exports } = library;
    let start = HEADER_BYTES + SECTION_HEADER_BYTES * sections.len();
    let here = |body: &Bytes| (start + body.0.len()) as u32;

    let (mut headers, mut body) = (Bytes::default(), Bytes::default());
    for (section, flags) in sections.iter().zip(SECTION_FLAGS) {
        let bytes_at = here(&body);
        let pointers_at = here(body.bytes(section.bytes));
        // A section's symbol has the section's index.
        for &(at, home) in &section.pointers {
            body.u32(at).u32(home).u16(RELOCATE_ADDRESS);
        }
        let pointers = u16::try_from(section.pointers.len()).context("too many relocations")?;
        headers
            .short_name(section.name)
            .u32(section.address)
            .u32(section.address)
            .u32(section.bytes.len() as u32);
        headers.u32(bytes_at).u32(pointers_at).u32(0).u16(pointers).u16(0).u32(flags);
    }

    let (symbols_at, mut strings) = (here(&body), Bytes::default());
    for (number, section) in (1..).zip(sections) {
        body.short_name(section.name).symbol(section.address, number, CLASS_STATIC);
    }
    // The table of strings begins with its length.
    let end_of = |strings: &Bytes| 4 + strings.0.len() as u32;
    for export in exports {
        body.u32(0).u32(end_of(&strings)).symbol(export.address, 1, CLASS_EXTERNAL);
        strings.bytes(export.name.as_bytes()).bytes(&[0]);
    }
    body.u32(end_of(&strings)).bytes(&strings.0);

    let mut file = Bytes::default();
    file.u16(MAGIC_I386).u16(sections.len() as u16).u32(0);
    file.u32(symbols_at).u32((sections.len() + exports.len()) as u32).u16(0).u16(FILE_FLAGS);
    file.bytes(&headers.0).bytes(&body.0);
    Ok(file.0)
}
