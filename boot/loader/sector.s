// The boot sector: finds SB16.SYS in the root directory and runs its first sectors, the loader.
// It keeps to 8086 instructions, so that any PC gets as far as a readable message.

.set SECTOR_START, 0x7C00

// The BIOS parameter block, which the formatter fills in.
.set SECTORS_PER_CLUSTER, 0x7C0D
.set RESERVED_SECTORS,    0x7C0E
.set FAT_COUNT,           0x7C10
.set ROOT_ENTRIES,        0x7C11
.set TOTAL_SECTORS,       0x7C13
.set SECTORS_PER_FAT,     0x7C16
.set SECTORS_PER_TRACK,   0x7C18
.set HEADS,               0x7C1A

// Variables and buffers. All lie in the first 64 KB, so no read can cross a DMA page.
.set DISKETTE_TABLE, 0x0600
.set DATA_START,     0x7C20  // the sector of cluster 2, in a field that a floppy has no use for
.set BOOT_DRIVE,     0x7C24
.set SYSTEM_CLUSTER, 0x0614  // the first cluster of SB16.SYS
.set STACK_TOP,      SECTOR_START
.set TRACK_BUFFER,   0x8800  // room for MOST_TRACK_SECTORS

.set DISKETTE_TABLE_VECTOR, 0x1E * 4
.set READ_ATTEMPTS, 5
.set MOST_TRACK_SECTORS, 60
.set MOST_FAT_SECTORS, 12
.set PAST_ROOT_SECTOR, (TRACK_BUFFER + 512) >> 8

// In Intel syntax LLVM gives CALL and RET a 32-bit operand, even in 16-bit code.
.macro call16 routine
    .byte 0xE8
    .word \routine - . - 2
.endm
.macro ret16
    .byte 0xC3
.endm

.pushsection .sector.bpb, "a"
    .byte 0xEB, 60, 0x90  // jmp short over the block; nop
    .space 59
.popsection

.pushsection .sector.text, "ax"
.code16
    cli
    cld
    xor ax, ax
    mov es, ax
    mov ss, ax
    mov sp, offset STACK_TOP
    ljmp 0, offset .Lin_segment_zero  // some BIOSes enter at 07C0:0000
.Lbad_parameters:
    mov si, offset .Lbad_sector
    jmp fail
.Lin_segment_zero:

    // The BIOS ends a track where its diskette table says, so give it a copy that fits this disk.
    mov bx, offset DISKETTE_TABLE_VECTOR
    lds si, es:[bx]
    mov di, offset DISKETTE_TABLE
    mov word ptr es:[bx], di
    mov word ptr es:[bx + 2], ax
    mov cx, 11
    rep movsb
    mov ds, ax
    mov ax, [SECTORS_PER_TRACK]
    mov [DISKETTE_TABLE + 4], al
    sti

    // Refuse a parameter block that would divide by zero or overrun a buffer; the loader checks
    // the rest. CX is zero, and a field takes a byte less to reach from BP.
    mov bp, sp
    mov [bp + BOOT_DRIVE - SECTOR_START], dl
    dec ax
    cmp ax, offset MOST_TRACK_SECTORS
    jae .Lbad_parameters
    cmp [bp + HEADS - SECTOR_START], cx
    je .Lbad_parameters
    cmp [bp + RESERVED_SECTORS - SECTOR_START], cx
    je .Lbad_parameters
    mov ax, [SECTORS_PER_FAT]
    cmp ax, offset MOST_FAT_SECTORS
    ja .Lbad_parameters
    mul byte ptr [bp + FAT_COUNT - SECTOR_START]
    test ax, ax
    jz .Lbad_parameters

    add ax, [bp + RESERVED_SECTORS - SECTOR_START]
    mov dx, [bp + ROOT_ENTRIES - SECTOR_START]
    add dx, 15
    mov cl, 4
    shr dx, cl
    jz .Lbad_parameters
    add dx, ax
    mov [bp + DATA_START - SECTOR_START], dx

.Lnext_root_sector:
    mov si, offset .Lmissing
    cmp ax, [DATA_START]
    jae .Lfail_system_file
    mov bx, offset TRACK_BUFFER
    call16 .Lread_one_sector
