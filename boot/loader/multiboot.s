// What makes SB16.SYS a Multiboot kernel, whose first module is the disk.

.set MULTIBOOT_MAGIC, 0x1BADB002
.set MULTIBOOT_FLAGS, 1 << 1 | 1 << 16  // tell us the memory; load by the addresses below

// Fields of the information that the Multiboot loader passes, and of a module's entry.
.set INFO_FLAGS,        0
.set INFO_LOW_KB,       4
.set INFO_EXTENDED_KB,  8
.set INFO_MODULE_COUNT, 20
.set INFO_MODULES,      24
.set INFO_HAS_MODULES,  1 << 3
.set MODULE_START,      0
.set MODULE_END,        4

.pushsection .unpacker.header, "a"
.balign 4
.Lmultiboot_header:
    .long MULTIBOOT_MAGIC, MULTIBOOT_FLAGS, -(MULTIBOOT_MAGIC + MULTIBOOT_FLAGS)
    .long .Lmultiboot_header
    .long __system_file, 0  // load the whole file here
    .long __disk_start      // and keep modules out of its room
    .long .Lmultiboot_entry
.popsection

.pushsection .unpacker.text, "ax"
// EBX points at the information, which may lie where the disk or the kernel is about to go.
.Lmultiboot_entry:
    cld
    stop_motor

    mov esi, offset .Lno_module
    test byte ptr [ebx + INFO_FLAGS], offset INFO_HAS_MODULES
    jz fail_without_bios
    cmp dword ptr [ebx + INFO_MODULE_COUNT], 0
    je fail_without_bios
    mov eax, [ebx + INFO_MODULES]
    mov edx, [eax + MODULE_START]
    mov ecx, [eax + MODULE_END]
    sub ecx, edx

    mov ebp, [ebx + INFO_EXTENDED_KB]
    end_of_memory ebp
    mov ebx, [ebx + INFO_LOW_KB]
    shl ebx, 10

    mov esi, offset .Lno_room_for_kernel
    cmp ebx, offset __scratch_end
    jb fail_without_bios
    mov esi, offset .Lno_room_for_module
    lea eax, [ecx + __disk_start]
    cmp eax, ebp
    ja fail_without_bios

    // The module lies below 1 MB or from __disk_start up, so copying forwards is safe.
    mov esi, edx
    mov edi, offset __disk_start
    rep movsb
    jmp unpack
.popsection

.pushsection .unpacker.data, "aw"
.Lno_module:          .asciz "sb16 needs its disk image as a Multiboot module."
.Lno_room_for_kernel: .asciz "Not enough memory: sb16 needs 640 KB below 1 MB."
.Lno_room_for_module: .asciz "Not enough memory: sb16 needs 4 MB, or a smaller module."
.popsection
