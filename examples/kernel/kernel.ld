ENTRY(entry)

SECTIONS {
    . = 1M;
    .multiboot : { KEEP(*(.multiboot)) }

    /* ISA DMA reaches only the first 16 MB. Up here, the ring stays there as the kernel grows. */
    .dma : { *(.bss.dma) }
    ASSERT(. <= 16M, "the DMA ring must lie below 16 MB")

    .text   : { *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    .data   : { *(.data .data.* .got .got.*) }
    .bss    : { *(.bss .bss.*) }

    /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}
