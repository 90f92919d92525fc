// Decodes the parts that qemu/pack wrote: literals and matches, range coded by the odds that a model
// learns as it goes. The stream is trusted, so its sum must have been checked.
//
// EBP is the code. CH is a page of the model and CL a node of its tree. EBX, ESI and EDI are the
// contexts, and EAX and EDX are scratch.

// A part's header. The one stream for all parts follows the last.
.set PART_START,  0
.set PART_END,    4
.set PART_UNIT,   8
.set PART_TREES,  12  // for each byte of a unit, the first node of its short tree
.set PART_BYTES,  16
.set PARTS,       18

// Variables, where the kernel's stack will be. Next to the code, they would slow emulators down.
.set OUTPUT,      0x1000  // a copy of the header
.set OUTPUT_END,  OUTPUT + PART_END
.set UNIT,        OUTPUT + PART_UNIT
.set SHORT_TREES, OUTPUT + PART_TREES
.set NEXT_PART,   OUTPUT + PART_BYTES
.set INPUT,       NEXT_PART + 4
.set RANGE,       INPUT + 4
.set DISTANCE,    RANGE + 4  // of the last match, in bytes

// 8 bytes for each sum of weights: the chance of a zero in 4,096ths, and what each bit adds to them.
.set ODDS,       0x2000
.set AFTER_ZERO, ODDS + 4
.set AFTER_ONE,  ODDS + 6

// The weights, of 2 bytes each: 24 pages without a context, and then those with one.
.set WEIGHTS,      __scratch
.set PAGES_BYTES,  2 * 256 * 24
.set CONTEXT_BITS, 17
.set MODEL_BYTES,  2 * PAGES_BYTES + (2 << CONTEXT_BITS)
.set BY_BOTH,      WEIGHTS + PAGES_BYTES
.set BY_LAST,      BY_BOTH + 2 * 77
.set BY_OLDER,     BY_BOTH + 2 * 3001

// The pages. Those of a whole byte come first, and like the next two are by its place in the unit.
.set IS_WHOLE,      4
.set SHORT_BYTE,    8
.set IS_MATCH,      12
.set DISTANCE_SLOT, 13
.set LENGTH_SLOT,   14  // by the distance's slot

// A tree's first node. The bits are shifted in under it, until it is shifted out.
.set ONE_BIT,    0x80
.set FOUR_BITS,  0x10
.set SIX_BITS,   0x04
.set EIGHT_BITS, 0x01

// Takes the contexts from the two bytes before EDX.
.macro find_contexts
    movzx ebx, word ptr [edx - 2]
    movzx esi, bh
    movzx edi, bl
    imul ebx, ebx, 0x9E3779B1
    shr ebx, 32 - CONTEXT_BITS
    add ebx, ebx
    imul esi, esi, 2 * 509
    imul edi, edi, 2 * 499
.endm

// EDX = the range, of at least 24 bits.
.macro load_range
    mov edx, [RANGE]
    cmp edx, 1 << 24
    jae 8f
    call .Lrefill
8:
.endm

.macro learn change, has_contexts
    mov eax, [8 * eax + \change]
    add [2 * ecx + WEIGHTS], ax
.if \has_contexts
    add [ebx + 2 * ecx + BY_BOTH], ax
    add [esi + 2 * ecx + BY_LAST], ax
    add [edi + 2 * ecx + BY_OLDER], ax
.endif
.endm

// A routine that decodes the tree at ECX into CL. Nearly all the time goes here.
.macro tree has_contexts
6:
    movzx eax, word ptr [2 * ecx + WEIGHTS]
.if \has_contexts
    add ax, [ebx + 2 * ecx + BY_BOTH]
    add ax, [esi + 2 * ecx + BY_LAST]
    add ax, [edi + 2 * ecx + BY_OLDER]
.endif
    shr eax, 4
    load_range
    shr edx, 12
    imul edx, [8 * eax + ODDS]
    cmp ebp, edx
    jae 7f
    mov [RANGE], edx
    learn AFTER_ZERO, \has_contexts
    add cl, cl
    jnc 6b
    ret
7:
    sub [RANGE], edx
    sub ebp, edx
    learn AFTER_ONE, \has_contexts
    stc
    adc cl, cl
    jnc 6b
    ret
.endm

.pushsection .decoder.text, "ax"
// Sets EBP and the variables for the first part. Keeps no register.
start_decoding:
    mov dword ptr [NEXT_PART], offset __packed_parts
    mov dword ptr [INPUT], offset __packed_parts + PARTS * PART_BYTES
    mov dword ptr [RANGE], 1
    xor ebp, ebp

    // The logistic curve, from the middle outwards. EBX is the lesser chance, in 32 bits.
    mov ebx, 0x7FC00000
    mov esi, offset ODDS
    mov edi, offset ODDS + 8 * 4095
