/* The stub is one real-mode segment. */

ENTRY(start)

SECTIONS {
    . = 0;
    .stub.entry : { KEEP(*(.stub.entry)) }
    .real.text  : { KEEP(*(.real.text)) }
    .text       : { *(.text .text.*) }
    .data       : { *(.rodata .rodata.* .data .data.* .got .got.*) }
    __stub_end = .;
    .bss (NOLOAD) : {
        __bss_start = .;
        *(.bss .bss.*)
        __bss_end = .;
        /* The stack until the program has its own. Other hosts and DOS use it too. */
        . = ALIGN(16) + 2K;
        __stack_top = .;
    }
    /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}

__bss_bytes = __bss_end - __bss_start;
ASSERT(__stack_top < 64K, "the stub does not fit in one segment")
