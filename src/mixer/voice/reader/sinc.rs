//! Reading a sound through the windowed sinc, which needs the frames on both sides of its place.

use super::{FINE_BITS, Position, Reader, Side};
use crate::Channels;
use crate::mixer::outputs::Window;
use crate::signal::{BLOCK_FRAMES, Kernel, KernelScratch, Loops, PHASE_BITS, SINC_PHASE_BITS};
use crate::sound::Samples;

impl Reader {
    /// [`Self::read`], for a sound that asked for the sinc.
    #[inline(never)]
    pub fn read_sinc(
        &mut self,
        at: Position,
        side: Side,
        out: &mut [i16],
        (window, scratch): (&mut Window, &mut KernelScratch),
        loops: Loops,
    ) {
        if out.is_empty() || (self.needs_no_resampling() && self.shortfall_q32 == 0) {
            return self.gather(at.index, side, out);
        }
        let kernel = Kernel::new(self.step_q15, scratch);
        let step_q32 = u64::from(self.step_q15) << FINE_BITS | u64::from(self.shortfall_q32);
        let mut moved_q32 = (u64::from(at.phase_q15) << FINE_BITS) + u64::from(self.owed_q32);
        let step_q23 = (step_q32 >> (32 - SINC_PHASE_BITS)) as u32;
        if let Some(source) = self.in_place(at.index + (moved_q32 >> 32) as usize, &kernel) {
            let phase_q23 = moved_q32 as u32 >> (32 - SINC_PHASE_BITS);
            return loops.convolve(&kernel, source, [phase_q23, step_q23], out);
        }
        let room_q23 = ((window.len() - kernel.taps() - 1) as u32) << SINC_PHASE_BITS;
        for out in out.chunks_mut((room_q23 / step_q23.max(1)) as usize) {
            let phase_q23 = moved_q32 as u32 >> (32 - SINC_PHASE_BITS);
            let last = (phase_q23 + step_q23 * (out.len() as u32 - 1)) >> SINC_PHASE_BITS;
            let source = &mut window[..last as usize + kernel.taps()];
            self.gather_around(
                at.index + (moved_q32 >> 32) as usize,
                kernel.before(),
                side,
                source,
            );
            loops.convolve(&kernel, source, [phase_q23, step_q23], out);
            moved_q32 += step_q32 * out.len() as u64;
        }
    }

    /// All that `kernel` reads in a block from `index`, if the sound has it in one piece.
    #[inline(always)]
    fn in_place(&self, index: usize, kernel: &Kernel) -> Option<&'static [i16]> {
        let (None, Samples::I16(samples), Channels::Mono) =
            (self.input.drain(), self.sound.samples(), self.sound.channels())
        else {
            return None;
        };
        let first = index.checked_sub(kernel.before())?;
        let passed = (self.step_q15 >> (PHASE_BITS - BLOCK_FRAMES.ilog2())) as usize;
        let end = first + passed + 2 + kernel.taps();
        let crosses_seam = self.has_lapped && self.loop_start.is_some_and(|start| first < start);
        // A faster sound is read in runs, so that its positions fit in a Q23 word.
        let is_whole = !crosses_seam && end <= self.end && passed <= BLOCK_FRAMES;
        samples.get(first..end).filter(|_| is_whole)
    }

    /// The frames from `index` - `before` on. `index` may be past the loop's end. What precedes
    /// the sound is silence, and what precedes a loop that has gone round is its own end.
    fn gather_around(&mut self, index: usize, before: usize, side: Side, out: &mut [i16]) {
        let (first, silent) = match self.loop_start {
            Some(start) if self.has_lapped && index >= start => {
                let length = self.end - start;
                (index + before.next_multiple_of(length) - before, 0)
            }
            _ => (index.saturating_sub(before), before.saturating_sub(index)),
        };
        let (silence, rest) = out.split_at_mut(silent);
        silence.fill(0);
        self.gather(self.round_loop(first).unwrap_or(first), side, rest);
    }
}
