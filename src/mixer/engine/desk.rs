//! What is at hand while one block is mixed.

use crate::mixer::Quality;
use crate::mixer::control::link::Link;
use crate::mixer::outputs::{Outputs, Shared, Sums};
use crate::mixer::voice::memory::VoiceMemory;
use crate::signal::{Adder, BLOCK_FRAMES, Loops};
use crate::spatial::Machine;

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
