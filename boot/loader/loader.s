// The loader: checks the machine, copies the used part of the disk above 1 MB, takes SB16.SYS
// out of that copy and enters its unpacker in protected mode. It calls routines of the boot sector.

.set FAT_BUFFER, 0x1000  // room for MOST_FAT_SECTORS
.set BAD_CLUSTER, 0xFF7
.set CODE32, 0x08
.set DATA32, 0x10
.set CODE16, 0x18
.set DATA16, 0x20
.set BIOS_VIDEO_MODE, 0x449

// The BIOS would stop it from its timer tick, which has ended. Zero would hold the controller in
// reset, which wedges some boards.
.macro stop_motor
    mov dx, 0x3F2
    mov al, 0x0C
    out dx, al
.endm

.pushsection .loader.entry, "ax"
.code16
// Still 8086 code.
loader:
    call16 check_processor
    jmp .Lload

// FLAGS bits 12 to 15 are stuck at one before the 286, and at zero on it.
check_processor:
    mov ax, 0x7000
    push ax
    popf
    pushf
    pop ax
    and ah, 0xF0
    cmp ah, 0x70
    mov ax, 0x0200  // interrupts on, and the bits under test clear again
    je .Lis_386
    push ax
    popf
    mov si, offset .Lold_cpu
    jmp fail
.Lis_386:
    push ax
    popf
    ret16
.code32
.popsection

.pushsection .loader.text, "ax"
.code16
.Lload:
    mov ax, [DATA_START]
    cmp ax, [TOTAL_SECTORS]
    jae .Lbad_parameters
    cmp byte ptr [SECTORS_PER_CLUSTER], 0
    je .Lbad_parameters
    call16 reset_display
    mov si, offset .Lloading
    call16 print
    call16 measure_memory
    call16 .Lread_fat
    call16 .Lskip_dos_program
    call16 .Lfind_disk_end
    call16 check_memory
    call16 .Lcopy_disk
    call16 .Lextract_system_file

enter_unpacker:
    cli
    stop_motor
    mov ebx, [low_memory_end]
    mov ebp, [high_memory_end]
    lgdt [.Lgdt_pointer]
    mov eax, cr0
    or al, 1
    mov cr0, eax
    ljmp CODE16, offset .Lleave_loader
.Lleave_loader:
    mov ax, offset DATA32
    mov ds, ax
    mov es, ax
    mov ss, ax
    // A far jump with a 32-bit offset, from 16-bit code.
    .byte 0x66, 0xEA
    .long unpack
    .word CODE32

// Selects 80x25 text: mode 7 on a monochrome adapter, otherwise mode 3.
reset_display:
    mov ax, 7
    cmp al, [BIOS_VIDEO_MODE]
    je .Lset_mode
    mov al, 3
.Lset_mode:
    int 0x10
    jmp restore_after_bios

// Reads the first FAT to FAT_BUFFER, a track at a time.
.Lread_fat:
    mov ax, [RESERVED_SECTORS]
    mov bx, offset FAT_BUFFER
.Lnext_fat_run:
    call16 .Lsectors_left_in_track
    mov dx, [RESERVED_SECTORS]
    add dx, [SECTORS_PER_FAT]
    sub dx, ax
    jz .Ldone
    cmp cx, dx
    jbe .Lread_fat_run
    mov cx, dx
.Lread_fat_run:
    call16 read_sectors
    add ax, cx
    shl cx, 9
    add bx, cx
    jmp .Lnext_fat_run

// CX = the sectors from AX to the end of its track. Changes DX.
.Lsectors_left_in_track:
    push ax
    xor dx, dx
    mov cx, [SECTORS_PER_TRACK]
    div cx
    sub cx, dx
    pop ax
.Ldone:
    ret16

// AX = the FAT's entry for cluster AX, and BX = its offset.
.Lfat_entry:
    imul bx, ax, 3
    shr bx, 1
    mov ax, [bx + FAT_BUFFER]
    jnc .Leven_entry
    shr ax, 4
.Leven_entry:
    and ax, 0xFFF
    ret16

// SB16.EXE is of no use here, and takes seconds to read. If it is listed beside SB16.SYS, in the
// sector that the boot sector has left in the buffer, our copy of the FAT shows it as free.
.Lskip_dos_program:
    mov bx, offset TRACK_BUFFER - 32
.Lnext_root_entry:
    add bx, 32
    cmp bx, offset TRACK_BUFFER + 512
    jae .Ldone
    mov si, offset .Ldos_program
    mov di, bx
    mov cx, 11
    repe cmpsb
    jne .Lnext_root_entry
    mov ax, [bx + 26]
.Lfree_cluster:
    lea cx, [eax - 2]
    cmp cx, offset BAD_CLUSTER - 2
    jae .Ldone
    call16 .Lfat_entry
    and cx, 1
    shl cx, 2
    mov dx, 0xF000
    rol dx, cl
    and [bx + FAT_BUFFER], dx
    jmp .Lfree_cluster

