// A hard disk's master boot record. The sectors after it, before the partition, hold hard_disk.s,
// the floppy's boot sector and SB16.SYS. It reads as far as the head of that, all to the addresses
// at which it was linked. It keeps to 8086 instructions.

.pushsection .mbr.bpb, "a"
    .byte 0xEB, 88, 0x90  // some BIOSes write a parameter block here when they boot a USB stick
    .space 87
.popsection

.pushsection .mbr.text, "ax"
.code16
    cli
    cld
    xor ax, ax
    mov ds, ax
    mov es, ax
    mov ss, ax
    mov sp, offset __mbr_start
    mov si, offset SECTOR_START
    mov di, sp
    mov cx, 256
    rep movsw
    ljmp 0, offset .Lmbr_moved
.Lmbr_moved:
    mov [hard_drive], dl

    // Whatever the geometry, these sectors are on the first track.
.Lmbr_read:
    mov ax, offset __stage_sectors
    mov ah, 2
    mov bx, offset __stage_start
    mov cx, 2
    mov dh, 0
    call16 call_hard_disk_bios
    jnc .Lmbr_sum
    mov ah, 0  // reset
    call16 call_hard_disk_bios
    dec byte ptr [.Lmbr_attempts]
    jnz .Lmbr_read
    mov si, offset .Lmbr_unreadable
    jmp .Lmbr_fail

.Lmbr_sum:
    mov si, offset __stage_start
    mov cx, offset __stage_words
    xor dx, dx
.Lmbr_sum_word:
    lodsw
    ror dx, 1
    add dx, ax
    loop .Lmbr_sum_word
    mov si, offset .Lmbr_damaged
    cmp dx, [stage_checksum]
    jne .Lmbr_fail
    call16 check_processor
    jmp load_from_hard_disk

.Lmbr_print:
    push si
    mov ah, 0x0E
    mov bx, 7
    int 0x10
    call16 .Lmbr_restore
    pop si
// As `fail`, which may not have been read.
.Lmbr_fail:
    lodsb
    test al, al
    jnz .Lmbr_print
.Lmbr_halt:
    hlt
    jmp .Lmbr_halt

call_hard_disk_bios:
    mov dl, [hard_drive]
    stc
    int 0x13
.Lmbr_restore:
    sti
    cld
    push cs
    pop ds
    push cs
    pop es
    ret16
.code32
.popsection

.pushsection .mbr.data, "aw"
hard_drive:       .byte 0
.Lmbr_attempts:   .byte READ_ATTEMPTS
.Lmbr_unreadable: .asciz "\r\nDisk read error"
.Lmbr_damaged:    .asciz "\r\nsb16's loader is damaged: write the image again."
.global stage_checksum
stage_checksum:   .word 0  // set by the build
.popsection
