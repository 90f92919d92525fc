//! Cuts the linked kernel into the boot sector and SB16.SYS, and seals both with checksums.

use std::ops::Range;

use anyhow::{Context, Result};
use object::{Object, ObjectSection, ObjectSymbol, SectionFlags, elf};

/// What goes on the floppy.
pub struct Image {
    /// The first sector, with its parameter block still blank.
    pub boot_sector: Vec<u8>,
    /// The loader, then the kernel.
    pub system_file: Vec<u8>,
}

impl Image {
    pub fn cut(elf: &object::File) -> Result<Self> {
        let address = |name: &str| -> Result<usize> {
            let symbol = elf.symbol_by_name(name).with_context(|| format!("no symbol {name}"))?;
            Ok(symbol.address().try_into()?)
        };
        let sector = address("__sector_start")?..address("__loader_start")?;
        let loader = sector.end..address("__loader_end")?;
        let kernel = address("__kernel_start")?..address("__kernel_end")?;

        let mut memory = load(elf, kernel.end)?;
        // The loader holds the kernel's sum, so its own comes second.
        seal(&mut memory, kernel.clone(), address("kernel_checksum")?);
        seal(&mut memory, loader.clone(), address("loader_checksum")?);
        Ok(Self {
            boot_sector: memory[sector].to_vec(),
            system_file: [&memory[loader], &memory[kernel]].concat(),
        })
    }
}

/// The first `size` bytes of memory, with the kernel's sections in place.
fn load(elf: &object::File, size: usize) -> Result<Vec<u8>> {
    let mut memory = vec![0; size];
    for section in elf.sections() {
        let is_loaded = matches!(section.flags(),
            SectionFlags::Elf { sh_flags } if sh_flags & u64::from(elf::SHF_ALLOC) != 0);
        let (start, bytes) = (usize::try_from(section.address())?, section.data()?);
        if is_loaded && !bytes.is_empty() {
            let name = section.name()?;
            (memory.get_mut(start..start + bytes.len()))
                .with_context(|| format!("kernel.ld has no place for section {name}"))?
                .copy_from_slice(bytes);
        }
    }
    Ok(memory)
}

/// Stores at `address` what the boot sector's `add_to_checksum` makes of `covered`.
fn seal(memory: &mut [u8], covered: Range<usize>, address: usize) {
    let words = memory[covered].as_chunks().0.iter().map(|&word| u16::from_le_bytes(word));
    let sum = words.fold(0u16, |sum, word| sum.rotate_right(1).wrapping_add(word));
    memory[address..address + 2].copy_from_slice(&sum.to_le_bytes());
}
