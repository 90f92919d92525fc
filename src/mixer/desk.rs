//! What is at hand while one block is mixed.

use super::link::Link;
use super::memory::VoiceMemory;
use super::reader::Window;
use crate::signal::{Adder, Block, Loops, Sum};
use crate::spatial::{EarScratch, Machine};

/// The parts of the mixer that the voices use.
pub(super) struct Desk<'a, const PSDMAX: usize> {
    pub memory: &'a mut [VoiceMemory<PSDMAX>],
    pub sums: &'a mut Sums,
    pub next_sums: &'a mut Sums,
    pub work: &'a mut Work,
    pub link: &'a mut Link,
    pub loops: Loops,
    pub machine: &'a Machine,
    /// The block's first frame.
    pub frame: u64,
}

/// All that one block adds up.
pub(super) struct Sums {
    pub sides: [Sum; 2],
    pub sends: [Sum; 3],
}

impl Sums {
    pub const EMPTY: Self =
        Self { sides: [const { Sum::new() }; 2], sends: [const { Sum::new() }; 3] };

    pub fn clear(&mut self) {
        self.sides.iter_mut().for_each(Sum::clear);
        self.sends.iter_mut().for_each(Sum::clear);
    }
}

/// Samples that one voice leaves and the next overwrites.
#[repr(align(32))]
pub(super) struct Work {
    pub taps: EarScratch,
    pub spare: [Block; 2],
    pub window: Window,
}

impl Work {
    pub const EMPTY: Self = Self { taps: [[0; _]; _], spare: [[0; _]; _], window: [0; _] };
}

/// Where a voice puts its sound.
pub(super) struct Outputs<'a> {
    pub sides: [Adder<'a>; 2],
    pub sends: &'a mut [Sum; 3],
    pub work: &'a mut Work,
    pub machine: &'a Machine,
    pub loops: Loops,
}

impl<'a> Outputs<'a> {
    pub fn new(sums: &'a mut Sums, work: &'a mut Work, machine: &'a Machine, loops: Loops) -> Self {
        let Sums { sides: [left, right], sends } = sums;
        Self {
            sides: [Adder::new(left, loops), Adder::new(right, loops)],
            sends,
            work,
            machine,
            loops,
        }
    }

    pub fn finish(&mut self) {
        self.sides.iter_mut().for_each(Adder::finish);
    }
}
