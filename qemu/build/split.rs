//! Splits x86 code into one stream for each kind of field, which `boot/loader/join.s` puts together
//! again. Opcodes repeat far more often than whole instructions do, so the streams pack better.
//!
//! Any bytes come back as they were: an instruction that is misread only packs worse.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::opcode::{Field, Opcode};

/// The number that stands for no opcode. The byte beside it is taken as it is.
const PLAIN_BYTE: u8 = 0;
const MOST_OPCODES: usize = 255;

/// Code, taken apart.
pub struct Split {
    /// Two bytes for each instruction: its opcode's number, and its ModRM byte or zero.
    pub instructions: Vec<u8>,
    /// How many of them were a single byte.
    pub growth: usize,
    /// Four bytes for each number, from 0 on: see `table_entry`.
    pub opcodes: Vec<u8>,
    /// Each field's values, the highest byte first. A long jump or a call has its target in place
    /// of its distance, so that all ways to one place look alike.
    pub fields: [Vec<u8>; Field::COUNT],
}

impl Split {
    /// `image` runs at `address`, and opens with `code_bytes` of instructions. The last may be read
    /// as running on into the data.
    pub fn of(image: &[u8], address: usize, code_bytes: usize) -> Self {
        let split = |opcodes: Option<&[Opcode]>| {
            let mut splitter = Splitter { image, address, ..Splitter::default() };
            while splitter.next < code_bytes {
                let start = splitter.next;
                splitter.instruction(opcodes);
                splitter.growth += usize::from(splitter.next == start + 1);
            }
            splitter
        };
        // The first pass only finds the commonest opcodes.
        let mut counts = Vec::from_iter(split(None).counts);
        counts.sort_by_key(|&(_, count)| Reverse(count));
        let mut opcodes = Vec::from_iter(counts.iter().take(MOST_OPCODES).map(|count| count.0));
        opcodes.sort();

        let Splitter { instructions, growth, fields, .. } = split(Some(&opcodes));
        let mut table =
            Vec::from_iter([0; 4].into_iter().chain(opcodes.iter().flat_map(table_entry)));
        table.resize(4 * (1 + MOST_OPCODES), 0);
        Self { instructions, growth, opcodes: table, fields }
    }
}

/// Its bytes, and its form: the two flags, its length in two bits and its last field in four.
fn table_entry(opcode: &Opcode) -> [u8; 4] {
    let form = u8::from(opcode.has_modrm) << 7
        | u8::from(opcode.is_test_group) << 6
        | (opcode.bytes.len() as u8) << 4
        | opcode.last_field.map_or(0, |field| field as u8);
    let mut entry = [0, 0, 0, form];
    entry[..opcode.bytes.len()].copy_from_slice(opcode.bytes);
    entry
}

#[derive(Default)]
struct Splitter<'a> {
    image: &'a [u8],
    address: usize,
    next: usize,
    counts: BTreeMap<Opcode<'a>, usize>,
    instructions: Vec<u8>,
    growth: usize,
    fields: [Vec<u8>; Field::COUNT],
}

impl Splitter<'_> {
    /// Without the sorted `opcodes` that have a number, all are read.
    fn instruction(&mut self, opcodes: Option<&[Opcode]>) {
        let opcode = Opcode::read(&self.image[self.next..]);
        *self.counts.entry(opcode).or_default() += 1;
        let Ok(index) = opcodes.map_or(Ok(0), |opcodes| opcodes.binary_search(&opcode)) else {
            let byte = self.take(1) as u8;
            return self.instructions.extend([PLAIN_BYTE, byte]);
        };
        self.next += opcode.bytes.len();
        let modrm = self.take(opcode.has_modrm.into()) as u8;
        self.instructions.extend([1 + index as u8, modrm]);
        if opcode.has_modrm {
            self.memory_operand(modrm);
        }
        if let Some(field) = opcode.last_field
            && (!opcode.is_test_group || modrm & 0x38 == 0)
        {
            self.field(field);
        }
    }

    fn memory_operand(&mut self, modrm: u8) {
        let (mode, mut base) = (modrm >> 6, modrm & 7);
        let has_sib = mode != 3 && base == 4;
        if has_sib {
            base = self.image[self.next] & 7;
            self.field(Field::Sib);
        }
        let offsets = match (mode, base) {
            (1, _) => [Field::ByteOffset, Field::ByteStackOffset],
            (2, _) | (0, 5) => [Field::Offset, Field::StackOffset],
            _ => return,
        };
        self.field(offsets[usize::from(has_sib)]);
    }

    fn field(&mut self, field: Field) {
        let mut value = self.take(field.bytes());
        if field >= Field::Jump {
            value = value.wrapping_add((self.address + self.next) as u32);
        }
        self.fields[field as usize - 1].extend(&value.to_be_bytes()[4 - field.bytes()..]);
    }

    fn take(&mut self, length: usize) -> u32 {
        let bytes = &self.image[self.next..][..length];
        self.next += length;
        bytes.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte))
    }
}
