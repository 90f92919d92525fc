/* Links the whole library at 0, for sb16-coff. DJGPP's linker then moves each section apart. */

ENTRY(sb16_open)

SECTIONS {
    . = 0;
    .text : ALIGN(16) {
        __text_start = .;
        KEEP(*(.text.sb16_*))
        *(.text .text.*)
        __text_end = .;
    }
    .data : ALIGN(16) {
        __data_start = .;
        *(.rodata .rodata.* .data .data.*)
        /* DJGPP aligns its own .bss to only 4 bytes. */
        *(.bss .bss.*)
        __data_end = .;
    }

    /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}
