//! Shares out the PC's memory. Paging gathers what is free below 640 KB, where SB16.SYS lay, and
//! after the disk's files into one piece: the zeroed statics, and then the engine and its sounds.

use core::arch::{asm, global_asm};
use core::mem::MaybeUninit;
use core::ops::Range;
use core::{ptr, slice};

use sb16::scene::SETTINGS;
use sb16_boot::disk;
use sb16_boot::engine_size::COMPACT;
use sb16_boot::fat::{self, Loaded, Volume};

use super::isa::{RING_BYTES, RING_START};

const PAGE_BYTES: usize = 4096;
const TABLE_ENTRIES: usize = 1024;
const PRESENT_AND_WRITABLE: usize = 0b11;
const CR0_PAGING: usize = 1 << 31;

// For the linker script's check, and for the host program's advice on memory.
global_asm!(
    ".globl __full_engine_bytes, __compact_engine_bytes",
    ".set __full_engine_bytes, {full}",
    ".set __compact_engine_bytes, {compact}",
    full = const SETTINGS.bytes(),
    compact = const COMPACT.bytes(),
);

/// The address of a symbol in `kernel.ld`.
macro_rules! linked {
    ($symbol:ident) => {{
        unsafe extern "C" {
            static $symbol: u8;
        }
        (&raw const $symbol).addr()
    }};
}

/// The memory that the kernel's code, statics and stack do not occupy.
pub struct Memory {
    /// The disk's files.
    pub disk: Result<Volume<'static>, disk::Error>,
    /// All the rest.
    pub spare: &'static mut [MaybeUninit<u8>],
}

/// If the PC has started from a hard disk, reads as many of its files as leave room for the engine.
///
/// # Safety
///
/// Call this first of all, with the true end of high memory and a stack that is nearly empty.
#[inline(never)]
pub unsafe fn load_hard_disk(high_end: usize) -> Option<Result<Loaded, disk::Error>> {
    unsafe extern "C" {
        fn read_hard_disk(sector: usize, count: usize, address: *mut u8);
    }
    let (start, loader) = (linked!(__disk_start), linked!(__mbr_start));
    // SAFETY: every loader has put something there. That of a hard disk has left a copy of itself,
    // whose own place the stack has not reached.
    let memory = unsafe {
        if *(start as *const usize) != linked!(__hard_disk_mark) {
            return None;
        }
        ptr::copy_nonoverlapping(start as *const u8, loader as _, linked!(__head_end) - loader);
        slice::from_raw_parts_mut(start as *mut u8, high_end - start)
    };
    // Each page is mapped twice at most. Most pages under the kernel are free as well.
    let tables = high_end / (TABLE_ENTRIES / 2) + 3 * PAGE_BYTES;
    let statics = linked!(__bss_end) - linked!(__bss_start);
    let under = linked!(__scratch_end) - linked!(__stack_top) + linked!(__kernel_start)
        - RING_START
        - RING_BYTES;
    let kept = tables + statics + SETTINGS.bytes() - under;
    let Some(room) = memory.len().checked_sub(kept) else { fail_for_lack_of_memory() };
    let (memory, scratch) = memory.split_at_mut(room);
    // SAFETY: paging is off, the BIOS still has the interrupts, and it fills just these sectors.
    let read = |sector, into: &mut [u8]| unsafe {
        read_hard_disk(sector, into.len() / 512, into.as_mut_ptr());
    };
    Some(fat::load(read, memory, scratch))
}

fn fail_for_lack_of_memory() -> ! {
    // SAFETY: the unpacker lies under the ring, which is not used until memory is shared out.
    unsafe { asm!("jmp fail_for_lack_of_memory", options(noreturn)) }
}

