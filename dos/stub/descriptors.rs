//! The client's segments. They share the host's descriptor table.

use crate::Global;

pub const COUNT: usize = 32;
/// Those before are the host's own, and VCPI's.
const FIRST: usize = 10;

/// Access rights, as function 0009h takes them.
pub const CODE_16: u16 = 0x009A;
pub const DATA_32: u16 = 0x4092;
const PAGE_GRANULAR: u8 = 0x80;

unsafe extern "C" {
    safe static host_gdt: [Global<[u8; 8]>; COUNT];
}

/// One of the client's descriptors. A free one is all zero.
#[derive(Clone, Copy)]
pub struct Descriptor(usize);

impl Descriptor {
    /// Data, with a base and limit of zero.
    pub fn allocate() -> Option<Self> {
        let new = Self((FIRST..COUNT).find(|&index| host_gdt[index].get() == [0; 8])?);
        new.set_rights(DATA_32);
        Some(new)
    }

    /// A real-mode `segment` of `bytes`.
    pub fn for_segment(segment: u16, bytes: u32, rights: u16) -> Option<Self> {
        let new = Self::allocate()?;
        new.set_rights(rights);
        new.set_base(u32::from(segment) << 4);
        new.set_limit(bytes.saturating_sub(1));
        Some(new)
    }

    pub fn of(selector: u32) -> Option<Self> {
        let index = index(selector);
        (index >= FIRST && host_gdt.get(index)?.get() != [0; 8]).then_some(Self(index))
    }

    pub fn selector(self) -> u32 {
        8 * self.0 as u32
    }

    /// Data with the same base and limit.
    pub fn alias(self) -> Option<Self> {
        let new = Self::allocate()?;
        new.change(|bytes| {
            *bytes = host_gdt[self.0].get();
            bytes[5] = DATA_32 as u8;
        });
        Some(new)
    }

    pub fn free(self) {
        self.change(|bytes| *bytes = [0; 8]);
    }

    pub fn set_base(self, base: u32) {
        self.change(|bytes| [bytes[2], bytes[3], bytes[4], bytes[7]] = base.to_le_bytes());
    }

    pub fn set_limit(self, limit: u32) {
        let (units, flag) =
            if limit >> 20 == 0 { (limit, 0) } else { (limit >> 12, PAGE_GRANULAR) };
        let [low, middle, high, _] = units.to_le_bytes();
        self.change(|bytes| {
            [bytes[0], bytes[1], bytes[6]] = [low, middle, bytes[6] & 0x70 | high | flag]
        });
    }

    pub fn set_rights(self, rights: u16) {
        let [access, flags] = rights.to_le_bytes();
        self.change(|bytes| [bytes[5], bytes[6]] = [access, bytes[6] & 0x0F | flags & 0xF0]);
    }

    fn change(self, edit: impl FnOnce(&mut [u8; 8])) {
        let mut bytes = host_gdt[self.0].get();
        edit(&mut bytes);
        host_gdt[self.0].set(bytes);
    }
}

/// The base of any segment that is in use, the host's too.
pub fn base(selector: u32) -> u32 {
    let bytes = host_gdt[index(selector) % COUNT].get();
    u32::from_le_bytes([bytes[2], bytes[3], bytes[4], bytes[7]])
}

fn index(selector: u32) -> usize {
    usize::from(selector as u16 / 8)
}
