//! Enough of x86's encoding to tell where the fields of a compiler's instructions lie.

/// A part of an instruction after its opcode and ModRM byte. `boot/loader/join.s` knows the numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Sib = 1,
    ByteOffset,
    ByteStackOffset,
    /// A byte that is widened.
    SmallValue,
    ByteValue,
    Shift,
    /// What the stack pointer moves by.
    StackBytes,
    PushedByte,
    WordValue,
    Offset,
    StackOffset,
    Value,
    // The rest lead to a label.
    ShortJump,
    Jump,
    Call,
}

impl Field {
    pub const ALL: [Self; Self::Call as usize] = [
        Self::Sib,
        Self::ByteOffset,
        Self::ByteStackOffset,
        Self::SmallValue,
        Self::ByteValue,
        Self::Shift,
        Self::StackBytes,
        Self::PushedByte,
        Self::WordValue,
        Self::Offset,
        Self::StackOffset,
        Self::Value,
        Self::ShortJump,
        Self::Jump,
        Self::Call,
    ];

    /// Its length in an instruction.
    fn bytes(self) -> usize {
        match self {
            Self::Jump | Self::Call => 4,
            _ => self.short_bits().len(),
        }
    }

    /// The shape of its part, in which the highest byte comes first: see `Part`.
    pub fn short_bits(self) -> &'static [u32] {
        match self {
            Self::ShortJump => &[2],
            Self::WordValue | Self::Jump => &[0, 8],
            Self::Call => &[8, 8],
            Self::Offset | Self::StackOffset | Self::Value => &[0, 0, 0, 8],
            _ => &[8],
        }
    }
}

/// An opcode with its prefix, and what follows it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Opcode<'a> {
    /// One to three.
    pub bytes: &'a [u8],
    pub has_modrm: bool,
    /// Its SIB byte names the stack pointer alone, as most do, and so is no field.
    pub is_on_stack: bool,
    pub last_field: Option<Field>,
}

pub struct Instruction<'a> {
    pub start: usize,
    pub end: usize,
    pub opcode: Opcode<'a>,
    /// Zero if it has none.
    pub modrm: u8,
    /// The fields that the ModRM byte calls for.
    pub address: Vec<(Field, u32)>,
    pub last_value: u32,
}

impl<'a> Instruction<'a> {
    /// `None` if it runs past the end of `code`.
    pub fn read(code: &'a [u8], start: usize) -> Option<Self> {
        const OPERAND_SIZE: u8 = 0x66;
        const ESCAPE: u8 = 0x0F;
        const STACK_POINTER_ALONE: u32 = 0x24;

        let mut reader = Reader { code, next: start };
        let mut byte = reader.take(1)? as u8;
        let value = if byte == OPERAND_SIZE { Field::WordValue } else { Field::Value };
        if matches!(byte, OPERAND_SIZE | 0xF2 | 0xF3) {
            byte = reader.take(1)? as u8;
        }
        let (has_modrm, last_field) = match byte {
            ESCAPE => escaped_form(reader.take(1)? as u8),
            _ => form(byte, code.get(reader.next).copied().unwrap_or(0), value),
        };
        let bytes = &code[start..reader.next];
        let modrm = reader.take(has_modrm.into())? as u8;

        let (mode, mut base) = (modrm >> 6, modrm & 7);
        let (mut address, mut is_on_stack) = (Vec::new(), false);
        if mode != 3 && base == 4 {
            let sib = reader.take(1)?;
            (base, is_on_stack) = (sib as u8 & 7, sib == STACK_POINTER_ALONE);
            address.extend((!is_on_stack).then_some((Field::Sib, sib)));
        }
        let offset = match (mode, base, is_on_stack) {
            (1, _, true) => Some(Field::ByteStackOffset),
            (1, _, false) => Some(Field::ByteOffset),
            (2, _, true) => Some(Field::StackOffset),
            (2, _, false) | (0, 5, _) => Some(Field::Offset),
            _ => None,
        };
        if let Some(field) = offset {
            address.push((field, reader.take(field.bytes())?));
        }
        let last_value = reader.take(last_field.map_or(0, Field::bytes))?;
        let opcode = Opcode { bytes, has_modrm, is_on_stack, last_field };
        Some(Self { start, end: reader.next, opcode, modrm, address, last_value })
    }

    /// Where it jumps to or calls.
    pub fn target(&self) -> Option<usize> {
        let distance = match self.opcode.last_field? {
            Field::ShortJump => (self.last_value as i8).into(),
            Field::Jump | Field::Call => self.last_value as i32,
            _ => return None,
        };
        Some(self.end.wrapping_add_signed(distance as isize))
    }
}

struct Reader<'a> {
    code: &'a [u8],
    next: usize,
}

impl Reader<'_> {
    fn take(&mut self, length: usize) -> Option<u32> {
        let bytes = self.code.get(self.next..self.next + length)?;
        self.next += length;
        Some(bytes.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte)))
    }
}

/// Whether `next` is a ModRM byte, and the last field.
fn form(opcode: u8, next: u8, value: Field) -> (bool, Option<Field>) {
    match opcode {
        0x00..0x40 if opcode & 7 < 4 => (true, None),
        0x00..0x40 if opcode & 7 == 4 => (false, Some(Field::ByteValue)),
        0x00..0x40 if opcode & 7 == 5 => (false, Some(value)),
        0x84..0x90 | 0xD0..0xD4 | 0xFE | 0xFF => (true, None),
        // Of the instructions that share these, only TEST has a value.
        0xF6 | 0xF7 if next & 0x38 != 0 => (true, None),
        0x83 if next & 0xC7 == 0xC4 => (true, Some(Field::StackBytes)),
        0x6B | 0x83 => (true, Some(Field::SmallValue)),
        0x80 | 0xC6 | 0xF6 => (true, Some(Field::ByteValue)),
        0xC0 | 0xC1 => (true, Some(Field::Shift)),
        0x69 | 0x81 | 0xC7 | 0xF7 => (true, Some(value)),
        0x6A => (false, Some(Field::PushedByte)),
        0xA8 | 0xB0..0xB8 => (false, Some(Field::ByteValue)),
        0x68 | 0xA9 | 0xB8..0xC0 => (false, Some(value)),
        0xA0..0xA4 => (false, Some(Field::Offset)),
        0x70..0x80 | 0xEB => (false, Some(Field::ShortJump)),
        0xE9 => (false, Some(Field::Jump)),
        0xE8 => (false, Some(Field::Call)),
        _ => (false, None),
    }
}

fn escaped_form(opcode: u8) -> (bool, Option<Field>) {
    match opcode {
        0x0B | 0x77 | 0xA2 => (false, None),
        0x80..0x90 => (false, Some(Field::Jump)),
        0x71..0x74 | 0xA4 | 0xAC | 0xBA => (true, Some(Field::Shift)),
        0x70 | 0xC4..0xC7 => (true, Some(Field::ByteValue)),
        _ => (true, None),
    }
}
