/* The program's memory. Its segments start at a block that the stub has taken, so it never moves. */

ENTRY(unpack)

/* What the stub says that it needs. */
STATED_BYTES = 2048K;

SECTIONS {
    /* The stack grows down from the code. The unpacker knows these names from the kernel. */
    . = 0x11000;
    __stack_top = .;
    __kernel_start = .;
    .text   : { *(.text .text.*) }
    __code_end = ALIGN(2);
    .rodata : { *(SORT_BY_ALIGNMENT(.rodata*)) }
    .data   : { *(.data .data.* .got .got.*) }
    __kernel_end = ALIGN(16);
    .bss (NOLOAD) : ALIGN(16) {
        __bss_start = .;
        *(.bss .bss.*)
        __bss_end = ALIGN(16);
    }

    /* The rest is the engine's. Until then, it holds the packed program and what unpacks it. */
    __scratch = ALIGN(4K);
    __scratch_end = __scratch + 512K;
    . = __scratch_end;
    __packed_program = .;
    .unpacker.data : AT(ADDR(.unpacker.data)) { KEEP(*(.unpacker.header)) }
    .unpacker.text : { KEEP(*(.unpacker.text)) }
    .decoder.text : { KEEP(*(.decoder.text)) }
    __packed_parts = .;

    /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}

__least_bytes = ABSOLUTE(__bss_end) + __compact_engine_bytes;
ASSERT(__least_bytes + 8K <= STATED_BYTES, "the stub's message names too little memory")
