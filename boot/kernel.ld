/* The memory map. docs/boot.md draws it. */

ENTRY(kernel_entry)

SECTIONS {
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
    __loader_end = ALIGN(512);

    /* The stack grows down from the kernel, over the loader. */
    . = 0x14000;
    __kernel_start = .;
    .text   : { *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    .data   : { *(.data .data.* .got .got.*) }
    __kernel_end = ALIGN(512);

    /* Zeroed statics that would leave a 4 MB machine no room for a full disk. */
    .low (NOLOAD) : {
        *(.bss.low)
        . = ALIGN(16);
        __low_end = .;
    }

    . = 0x100000;
    .bss (NOLOAD) : {
        __bss_start = .;
        /* First, so that the DMA ring starts an even 64 KB page. */
        *(.bss.dma)
        *(.bss .bss.*)
        . = ALIGN(16);
        __bss_end = .;
    }
    __disk_start = .;

    /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}

/* Sums that 16-bit relocations cannot express. */
__loader_words = (ABSOLUTE(__loader_end) - ABSOLUTE(__loader_start)) / 2;
__system_file_start = ABSOLUTE(__kernel_start) - 2 * __loader_words;
__kernel_segment = ABSOLUTE(__kernel_start) / 16;
__kernel_end_segment = ABSOLUTE(__kernel_end) / 16;
__kernel_limit = 0x98000;

ASSERT(__loader_end <= 0x8800, "the loader runs into its track buffer")
ASSERT(__low_end + 0x1000 <= __kernel_limit, "the kernel does not fit in 640 KB of low memory")