// Sets the zero flag if sector AX is in a free or bad cluster. Keeps all registers.
.Lis_unused:
    pusha
    sub ax, [DATA_START]
    jb .Ldecided
    xor dx, dx
    movzx cx, byte ptr [SECTORS_PER_CLUSTER]
    div cx
    add ax, 2
    call16 .Lfat_entry
    jz .Ldecided
    cmp ax, offset BAD_CLUSTER
.Ldecided:
    popa
    ret16

// EAX = where the copy of the disk will end.
.Lfind_disk_end:
    movzx eax, word ptr [TOTAL_SECTORS]
.Lprevious_sector:
    dec ax
    call16 .Lis_unused
    jz .Lprevious_sector
    inc ax
    mov [.Lused_sectors], ax
    shl eax, 9
    add eax, offset __disk_start
    ret16

// Fails unless there is room for the kernel, and memory up to address EAX.
check_memory:
    mov si, offset .Llittle_low_memory
    cmp dword ptr [low_memory_end], offset __scratch_end
    jb fail
    mov si, offset .Llittle_memory
    cmp eax, [high_memory_end]
    ja fail
    ret16

// Copies each run of used sectors within a track to its place after __disk_start.
.Lcopy_disk:
    xor ax, ax
.Lnext_run:
    cmp ax, [.Lused_sectors]
    jae .Ldone
    call16 .Lsectors_left_in_track
    mov bx, ax
.Lextend_run:
    call16 .Lis_unused
    jz .Lrun_ends
    inc ax
    loop .Lextend_run
.Lrun_ends:
    mov cx, ax
    sub cx, bx
    jnz .Lcopy_run
    inc ax
    jmp .Lnext_run
.Lcopy_run:
    push ax
    mov ax, bx
    mov bx, offset TRACK_BUFFER
    call16 read_sectors
    call16 .Laddress_in_copy
    mov edi, eax
    mov esi, offset TRACK_BUFFER
    call16 copy_sectors
    pop ax
    call16 .Lshow_progress
    jmp .Lnext_run

// EAX = where sector AX lies in the copy of the disk.
.Laddress_in_copy:
    movzx eax, ax
    shl eax, 9
    add eax, offset __disk_start
    ret16

// Shows sector AX as a percentage of the sectors to read. Keeps AX.
.Lshow_progress:
    push ax
    mov cx, 99
    mul cx
    div word ptr [.Lused_sectors]
    aam
    xchg al, ah
    add ax, 0x3030
    mov [.Lpercent], ax
    mov si, offset .Lprogress
    call16 print
    pop ax
    ret16

// Follows SB16.SYS through the FAT, and lays it out at 1 MB. A chain that ends early or strays
// is left to the unpacker's checksum.
.Lextract_system_file:
    mov ax, [SYSTEM_CLUSTER]
    mov edi, offset __system_file
.Lnext_cluster:
    push ax
    xor cx, cx
    call16 cluster_to_sector
    call16 .Laddress_in_copy
    mov esi, eax
    call16 copy_sectors
    pop ax
    call16 .Lfat_entry
    cmp ax, 2
    jb fail_damaged
    cmp edi, offset __kernel_start  // the chain is a loop
    jae fail_damaged
    cmp ax, offset BAD_CLUSTER
    jb .Lnext_cluster
    cmp edi, offset __packed_kernel
    jb fail_damaged
    ret16

// Copies CX sectors from address ESI to EDI, in protected mode, and advances both.
copy_sectors:
    pushad
    call16 open_a20  // each time, because a BIOS call may have closed it
    popad
    movzx ecx, cx
    shl ecx, 7
    cli
    lgdt [.Lgdt_pointer]
    mov eax, cr0
    or al, 1
    mov cr0, eax
    ljmp CODE16, offset .Lprotected
.Lprotected:
    mov dx, offset DATA32
    mov ds, dx
    mov es, dx
    rep movsd es:[edi], [esi]
    .byte 0x67, 0x90  // early 386s need the next instruction to have the same address size
    mov dx, offset DATA16
    mov ds, dx
    mov es, dx
    and al, 0xFE
    mov cr0, eax
    ljmp 0, offset restore_after_bios
.code32
.popsection

.pushsection .loader.data, "aw"
.balign 8
.Lgdt:
    .quad 0
    .quad 0x00CF9A000000FFFF  // CODE32: 4 GB
    .quad 0x00CF92000000FFFF  // DATA32: 4 GB
    .quad 0x00009A000000FFFF  // CODE16: 64 KB
    .quad 0x000092000000FFFF  // DATA16: 64 KB
.Lgdt_pointer:
    .word .Lgdt_pointer - .Lgdt - 1
    .long .Lgdt

.balign 4
low_memory_end:  .long 0
high_memory_end: .long 0
.Lused_sectors:  .word 0

.Ldos_program: .ascii "SB16    EXE"
.Lloading:  .asciz "Loading sb16 00%"
.Lprogress: .ascii "\b\b\b"
.Lpercent:  .asciz "00%"
.Lold_cpu:  .asciz "\r\nsb16 needs a 386 or later processor."
.Llittle_memory:     .asciz "\r\nNot enough memory: sb16 needs 4 MB."
.Llittle_low_memory: .asciz "\r\nNot enough memory: sb16 needs 640 KB below 1 MB."
.popsection
