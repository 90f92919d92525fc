// The loader's dealings with memory: how much there is, and the A20 gate.

// Turns the kilobytes above 1 MB in `register` into the end of the memory that is used. Some boards
// leave a hole at 15 MB or keep the top of the first 16 MB for themselves, so that megabyte counts
// only if memory goes on past it.
.macro end_of_memory register
    add \register, 1024
    cmp \register, 16 * 1024
    ja 2f
    cmp \register, 15 * 1024
    jbe 2f
    mov \register, 15 * 1024
2:  cmp \register, offset __most_memory_kb
    jbe 3f
    mov \register, offset __most_memory_kb
3:  shl \register, 10
.endm

.pushsection .loader.text, "ax"
.code16
// Sets low_memory_end and high_memory_end.
measure_memory:
    int 0x12
    call16 restore_after_bios
    movzx eax, ax
    shl eax, 10
    mov [low_memory_end], eax

    call16 .Lextended_kb
    end_of_memory eax
    mov [high_memory_end], eax
    ret16

// EAX = the kilobytes above 1 MB, up to any hole, from the first of three sources that knows.
.Lextended_kb:
    mov ax, 0xE801
    xor cx, cx
    call16 .Lcall_system_bios
    jc .Lask_old_bios
    jcxz .Lcheck_e801  // BIOSes answer in CX and DX, in AX and BX, or in both
    mov ax, cx
    mov bx, dx
.Lcheck_e801:
    test ax, ax
    jz .Lask_old_bios
    cmp ax, 15 * 1024
    jb .Lknown
    ja .Lask_old_bios
    movzx eax, bx  // blocks of 64 KB above 16 MB
    shl eax, 6
    add eax, 15 * 1024
    ret16
.Lask_old_bios:
    mov ah, 0x88
    call16 .Lcall_system_bios
    jc .Lask_cmos
    test ax, ax  // zero when an XMS driver has claimed it all, as in DOSBox
    jnz .Lknown
.Lask_cmos:
    cli
    mov al, 0x31
    out 0x70, al
    out 0x80, al
    in al, 0x71
    mov ah, al
    mov al, 0x30
    out 0x70, al
    out 0x80, al
    in al, 0x71
    sti
.Lknown:
    movzx eax, ax
    ret16

.Lcall_system_bios:
    clc
    int 0x15
    jmp restore_after_bios

// Opens the A20 gate by the gentlest way that works, or fails. Keeps no general register.
open_a20:
    mov cx, 16
    call16 .Lpoll_a20
    jne .Lopen

    mov ax, 0x2401
    call16 .Lcall_system_bios
    call16 .Lawait_a20
    jne .Lopen

    cli
    call16 .Lawait_keyboard_controller
    mov al, 0xD1  // write the output port
    out 0x64, al
    call16 .Lawait_keyboard_controller
    mov al, 0xDF
    out 0x60, al
    call16 .Lawait_keyboard_controller
    mov al, 0xFF  // a null command, which USB keyboard emulation waits for
    out 0x64, al
    call16 .Lawait_keyboard_controller
    sti
    call16 .Lawait_a20
    jne .Lopen

    in al, 0x92
    or al, 2
    and al, 0xFE  // bit 0 would reset the machine
    out 0x92, al
    call16 .Lawait_a20
    jne .Lopen

    mov si, offset .La20_stuck
    jmp fail

.Lawait_a20:
    xor cx, cx  // 65,536 polls of a microsecond or more
// Clears the zero flag if, within CX polls, a word and the one 1 MB above it are seen to differ.
.Lpoll_a20:
    push 0xFFFF
    pop es
.Lpoll_a20_again:
    inc word ptr [.La20_probe]
    out 0x80, al
    mov ax, es:[.La20_probe + 16]
    cmp ax, [.La20_probe]
    loope .Lpoll_a20_again
    push ds
    pop es
.Lopen:
    ret16

// Waits, for a bounded time, until the controller has no byte to give and can take one.
.Lawait_keyboard_controller:
    xor cx, cx
.Lpoll_keyboard_controller:
    out 0x80, al
    in al, 0x64
    test al, 1
    jz .Lno_byte_waits
    out 0x80, al
    in al, 0x60
    mov al, 1
.Lno_byte_waits:
    test al, 3
    loopnz .Lpoll_keyboard_controller
    ret16
.code32
.popsection

.pushsection .loader.data, "aw"
.balign 2
.La20_probe: .word 0
.La20_stuck: .asciz "\r\nCannot reach memory above 1 MB: the A20 gate stays shut."
.popsection
