//! Copies of `SB16.EXE` with one routine changed to crash. The build's own code packs them.

#[path = "../../../qemu/build/exe.rs"]
mod exe;
#[path = "../../../qemu/build/linked.rs"]
mod linked;

use linked::Linked;
use object::{Object, ObjectSymbol};

/// It panics when it calls the routine whose name ends in `routine`.
pub fn panicking_in(routine: &str) -> Vec<u8> {
    const JUMP: u8 = 0xE9;
    changed(routine, |program, from| {
        let distance = address(program, "interrupts::refused").wrapping_sub(from + 5) as u32;
        [&[JUMP][..], &distance.to_le_bytes()].concat()
    })
}

/// It meets an invalid opcode there.
pub fn faulting_in(routine: &str) -> Vec<u8> {
    changed(routine, |_, _| vec![0x0F, 0x0B])
}

fn changed(routine: &str, code: impl Fn(&Linked, usize) -> Vec<u8>) -> Vec<u8> {
    // Copies, as an ELF parser needs them aligned.
    let parts = sb16_tool::dos::PARTS.map(<[u8]>::to_vec);
    let [stub, mut program] = parts.each_ref().map(|bytes| Linked::parse(bytes).unwrap());
    let start = address(&program, routine);
    let code = code(&program, start);
    program.memory[start..][..code.len()].copy_from_slice(&code);
    exe::join(&stub, &program).unwrap()
}

fn address(program: &Linked, routine: &str) -> usize {
    let is_named = |name| format!("{:#}", rustc_demangle::demangle(name)).ends_with(routine);
    let symbol = program.elf.symbols().find(|symbol| symbol.name().is_ok_and(is_named));
    symbol.unwrap_or_else(|| panic!("the program has no {routine}")).address() as usize
}
