/* The memory map. docs/boot.md draws it. */

ENTRY(kernel_entry)

/* The least that a 4 MB machine offers: a BIOS may keep 8 KB under 640 KB and 128 KB at the top. */
LEAST_LOW_END = 632K;
LEAST_HIGH_END = 4M - 128K;
/* The most that the files of a floppy can take: all of it but SB16.SYS, which is over 100 KB. */
FULL_DISK = 1440K - 100K;
/* A directory, and a table each for the first 4 MB and the gathered pages. */
PAGE_TABLES = 3 * 4K;
DMA_RING = 16K;
MOST_MEMORY = 1024M;
__most_memory_kb = MOST_MEMORY / 1K;

SECTIONS {
    /* The first sectors of a hard disk. The partition table ends the first. */
    . = 0x7400;
    __mbr_start = .;
    .mbr.bpb  : { KEEP(*(.mbr.bpb)) }
    .mbr.text : { KEEP(*(.mbr.text)) }
    .mbr.data : { KEEP(*(.mbr.data)) }
    ASSERT(. <= __mbr_start + 440, "the master boot record runs into the partition table")
    . = __mbr_start + 512;
    __stage_start = .;
    .stage.text  : { KEEP(*(.stage.text)) }
    .stage.thunk : { KEEP(*(.stage.thunk)) }
    .stage.data  : { KEEP(*(.stage.data)) }

    . = 0x7C00;
    __sector_start = .;
    .sector.bpb  : { KEEP(*(.sector.bpb)) }
    .sector.text : { KEEP(*(.sector.text)) }
    .sector.data : { KEEP(*(.sector.data)) }
    .sector.signature 0x7DFE : { SHORT(0xAA55) }

    __loader_start = .;
    .loader.entry : { KEEP(*(.loader.entry)) }
    .loader.text  : { KEEP(*(.loader.text)) }
    .loader.data  : { KEEP(*(.loader.data)) }
    __loader_end = ALIGN(16);

    /* The stack grows down over the loader. Above it is the unpacker's scratch memory. */
    __stack_top = 0x14000;
    __scratch = __stack_top;
    __scratch_end = __scratch + 512K;

    /* SB16.SYS is loaded whole at 1 MB: the loader, the unpacker, the packed kernel. */
    . = 0x100000;
    __system_file = .;
    . += ABSOLUTE(__loader_end) - ABSOLUTE(__loader_start);
    /* AT starts a segment, or the ELF file would hold the gap before it. */
    .unpacker.data : AT(ADDR(.unpacker.data)) { KEEP(*(.unpacker.header)) KEEP(*(.unpacker.data)) }
    .unpacker.text : { KEEP(*(.unpacker.text)) }
    /* The packed kernel opens with its decoder, which keeps the head short. */
    .decoder.text : ALIGN(512) { __packed_kernel = .; KEEP(*(.decoder.text)) }
    __packed_parts = .;

    . = 0x100000 + 256K;
    __kernel_start = .;
    .text : AT(ADDR(.text)) { *(.text .text.*) }
    __code_end = ALIGN(2);
    /* Sorting keeps text apart from tables, which packs better. */
    .rodata : { *(SORT_BY_ALIGNMENT(.rodata*)) }
    .data   : { *(.data .data.* .got .got.*) }
    __kernel_end = ALIGN(16);
    __disk_start = ALIGN(4K);

    /* Above all the memory that is used: pc/memory.rs maps free pages here. */
    .bss MOST_MEMORY (NOLOAD) : {
        __bss_start = .;
        *(.bss .bss.*)
        __bss_end = .;
    }

    /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}

/* The head of SB16.SYS, all but the packed kernel, is what the boot sector reads and sums. */
__head_words = (ABSOLUTE(__packed_kernel) - ABSOLUTE(__system_file)) / 2;
__head_end = ABSOLUTE(__loader_start) + 2 * __head_words;

/* On a hard disk SB16.SYS follows the boot sector, and the master boot record reads up to there. */
__stage_words = (__head_end - ABSOLUTE(__stage_start)) / 2;
__stage_sectors = __stage_words / 256;
__system_sector = (ABSOLUTE(__loader_start) - ABSOLUTE(__mbr_start)) / 512;
packed_kernel_end_in_head =
    ABSOLUTE(packed_kernel_end) - ABSOLUTE(__system_file) + ABSOLUTE(__loader_start);
/* "SB16", at __disk_start in place of a boot sector, tells the kernel that it is on a hard disk. */
__hard_disk_mark = 0x36314253;

ASSERT(__head_end <= 0x8800, "the head of SB16.SYS runs into the loader's track buffer")

/* A PC's memory, less this, is left for files, the engine and decoded sounds. */
__memory_kept = __stack_top + (1M - LEAST_LOW_END) + ABSOLUTE(__disk_start) - ABSOLUTE(__kernel_start)
    + DMA_RING + ALIGN(SIZEOF(.bss), 4K) + PAGE_TABLES;
ASSERT(__memory_kept + __compact_engine_bytes + FULL_DISK <= LEAST_HIGH_END,
       "the kernel's code, statics and engine leave no room for a full disk in 4 MB")
ASSERT(__disk_start + 1440K <= LEAST_HIGH_END, "a floppy cannot be copied in after the kernel in 4 MB")
