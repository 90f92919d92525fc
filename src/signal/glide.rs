//! Taking a delay from one whole number of frames to another, in the course of a block.
//!
//! The delay slips a frame at a time, at even intervals, and the rest of the block is copied. Each
//! slip is a short cross-fade, which avoids the click of a skipped sample.

use super::loops::GROUP;
use super::unrolled::unrolled;
use super::{BLOCK_FRAMES, Block, Loops};

/// A faster glide is interpolated throughout.
pub(crate) const MAX_SLIPS: usize = 8;

const GROUPS: usize = BLOCK_FRAMES / GROUP;

/// For each number of slips, a bit for each group that has one, and then a 1 that marks the end.
const PATTERNS: [u32; MAX_SLIPS + 1] = {
    let mut patterns = [1 << GROUPS; _];
    let mut slips = 0;
    while slips <= MAX_SLIPS {
        let mut slip = 0;
        while slip < slips {
            patterns[slips] |= 1 << ((2 * slip + 1) * GROUPS / (2 * slips));
            slip += 1;
        }
        slips += 1;
    }
    patterns
};

/// A glide whose source is known to be long enough.
#[derive(Clone, Copy)]
pub(super) struct Glide<'a> {
    source: &'a [i16; BLOCK_FRAMES + MAX_SLIPS],
    /// How far the delay falls, in frames.
    fall: isize,
}

impl<'a> Glide<'a> {
    /// `source` starts at the longer of the two delays.
    #[inline]
    pub fn new(source: &'a [i16], [from, to]: [usize; 2]) -> Option<Self> {
        let fall = from as isize - to as isize;
        let is_slow = (-(MAX_SLIPS as isize)..=MAX_SLIPS as isize).contains(&fall);
        Some(Self { source: source.first_chunk().filter(|_| is_slow)?, fall })
    }

    /// With no slip there is nothing to copy.
    #[inline(always)]
    pub fn run(self, loops: Loops, scratch: &'a mut Block) -> &'a Block {
        match self.source.first_chunk() {
            Some(block) if self.fall == 0 => block,
            _ => {
                loops.glide(self, scratch);
                scratch
            }
        }
    }

    /// The sample that the first frame is, the [groups that slip](PATTERNS), and which way: each
    /// slip moves on by one sample more, or by one fewer.
    #[inline(always)]
    pub fn plan(self) -> (*const i16, u32, isize) {
        let slips = self.fall.unsigned_abs().min(MAX_SLIPS);
        let (start, way) = if self.fall < 0 { (slips, -1) } else { (0, 1) };
        (self.source.as_ptr().wrapping_add(start), PATTERNS[slips], way)
    }
}

/// The bits of a slip's weights.
pub(super) const WEIGHT_BITS: u32 = GROUP.ilog2();

/// For each frame of a slip, the weights of the sample that is left and of the one that takes over.
#[cfg(all(feature = "x86", any(target_arch = "x86", target_arch = "x86_64")))]
#[repr(C, align(16))]
pub(super) struct Weights([[i16; 2]; GROUP]);

#[cfg(all(feature = "x86", any(target_arch = "x86", target_arch = "x86_64")))]
pub(super) static WEIGHTS: Weights = {
    let (mut weights, mut frame) = ([[0; 2]; GROUP], 0);
    while frame < GROUP {
        weights[frame] = [(GROUP - frame) as i16, frame as i16];
        frame += 1;
    }
    Weights(weights)
};

/// The portable loop.
#[allow(unsafe_code)]
pub(super) fn scalar(glide: Glide, out: &mut Block) {
    let (mut source, mut pattern, way) = glide.plan();
    for out in out.as_chunks_mut::<GROUP>().0 {
        // SAFETY: a plan keeps within its source.
        unsafe {
            if pattern & 1 == 0 {
                // In pairs, as the kernel makes a call of any longer copy.
                let (pairs, out) = (source.cast::<[i16; 2]>(), out.as_chunks_mut::<2>().0);
                unrolled!(GROUP / 2, |pair| out[pair] = pairs.add(pair).read());
            } else {
                match way {
                    1 => slip::<0, 1>(&*source.cast(), out),
                    _ => slip::<1, 0>(&*source.sub(1).cast(), out),
                }
                source = source.offset(way);
            }
            source = source.add(GROUP);
        }
        pattern >>= 1;
    }
}

/// Unrolled, each weight is a constant, and so needs no multiply.
#[inline(never)]
fn slip<const FROM: usize, const TO: usize>(source: &[i16; GROUP + 1], out: &mut [i16; GROUP]) {
    unrolled!(GROUP, |frame| {
        let (from, to) = (i32::from(source[frame + FROM]), i32::from(source[frame + TO]));
        out[frame] = (from + (((to - from) * frame as i32) >> WEIGHT_BITS)) as i16;
    });
}
