// Where DOS starts SB16.EXE. It becomes a DPMI client, of our own host if no other is loaded,
// copies the packed program above 1 MB and enters it. The program lies right after the PSP.

// The packed program's header.
.set PROGRAM_ADDRESS,     0
.set PROGRAM_BYTES,       4
.set PROGRAM_SUM,         8
.set PROGRAM_LEAST_BYTES, 12
.set PROGRAM_HEADER,      16

// As much as the boot disk uses.
.set MOST_PAGES, 15 * 256
.set MOST_BYTES, MOST_PAGES * 4096
// A host with virtual memory needs some that is not locked.
.set SPARE_PAGES, 16
.set FAILURE_LEVEL, 2

.macro dpmi function
    mov ax, \function
    int 0x31
.endm

// A plain CALL or RET would be assembled with 32 bits.
.macro call16 target
    .byte 0xE8
    .word \target - . - 2
.endm

.pushsection .stub.entry, "ax"
.code16
.global start
start:
    jmp .Lcheck_processor
// The host's entry has a fixed place, so that a test can offer it to other programs.
.balign 4
.Lown_host:
    jmp enter_host

// Still 8086 code. FLAGS bits 12 to 15 are stuck at one before the 286, and at zero on it.
.Lcheck_processor:
    push cs
    pop ds
    pushf
    mov ax, 0x7000
    push ax
    popf
    pushf
    pop ax
    popf
    and ah, 0xF0
    cmp ah, 0x70
    mov dx, offset .Lold_processor
    jne fail
    mov ah, 0x30
    int 0x21
    xchg al, ah
    cmp ax, 0x030A
    mov dx, offset .Lold_dos
    jb fail
    jmp .Lfind_host

// Prints the text at DS:DX and ends the program.
fail:
    mov ah, 0x09
    int 0x21
    mov ax, 0x4C00 + FAILURE_LEVEL
    int 0x21

// DOS must never end the program itself, as the card would play on. So a drive with no disk only
// fails the call, and Ctrl-C does nothing. DOS puts both vectors back at the end.
.Lcritical_error:
    mov al, 3
.Lcontrol_c:
    iret
.code32
.popsection

.pushsection .real.text, "ax"
.code16
.Lfind_host:
    mov [.Lpsp], es
    mov ax, es:[0x2C]  // a host puts a selector in its place
    mov [.Lpsp + 2], ax
    mov [.Lfailure + 36], ds
    mov eax, es:[0x100 + PROGRAM_LEAST_BYTES]
    mov [.Lleast_bytes], eax
    mov dx, offset .Lcontrol_c
    mov ax, 0x2523
    int 0x21
    mov dx, offset .Lcritical_error
    mov ax, 0x2524
    int 0x21

    mov ax, 0x1687
    int 0x2F
    test ax, ax
    jz .Lhost_found
    push cs
    pop es
    mov di, offset .Lown_host
    xor si, si
.Lhost_found:
    mov [.Lhost], di
    mov [.Lhost + 2], es
    // The host may want SI paragraphs.
    mov bx, si
    inc bx
    mov ah, 0x48
    int 0x21
    mov dx, offset .Lno_dos_memory
    jc fail
    mov es, ax
    mov ax, 1  // a 32-bit client
    .byte 0xFF, 0x1E  // call far
    .word .Lhost
    mov dx, offset .Lhost_refused
    jc fail

// Protected mode. EBP becomes the size of the program's memory: all that can be locked.
    push ds
    pop es
    mov edi, offset .Lfree_memory
    dpmi 0x0500
    mov ebp, offset MOST_BYTES
    mov eax, [di + 8]
    sub eax, offset SPARE_PAGES
    cmp eax, offset MOST_PAGES
    jae .Lmay_lock
    shl eax, 12
    mov ebp, eax
.Lmay_lock:
    cmp ebp, [di]
    jbe .Lis_free
    mov ebp, [di]
