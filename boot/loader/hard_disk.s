// The loader of a hard disk. It reads SB16.SYS, and then lends the kernel the BIOS's disk calls so
// that it can read its own files. It calls routines of the floppy's boot sector and loader.

.set RUN_BUFFER, 0x1000  // within one DMA page
.set RUN_SECTORS, 32
.set THUNK_STACK, 0x7000  // off the page of this code, where a write is slow in an emulator
.set CYLINDERS, 1024

.pushsection .stage.text, "ax"
.code16
load_from_hard_disk:
    call16 reset_display
    call16 measure_memory
    mov eax, offset __disk_start + 0x10000
    call16 check_memory
    call16 .Lask_about_drive

    mov eax, offset __system_sector
    mov ecx, [packed_kernel_end_in_head]
    sub ecx, offset __system_file - 511
    shr ecx, 9
    mov edi, offset __system_file
    call16 .Lread_to_memory

    // The unpacker may use all low memory, so the kernel gets a copy of this code to put back.
    mov dword ptr [__mbr_start], offset __hard_disk_mark
    mov esi, offset __mbr_start
    mov edi, offset __disk_start
    mov cx, offset __stage_sectors + 1
    call16 copy_sectors
    jmp enter_unpacker

// Finds whether the BIOS has the extensions and, if not, the geometry that it gives the drive.
.Lask_about_drive:
    cmp byte ptr [hard_drive], 0
    jns .Lask_geometry  // some BIOSes hang if a floppy drive is asked
    mov ah, 0x41
    mov bx, 0x55AA
    call16 call_hard_disk_bios
    jc .Lask_geometry
    cmp bx, 0xAA55
    jne .Lask_geometry
    test cl, 1  // reads by packet
    jnz .Lstage_return
.Lask_geometry:
    mov ah, 8
    call16 call_hard_disk_bios
    mov si, offset .Lno_geometry
    jc fail
    and cx, 63
    jz fail
    mov [.Ltrack_sectors], cx
    movzx dx, dh
    inc dx
    mov [.Lheads], dx
.Lstage_return:
    ret16

// Reads ECX sectors, from sector EAX on, to address EDI.
.Lread_to_memory:
    mov [.Lpacket_sector], eax
    mov [.Lsectors_left], ecx
    mov [.Ldestination], edi
.Lread_next_run:
    cmp dword ptr [.Lsectors_left], 0
    je .Lstage_return
    call16 .Lread_run
    test byte ptr [.Lsectors_read], 0x100 - RUN_SECTORS  // every 128 KB: printing is slow
    jnz .Lcount_run
    call16 .Lshow_kilobytes
.Lcount_run:
    movzx ecx, word ptr [.Lrun_sectors]
    add [.Lpacket_sector], ecx
    add [.Lsectors_read], ecx
    sub [.Lsectors_left], ecx
    mov esi, offset RUN_BUFFER
    mov edi, [.Ldestination]
    call16 copy_sectors
    mov [.Ldestination], edi
    jmp .Lread_next_run

// Reads as many of the sectors that are left as one call can, and sets .Lrun_sectors.
.Lread_run:
    mov byte ptr [.Lattempts], offset READ_ATTEMPTS
.Lattempt_run:
    mov ebx, [.Lsectors_left]
    cmp ebx, offset RUN_SECTORS
    jbe .Lrun_fits_buffer
    mov ebx, offset RUN_SECTORS
.Lrun_fits_buffer:
    mov ecx, [.Ltrack_sectors]
    jcxz .Lby_packet

    mov eax, [.Lpacket_sector]
    xor edx, edx
    div ecx
    sub cx, dx
    cmp bx, cx
    jbe .Lrun_fits_track
    mov bx, cx
.Lrun_fits_track:
    mov cx, dx
    inc cx
    xor edx, edx
    div dword ptr [.Lheads]
    mov si, offset .Lout_of_reach
    cmp eax, offset CYLINDERS
    jae fail
    mov dh, dl
    mov ch, al
    shl ah, 6
    or cl, ah
    mov al, bl
    mov ah, 2
    jmp .Lcall_for_run
.Lby_packet:
    mov [.Lpacket_count], bx  // each time, as a failure changes it
    mov si, offset .Lpacket
    mov ah, 0x42
.Lcall_for_run:
    mov [.Lrun_sectors], bx
    mov bx, offset RUN_BUFFER
    call16 call_hard_disk_bios
    jnc .Lstage_return
    push ax
    mov ah, 0  // reset
    call16 call_hard_disk_bios
    pop dx
    dec byte ptr [.Lattempts]
    jnz .Lattempt_run
    jmp fail_to_read

// Only the kernel knows how much there is to read, so this counts up with no percentage.
.Lshow_kilobytes:
    mov eax, [.Lsectors_read]
    shr eax, 1
    mov di, offset .Lkilobytes
    mov ecx, 10
.Lnext_digit:
    xor edx, edx
    div ecx
    add dl, '0'
    dec di
    mov [di], dl
    test eax, eax
    jnz .Lnext_digit
    mov si, offset .Lloading_kilobytes
    jmp print

// The 16-bit half of `read_hard_disk`.
.Lleave_protected_mode:
    mov dx, offset DATA16
    .irp segment, ds, es, fs, gs, ss
    mov \segment, dx
    .endr
    mov edx, cr0
    and dl, 0xFE
    mov cr0, edx
    ljmp 0, offset .Lin_real_mode
.Lin_real_mode:
    xor dx, dx
    .irp segment, ds, es, fs, gs, ss
    mov \segment, dx
    .endr
    mov esp, offset THUNK_STACK
    sti
    call16 .Lread_to_memory
    cli
    lgdt [.Lkernels_gdt]
    mov eax, cr0
    or al, 1
    mov cr0, eax
    ljmp CODE32, offset .Lback_in_kernel
.code32
.popsection

.pushsection .stage.thunk, "ax"
// For the kernel, as C's `read_hard_disk(sector, count, address)`. Paging must be off, and the
// interrupts still the BIOS's.
.global read_hard_disk
read_hard_disk:
    pushad
    mov eax, [esp + 36]
    mov ecx, [esp + 40]
    mov edi, [esp + 44]
    mov [.Lkernels_stack], esp
    sgdt [.Lkernels_gdt]
    lgdt [.Lgdt_pointer]
    ljmp CODE16, offset .Lleave_protected_mode
.Lback_in_kernel:
    mov eax, offset DATA32
    .irp segment, ds, es, fs, gs, ss
    mov \segment, eax
    .endr
    mov esp, [.Lkernels_stack]
    popad
    ret
.popsection

.pushsection .stage.data, "aw"
.balign 4
.Lpacket:        .word 16
.Lpacket_count:  .word 0
                 .word RUN_BUFFER, 0
.Lpacket_sector: .quad 0

.Ltrack_sectors: .long 0  // or zero, to read by packet
.Lheads:         .long 0
.Lsectors_left:  .long 0
.Lsectors_read:  .long 0
.Ldestination:   .long 0
.Lkernels_stack: .long 0
.Lkernels_gdt:   .space 6
.Lrun_sectors:   .word 0
.Lattempts:      .byte 0

.Lloading_kilobytes: .ascii "\rLoading sb16        "
.Lkilobytes:         .asciz " KB"
.Lno_geometry:  .asciz "\r\nThe BIOS does not give this drive's geometry."
.Lout_of_reach: .asciz "\r\nThe BIOS cannot reach all of this disk: write it with a smaller --size."
.popsection
