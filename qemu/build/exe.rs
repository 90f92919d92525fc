//! Joins the packed DOS program and its stub into `SB16.EXE`.

use anyhow::Result;

use super::linked::Linked;

const PARAGRAPH_BYTES: usize = 16;
const PAGE_BYTES: usize = 512;
const HEADER_PARAGRAPHS: usize = 2;

/// The program comes first, so that the stub's zeroed memory can follow the file.
pub fn join(stub: &Linked, program: &Linked) -> Result<Vec<u8>> {
    let start = program.address("__packed_program")?;
    let unpacker = &program.memory[start..program.address("__packed_parts")?];
    let mut packed = [unpacker, &program.packed()?].concat();
    packed.resize(packed.len().next_multiple_of(PARAGRAPH_BYTES), 0);
    let sum = sb16_pack::sum(&packed[program.address("unpack")? - start..]);
    for (symbol, value) in [("packed_bytes", packed.len().try_into()?), ("packed_sum", sum)] {
        packed[program.address(symbol)? - start..][..4].copy_from_slice(&value.to_le_bytes());
    }

    let (code, stack_top) = (&stub.memory, stub.address("__stack_top")?);
    let file_bytes = HEADER_PARAGRAPHS * PARAGRAPH_BYTES + packed.len() + code.len();
    let (stub_segment, zeroed) =
        (packed.len() / PARAGRAPH_BYTES, (stack_top - code.len()) / PARAGRAPH_BYTES);
    let header = [
        u16::from_le_bytes(*b"MZ").into(),
        file_bytes % PAGE_BYTES,
        file_bytes.div_ceil(PAGE_BYTES),
        0, // relocations
        HEADER_PARAGRAPHS,
        zeroed, // the least to add to the file,
        zeroed, // and the most, so that DOS keeps the rest
        stub_segment,
        stack_top,
        0, // no checksum
        stub.address("start")?,
        stub_segment,
        0x1C, // where relocations would be
        0,
        0,
        0,
    ];
    let header = header.map(|word: usize| (word as u16).to_le_bytes());
    Ok([header.as_flattened(), &packed, code].concat())
}
