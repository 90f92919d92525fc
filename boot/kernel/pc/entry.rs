//! From a boot sector, or a Multiboot loader, to Rust.

use core::arch::global_asm;

use sb16_boot::disk::Error;
use sb16_boot::fat::Loaded;

use super::memory;

global_asm!(
    include_str!("../../loader/sector.s"),
    include_str!("../../loader/loader.s"),
    include_str!("../../loader/memory.s"),
    include_str!("../../loader/mbr.s"),
    include_str!("../../loader/hard_disk.s"),
    include_str!("../../loader/multiboot.s"),
    include_str!("../../loader/unpacker.s"),
    include_str!("../../loader/decode.s"),
    include_str!("../../loader/join.s"),
    options(raw),
);

/// The kernel's code segment.
pub const CODE_SELECTOR: u16 = 0x08;
const DATA_SELECTOR: u16 = 0x10;

// Entered in protected mode with interrupts off, and the ends of low and high memory in EBX and
// EBP. The loader's descriptor table may be gone, so the kernel brings its own.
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
    "    mov esp, offset __stack_top - 8",
    "    cld",
    "    push ebp",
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

extern "C" fn start(low_memory_end: usize, high_memory_end: usize) -> ! {
    // SAFETY: this is the first Rust to run, and the loader has measured the memory.
    let loaded = unsafe { memory::load_hard_disk(high_memory_end) };
    run(low_memory_end, high_memory_end, loaded)
}

#[inline(never)] // its frame is large, and covers the loader
fn run(low_memory_end: usize, high_memory_end: usize, loaded: Option<Result<Loaded, Error>>) -> ! {
    // SAFETY: as in `start`, which has used no static.
    let memory = unsafe { memory::share_out(low_memory_end, high_memory_end, loaded) };
    super::start();
    crate::main(memory)
}
