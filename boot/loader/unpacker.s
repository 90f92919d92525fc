// The unpacker: checks the packed kernel, unpacks it and enters it. It runs at 1 MB
// in protected mode, with no BIOS, after our loader or a Multiboot one.

.pushsection .unpacker.text, "ax"
// EBX and EBP hold the ends of low and high memory, and the disk is at __disk_start.
unpack:
    mov esi, offset __packed_kernel
    xor edx, edx
    xor eax, eax
.Lsum_packed_byte:
    lodsb
    ror edx, 1
    add edx, eax
    cmp esi, [packed_kernel_end]
    jb .Lsum_packed_byte
    mov esi, offset .Lkernel_damaged
    cmp edx, [packed_kernel_checksum]
    jne fail_without_bios

    mov esp, offset __stack_top - 4
    push ebx
    push ebp
    call decode_kernel
    pop ebp
    pop ebx
    jmp kernel_entry

// The kernel comes here if the disk's files leave no room for its statics.
.global fail_for_lack_of_memory
fail_for_lack_of_memory:
    mov esi, offset .Lno_room_for_statics
// Clears the screen, shows the text at ESI and stops. Del, as in Ctrl-Alt-Del, restarts the PC.
fail_without_bios:
    mov edx, 0xB8000
    cmp byte ptr [BIOS_VIDEO_MODE], 7
    jne .Lclear_screen
    mov edx, 0xB0000
.Lclear_screen:
    mov edi, edx
    mov ecx, 80 * 25
    mov ax, 0x0720  // a grey space
    rep stosw
    mov edi, edx
.Lshow_character:
    stosw
    lodsb
    test al, al
    jnz .Lshow_character
.Lawait_del:
    in al, 0x64
    test al, 1
    jz .Lawait_del
    in al, 0x60
    cmp al, 0x53
    jne .Lawait_del
    mov al, 0xFE  // pulse the reset line
    out 0x64, al
    jmp .Lawait_del
.popsection

.pushsection .unpacker.data, "aw"
.balign 4
.global packed_kernel_end, packed_kernel_checksum
packed_kernel_end:      .long 0  // both set by the build
packed_kernel_checksum: .long 0
.Lno_room_for_statics: .asciz "Not enough memory: sb16 needs 4 MB."
.Lkernel_damaged: .asciz "SB16.SYS is damaged"
.popsection
