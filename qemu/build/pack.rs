//! Packs the kernel, or the DOS program, for `lzma.s` and `join.s` in `boot/loader/`.

use std::io::Write;
use std::ops::Range;

use anyhow::{Result, ensure};
use lzma_rust2::{LzmaOptions, LzmaWriter};

use super::opcode::Field;
use super::split::Split;

const LONGEST_INSTRUCTION: usize = 15;

/// The four parts of `image`, whose instructions will lie at `code`, in the order in which they are
/// decoded. `operands` is free memory.
pub fn kernel(image: &[u8], code: Range<usize>, operands: Range<usize>) -> Result<Vec<u8>> {
    let Split { instructions, growth, opcodes, fields } = Split::of(image, code.start, code.len());
    let (short_fields, long_fields) = fields.split_at(Field::Offset as usize - 1);
    let long_fields = long_fields.concat();

    // In memory come the opcodes, each field's position, the long fields and then the short ones.
    let mut position = operands.start + opcodes.len() + 4 * Field::COUNT;
    let mut positions = [0; Field::COUNT];
    for index in (short_fields.len()..Field::COUNT).chain(0..short_fields.len()) {
        positions[index] = position;
        position += fields[index].len();
    }
    ensure!(position <= operands.end, "the linker script leaves too little room at __operands");

    let data = &image[code.len()..];
    // The instructions are joined in place, and what is written must not catch up with what is
    // still to be read. The room of the data, which comes last, keeps them apart.
    ensure!(
        growth + LONGEST_INSTRUCTION <= data.len(),
        "the kernel has too little data to be joined in place"
    );

    Ok([
        part(&[opcodes, words(&positions), long_fields].concat(), operands.start, 4)?,
        part(&short_fields.concat(), positions[0], 1)?,
        part(&instructions, code.start + image.len() - instructions.len(), 2)?,
        part(data, code.end, 2)?,
    ]
    .concat())
}

/// A header and a bare LZMA stream, which models each byte of a `unit` apart.
fn part(bytes: &[u8], address: usize, unit: usize) -> Result<Vec<u8>> {
    ensure!(address.is_multiple_of(unit), "a part of the kernel is not aligned");
    let options = LzmaOptions {
        dict_size: 1 << 20,
        lc: 0,
        lp: unit.ilog2(),
        pb: unit.ilog2(),
        nice_len: LzmaOptions::NICE_LEN_MAX,
        ..LzmaOptions::with_preset(9)
    };
    let mut writer = LzmaWriter::new_no_header(Vec::new(), &options, false)?;
    writer.write_all(bytes)?;
    let stream = writer.finish()?;
    Ok([words(&[stream.len(), address, address + bytes.len(), unit - 1]), stream].concat())
}

fn words(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u32).to_le_bytes()).collect()
}

/// What the kernel's unpacker and the DOS stub make of `bytes`, to tell that they are whole.
pub fn sum(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |sum, &byte| sum.rotate_right(1).wrapping_add(byte.into()))
}
