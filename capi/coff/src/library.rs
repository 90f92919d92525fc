//! What is taken from the ELF file.

use anyhow::{Context, Result, bail, ensure};
use object::elf::{R_386_32, R_386_PC32, R_386_PLT32};
use object::{Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SymbolKind};

const SECTIONS: [&str; 2] = [".text", ".data"];
/// What DJGPP's linker gives both. An object cannot ask for more.
const ALIGNMENT: u64 = 16;

pub struct Library<'a> {
    pub sections: Vec<Section<'a>>,
    pub exports: Vec<Export>,
}

pub struct Section<'a> {
    pub name: &'static str,
    pub address: u32,
    pub bytes: &'a [u8],
    /// Where it holds an address, and the index of the section that that is in.
    pub pointers: Vec<(u32, u32)>,
}

/// A function, in the first section.
pub struct Export {
    pub name: String,
    pub address: u32,
}

impl<'a> Library<'a> {
    pub fn read(elf: &object::File<'a>) -> Result<Self> {
        let sections = SECTIONS.iter().map(|name| section(elf, name));
        let mut exports = Vec::new();
        for symbol in elf.symbols().filter(|it| it.is_global() && it.kind() == SymbolKind::Text) {
            if symbol.name()?.starts_with("sb16_") {
                let name = format!("_{}", symbol.name()?);
                exports.push(Export { name, address: symbol.address().try_into()? });
            }
        }
        ensure!(!exports.is_empty(), "the library has no functions");
        exports.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self { sections: sections.collect::<Result<_>>()?, exports })
    }
}

fn section<'a>(elf: &object::File<'a>, name: &'static str) -> Result<Section<'a>> {
    let section = elf.section_by_name(name).with_context(|| format!("there is no {name}"))?;
    ensure!(section.align() <= ALIGNMENT, "{name} must be aligned to {} bytes", section.align());
    let mut pointers = Vec::new();
    for (at, relocation) in section.relocations() {
        let RelocationTarget::Symbol(symbol) = relocation.target() else {
            bail!("the relocation at {at:#x} has no symbol");
        };
        let symbol = elf.symbol_by_index(symbol)?;
        let home =
            symbol.section_index().with_context(|| format!("{symbol:?} is in no section"))?;
        let home = elf.section_by_index(home)?.name()?;
        let index = SECTIONS.iter().position(|&name| name == home);
        let index = index.with_context(|| format!("{at:#x} points into {home}"))?;
        match relocation.flags() {
            RelocationFlags::Elf { r_type: R_386_32 } => pointers.push((at as u32, index as u32)),
            // A distance within a section stays as it is, wherever the section goes.
            RelocationFlags::Elf { r_type: R_386_PC32 | R_386_PLT32 } if home == name => {}
            other => bail!("cannot carry over {other:?} at {at:#x}"),
        }
    }
    Ok(Section { name, address: section.address().try_into()?, bytes: section.data()?, pointers })
}
