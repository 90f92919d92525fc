//! The memory that the kernel needs for a disk's files and sounds.

use anyhow::{Context, Result};
use object::{Object, ObjectSymbol};
use sb16::sound::SoundFile;

use super::ELF;

/// The memory of the smallest PC.
pub const LEAST_MEGABYTES: usize = 4;
/// The most memory that the kernel uses.
pub const MOST_MEGABYTES: usize = 1024;

/// The memory that the kernel decodes a file into, and unrolls its loop into.
pub fn decoded_bytes(file: &[u8]) -> usize {
    let Ok(sound) = SoundFile::parse(file) else { return 0 };
    let is_kept =
        sound.in_place().is_some() || sound.plays_where_it_lies() && sound.unrolled_samples() == 0;
    let decoded = if is_kept { 0 } else { sound.decoded_samples() };
    decoded.saturating_add(sound.unrolled_samples()).saturating_mul(size_of::<i16>())
}

/// The memory of a PC that can hold a disk with `bytes` of files, and of sounds decoded from them:
/// the least in which it plays, and the least in which every voice has a delay line.
pub fn megabytes_for(bytes: usize) -> Result<[usize; 2]> {
    /// What a BIOS may keep at the top, the disk's FAT and root, and the page tables past 4 MB.
    const RESERVED: usize = (128 + 7 + 24) << 10;
    let elf = object::File::parse(ELF)?;
    let value = |name| {
        let symbol = elf.symbol_by_name(name).with_context(|| format!("the kernel has no {name}"));
        symbol.map(|symbol| symbol.address() as usize)
    };
    // Page tables take a 512th of the memory.
    let taken = bytes.saturating_add(bytes / 500 + value("__memory_kept")? + RESERVED);
    let engines = [value("__compact_engine_bytes")?, value("__full_engine_bytes")?];
    Ok(engines.map(|engine| match taken.saturating_add(engine).div_ceil(1 << 20) {
        // The sixteenth megabyte is used only if there are more.
        16 => 17,
        megabytes => megabytes.max(LEAST_MEGABYTES),
    }))
}
