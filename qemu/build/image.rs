//! Cuts the linked kernel into the boot sectors and SB16.SYS, and seals them with checksums.

use anyhow::{Result, ensure};

use crate::linked::Linked;

/// What goes on a disk.
pub struct Image {
    /// What comes before SB16.SYS on a hard disk, with the partition table still blank.
    pub hard_disk_start: Vec<u8>,
    /// A floppy's first sector, with its parameter block still blank.
    pub boot_sector: Vec<u8>,
    /// The loader and the unpacker, which are its head, and then the packed kernel.
    pub system_file: Vec<u8>,
}

impl Image {
    pub fn cut(linked: &Linked) -> Result<Self> {
        let address = |name: &str| linked.address(name);
        let sector = address("__sector_start")?..address("__loader_start")?;
        let loader = sector.end..address("__loader_end")?;
        let head = address("__system_file")?..address("__packed_kernel")?;
        let decoder = head.end..address("__packed_parts")?;

        let mut memory = linked.memory.clone();
        memory.copy_within(loader, head.start);
        let packed = [&memory[decoder], &linked.packed()?].concat();
        let is_clear = head.end + packed.len() <= address("__kernel_start")?;
        ensure!(is_clear, "move __kernel_start up in boot/kernel.ld");

        let store = |memory: &mut [u8], name: &str, bytes: &[u8]| {
            address(name).map(|start| memory[start..][..bytes.len()].copy_from_slice(bytes))
        };
        let packed_end = u32::try_from(head.end + packed.len())?;
        store(&mut memory, "packed_kernel_end", &packed_end.to_le_bytes())?;
        store(&mut memory, "packed_kernel_checksum", &sb16_pack::sum(&packed).to_le_bytes())?;
        // The head holds the kernel's sum, so its own comes second.
        let head_sum = boot_sectors_sum(&memory[head.clone()]);
        store(&mut memory, "head_checksum", &head_sum.to_le_bytes())?;
        let stage =
            [&memory[address("__stage_start")?..sector.end], &memory[head.clone()]].concat();
        store(&mut memory, "stage_checksum", &boot_sectors_sum(&stage).to_le_bytes())?;
        Ok(Self {
            hard_disk_start: memory[address("__mbr_start")?..sector.end].to_vec(),
            boot_sector: memory[sector].to_vec(),
            system_file: [&memory[head], &packed].concat(),
        })
    }
}

/// What sector.s and mbr.s make of `bytes`.
fn boot_sectors_sum(bytes: &[u8]) -> u16 {
    let words = bytes.as_chunks().0.iter().map(|&word| u16::from_le_bytes(word));
    words.fold(0, |sum, word| sum.rotate_right(1).wrapping_add(word))
}
