# Stands in for DJGPP's start-up code. The go32 stub has loaded the program, and FS is its block
# of facts. As in DJGPP, the data segment ends with the program.

        .set STUB_BUFFER_SELECTOR, 0x22
        .set STUB_BUFFER_SEGMENT, 0x24
        .set STUB_PSP_SELECTOR, 0x26
        .set PSP_ENVIRONMENT, 0x2C
        .set SET_BASE, 7
        .set SET_LIMIT, 8
        .set STACK_BYTES, 0x10000

        .lcomm stack, STACK_BYTES

        .text
        .globl start
start:  movw %ds, %ax
        movw %ax, %es
        movw %ax, %ss
        # DJGPP's older compilers align the stack to only 4 bytes.
        movl $stack + STACK_BYTES, %esp
        andl $-16, %esp
        subl $12, %esp
        cld
        movw %fs:STUB_BUFFER_SELECTOR, %ax
        movw %ax, _buffer_selector
        movw %fs:STUB_BUFFER_SEGMENT, %ax
        movw %ax, _buffer_segment
        movw %fs:STUB_PSP_SELECTOR, %fs
        movzwl %fs:PSP_ENVIRONMENT, %ebx
        verr %bx
        jz 1f
        # The host of SB16.EXE leaves a segment there, where others put a selector.
        movl %ebx, %edx
        xorl %eax, %eax
        movl $1, %ecx
        int $0x31
        movl %eax, %ebx
        shll $4, %edx
        movl %edx, %ecx
        shrl $16, %ecx
        movl $SET_BASE, %eax
        int $0x31
        xorl %ecx, %ecx
        movl $0xFFFF, %edx
        movl $SET_LIMIT, %eax
        int $0x31
1:      movw %bx, %fs
        call _main
        pushl %eax
        call _exit
