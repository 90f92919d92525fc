//! The kernel, as the build script made it, with its log and its need for memory.

pub(crate) mod log;
pub(crate) mod memory;

/// The linked kernel, with its symbols and its defmt table.
pub static ELF: &[u8] = &ALIGNED_ELF.0;

static ALIGNED_ELF: &Aligned<[u8]> =
    &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/kernel.elf")));

/// ELF parsers read the headers where they lie.
#[repr(C, align(8))]
struct Aligned<T: ?Sized>(T);

/// The floppy's first sector, with a blank parameter block.
pub(crate) const BOOT_SECTOR: &[u8; 512] =
    include_bytes!(concat!(env!("OUT_DIR"), "/boot-sector.bin"));

/// What comes before [`SYSTEM_FILE`] on a hard disk, with a blank partition table.
pub(crate) const HARD_DISK_START: &[u8] =
    include_bytes!(concat!(env!("OUT_DIR"), "/hard-disk.bin"));

/// The loader and the kernel, as the file that the boot sector looks for. It is also a
/// Multiboot kernel.
pub const SYSTEM_FILE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/sb16.sys"));
