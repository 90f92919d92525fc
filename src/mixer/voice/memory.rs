//! The voices' sample memory, which is too big for a stack.

#![allow(unsafe_code)]

use super::chain::Chain;
use crate::signal::{BLOCK_FRAMES, Block, LINE_MARGIN};
use crate::spatial::{Home, Machine, OutOfMemory};

/// Stable Rust cannot spell `[i16; PSDMAX + LINE_MARGIN]`, so the line is two arrays end to end.
#[repr(C, align(32))]
pub(crate) struct VoiceMemory<const PSDMAX: usize> {
    blocks: [Block; 2],
    line: LineMemory<PSDMAX>,
    pub chain: Home<Chain>,
}

#[repr(C)]
struct LineMemory<const PSDMAX: usize>([i16; PSDMAX], [i16; LINE_MARGIN]);

/// A voice's memory, whatever its `PSDMAX`.
pub(crate) struct Scratch<'a> {
    pub blocks: &'a mut [Block; 2],
    pub line: &'a mut [i16],
    pub chain: &'a mut Home<Chain>,
}

impl<const PSDMAX: usize> VoiceMemory<PSDMAX> {
    pub const EMPTY: Self = Self {
        blocks: [[0; BLOCK_FRAMES]; 2],
        line: LineMemory([0; _], [0; _]),
        chain: Home::EMPTY,
    };

    #[inline(always)]
    pub fn first_block(&mut self) -> &mut Block {
        &mut self.blocks[0]
    }

    /// Gives the voice new instances of its plugins, which remember nothing.
    pub fn renew_chain(&mut self, machine: &Machine) -> Result<(), OutOfMemory> {
        let Some((plugins, params)) = self.chain.tenant().map(|chain| chain.recipe()) else {
            return Ok(());
        };
        self.chain.move_in(|memory| {
            let mut chain = Chain::new(&plugins, memory, machine, PSDMAX + LINE_MARGIN)?;
            chain.place(&params, 1, false);
            Ok(chain)
        })
    }

    #[inline]
    pub fn scratch(&mut self) -> Scratch<'_> {
        let line = (&raw mut self.line).cast::<i16>();
        // SAFETY: two `repr(C)` arrays of `i16` have no padding between them.
        let line = unsafe { core::slice::from_raw_parts_mut(line, PSDMAX + LINE_MARGIN) };
        Scratch { blocks: &mut self.blocks, line, chain: &mut self.chain }
    }
}
