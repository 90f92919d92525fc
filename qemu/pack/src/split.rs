//! Splits x86 code into one stream for each kind of field, which `boot/loader/join.s` puts together
//! again. Opcodes repeat far more often than whole instructions do, so the streams pack better.
//!
//! Any bytes come back as they were: an instruction that is misread only packs worse.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::iter;

use crate::instruction::{Field, Instruction, Opcode};

/// The number that marks the next instruction as the target of a jump or a call.
const LABEL: u8 = 0;
/// The number that stands for no opcode. The byte beside it is taken as it is.
const PLAIN_BYTE: u8 = 255;
const MOST_OPCODES: usize = 254;

/// The shape of the instructions' part. The commonest opcodes have the lowest numbers.
pub const SHORT_BITS: &[u32] = &[4, 0];

/// Code, taken apart.
#[derive(Default)]
pub struct Split {
    /// Two bytes for each instruction: its opcode's number, and its ModRM byte or zero.
    pub instructions: Vec<u8>,
    /// By how many bytes the shortest of them have grown, and the labels added.
    pub growth: usize,
    /// Four bytes for each number, from 1 on: see `table_entry`.
    pub opcodes: Vec<u8>,
    /// Each field's values, the highest byte first. A call has its label's number, and a jump counts
    /// the labels on its way. Those take fewer bits than a distance, and repeat more often.
    pub fields: [Vec<u8>; Field::ALL.len()],
    pub labels: usize,
    /// With the calls.
    pub jumps: usize,
}

impl Split {
    pub fn of(code: &[u8]) -> Self {
        let mut instructions =
            Vec::from_iter(iter::successors(Instruction::read(code, 0), |last| {
                Instruction::read(code, last.end)
            }));
        let labels = labels(&mut instructions);
        let opcodes = commonest_opcodes(&instructions);
        let numbers = BTreeMap::from_iter(opcodes.iter().zip(1..=u8::MAX));

        let opcodes = opcodes.iter().flat_map(table_entry).collect();
        let mut split = Self { opcodes, ..Self::default() };
        for instruction in &instructions {
            if labels.get(split.labels) == Some(&instruction.start) {
                split.add_pair([LABEL, 0], 0);
                split.labels += 1;
            }
            match numbers.get(&instruction.opcode) {
                Some(&number) => split.add_instruction(instruction, number, &labels),
                None => split.add_plain(&code[instruction.start..instruction.end]),
            }
        }
        split.add_plain(&code[instructions.last().map_or(0, |last| last.end)..]);
        split
    }

    fn add_instruction(&mut self, instruction: &Instruction, number: u8, labels: &[usize]) {
        self.add_pair([number, instruction.modrm], instruction.end - instruction.start);
        for &(field, value) in &instruction.address {
            self.add_field(field, value);
        }
        let Some(field) = instruction.opcode.last_field else { return };
        let Some(target) = instruction.target() else {
            return self.add_field(field, instruction.last_value);
        };
        let label = labels.partition_point(|&label| label < target);
        let value = match label.checked_sub(self.labels) {
            _ if field == Field::Call => label,
            Some(ahead) => 2 * ahead,
            None => 2 * (self.labels - label) - 1,
        };
        self.add_field(field, value as u32);
        self.jumps += 1;
    }

    fn add_plain(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.add_pair([PLAIN_BYTE, byte], 1));
    }

    /// It stands for `length` bytes of code.
    fn add_pair(&mut self, pair: [u8; 2], length: usize) {
        self.instructions.extend(pair);
        self.growth += pair.len().saturating_sub(length);
    }

    fn add_field(&mut self, field: Field, value: u32) {
        let bytes = &value.to_be_bytes()[4 - field.short_bits().len()..];
        self.fields[field as usize - 1].extend(bytes);
    }
}

/// The instructions that others lead to, in order. A jump to anywhere else keeps its distance.
fn labels(instructions: &mut [Instruction]) -> Vec<usize> {
    let starts = Vec::from_iter(instructions.iter().map(|instruction| instruction.start));
    let mut labels = Vec::new();
    for instruction in instructions {
        let (target, field) = (instruction.target(), &mut instruction.opcode.last_field);
        match target {
            Some(target) if starts.binary_search(&target).is_ok() => labels.push(target),
            Some(_) if *field == Some(Field::ShortJump) => *field = Some(Field::ByteValue),
            Some(_) => *field = Some(Field::Value),
            None => {}
        }
    }
    labels.sort_unstable();
    labels.dedup();
    labels
}

/// Those with a short number come first. Within both groups, like opcodes get like numbers.
fn commonest_opcodes<'a>(instructions: &[Instruction<'a>]) -> Vec<Opcode<'a>> {
    let mut counts = BTreeMap::<_, usize>::new();
    for instruction in instructions {
        *counts.entry(instruction.opcode).or_default() += 1;
    }
    let mut opcodes = Vec::from_iter(counts.keys().copied());
    opcodes.sort_by_key(|opcode| Reverse(counts[opcode]));
    opcodes.truncate(MOST_OPCODES);
    let short_count = opcodes.len().min((1 << SHORT_BITS[0]) - 1);
    let (short, long) = opcodes.split_at_mut(short_count);
    short.sort();
    long.sort();
    opcodes
}

/// Its bytes, and its form: the two flags, its length in two bits and its last field in four.
fn table_entry(opcode: &Opcode) -> [u8; 4] {
    let form = u8::from(opcode.has_modrm) << 7
        | u8::from(opcode.is_on_stack) << 6
        | (opcode.bytes.len() as u8) << 4
        | opcode.last_field.map_or(0, |field| field as u8);
    let mut entry = [0, 0, 0, form];
    entry[..opcode.bytes.len()].copy_from_slice(opcode.bytes);
    entry
}
