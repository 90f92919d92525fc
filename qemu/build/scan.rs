//! Finds instructions in the linked kernel that the oldest processor to reach them cannot run.
//! The compiler is no guarantee: LLVM emits BSWAP, a 486 instruction, even for a 386.

use anyhow::{Result, ensure};
use iced_x86::{CpuidFeature, Decoder, DecoderOptions, Instruction, Mnemonic, Register};
use object::{Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};

/// What a piece of code may take for granted, each level including those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Runs before the loader has checked the processor.
    I8086,
    /// No FPU.
    I386,
    /// A Pentium MMX.
    Mmx,
    /// A Pentium 4.
    Sse2,
}

/// The modules whose code runs only after detection has found what it needs.
const CHOSEN_BY_DETECTION: [(&str, Level); 4] = [
    ("sb16::signal::mmx::", Level::Mmx),
    ("sb16::signal::sse2::", Level::Sse2),
    ("sb16_kernel::pc::cpu::guarded::", Level::Sse2),
    ("sb16_exe::pc::cpu::guarded::", Level::Sse2),
];

/// Fails, naming each routine and instruction, if any code asks for more than its level.
pub fn check(elf: &object::File) -> Result<()> {
    let mut faults = Vec::new();
    for section in elf.sections().filter(|section| section.kind() == SectionKind::Text) {
        let (bitness, level) = match section.name()? {
            ".sector.text" | ".mbr.text" | ".loader.entry" | ".stub.entry" => (16, Level::I8086),
            ".loader.text" | ".stage.text" | ".real.text" => (16, Level::I386),
            _ => (32, Level::I386),
        };
        for instruction in beyond(level, bitness, section.address(), section.data()?) {
            let routine = routine_at(elf, instruction.ip()).unwrap_or(section.name()?.to_owned());
            if !runs_at(level_of(&routine).unwrap_or(level), &instruction) {
                let (address, mnemonic) = (instruction.ip(), instruction.mnemonic());
                faults.push(format!("  {address:#x}: {mnemonic:?} in {routine}"));
            }
        }
    }
    ensure!(
        faults.is_empty(),
        "the kernel has instructions that an older processor may meet and cannot run:\n{}",
        faults.join("\n")
    );
    Ok(())
}

/// The instructions in `code` that need more than `level`.
pub fn beyond(level: Level, bitness: u32, address: u64, code: &[u8]) -> Vec<Instruction> {
    // Old processors ignore the prefix that turns NOP into PAUSE and BSF into TZCNT, and the
    // compiler uses those only where either reading is right.
    let options = DecoderOptions::NO_PAUSE | DecoderOptions::NO_MPFX_0FBC;
    let instructions = Decoder::with_ip(bitness, code, address, options).into_iter();
    instructions.filter(|instruction| !runs_at(level, instruction)).collect()
}

/// The level of a routine that detection chooses, from its demangled name.
pub fn level_of(routine: &str) -> Option<Level> {
    // A method is named `<Type as Trait>::method`.
    let path = routine.trim_start_matches('<');
    CHOSEN_BY_DETECTION.iter().find(|(module, _)| path.starts_with(module)).map(|&(_, level)| level)
}

fn runs_at(level: Level, instruction: &Instruction) -> bool {
    use CpuidFeature::*;

    // The decoder files these two under the 8086 and the 386.
    let needs_pentium = instruction.mnemonic() == Mnemonic::Wait
        || [instruction.op0_register(), instruction.op1_register()].contains(&Register::CR4);
    let has = |feature: &CpuidFeature| match feature {
        INTEL8086 => true,
        INTEL186 | INTEL286 | INTEL386 => level >= Level::I386,
        INTEL486 | CPUID | TSC | CX8 | FPU | FPU287 | FPU387 | MMX => level >= Level::Mmx,
        CMOV | MULTIBYTENOP | FXSR | SSE | SSE2 => level >= Level::Sse2,
        _ => false,
    };
    !instruction.is_invalid()
        && (!needs_pentium || level >= Level::Mmx)
        && instruction.cpuid_features().iter().all(has)
}

fn routine_at(elf: &object::File, address: u64) -> Option<String> {
    let symbol = elf.symbols().find(|symbol| {
        symbol.kind() == SymbolKind::Text
            && (symbol.address()..symbol.address() + symbol.size()).contains(&address)
    })?;
    Some(format!("{:#}", rustc_demangle::demangle(symbol.name().ok()?)))
}
