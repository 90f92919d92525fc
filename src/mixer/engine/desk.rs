//! What is at hand while one block is mixed.

use crate::mixer::Quality;
use crate::mixer::control::link::Link;
use crate::mixer::voice::memory::VoiceMemory;
use crate::mixer::voice::reader::Window;
use crate::signal::{Adder, BLOCK_FRAMES, Block, Loops, Sum};
use crate::spatial::{EarScratch, Machine};

/// The parts of the mixer that the voices use.
pub(crate) struct Desk<'a, const PSDMAX: usize> {
    pub memory: &'a mut [VoiceMemory<PSDMAX>],
    pub sums: &'a mut Sums,
    pub next_sums: &'a mut Sums,
    pub work: &'a mut Shared,
    pub link: &'a mut Link,
    pub loops: Loops,
    pub machine: &'a Machine,
    pub quality: Quality,
    /// The block's first frame.
    pub frame: u64,
}

impl<const PSDMAX: usize> Desk<'_, PSDMAX> {
    /// For this block, or else for the next.
    #[inline(always)]
    pub fn outputs(
        &mut self,
        is_next: bool,
    ) -> (Outputs<'_>, &mut [VoiceMemory<PSDMAX>], &mut Link) {
        let Sums { sides: [left, right], sends } =
            if is_next { &mut *self.next_sums } else { &mut *self.sums };
        let outputs = Outputs {
            sides: [Adder::new(left, self.loops), Adder::new(right, self.loops)],
            sends,
            work: self.work,
            machine: self.machine,
            loops: self.loops,
            quality: self.quality,
            frame: self.frame + if is_next { BLOCK_FRAMES as u64 } else { 0 },
        };
        (outputs, self.memory, self.link)
    }
}

/// All that one block adds up.
pub(crate) struct Sums {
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
pub(crate) struct Shared {
    pub taps: EarScratch,
    pub spare: [Block; 2],
    pub window: Window,
}

impl Shared {
    pub const EMPTY: Self = Self { taps: [[0; _]; _], spare: [[0; _]; _], window: [0; _] };
}

/// Where a voice puts its sound.
pub(crate) struct Outputs<'a> {
    pub sides: [Adder<'a>; 2],
    pub sends: &'a mut [Sum; 3],
    pub work: &'a mut Shared,
    pub machine: &'a Machine,
    pub loops: Loops,
    pub quality: Quality,
    /// The block's first frame.
    pub frame: u64,
}

impl Outputs<'_> {
    #[inline(always)]
    pub fn sums(&mut self) -> [&mut Sum; 2] {
        let [left, right] = &mut self.sides;
        [left.sum(), right.sum()]
    }

    #[inline(always)]
    pub fn has_sends(&self) -> bool {
        let [short, medium, long] = &*self.sends;
        short.is_started() | medium.is_started() | long.is_started()
    }

    pub fn finish(&mut self) {
        self.sides.iter_mut().for_each(Adder::finish);
    }
}
