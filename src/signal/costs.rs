//! What the governor expects the mixer's work to take.
//!
//! `sb16 bench guest --estimates` prints the estimates beside what the kernel takes. Each line below
//! names the row that settles it, once those above it are right. CI holds the rows to 20%.

use super::{BLOCK_FRAMES, CpuPath};

/// For a block. The unit is a 486's cycle on the scalar path, a Pentium's with MMX, and otherwise an
/// instruction. Only ratios matter, since the governor times the machine.
pub(crate) struct LoopCosts {
    pub output: u32,
    pub steady_tap: u32,
    pub resample: u32,
    /// The windowed sinc at its own width, and each tap of one that is widened.
    pub sinc: u32,
    pub sinc_tap: u32,
    /// For each tap of a head filter.
    pub fir_tap: u32,
    pub sloped_tap: u32,
    /// Reading one ear's moving delay.
    pub delay: u32,
    pub bus: u32,
    pub damping: u32,
    /// Adding a voice to one bus.
    pub send: u32,
    /// Running a voice's plugins, apart from their loops.
    pub chain: u32,
    /// One pole of a low-pass.
    pub pole: u32,
    /// One, into both ears.
    pub reflection: u32,
    /// The main loop's work for a moving source in a room.
    pub tracing: u32,
    /// One instruction for each frame, in code that is the same on every path.
    pub instruction: u32,
}

impl LoopCosts {
    /// Resampling with no interpolation, which is the same on every path.
    pub const PICK: u32 = 1_400;

    pub fn of_instructions(&self, count: u32) -> u32 {
        (count / BLOCK_FRAMES as u32).saturating_mul(self.instruction)
    }

    /// Only for statics, so that the compiler does the arithmetic.
    #[rustfmt::skip]
    pub const fn of(path: CpuPath) -> Self {
        const fn pick(path: CpuPath, per_frame: [f32; 4]) -> u32 {
            (per_frame[path as usize] * BLOCK_FRAMES as f32) as u32
        }
        // Per frame. The kernel has no AVX2, so that column is about half of SSE2's loops.
        Self {
            //                      scalar    mmx   sse2   avx2
            output:     pick(path, [  15.5,   4.3,   2.7,   1.5]), // Fixed cost
            steady_tap: pick(path, [  26.0,   1.1,   0.6,   0.3]), // Panned voice
            resample:   pick(path, [  44.0,   8.9,   6.8,   2.0]), // Resampled voice
            sinc:       pick(path, [1400.0,  46.0,  28.5,  18.0]), // Sinc voice
            sinc_tap:   pick(path, [  29.0,   2.0,   1.2,   1.2]), // No row: two dot products
            fir_tap:    pick(path, [  31.0,   1.2,   0.4,   0.3]), // What hrtf adds
            bus:        pick(path, [ 150.0,  46.0,  26.5,  10.0]), // Reverb bus
            damping:    pick(path, [  89.0,  67.0,  31.0,  31.0]), // What damping adds
            sloped_tap: pick(path, [  31.0,   3.8,   2.1,   1.2]), // Moving voice's profile
            delay:      pick(path, [  33.0,   4.3,   2.5,   1.5]), // Moving voice's profile
            chain:      pick(path, [  15.0,   9.0,   7.5,   7.5]), // Moving voice
            pole:       pick(path, [  28.0,  18.0,   7.6,   7.6]), // Reference room's profile
            send:       pick(path, [  12.0,   2.0,   1.0,   0.5]), // Reference room's profile
            reflection: pick(path, [  24.5,   8.2,   5.1,   3.5]), // Reference room
            tracing:    pick(path, [  26.0,  20.0,  11.5,  11.5]), // Its tracing, foreseen
            instruction: pick(path, [  3.4,   2.6,   1.0,   1.0]), // Module
        }
    }
}