.Lnext_odds:
    mov eax, ebx
    shr eax, 20
    inc eax
    mov edx, 4096
    sub edx, eax
    mov [esi], eax
    mov [edi], edx
    lea eax, [eax + 2 * eax + 16]
    lea edx, [edx + 2 * edx + 16]
    shr eax, 5
    shr edx, 5
    mov [esi + 6], ax
    mov [edi + 6], dx
    neg eax
    neg edx
    mov [esi + 4], dx
    mov [edi + 4], ax
    mov eax, ebx
    not eax
    mul ebx
    shr edx, 7
    sub ebx, edx
    add esi, 8
    sub edi, 8
    cmp esi, edi
    jb .Lnext_odds
    ret

// Decodes the next part, with a fresh model. EBP goes from one part to the next.
decode_part:
    mov edi, offset WEIGHTS
    mov ecx, offset MODEL_BYTES
    shr ecx, 2
    xor eax, eax
    rep stosd
    mov esi, [NEXT_PART]
    mov edi, offset OUTPUT
    mov cl, offset PART_BYTES
    rep movsb
    mov [NEXT_PART], esi

    // The first contexts are zeros.
    mov edx, [OUTPUT]
    xchg eax, [edx - 4]
    push eax
    push edx

// EDX is the output, here and at each byte.
.Lnext_token:
    cmp edx, [OUTPUT_END]
    jae .Lpart_decoded
    find_contexts
    mov ecx, 256 * IS_MATCH + ONE_BIT
    call .Ltree_in_context
    test cl, cl
    jnz .Lmatch

    xor ecx, ecx
.Lnext_byte:
    movzx eax, ch
    mov cl, [eax + SHORT_TREES]
    cmp cl, offset EIGHT_BITS
    je .Lbyte_bits
    push ecx
    add ch, offset IS_WHOLE
    mov cl, offset ONE_BIT
    call .Ltree_in_context
    test cl, cl
    pop ecx
    jnz .Lwhole_byte
    add ch, offset SHORT_BYTE
    test cl, cl
    jnz .Lbyte_bits
    jmp .Lstore_byte  // a tree of no bits
.Lwhole_byte:
    mov cl, offset EIGHT_BITS
.Lbyte_bits:
    call .Ltree_in_context
.Lstore_byte:
    mov edx, [OUTPUT]
    mov [edx], cl
    inc edx
    mov [OUTPUT], edx
    and ch, 3
    inc ch
    cmp ch, [UNIT]
    je .Lnext_token
    find_contexts
    jmp .Lnext_byte

.Lmatch:
    mov ecx, 256 * DISTANCE_SLOT + SIX_BITS
    call .Lnumber
    imul ebx, [UNIT]
    test ebx, ebx
    jz .Lsame_distance
    mov [DISTANCE], ebx
.Lsame_distance:
    add cl, 7
    shr cl, 3
    mov ch, cl
    add ch, offset LENGTH_SLOT
    mov cl, offset FOUR_BITS
    call .Lnumber
    lea ecx, [ebx + 1]
    imul ecx, [UNIT]
    mov edi, [OUTPUT]
    mov esi, edi
    sub esi, [DISTANCE]
    rep movsb
    mov edx, edi
    mov [OUTPUT], edx
    jmp .Lnext_token

.Lpart_decoded:
    pop edx
    pop dword ptr [edx - 4]
    ret

// EBX = a number, and CL = its slot, by the tree at ECX. A slot gives the top two bits, and the
// count of those below, which have even odds.
.Lnumber:
    call .Ltree
    movzx ebx, cl
    cmp cl, 4
    jb .Lnumber_decoded
    mov esi, ebx
    shr esi, 1
    dec esi
    and bl, 1
    or bl, 2
.Leven_bit:
    load_range
    shr edx, 1
    mov [RANGE], edx
    add ebx, ebx
    cmp ebp, edx
    jb .Leven_zero
    sub ebp, edx
    inc ebx
.Leven_zero:
    dec esi
    jnz .Leven_bit
.Lnumber_decoded:
    ret

.Ltree_in_context:
    tree 1
.Ltree:
    tree 0

// Shifts bytes into the code until the range, in EDX, is wide enough.
.Lrefill:
    push eax
.Lrefill_byte:
    mov eax, [INPUT]
    inc dword ptr [INPUT]
    movzx eax, byte ptr [eax]
    shl ebp, 8
    or ebp, eax
    shl edx, 8
    cmp edx, 1 << 24
    jb .Lrefill_byte
    mov [RANGE], edx
    pop eax
    ret
.popsection
