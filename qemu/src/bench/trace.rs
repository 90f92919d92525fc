//! Counts the instructions that the kernel spends mixing, from QEMU's log of every block it runs.

use std::collections::{BTreeMap, HashMap};
use std::io::BufRead;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use iced_x86::{Decoder, DecoderOptions, Mnemonic};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::Tally;
use crate::kernel;

/// Instructions by the function that holds them.
pub type Profile = BTreeMap<&'static str, Tally>;

/// One call of `PsdMixer::fill`, and the calls of `Player::pump` that follow it.
#[derive(Default)]
pub struct Period {
    pub fill: Profile,
    pub pump: Profile,
}

/// The kernel's code and the names of its functions.
pub struct Code {
    addresses: Range<u64>,
    bytes: &'static [u8],
    functions: BTreeMap<u64, &'static str>,
}

/// A run of instructions that QEMU translated as one. Only its last can jump.
#[derive(Clone, Copy)]
struct Block {
    start: u64,
    function: &'static str,
    tally: Tally,
    last: Mnemonic,
}

impl Code {
    pub fn of_kernel() -> Result<Self> {
        let elf = object::File::parse(kernel::ELF)?;
        let text = elf.section_by_name(".text").context("the kernel has no code")?;
        let functions = elf.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
        let named = |symbol: object::Symbol<'static, '_>| {
            let name = format!("{:#}", rustc_demangle::demangle(symbol.name()?));
            Ok((symbol.address(), &*name.leak()))
        };
        Ok(Self {
            addresses: text.address()..text.address() + text.size(),
            bytes: text.data()?,
            functions: functions.map(named).collect::<Result<_>>()?,
        })
    }

    /// Makes QEMU log to `path` each block of this code, as it is translated and each time it runs.
    pub fn qemu_args(&self, path: &Path) -> [std::ffi::OsString; 6] {
        let filter = format!("{:#x}..{:#x}", self.addresses.start, self.addresses.end - 1);
        let [d, what, dfilter, filter, to] =
            ["-d", "in_asm,exec,nochain,int", "-dfilter", &filter, "-D"].map(Into::into);
        [d, what, dfilter, filter, to, path.into()]
    }

    fn entry(&self, owner: &str, method: &str) -> Result<u64> {
        let is_it = |name: &str| name.contains(owner) && name.ends_with(&format!("::{method}"));
        let found = self.functions.iter().find(|(_, name)| is_it(name));
        found.map(|(&address, _)| address).with_context(|| format!("the kernel has no {method}"))
    }

    /// The block from `start` to the instruction that holds the byte at `last`.
    fn block(&self, start: u64, last: u64) -> Option<Block> {
        let bytes = self.bytes.get(start.checked_sub(self.addresses.start)? as usize..)?;
        let function = self.functions.range(..=start).next_back().map_or("", |(_, name)| name);
        let mut block = Block { start, function, tally: Tally::default(), last: Mnemonic::Nop };
        let decoder = Decoder::with_ip(32, bytes, start, DecoderOptions::NONE);
        for instruction in decoder.into_iter().take_while(|instruction| instruction.ip() <= last) {
            use Mnemonic::{Div, Idiv, Imul, Mul, Pmaddwd, Pmulhw, Pmullw};
            block.last = instruction.mnemonic();
            block.tally.instructions += 1.0;
            match block.last {
                Mul | Imul | Pmaddwd | Pmulhw | Pmullw => block.tally.multiplies += 1.0,
                Div | Idiv => block.tally.divides += 1.0,
                _ => {}
            }
        }
        Some(block)
    }

    /// Splits the log at each fill. Interrupts that break into a fill or a pump are left out.
    pub fn periods(&self, log: impl BufRead) -> Result<Vec<Period>> {
        let mut counter = Counter {
            fill: self.entry("PsdMixer", "fill")?,
            pump: self.entry("Player", "pump")?,
            periods: Vec::new(),
            call: None,
            interrupted: Vec::new(),
        };
        let mut blocks = HashMap::new();
        let mut translated: Option<(u64, u64)> = None;
        // A block that is logged may yet be put off for an interrupt; the next line tells.
        let mut entered: Option<Block> = None;
        for line in log.lines() {
            let line = line?;
            if line.starts_with("Stopped execution") {
                entered = None;
            } else if let Some(block) = entered.take() {
                counter.run(block);
            }
            if let Some(rest) = line.strip_prefix("Trace ") {
                let host_address = rest.split(' ').nth(1).unwrap_or_default();
                if let Some((start, last)) = translated.take() {
                    blocks.insert(host_address.to_owned(), self.block(start, last));
                }
                entered = blocks.get(host_address).copied().flatten();
            } else if let Some(address) = listed_address(&line) {
                translated = Some((translated.map_or(address, |(start, _)| start), address));
            } else if line.starts_with("IN:") {
                translated = None;
            } else if line.starts_with("Servicing hardware INT") {
                counter.interrupted.push(counter.call.take());
            }
        }
        Ok(counter.periods)
    }
}

/// The address on a line of disassembly.
fn listed_address(line: &str) -> Option<u64> {
    u64::from_str_radix(line.strip_prefix("0x")?.split_once(':')?.0, 16).ok()
}

/// A call of `fill` or `pump` that has not returned.
struct Call {
    is_fill: bool,
    depth: u32,
}

struct Counter {
    fill: u64,
    pump: u64,
    periods: Vec<Period>,
    call: Option<Call>,
    interrupted: Vec<Option<Call>>,
}

impl Counter {
    fn run(&mut self, block: Block) {
        if self.call.is_none() && [self.fill, self.pump].contains(&block.start) {
            let is_fill = block.start == self.fill;
            self.periods.extend(is_fill.then(Period::default));
            self.call = Some(Call { is_fill, depth: 1 });
        }
        if let Some(call) = &mut self.call {
            if let Some(period) = self.periods.last_mut() {
                let profile = if call.is_fill { &mut period.fill } else { &mut period.pump };
                *profile.entry(block.function).or_default() += block.tally;
            }
            match block.last {
                Mnemonic::Call => call.depth += 1,
                Mnemonic::Ret if call.depth == 1 => self.call = None,
                Mnemonic::Ret => call.depth -= 1,
                _ => {}
            }
        }
        if block.last == Mnemonic::Iretd {
            self.call = self.interrupted.pop().flatten();
        }
    }
}
