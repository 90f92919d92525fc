//! Packs the kernel, or the DOS program, for `decode.s` and `join.s` in `boot/loader/`.
//!
//! The code is split into one part for each kind of field. Each part is parsed into literals and
//! matches, which are range coded by the odds that a model learns as it goes.

mod instruction;
mod model;
mod parse;
mod part;
mod range;
mod split;

use std::ops::Range;

use anyhow::{Result, ensure};

use instruction::Field;
use part::Part;
use range::Encoder;
use split::Split;

const LONGEST_INSTRUCTION: usize = 15;

/// Each part's header, in the order in which they are decoded, and then one stream for them all.
/// The instructions of `image` will lie at `code`. `scratch` is free memory.
///
/// # Errors
///
/// If unpacking would run out of room.
pub fn program(image: &[u8], code: Range<usize>, scratch: Range<usize>) -> Result<Vec<u8>> {
    let split = Split::of(&image[..code.len()]);
    let data = &image[code.len()..];
    // The instructions are joined in place, and what is written must not catch up with what is
    // still to be read. The room of the data, which comes last, keeps them apart.
    ensure!(
        split.growth + LONGEST_INSTRUCTION <= data.len(),
        "the program has too little data to be joined in place"
    );
    ensure!(
        split.labels <= i16::MAX as usize && 4 * split.labels + 8 * split.jumps <= model::BYTES,
        "the program has too many jumps to list in the model's room"
    );

    // In memory come the model, the opcodes and each field.
    let mut parts = Vec::new();
    let mut next = scratch.start + model::BYTES;
    let fields = split.fields.iter().zip(Field::ALL.map(Field::short_bits));
    for (bytes, short_bits) in [(&split.opcodes, &[8][..])].into_iter().chain(fields) {
        parts.push((next, Part { bytes, short_bits }));
        next += bytes.len();
    }
    ensure!(next <= scratch.end, "the linker script leaves too little room at __scratch");
    let instructions = Part { bytes: &split.instructions, short_bits: split::SHORT_BITS };
    parts.push((code.start + image.len() - instructions.bytes.len(), instructions));
    parts.push((code.end, Part { bytes: data, short_bits: &[8] }));

    let (mut headers, mut encoder) = (Vec::new(), Encoder::new());
    for (address, part) in parts {
        headers.extend(part.header(address));
        part.write(&parse::cheapest(&part), &mut encoder);
    }
    Ok([headers, encoder.finish()].concat())
}

/// What the kernel's unpacker and the DOS stub make of `bytes`, to tell that they are whole.
pub fn sum(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |sum, &byte| sum.rotate_right(1).wrapping_add(byte.into()))
}
