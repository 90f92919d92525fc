//! A linked program, as it lies in memory.

use anyhow::{Context, Result};
use object::{Object, ObjectSection, ObjectSymbol, SectionFlags, elf};

pub struct Linked<'a> {
    pub elf: object::File<'a>,
    /// From address 0 to the end of the last section that has contents.
    pub memory: Vec<u8>,
}

impl<'a> Linked<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let (elf, mut memory) = (object::File::parse(bytes)?, Vec::new());
        for section in elf.sections() {
            let is_loaded = matches!(section.flags(),
                SectionFlags::Elf { sh_flags } if sh_flags & u64::from(elf::SHF_ALLOC) != 0);
            let (start, bytes) = (usize::try_from(section.address())?, section.data()?);
            if is_loaded && !bytes.is_empty() {
                // With room for the padding that a script may add after a section.
                memory.resize(memory.len().max((start + bytes.len()).next_multiple_of(16)), 0);
                memory[start..][..bytes.len()].copy_from_slice(bytes);
            }
        }
        Ok(Self { elf, memory })
    }

    pub fn address(&self, symbol: &str) -> Result<usize> {
        let found =
            self.elf.symbol_by_name(symbol).with_context(|| format!("no symbol {symbol}"))?;
        Ok(found.address().try_into()?)
    }

    /// Its code and data, packed.
    pub fn packed(&self) -> Result<Vec<u8>> {
        let whole = self.address("__kernel_start")?..self.address("__kernel_end")?;
        let code = whole.start..self.address("__code_end")?;
        let scratch = self.address("__scratch")?..self.address("__scratch_end")?;
        sb16_pack::program(&self.memory[whole], code, scratch)
    }
}
