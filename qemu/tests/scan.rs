//! The build's scan for instructions that old processors lack. Encodings are from Intel's manual.

#[path = "../build/scan.rs"]
mod scan;

use object::{Object, ObjectSection, ObjectSymbol};
use sb16_tool::kernel;
use scan::Level;

const BSWAP_EAX: [u8; 2] = [0x0F, 0xC8];
const EMMS: [u8; 2] = [0x0F, 0x77];

/// The lowest level at which `code` passes.
fn needs(bitness: u32, code: &[u8]) -> Option<Level> {
    [Level::I8086, Level::I386, Level::Mmx, Level::Sse2]
        .into_iter()
        .find(|&level| scan::beyond(level, bitness, 0, code).is_empty())
}

#[test]
fn instructions_need_the_processor_that_introduced_them() {
    let cases: [(&str, &[u8], _); 15] = [
        ("movzx", &[0x0F, 0xB6, 0xC0], Some(Level::I386)),
        ("shld", &[0x0F, 0xA4, 0xD0, 4], Some(Level::I386)),
        ("rep bsf", &[0xF3, 0x0F, 0xBC, 0xC0], Some(Level::I386)),
        ("bswap", &BSWAP_EAX, Some(Level::Mmx)),
        ("xadd", &[0x0F, 0xC1, 0x03], Some(Level::Mmx)),
        ("cmpxchg", &[0x0F, 0xB1, 0x0B], Some(Level::Mmx)),
        ("cpuid", &[0x0F, 0xA2], Some(Level::Mmx)),
        ("rdtsc", &[0x0F, 0x31], Some(Level::Mmx)),
        ("mov eax, cr4", &[0x0F, 0x20, 0xE0], Some(Level::Mmx)),
        ("fld1", &[0xD9, 0xE8], Some(Level::Mmx)),
        ("fwait", &[0x9B], Some(Level::Mmx)),
        ("cmove", &[0x0F, 0x44, 0xC1], Some(Level::Sse2)),
        ("long nop", &[0x0F, 0x1F, 0x00], Some(Level::Sse2)),
        ("pshufw, which came with SSE", &[0x0F, 0x70, 0xC0, 0], Some(Level::Sse2)),
        ("pshufb, which came with SSSE3", &[0x66, 0x0F, 0x38, 0x00, 0xC0], None),
    ];
    for (name, code, level) in cases {
        assert_eq!(needs(32, code), level, "{name}");
    }
}

#[test]
fn the_boot_sector_is_held_to_the_8086() {
    assert_eq!(needs(16, &[0xD1, 0xE0]), Some(Level::I8086), "shl ax, 1");
    assert_eq!(needs(16, &[0xC1, 0xE0, 4]), Some(Level::I386), "shl ax, 4");
    assert_eq!(needs(16, &[0x0F, 0x84, 0, 1]), Some(Level::I386), "near jz");
}

#[test]
fn operands_are_not_taken_for_instructions_and_garbage_never_passes() {
    assert_eq!(needs(32, &[0xB8, 0x0F, 0xC8, 0x0F, 0xC8]), Some(Level::I386));
    assert_eq!(needs(32, &[0xFF, 0xFF]), None);
}

#[test]
fn only_routines_chosen_by_detection_are_exempt() {
    assert_eq!(scan::level_of("sb16::signal::mmx::add"), Some(Level::Mmx));
    assert_eq!(scan::level_of("<sb16::signal::sse2::Sse2 as Path>::add"), Some(Level::Sse2));
    for routine in
        ["sb16::signal::scalar::add", "sb16::signal::mmx_like", "f<sb16::signal::mmx::T>"]
    {
        assert_eq!(scan::level_of(routine), None, "{routine}");
    }
}

#[test]
fn an_instruction_planted_in_the_kernel_is_found_and_named() {
    let elf = object::File::parse(kernel::ELF).unwrap();
    scan::check(&elf).unwrap();

    let text = elf.section_by_name(".text").unwrap();
    let entry = elf.symbol_by_name("kernel_entry").unwrap().address();
    let offset = (text.file_range().unwrap().0 + entry - text.address()) as usize;
    for (code, name) in [(BSWAP_EAX, "Bswap"), (EMMS, "Emms")] {
        let mut planted = kernel::ELF.to_vec();
        planted[offset..offset + code.len()].copy_from_slice(&code);
        let error = scan::check(&object::File::parse(&*planted).unwrap()).unwrap_err().to_string();
        assert!(error.contains(&format!("{entry:#x}: {name} in kernel_entry")), "{error}");
    }
}
