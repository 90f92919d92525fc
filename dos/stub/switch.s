// The host's switches between real and protected mode, directly or through VCPI, and its entries.
//
// Both modes see the stub as one segment, so a stack keeps its offset across a switch. Each entry
// takes the next of a row of stacks, as one can interrupt another.

.set CODE32, 0x08
.set DATA32, 0x10
.set CODE16, 0x18
.set DATA16, 0x20
.set TASK,   0x28
.set FLAT,   0x30
.set VCPI,   0x38  // and the next two

.set STACK_BYTES, 2048
.set STACKS, 8
.set PAGING_AND_PROTECTION, 0x80000001
.set ALL_BUT_THOSE,         0x7FFFFFFE

.macro take_stack
    mov esp, [next_stack]
    sub word ptr [next_stack], offset STACK_BYTES
.endm

.macro give_stack_back
    add word ptr [next_stack], offset STACK_BYTES
.endm

.pushsection .real.text, "ax"
.code16
// DPMI's mode switch. It comes back in protected mode, or ends the program.
enter_host:
    pushad
    push ds
    mov bx, ss
    movzx ebp, sp
    mov ax, cs
    mov ds, ax
    mov es, ax
    mov di, offset __bss_start
    mov cx, offset __bss_bytes
    xor al, al
    cld
    rep stosb
    cli
    mov ax, cs
    mov ss, ax
    take_stack
    push ebp
    push ebx

    mov [host_segment], cs
    mov edx, [host_segment]
    shl edx, 4
    mov bx, offset host_gdt + CODE32
.Lset_base:
    add [bx + 2], edx
    add bx, 8
    cmp bx, offset host_gdt + FLAT
    jb .Lset_base
    add [.Lgdt_pointer + 2], edx
    add [.Lidt_pointer + 2], edx
    add [.Lsystem + 4], edx
    add [.Lsystem + 8], edx
    add [.Lsystem_address], edx

    // The page directory, and after it the table of the first 4 MB, at ES.
    lea eax, [edx + .Lpages + 0xFFF]
    and ax, 0xF000
    mov [host_directory], eax
    shr eax, 4
    inc ah
    mov es, ax
    xor di, di
    smsw ax
    test al, 1
    jnz .Lask_vcpi
    mov eax, 7  // present and writable
    mov cx, 0x110
.Lmap_to_itself:
    stosd
    add eax, 0x1000
    loop .Lmap_to_itself
    jmp .Lmapped

// The processor is in a memory manager's virtual 8086 mode.
.Lask_vcpi:
    mov fs, di
    mov dx, offset .Lno_vcpi
    cmp dword ptr fs:[4 * 0x67], 0
    je fail
    mov ax, 0xDE00
    int 0x67
    test ah, ah
    jnz fail
    mov si, offset host_gdt + VCPI
    mov ax, 0xDE01
    int 0x67
    mov [.Lvcpi_entry], ebx
    inc byte ptr [host_has_vcpi]

// That table also tells where the directory and the table itself really lie.
.Lmapped:
    mov ebx, [host_directory]
    shr ebx, 10
    mov eax, es:[bx]
    and ax, 0xF000
    mov [.Lsystem], eax
    mov eax, es:[bx + 4]
    mov cx, es
    dec ch
    mov es, cx
    mov es:[0], eax
    mov ebp, offset .Lstart_client

// Goes on at EBP in protected mode. Interrupts must be off. Loses EAX and ESI.
.Lto_protected:
    mov [.Lswitching_stack], sp
    cmp byte ptr [host_has_vcpi], 0
    je .Lswitch_directly
    mov esi, [.Lsystem_address]
    mov ax, 0xDE0C
    int 0x67
.Lswitch_directly:
    lgdt [.Lgdt_pointer]
    lidt [.Lidt_pointer]
    mov eax, [.Lsystem]
    mov cr3, eax
    mov eax, cr0
    or eax, offset PAGING_AND_PROTECTION
    mov cr0, eax
    ljmp CODE32, offset .Lin_protected

.Lleave_directly:
    mov ax, offset DATA16
    mov ds, ax
    mov es, ax
    mov fs, ax
    mov gs, ax
    mov ss, ax
    mov eax, cr0
    and eax, offset ALL_BUT_THOSE
    mov cr0, eax
    .byte 0xFF, 0x2E  // jmp far
    .word .Lreal_pointer
.Lin_real:
    mov ax, cs
    mov ds, ax
    mov ss, ax
    lidt [.Lreal_idt_pointer]
    jmp bp

// Runs the `RealCall` that is on the stack, and leaves the results in its place.
.Lcall_in_real:
    popad
    pop es
    pop ds
    pop fs
    pop gs
    iret
.global host_real_return
host_real_return:
    pushf
    cli
    sub sp, 10
    push gs
    push fs
    push ds
    push es
    pushad
    push cs
    pop ds
    mov ebp, offset .Lreal_call_done
    jmp .Lto_protected

// The XMS driver, as if it were an interrupt.
.global host_call_xms
host_call_xms:
    .byte 0x2E, 0xFF, 0x1E  // call far
    .word host_xms_entry
    iret

// An IRQ that comes in real mode goes to the client's handler too. There is a stub for each line.
.balign 8
.global host_real_stubs
host_real_stubs:
.set .Lline, 0
.rept 16
    pushad
    mov bl, offset .Lline
    jmp .Lpass_up
    .balign 8, 0xCC
    .set .Lline, .Lline + 1
