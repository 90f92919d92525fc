//! Reads PCI configuration space, by mechanism 1. `SB16.EXE` shares this file.

use x86::io::{inl, outl};

use super::{Lock, near};

const ADDRESS: u16 = 0xCF8;
const DATA: u16 = 0xCFC;
const ENABLE: u32 = 1 << 31;

/// All ones if the PC has no PCI.
pub fn read(address: u32) -> u32 {
    static IS_THERE: Lock<Option<bool>> = Lock::new(None);
    if IS_THERE.try_with(|known| *known.get_or_insert_with(is_there)) != Some(true) {
        return u32::MAX;
    }
    // SAFETY: the ports are the host bridge's, and reading a device's header changes nothing.
    unsafe {
        outl(ADDRESS, ENABLE | address);
        let value = inl(DATA);
        outl(ADDRESS, 0);
        value
    }
}

/// An ISA board decodes ten address bits, and would take the ports for its coprocessor's. So they
/// are tried only under a BIOS that has the 32-bit services, which came with PCI.
fn is_there() -> bool {
    const BIOS32_SIGNATURE: u32 = u32::from_le_bytes(*b"_32_");
    // SAFETY: the BIOS's ROM is mapped, and may be read.
    let word = |address| unsafe { near::<u32>(address).read() };
    let has_bios32 = (0xE_0000..0x10_0000).step_by(16).any(|at| word(at) == BIOS32_SIGNATURE);
    // SAFETY: this selects a register, and touches none.
    has_bios32
        && unsafe {
            outl(ADDRESS, ENABLE);
            let is_latched = inl(ADDRESS) == ENABLE;
            outl(ADDRESS, 0);
            is_latched
        }
}
