//! Takes the memory above 1 MB from the XMS driver, or else as it lies, and maps it for the client.

use core::ops::Range;

use sb16_dos::dpmi::Registers;

use crate::real::{self, FarPointer, near};
use crate::{Global, a20, fail};

/// One for the first 4 MB, which is DOS's and the memory manager's, and the rest for the client.
pub const PAGE_TABLES: usize = 5;
const PAGE_BYTES: u32 = 4096;
const FIRST_ADDRESS: u32 = 4 << 20;
const MOST_KB: u16 = 4096 * (PAGE_TABLES as u16 - 1);
const PRESENT_AND_WRITABLE: u32 = 0b111;

/// The XMS driver's functions.
mod xms {
    pub const OPEN_A20: u8 = 0x05;
    pub const CLOSE_A20: u8 = 0x06;
    pub const LARGEST_FREE: u8 = 0x08;
    pub const ALLOCATE: u8 = 0x09;
    pub const FREE: u8 = 0x0A;
    pub const LOCK: u8 = 0x0C;
    pub const UNLOCK: u8 = 0x0D;
}

unsafe extern "C" {
    safe static host_directory: Global<u32>;
    safe static host_has_vcpi: Global<bool>;
    safe static host_xms_entry: Global<FarPointer>;
    safe static host_call_xms: u8;
}

static XMS_BLOCK: Global<Option<u16>> = Global::new(None);
/// The linear addresses that have not been handed out.
static FREE: Global<(u32, u32)> = Global::new((0, 0));

/// With too little memory, the client finds none free and says so.
pub fn take() {
    let physical = if real::call(0x2F, 0x4300, 0).eax as u8 == 0x80 {
        take_from_xms().unwrap_or_default()
    } else {
        take_raw()
    };
    let first = physical.start.next_multiple_of(PAGE_BYTES);
    let pages = physical.end.saturating_sub(first) / PAGE_BYTES;
    let directory = near::<[u32; 1024]>(host_directory.get());
    // SAFETY: the directory and the tables after it are the stub's, and only new entries are set.
    // The first table maps the stub, and so tells where the others really lie.
    unsafe {
        for table in 1..PAGE_TABLES {
            let page = (host_directory.get() / PAGE_BYTES) as usize + 1 + table;
            (*directory)[table] = *directory.add(1).cast::<u32>().add(page);
        }
        for page in 0..pages {
            let entry = directory.add(2).cast::<u32>().add(page as usize);
            entry.write_volatile((first + page * PAGE_BYTES) | PRESENT_AND_WRITABLE);
        }
    }
    FREE.set((FIRST_ADDRESS, FIRST_ADDRESS + pages * PAGE_BYTES));
}

fn take_from_xms() -> Option<Range<u32>> {
    let driver = real::call(0x2F, 0x4310, 0);
    host_xms_entry.set([driver.ebx as u16, driver.es]);
    let kilobytes = (call_xms(xms::LARGEST_FREE, 0)?.eax as u16).min(MOST_KB);
    let block = call_xms(xms::ALLOCATE, kilobytes)?.edx as u16;
    XMS_BLOCK.set(Some(block));
    call_xms(xms::OPEN_A20, 0)?;
    let locked = call_xms(xms::LOCK, block)?;
    let start = locked.edx << 16 | locked.ebx & 0xFFFF;
    Some(start..start + 1024 * u32::from(kilobytes))
}

fn call_xms(function: u8, dx: u16) -> Option<Registers> {
    let mut registers = real::arguments(u16::from(function) << 8, dx);
    real::run(real::pointer_to(&host_call_xms), &mut registers);
    (registers.eax as u16 != 0).then_some(registers)
}

fn take_raw() -> Range<u32> {
    const START: u32 = 1 << 20;
    if host_has_vcpi.get() {
        fail("The memory manager offers no XMS. Load HIMEM.SYS before it in CONFIG.SYS.\r\n$");
    }
    if !a20::open() {
        fail("Cannot reach memory above 1 MB: the A20 gate stays shut. Load HIMEM.SYS.\r\n$");
    }
    // Other users take from the top, and have the BIOS report less. VDISK only signs its part.
    // SAFETY: the address is mapped, and is only read.
    if unsafe { near::<[u8; 5]>(START + 3).read_volatile() } == *b"VDISK" {
        fail("VDISK has the memory above 1 MB. Start DOS without it.\r\n$");
    }
    let kilobytes = (real::call(0x15, 0x8800, 0).eax as u16).min(MOST_KB);
    START..START + 1024 * u32::from(kilobytes)
}

pub fn free_bytes() -> u32 {
    FREE.get().1 - FREE.get().0
}

/// The linear address of a new block. It is the client's until it ends.
pub fn allocate(bytes: u32) -> Option<u32> {
    let (start, end) = FREE.get();
    (bytes <= free_bytes()).then(|| FREE.set((start + bytes.next_multiple_of(PAGE_BYTES), end)))?;
    Some(start)
}

pub fn release() {
    if let Some(block) = XMS_BLOCK.get() {
        for function in [xms::UNLOCK, xms::FREE, xms::CLOSE_A20] {
            call_xms(function, block);
        }
    }
    a20::restore();
}