/// Mounts the disk, and then makes the zeroed statics. In that order, they can have the room that
/// SB16.SYS and the free clusters took in the disk's copy.
///
/// # Safety
///
/// Call this once, before any zeroed static is used, with the true ends of low and high memory.
#[inline(always)] // see `main`
pub unsafe fn share_out(
    low_end: usize,
    high_end: usize,
    loaded: Option<Result<Loaded, disk::Error>>,
) -> Memory {
    let mut spare_start = linked!(__disk_start);
    // SAFETY: this is RAM in which the linker script puts nothing.
    let copy = unsafe { slice::from_raw_parts_mut(spare_start as _, high_end - spare_start) };
    let mounted = match loaded {
        Some(loaded) => loaded.map(|loaded| Volume::of_loaded(loaded, copy)),
        None => Volume::mount(copy),
    };
    let disk = mounted.map(|(disk, rest)| {
        spare_start = rest.as_ptr().addr();
        disk
    });

    let mut pages = FreePages([
        linked!(__stack_top)..low_end,
        RING_START + RING_BYTES..linked!(__kernel_start),
        spare_start..high_end,
    ]);
    let statics = linked!(__bss_start)..linked!(__bss_end);
    let spare = statics.end.next_multiple_of(PAGE_BYTES);
    // SAFETY: paging is off, and nothing else is in those pages.
    let mapped_end = unsafe { start_paging(&mut pages, high_end, statics) };
    let Some(end) = mapped_end.filter(|&end| end >= spare + COMPACT.bytes()) else {
        fail_for_lack_of_memory()
    };
    // SAFETY: these addresses are mapped to pages that nothing else has.
    Memory { disk, spare: unsafe { slice::from_raw_parts_mut(spare as _, end - spare) } }
}

/// Regions of RAM, each of which is used up from its end before the next is touched.
struct FreePages([Range<usize>; 3]);

impl FreePages {
    fn take(&mut self) -> Option<usize> {
        self.0.iter_mut().find_map(|region| {
            let page = region.end / PAGE_BYTES * PAGE_BYTES - PAGE_BYTES;
            (page >= region.start).then(|| {
                region.end = page;
                page
            })
        })
    }

    /// Paging must be off.
    unsafe fn take_zeroed(&mut self) -> Option<usize> {
        // SAFETY: the page is free, and the caller vouches that its address is its own.
        self.take().inspect(|&page| unsafe { ptr::write_bytes(page as *mut u8, 0, PAGE_BYTES) })
    }
}

/// Maps each address below `high_end` to itself, then `statics` to zeroed pages, and the addresses
/// after those to all the pages that are left. Returns where that ends.
unsafe fn start_paging(
    free: &mut FreePages,
    high_end: usize,
    statics: Range<usize>,
) -> Option<usize> {
    // SAFETY: the directory and the tables are pages just taken, and each index is within one.
    // The code, the stack and the disk keep their addresses.
    unsafe {
        let directory = free.take_zeroed()? as *mut usize;
        let mut map = |address: usize| {
            let number = address / PAGE_BYTES;
            let entry = directory.add(number / TABLE_ENTRIES);
            if *entry == 0 {
                *entry = free.take_zeroed()? | PRESENT_AND_WRITABLE;
            }
            let page = match address {
                _ if address < high_end => address,
                _ if address < statics.end => free.take_zeroed()?,
                _ => free.take()?,
            };
            let table = (*entry & !PRESENT_AND_WRITABLE) as *mut usize;
            *table.add(number % TABLE_ENTRIES) = page | PRESENT_AND_WRITABLE;
            Some(())
        };
        let mut addresses =
            (0..high_end).step_by(PAGE_BYTES).chain((statics.start..).step_by(PAGE_BYTES));
        let end =
            addresses.find(|&address| map(address).is_none()).filter(|&end| end >= statics.end)?;
        asm!(
            "mov cr3, {0}",
            "mov {0}, cr0",
            "or {0}, {paging}",
            "mov cr0, {0}",
            "jmp 2f", // a 386 must empty its prefetch queue
            "2:",
            inout(reg) directory => _,
            paging = const CR0_PAGING,
        );
        Some(end)
    }
}
