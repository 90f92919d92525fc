// Four small real-mode programs, each in a section of its own. An address is written as a distance
// from the section's start, so none needs linking.

// STATE.COM prints what a program must leave as it found it, laid out as `State::parse` reads it.
.section .state, "ax"
.code16
state:
    mov $0x4A, %ah  // keep 64 KB, so that the rest is free to be measured
    mov $0x1000, %bx
    int $0x21
    mov $0x8000, %di
    push %ds
    push $0
    pop %ds
    xor %si, %si  // the vectors
    mov $1024, %cx
    rep movsb
    mov $0x449, %si  // the video mode, the columns, and the cursors' places and shape
    mov $26, %cx
    rep movsb
    mov $0x417, %si  // the shift keys
    movsw
    push $0xB800
    pop %ds
    xor %si, %si
    mov $2000, %cx
    rep movsw
    pop %ds

    in $0x21, %al
    stosb
    in $0xA1, %al
    stosb
    mov $0x0B, %al  // the lines in service
    out %al, $0x20
    in $0x20, %al
    stosb
    mov $0x0A, %al
    out %al, $0x20
    mov $0xE2, %al  // the timer's mode
    out %al, $0x43
    in $0x40, %al
    and $0x3F, %al
    stosb
    in $0x92, %al  // A20
    stosb

    mov $0x48, %ah  // the largest free block under 640 KB
    mov $0xFFFF, %bx
    int $0x21
    mov %bx, %ax
    stosw
    mov $0x4300, %ax
    int $0x2F
    xor %dx, %dx
    cmp $0x80, %al
    jne 1f
    push %es
    mov $0x4310, %ax
    int $0x2F
    push %es
    push %bx
    mov %sp, %bp
    mov $0x08, %ah  // all that is free of XMS
    lcall *(%bp)
    add $4, %sp
    pop %es
1:  mov %dx, %ax
    stosw
    smsw %ax
    and $1, %al
    stosb

    // The counts of DMA channels 1 and 5, the BIOS's ticks, and both again a few ticks later.
    mov $2, %si
2:  out %al, $0x0C
    in $0x03, %al
    stosb
    in $0x03, %al
    stosb
    out %al, $0xD8
    in $0xC6, %al
    stosb
    in $0xC6, %al
    stosb
    hlt
    hlt
    hlt
    dec %si
    jnz 2b
    mov $0x2C, %ah  // DOS's time of day
    int $0x21
    mov %ch, %al
    stosb
    mov %cl, %al
    stosb
    mov %dh, %al
    stosb
    mov $0x02, %ah  // that of the battery's clock
    int $0x1A
    mov %ch, %al
    stosb
    mov %cl, %al
    stosb
    mov %dh, %al
    stosb

    mov $0x8000, %dx
    mov %di, %cx
    sub %dx, %cx
    mov $1, %bx
    mov $0x40, %ah
    int $0x21
    mov $0x4C00, %ax
    int $0x21

// KEYS.COM stays resident and types. Its script follows it: each step is a text that must be on the
// screen, and then a scancode that the keyboard's controller is made to give.
.section .keys, "ax"
.code16
.set KEYS, 0x100
keys:
    mov $0x251C, %ax
    mov $(KEYS + .Lon_tick - keys), %dx
    int $0x21
    mov $0x3100, %ax
    mov $0x200, %dx
    int $0x21
.Lon_tick:
    pusha
    push %ds
    push %es
    push %cs
    pop %ds
    push $0xB800
    pop %es
    cld
    mov $-2, %bx
1:  add $2, %bx
    cmp $4000, %bx
    jae 4f
    mov (KEYS + .Lstep - keys), %si
    mov %bx, %di
2:  lodsb
    test %al, %al
    jz 3f
    scasb
    jne 1b
    inc %di
    jmp 2b
3:  lodsb
    test %al, %al  // the end
    jz 4f
    mov %si, (KEYS + .Lstep - keys)
    xchg %al, %ah
    mov $0xD2, %al
    out %al, $0x64
    xchg %al, %ah
    out %al, $0x60
4:  pop %es
    pop %ds
    popa
    iret
.Lstep: .word KEYS + .Lscript - keys
.Lscript:

// Stays resident, and leaves IRQ 7 as MS-DOS may: unmasked, with a bare IRET for a handler.
.section .irq7, "ax"
.code16
irq7:
    mov $0x250F, %ax
    mov $(0x100 + 1f - irq7), %dx
    int $0x21
    in $0x21, %al
    and $0x7F, %al
    out %al, $0x21
    mov $0x3100, %ax
    mov $0x20, %dx
    int $0x21
1:  iret

// In place of SB16.EXE's packed program, this leaves its DPMI host resident for one other program.
// It starts with SS at the stub.
.section .host, "ax"
.code16
.set HOST_ENTRY, 4
host:
    mov %ss, %cs:(.Lstub - host)
    mov 2, %si  // the end of our memory
    mov %ds, %ax
    sub %ax, %si
    push %cs
    pop %ds
    mov $0x352F, %ax
    int $0x21
    mov %bx, (.Lprevious - host)
    mov %es, (.Lprevious + 2 - host)
    mov $0x252F, %ax
    mov $(.Lon_multiplex - host), %dx
    int $0x21
    mov %si, %dx
    mov $0x3100, %ax
    int $0x21
.Lon_multiplex:
    cmp $0x1687, %ax
    je 1f
    ljmp *%cs:(.Lprevious - host)
1:  xor %ax, %ax
    mov $1, %bx  // 32-bit clients
    mov $3, %cl
    mov $90, %dx
    xor %si, %si
    mov %cs:(.Lstub - host), %es
    mov $HOST_ENTRY, %di
    iret
.Lprevious: .long 0
.Lstub: .word 0
