// An option ROM that makes QEMU's BIOS as awkward as real ones are, and logs what it is asked.
// It moves to the top of low memory, and is linked at 0 so that CS reaches its variables.

.set HOME_SEGMENT, 638 * 1024 / 16  // just under the BIOS's own kilobyte
.set BIOS_LOW_KB, 0x413
.set DISKETTE_TABLE_VECTOR, 0x1E * 4
.set CARRY, 0x001
.set INTERRUPTS, 0x200
.set DIRECTION, 0x400

// In Intel syntax LLVM gives these a 32-bit operand, even in 16-bit code.
.macro call16 routine
    .byte 0xE8
    .word \routine - . - 2
.endm
.macro ret16
    .byte 0xC3
.endm
.macro retf16
    .byte 0xCB
.endm
.macro iret16
    .byte 0xCF
.endm
.macro call_far vector
    .byte 0x2E, 0xFF, 0x1E
    .word \vector
.endm
.macro jump_far vector
    .byte 0x2E, 0xFF, 0x2E
    .word \vector
.endm

.macro hook number, handler, saved
    mov eax, [\number * 4]
    mov es:[\saved], eax
    mov word ptr [\number * 4], offset \handler
    mov [\number * 4 + 2], es
.endm

// Logs a letter, and AL, CL, CH and DH.
.macro log letter
    push ax
    mov ah, \letter
    call16 write_log
    pop ax
.endm

.code16
.global _start
_start:
    .byte 0x55, 0xAA, 2  // two sectors
    jmp install

// The test fills these in.
.org 8
low_kb:             .word 0
extended_kb_by_88h: .word 0  // or zero, if the call fails
has_e801:           .byte 0
failures_per_track: .byte 0
bios_opens_a20:     .byte 0
keyboard_opens_a20: .byte 0
port_92_opens_a20:  .byte 0

install:
    pushad
    push ds
    push es
    xor si, si
    mov ds, si
    mov ax, cs:[low_kb]
    mov [BIOS_LOW_KB], ax
    mov ax, offset HOME_SEGMENT
    mov es, ax
    xor di, di
    mov cx, offset rom_end
    rep movsb es:[di], cs:[si]
    hook 0x01, on_port_access, real_debug
    hook 0x13, on_disk_call, real_disk
    hook 0x15, on_system_call, real_system
    pop es
    pop ds
    popad
    retf16

on_disk_call:
    // The BIOS's own calls, which load the boot sector, go untouched.
    push bp
    mov bp, sp
    cmp word ptr [bp + 4], 0
    pop bp
    je 2f
    jump_far real_disk
2:  cmp ah, 8  // the geometry
    jne 2f
    jump_far real_disk
2:  mov cs:[drive], dl
    test ah, ah
    jnz read
    log 'Z'
    mov byte ptr cs:[needs_reset], 0
    xor ah, ah  // passed on, a reset would cost a second of spinning up
// Returns AH and the carry flag, with all else spoilt and A20 shut.
spoil_and_return:
    mov bp, sp
    setc al
    and word ptr [bp + 4], ~(CARRY | INTERRUPTS)
    or word ptr [bp + 4], offset DIRECTION
    or [bp + 4], al
    mov bh, ah
    call16 shut_a20
    cmp byte ptr cs:[drive], 0  // a hard disk is still read once the kernel runs
    js 2f
    call16 watch_ports
2:  mov eax, 0xDEADBEEF
    .irp register, ecx, edx, esi, edi, ebp
    mov \register, eax
    .endr
    .irp register, ds, es, fs, gs
    mov \register, ax
    .endr
    mov ah, bh
    mov ebx, ecx
    iret16

read:
    cmp ah, 2
    jne refuse

    // The last sector must be within the track, as the diskette table gives it.
    test dl, dl
    js 2f
    xor si, si
    mov ds, si
    lds si, [DISKETTE_TABLE_VECTOR]
    mov ah, cl
    add ah, al
    dec ah
    cmp ah, [si + 4]
    ja refuse

    // The last byte must be in the first one's 64 KB page.
2:  mov si, es
    shl si, 4
    add si, bx
    movzx di, al
    shl di, 9
    dec di
    add si, di
    jc refuse

    cmp byte ptr cs:[needs_reset], 0
    jne fail
    movzx si, ch
    add si, si
    movzx di, dh
    add si, di
    mov ah, cs:[failures_per_track]
    cmp ah, cs:[si + failures_so_far]
    je succeed
    inc byte ptr cs:[si + failures_so_far]
fail:
    log 'F'
    mov byte ptr cs:[needs_reset], 1
    not dword ptr es:[bx]
    mov ah, 0x10  // a bad CRC
    stc
    jmp spoil_and_return
refuse:
    log 'X'
    mov ah, 0x09
    stc
    jmp spoil_and_return
succeed:
    log 'R'
    mov ah, 2
    pushf
    call_far real_disk
    jmp spoil_and_return

on_system_call:
    cmp ah, 0x88
    je extended_memory
    cmp ax, 0xE820
    je unsupported
    cmp ax, 0xE801
    jne 2f
    cmp byte ptr cs:[has_e801], 0
    je unsupported
2:  cmp ax, 0x2401
    jne 2f
    log 'B'
    cmp byte ptr cs:[bios_opens_a20], 0
    je unsupported
2:  jump_far real_system

extended_memory:
    mov ax, cs:[extended_kb_by_88h]
    test ax, ax
    jz unsupported
    push bp
    mov bp, sp
    and word ptr [bp + 6], ~CARRY
    pop bp
    iret16
unsupported:
    mov ah, 0x86
    push bp
    mov bp, sp
    or word ptr [bp + 6], offset CARRY
    pop bp
    iret16

// Sets I/O breakpoints on the keyboard controller, port 92h and the floppy's motor register.
watch_ports:
    mov eax, cr4
    or al, 8  // debugging extensions
    mov cr4, eax
    mov eax, 0x60
    mov dr0, eax
    mov al, 0x92
    mov dr1, eax
    mov ax, 0x3F2
    mov dr2, eax
    mov eax, 0x0222002A
    mov dr7, eax
    ret16

// Comes just after the access, and undoes it if that way of opening A20 is meant to be missing.
on_port_access:
    pushad
    mov bp, sp
    mov ebx, dr6
    xor eax, eax
    mov dr6, eax
    cmp word ptr [bp + 34], 0  // the loader's segment
    jne resume
    test bl, 4
    jnz motor
    test bl, 2
    jnz port_92
    log 'K'
    mov al, cs:[keyboard_opens_a20]
    jmp 2f
port_92:
    log 'P'
    mov al, cs:[port_92_opens_a20]
2:  test al, al
    jnz resume
    call16 shut_a20
    jmp resume
// This is the loader's last act in real mode, and the kernel expects no breakpoints.
motor:
    mov dr7, eax
    mov dx, 0x3F2
    in al, dx
    log 'M'
resume:
    popad
    iret16

shut_a20:
    mov al, 0
    out 0x92, al
    ret16

// To QEMU's debug console.
write_log:
    xchg al, ah
    out 0xE9, al
    .irp register, ah, cl, ch, dh
    mov al, \register
    out 0xE9, al
    .endr
    ret16

real_debug:      .long 0
real_disk:       .long 0
real_system:     .long 0
drive:           .byte 0
needs_reset:     .byte 0
failures_so_far: .space 80 * 2
.org 1024
rom_end:
.code32