.Lnext_entry:
    mov si, offset .Lsystem_file_entry
    mov di, bx
    mov cl, 11
    repe cmpsb
    je .Lfound
    add bx, 32
    cmp bh, offset PAST_ROOT_SECTOR
    jb .Lnext_entry
    inc ax
    jmp .Lnext_root_sector

.Lfound:
    mov ax, [bx + 26]
    mov [SYSTEM_CLUSTER], ax
    call16 cluster_to_sector
    mov bx, offset __loader_start
    push bx
.Lnext_loader_sector:
    call16 .Lread_one_sector
    inc ax
    add bh, 2
    cmp bx, offset __head_end
    jb .Lnext_loader_sector

    pop si
    mov cx, offset __head_words
    cwd
.Lsum_word:  // the build computes the same sum
    lodsw
    ror dx, 1
    add dx, ax
    loop .Lsum_word
    .byte 0x81, 0xFA  // cmp dx, with the word that follows
.global head_checksum
head_checksum:
    .word 0  // set by the build
    jne fail_damaged
    jmp loader

fail_damaged:
    mov si, offset .Ldamaged
.Lfail_system_file:
    push si
    mov si, offset .Lsystem_file
    call16 print
    pop si
// Prints the text at SI and stops. The BIOS still turns the motor off and obeys Ctrl-Alt-Del.
fail:
    call16 print
.Lhalt:
    hlt
    jmp .Lhalt

.Lread_one_sector:
    mov cx, 1
// Reads CX sectors of one track, from sector AX on, to BX. Keeps AX, BX and CX only.
read_sectors:
    mov di, offset READ_ATTEMPTS
.Lattempt:
    push ax
    push bx
    push cx
    push di
    xor dx, dx
    .irp word, dx, dx, dx, ax, dx, bx, cx  // a packet for the BIOS's extensions
    push \word
    .endr
    mov si, cx
    mov cl, 16
    push cx
    div word ptr [SECTORS_PER_TRACK]
    mov cx, dx
    inc cx
    cwd
    div word ptr [HEADS]
    mov ch, al
    mov dh, dl
    xchg ax, si
    mov si, sp
    mov ah, 2
    // A USB stick has another geometry than the parameter block's, and is read by the packet.
    cmp byte ptr [BOOT_DRIVE], 0
    jns .Lread
    mov ah, 0x42
.Lread:
    call16 .Lcall_disk_bios
    mov si, sp
    lea sp, [si + 16]
    jnc .Lattempted
    push ax
    mov ah, 0  // reset
    call16 .Lcall_disk_bios
    pop dx
    stc
.Lattempted:
    pop di
    pop cx
    pop bx
    pop ax
    jnc .Lreturn
    dec di
    jnz .Lattempt

// Shows the BIOS's status, which is in DH, and stops.
fail_to_read:
    mov al, dh
    aam 16
    xchg al, ah
    mov di, offset .Lerror_code
    call16 .Lstore_hex_digit
    mov al, ah
    call16 .Lstore_hex_digit
    mov si, offset .Ldisk_error
    jmp fail

.Lstore_hex_digit:
    cmp al, 10
    sbb al, 0x69
    das
    stosb
.Lreturn:
    ret16

.Lcall_disk_bios:
    mov dl, [BOOT_DRIVE]
    stc
    int 0x13
// Puts back what a BIOS call may have changed, but for the carry flag and general registers.
restore_after_bios:
    sti
    cld
    push cs
    pop ds
    push cs
    pop es
    ret16

// Prints the zero-terminated text at SI. Keeps no general register.
print:
    lodsb
    test al, al
    jz .Lreturn
    push si
    mov ah, 0x0E
    mov bx, 7
    int 0x10
    call16 restore_after_bios
    pop si
    jmp print

// Turns the cluster in AX into its first sector, and leaves the sectors per cluster in CX.
// CH must be zero.
cluster_to_sector:
    dec ax
    dec ax
    mov cl, [SECTORS_PER_CLUSTER]
    mul cx
    add ax, [DATA_START]
    ret16
.code32
.popsection

.pushsection .sector.data, "aw"
.Lsystem_file_entry: .ascii "SB16    SYS"
.Lsystem_file:       .asciz "\r\nSB16.SYS is "
.Lmissing:           .asciz "missing"
.Ldamaged:           .asciz "damaged"
.Lbad_sector:        .asciz "Bad boot sector"
.Ldisk_error:        .ascii "\r\nDisk read error "
.Lerror_code:        .asciz "??h"
.popsection