.endr
.Lpass_up:
    push ds
    push es
    push fs
    push gs
    mov dx, ss
    mov ecx, esp
    mov ax, cs
    mov ds, ax
    mov ss, ax
    take_stack
    push edx
    push ecx
    mov ebp, offset .Lcall_handler
    jmp .Lto_protected
.Lhandler_done:
    give_stack_back
    lss esp, [esp]
    pop gs
    pop fs
    pop es
    pop ds
    popad
    iret
.code32
.popsection

.pushsection .text.switch, "ax"
.Lin_protected:
    mov eax, offset DATA32
    mov ds, eax
    mov es, eax
    mov fs, eax
    mov gs, eax
    mov ss, eax
    movzx esp, word ptr [.Lswitching_stack]
    // Real mode may have left the direction and nested-task flags set.
    push 2
    popfd
    clts
    jmp ebp

// Goes on at BP in real mode, with DS and SS at the stub. Interrupts must be off. Loses EAX and ESI.
.Lto_real:
    cmp byte ptr [host_has_vcpi], 0
    jne .Lleave_by_vcpi
    ljmp CODE16, offset .Lleave_directly
.Lleave_by_vcpi:
    mov eax, esp
    mov esi, [host_segment]
.rept 5  // GS, FS, DS, ES and SS
    push esi
.endr
    push eax
    pushfd
    push esi
    push ebp
    mov eax, offset FLAT
    mov ds, eax
    mov eax, 0xDE0C
    .byte 0x2E, 0xFF, 0x1D  // call far
    .long .Lvcpi_entry

.Lcall_handler:
    movzx ebx, bl
    pushfd
    .byte 0xFF, 0x1C, 0xDD  // call far [8 * EBX + ...]
    .long {irq_handlers}
    mov ebp, offset .Lhandler_done
    jmp .Lto_real

// fn host_call_real(call: &mut RealCall)
.global host_call_real
host_call_real:
    pushad
    mov esi, [esp + 36]
    mov ecx, {real_call_bytes}
    sub esp, ecx
    mov edi, esp
    rep movsb
    mov ebp, offset .Lcall_in_real
    jmp .Lto_real
.Lreal_call_done:
    mov ecx, {real_call_bytes}
    mov esi, esp
    mov edi, [esp + ecx + 36]
    rep movsb
    mov esp, esi
    popad
    ret

// A stub for each vector, and then one for each IRQ line, to which a client may pass an IRQ on.
.balign 8
.global host_stubs
host_stubs:
.set .Lvector, 0
.rept {vectors} + 16
    .byte 0x6A, .Lvector  // push
    jmp .Linterrupt
    .balign 8, 0xCC
    .set .Lvector, .Lvector + 1
.endr
// Completes a `Frame` on the client's stack. Rust gives back the stack to go on with.
.Linterrupt:
    pushad
    push ds  // LLVM makes these 16 bits wide
    push es
    push fs
    push gs
    mov eax, offset DATA32
    mov ds, eax
    mov es, eax
    mov edx, ss
    mov ecx, esp
    mov ss, eax
    take_stack
    push edx
    push ecx
    cld
    call {interrupt}
    jmp .Lresume
.Lstart_client:
    call {start_client}
.Lresume:
    give_stack_back
    mov ss, edx
    mov esp, eax
    pop gs
    pop fs
    pop es
    pop ds
    popad
// An exception's handler returns here too, with the error code in the vector's place.
.global host_exception_return
host_exception_return:
    add esp, 4
    iretd
.popsection

.pushsection .data.switch, "aw"
.balign 8
.global host_gdt, host_segment, host_directory, host_has_vcpi, host_xms_entry
host_gdt:
    .quad 0
    .quad 0x00CF9A000000FFFF, 0x00CF92000000FFFF, 0x00009A000000FFFF, 0x000092000000FFFF
    .word 103, .Ltask, 0x8900, 0
    .quad 0x00CF92000000FFFF
    .space 8 * {descriptors} - VCPI
// What VCPI loads: CR3, the two tables, LDTR, TR and where to go on.
.Lsystem:
    .long 0, .Lgdt_pointer, .Lidt_pointer
    .word 0, TASK
    .long .Lin_protected, CODE32
.Lsystem_address:  .long .Lsystem
.Lvcpi_entry:      .long 0, VCPI
next_stack:        .long .Lstacks + STACKS * STACK_BYTES
.Lswitching_stack: .word 0
.Lreal_pointer:    .word .Lin_real
host_segment:      .long 0
host_directory:    .long 0
host_xms_entry:    .long 0
.Lgdt_pointer:     .word 8 * {descriptors} - 1
                   .long host_gdt
.Lidt_pointer:     .word 8 * {vectors} - 1
                   .long {idt}
.Lreal_idt_pointer: .word 0x3FF
                   .long 0
host_has_vcpi:     .byte 0
.Lno_vcpi:
    .ascii "The memory manager offers neither VCPI nor DPMI.\r\n"
    .ascii "Take NOVCPI off its line in CONFIG.SYS, or start DOS without it.\r\n$"
.popsection

.pushsection .bss.switch, "aw", @nobits
.balign 16
.Lstacks: .space STACKS * STACK_BYTES
.Ltask:   .space 104
// The directory and the tables, and room to align them.
.Lpages:  .space 4096 * (2 + {page_tables})
.popsection
