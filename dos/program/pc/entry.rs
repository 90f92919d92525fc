//! From the stub to Rust.

use core::arch::global_asm;
use core::mem::MaybeUninit;
use core::{ptr, slice};

use sb16_boot::engine_size::COMPACT;
use sb16_dos::{Error, Segment, dpmi, near};

use super::{Level, Process, dos, exit};

global_asm!(
    include_str!("../../../boot/loader/decode.s"),
    include_str!("../../../boot/loader/join.s"),
    options(raw),
);

// The stub enters after the header, with ES at our memory and the three arguments of `start`.
global_asm!(
    ".globl __compact_engine_bytes, packed_bytes, packed_sum, unpack",
    ".set __compact_engine_bytes, {compact}",
    ".pushsection .unpacker.header, \"aw\"",
    "    .long __packed_program",
    "packed_bytes: .long 0", // both set by the build
    "packed_sum:   .long 0",
    "    .long __least_bytes",
    ".popsection",
    ".pushsection .unpacker.text, \"ax\"",
    "unpack:",
    "    mov eax, es",
    "    mov ds, eax",
    "    mov ss, eax",
    "    mov esp, offset __stack_top - 4",
    "    push esi",
    "    push ebx",
    "    push ebp",
    "    cld",
    "    call decode_kernel",
    "    mov edi, offset __bss_start",
    "    mov ecx, offset __bss_end",
    "    sub ecx, edi",
    "    xor eax, eax",
    "    rep stosb",
    "    call {start}",
    ".popsection",
    compact = const COMPACT.bytes(),
    start = sym start,
);

/// `segments` has that of the PSP in its low half, and that of the environment in its high half.
extern "C" fn start(memory_bytes: usize, segments: u32, packed_bytes: usize) -> ! {
    // SAFETY: the stub has given all segments one base, and has seen that they can be widened.
    let Ok(segment) = (unsafe { Segment::new() }) else { dos::exit(Level::Misuse as u8) };
    segment.run(|| {
        let (psp, environment) =
            ((segments as usize & 0xFFFF) << 4, (segments as usize >> 16) << 4);
        // SAFETY: this is the first Rust to run, and the stub has passed what it took.
        let taken = unsafe { take_memory(&segment, memory_bytes, psp, packed_bytes) };
        match taken {
            Ok([memory, low_memory]) => {
                exit::prepare();
                exit::exit(crate::main(Process { memory, low_memory, psp, environment }))
            }
            Err(error) => {
                dos::print(&format_args!("{error}.\n"));
                dos::exit(Level::Misuse as u8)
            }
        }
    })
}

/// Locks it all, and gives what is spare: the rest of our own, and where DOS loaded the packed program.
unsafe fn take_memory(
    segment: &Segment,
    bytes: usize,
    psp: usize,
    packed_bytes: usize,
) -> Result<[&'static mut [MaybeUninit<u8>]; 2], Error> {
    unsafe extern "C" {
        static mut __bss_end: MaybeUninit<u8>;
    }
    const PSP_BYTES: usize = 256;
    let (buffer, packed_end) = (psp + PSP_BYTES, psp + PSP_BYTES + packed_bytes);
    let (base, spare) = (segment.linear(ptr::null::<u8>()), &raw mut __bss_end);
    let low = buffer + dos::BUFFER_BYTES..packed_end;
    // SAFETY: the program has been unpacked, so nothing else has any of these.
    unsafe {
        dos::set_buffer(buffer);
        dpmi::lock(base..base + bytes)?;
        // A host that never pages this memory out may refuse.
        let _ = dpmi::lock(low.clone());
        Ok([
            slice::from_raw_parts_mut(spare, bytes - spare.addr()),
            slice::from_raw_parts_mut(near(low.start), low.len()),
        ])
    }
}