.Lis_free:
    and bp, 0xF000
    mov dx, offset .Lno_memory
    cmp ebp, [.Lleast_bytes]
    jb .Lfail_protected
    mov cx, bp
    shld ebx, ebp, 16
    dpmi 0x0501
    jc .Lfail_protected
    mov di, bx
    shl edi, 16
    mov di, cx

    mov si, 0x92  // data
    call16 .Lnew_segment
    mov es, bx
    mov si, 0x9A  // code
    call16 .Lnew_segment
    mov [.Lprogram + 4], bx
    movzx edi, word ptr [.Lpsp]
    shl edi, 4
    add edi, 0x100
    mov si, 0x92
    call16 .Lnew_segment
    mov fs, bx
    // The program reaches the hardware through a segment of 4 GB. Windows NT gives less.
    mov cx, 0xFFFF
    mov dx, cx
    dpmi 0x0008
    lsl eax, ebx
    inc eax
    mov dx, offset .Lprotected
    jnz .Lfail_protected

    mov edi, fs:[PROGRAM_ADDRESS]
    mov esi, offset PROGRAM_HEADER
    add edi, esi
    mov [.Lprogram], edi
    xor eax, eax
    xor edx, edx
.Lcopy_and_sum:
    mov al, fs:[esi]
    mov es:[edi], al
    ror edx, 1
    add edx, eax
    inc esi
    inc edi
    cmp esi, fs:[PROGRAM_BYTES]
    jb .Lcopy_and_sum
    cmp edx, fs:[PROGRAM_SUM]
    mov dx, offset .Ldamaged
    jne .Lfail_protected

    // The program is told its memory in EBP, those two segments in EBX and its packed size in ESI.
    mov ebx, [.Lpsp]
    .byte 0x66, 0xFF, 0x2E  // jmp far, to a 32-bit offset
    .word .Lprogram

// Gives in BX a 32-bit segment of type SI and EBP bytes, at the linear address EDI.
.Lnew_segment:
    mov cx, 1
    dpmi 0x0000
    mov dx, offset .Lhost_refused
    jc .Lfail_protected
    mov bx, ax
    mov dx, di
    shld ecx, edi, 16
    dpmi 0x0007
    mov cx, cs  // at our own privilege level
    and cx, 3
    shl cx, 5
    or cx, si
    mov ch, 0xC0
    dpmi 0x0009
    lea edx, [ebp - 1]
    shld ecx, edx, 16
    dpmi 0x0008
    .byte 0xC3  // ret

.Lfail_protected:
    push ds
    pop es
    mov edi, offset .Lfailure
    mov [di + 20], dx
    mov byte ptr [di + 29], 0x09
    mov bx, 0x21
    xor cx, cx
    dpmi 0x0300
    mov ax, 0x4C00 + FAILURE_LEVEL
    int 0x21
.code32
.popsection

.pushsection .data.start, "aw"
.balign 4
.Lhost:        .long 0
.Lprogram:     .long 0, 0
.Lleast_bytes: .long 0
.Lpsp:         .word 0, 0  // its segment, and the environment's
.Lfree_memory: .space 48
// The real-mode registers that print a message.
.Lfailure:     .space 50
.Lold_processor: .ascii "SB16 needs a 386 or later.\r\n$"
.Lold_dos:       .ascii "SB16 needs DOS 3.1 or later.\r\n$"
.Lno_dos_memory: .ascii "Too little conventional memory is free. Unload a resident program.\r\n$"
.Lhost_refused:  .ascii "The DPMI host will not run a 32-bit program. Start DOS without it.\r\n$"
.Lprotected:     .ascii "This system keeps DOS programs from the hardware. Start the PC in plain DOS.\r\n$"
.Ldamaged:       .ascii "SB16.EXE is damaged. Copy it again.\r\n$"
// program.ld checks the figure.
.Lno_memory:
    .ascii "SB16 needs 2,048 KB of free extended memory.\r\n"
    .ascii "Make SMARTDRV, a RAM disk or EMM386's share smaller, or start DOS without them.\r\n$"
.popsection
