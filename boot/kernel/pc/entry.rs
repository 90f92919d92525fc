//! From the boot sector to Rust.

use core::arch::global_asm;
use core::slice;

global_asm!(
    include_str!("../../loader/sector.s"),
    include_str!("../../loader/loader.s"),
    include_str!("../../loader/memory.s"),
    options(raw),
);

/// The kernel's code segment.
pub const CODE_SELECTOR: u16 = 0x08;
const DATA_SELECTOR: u16 = 0x10;

// Entered in protected mode with interrupts off and EBX pointing at a `BootInfo`. The loader's
// descriptor table will be overwritten by the stack, so the kernel brings its own.
global_asm!(
    ".pushsection .text.entry, \"ax\"",
    ".global kernel_entry",
    ".type kernel_entry, @function",
    "kernel_entry:",
    "    lgdt cs:[.Lkernel_gdt_pointer]",
    "    ljmp {code}, offset .Lkernel_segments",
    ".Lkernel_segments:",
    "    mov eax, {data}",
    "    mov ds, eax",
    "    mov es, eax",
    "    mov fs, eax",
    "    mov gs, eax",
    "    mov ss, eax",
    "    mov esp, offset __kernel_start - 12",
    "    cld",
    "    xor eax, eax",
    ".macro clear start, end",
    "    mov edi, offset \\start",
    "    mov ecx, offset \\end",
    "    sub ecx, edi",
    "    shr ecx, 2",
    "    rep stosd",
    ".endm",
    "    clear __kernel_end, __low_end",
    "    clear __bss_start, __bss_end",
    "    push ebx",
    "    call {start}",
    ".size kernel_entry, . - kernel_entry",
    ".popsection",
    ".pushsection .data.gdt, \"aw\"",
    ".balign 8",
    ".Lkernel_gdt: .quad 0, 0x00CF9A000000FFFF, 0x00CF92000000FFFF",
    ".Lkernel_gdt_pointer: .word 3 * 8 - 1",
    "    .long .Lkernel_gdt",
    ".popsection",
    code = const CODE_SELECTOR,
    data = const DATA_SELECTOR,
    start = sym start,
);

/// What the loader found, as physical addresses.
#[repr(C)]
struct BootInfo {
    low_memory_end: usize,
    high_memory_end: usize,
    disk_start: usize,
}

/// The memory that the kernel's code, statics and stack do not occupy.
pub struct Memory {
    /// The rest of the first 640 KB.
    pub low: &'static mut [u8],
    /// The copy of the disk, and all that follows it.
    pub disk: &'static mut [u8],
}

extern "C" fn start(boot_info: *const BootInfo) -> ! {
    unsafe extern "C" {
        static __low_end: u8;
    }
    // SAFETY: the loader passes its `boot_info`, which the stack is still far from reaching.
    let BootInfo { low_memory_end, high_memory_end, disk_start } = unsafe { boot_info.read() };
    let region = |start: usize, end: usize| {
        // SAFETY: paging is off, the loader has checked that both regions are RAM and not empty,
        // and the linker script puts nothing in them. This function runs once.
        unsafe { slice::from_raw_parts_mut(start as *mut u8, end - start) }
    };
    let low = region((&raw const __low_end).addr(), low_memory_end);
    let disk = region(disk_start, high_memory_end);

    super::start();
    crate::main(Memory { low, disk })
}
