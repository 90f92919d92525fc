// Decodes the parts of the packed kernel, and joins the fields that qemu/pack took apart into
// instructions again.

// The fields, by the numbers of their parts. The opcodes come before, and the instructions and the
// data after.
.set SIB,          1
.set BYTE_OFFSET,  2   // and the next, on the stack
.set LONG_OFFSET,  10  // likewise
.set SHORT_JUMP,   13  // from here on they lead to a label
.set CALL_TARGET,  15
.set INSTRUCTIONS, 16

// For each opcode's number, from 1 on, up to three bytes and its form.
.set OPCODES, WEIGHTS + MODEL_BYTES - 4
.set PLAIN_BYTE, 255

// A form. Bits 4 and 5 are the opcode's length.
.set HAS_MODRM,   0x80
.set IS_ON_STACK, 0x40
.set LAST_FIELD,  0x0F

// Meanwhile the model's room holds each label's address, and from its end down each jump.
.set LABEL_COUNT, DISTANCE + 4
.set LABELS,      WEIGHTS
.set JUMPS_END,   WEIGHTS + MODEL_BYTES
.set JUMP_PLACE,  0
.set JUMP_LABEL,  4
.set JUMP_FIELD,  6
.set JUMP_BYTES,  8

.pushsection .decoder.text, "ax"
// Leaves the kernel at __kernel_start. Keeps no register.
decode_kernel:
    call start_decoding
.Lnext_part:
    call decode_part
    cmp dword ptr [NEXT_PART], offset __packed_parts + INSTRUCTIONS * PART_BYTES
    jbe .Lnext_part

    // The instructions lie where the data will.
    push ebp
    mov esi, [__packed_parts + INSTRUCTIONS * PART_BYTES + PART_START]
    mov edi, offset __kernel_start
    mov ebp, offset JUMPS_END
    mov dword ptr [LABEL_COUNT], 0
    jmp .Lnext_instruction

.Llabel:
    mov eax, [LABEL_COUNT]
    mov [4 * eax + LABELS], edi
    inc dword ptr [LABEL_COUNT]
    jmp .Lnext_instruction
.Lplain_byte:
    mov [edi], bh
    inc edi
// BL is the opcode's number and then its form, and BH the ModRM byte.
.Lnext_instruction:
    cmp edi, offset __code_end
    jae .Laim_jump
    mov bx, [esi]
    add esi, 2
    movzx eax, bl
    test al, al
    jz .Llabel
    cmp al, offset PLAIN_BYTE
    je .Lplain_byte
    mov eax, [4 * eax + OPCODES]
    mov [edi], eax
    shr eax, 24
    mov bl, al
    shr al, 4
    and al, 3
    add edi, eax
    test bl, offset HAS_MODRM
    jz .Llast_field
    mov [edi], bh
    inc edi
    cmp bh, 0xC0
    jae .Llast_field

    // AL names the base register, and ECX is 1 on the stack.
    mov al, 0x24
    mov ecx, 1
    test bl, offset IS_ON_STACK
    jz .Loff_stack
    stosb
    jmp .Lbase_known
.Loff_stack:
    mov al, bh
    and al, 7
    cmp al, 4
    jne .Lno_sib
    mov cl, offset SIB
    call .Lcopy_field
    and al, 7
.Lno_sib:
    xor ecx, ecx
.Lbase_known:
    add cl, offset BYTE_OFFSET
    test bh, 0x40
    jnz .Loffset
    add cl, offset LONG_OFFSET - BYTE_OFFSET
    test bh, 0x80
    jnz .Loffset
    cmp al, 5  // no base
    jne .Llast_field
.Loffset:
    call .Lcopy_field

.Llast_field:
    mov ecx, ebx
    and ecx, offset LAST_FIELD
    jz .Lnext_instruction
    cmp cl, offset SHORT_JUMP
    jae .Ljump
    call .Lcopy_field
    jmp .Lnext_instruction

// A call has its label's number. A jump has a count of labels, over a bit that is set for backwards.
.Ljump:
    sub ebp, offset JUMP_BYTES
    mov [ebp + JUMP_PLACE], edi
    mov [ebp + JUMP_FIELD], cl
    call .Lcopy_field
    cmp byte ptr [ebp + JUMP_FIELD], offset CALL_TARGET
    je .Llabel_known
    shr eax, 1
    sbb edx, edx
    xor eax, edx
    add eax, [LABEL_COUNT]
.Llabel_known:
    mov [ebp + JUMP_LABEL], ax
    cmp byte ptr [ebp + JUMP_FIELD], offset SHORT_JUMP
    je .Lnext_instruction
    add edi, 2  // the field had two bytes of the four
    jmp .Lnext_instruction

.Laim_short_jump:
    stosb
// Now that all labels are known, each jump gets its distance.
.Laim_jump:
    cmp ebp, offset JUMPS_END
    je .Ljoined
    mov edi, [ebp + JUMP_PLACE]
    movzx eax, word ptr [ebp + JUMP_LABEL]
    mov cl, [ebp + JUMP_FIELD]
    add ebp, offset JUMP_BYTES
    mov eax, [4 * eax + LABELS]
    sub eax, edi
    dec eax
    cmp cl, offset SHORT_JUMP
    je .Laim_short_jump
    sub eax, 3
    stosd
    jmp .Laim_jump

.Ljoined:
    pop ebp
    jmp decode_part  // the data

// Moves field ECX from its part into the instruction and EAX. The part's start moves on.
.Lcopy_field:
    shl ecx, 4
    mov edx, [ecx + __packed_parts + PART_START]
    mov eax, [ecx + __packed_parts + PART_UNIT]
    add [ecx + __packed_parts + PART_START], eax
    cmp al, 2
    jae .Lhighest_first
    mov al, [edx]
    stosb
    ret
.Lhighest_first:
    mov ah, [edx]
    mov al, [edx + 1]
    ja .Lfour_bytes
    stosw
    ret
.Lfour_bytes:
    shl eax, 16
    mov ah, [edx + 2]
    mov al, [edx + 3]
    stosd
    ret
.popsection
