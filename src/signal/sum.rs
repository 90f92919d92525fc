//! The exact sum of any number of scaled blocks.
//!
//! Products are added whole, with no shift. 32 full-scale voices at unity gain fill an `i32`, so a
//! sum counts the gain that has gone in, and carries into a second word before it could overflow.
//! Nothing is lost on the way, which leaves every loop free to group and order voices as it likes.

use super::batch::Batch;
use super::loops::{BatchRole, Slope, StereoBytes};
use super::unrolled::unrolled;
use super::{Adder, BLOCK_FRAMES, Block, GAIN_BITS, Gain, Loops, Slide};

/// The total Q11 gain that fits beside a fraction: 2^16 x 2^15 = 2^31.
pub(super) const HEADROOM: u32 = 1 << 16;

/// Sums start here, so that dropping their fraction rounds them.
pub(super) const HALF_SAMPLE: i32 = 1 << (GAIN_BITS - 1);

/// One block of one channel in 32 bits, aligned for the widest vector.
#[derive(Clone)]
#[repr(C, align(32))]
pub(crate) struct Totals(pub [i32; BLOCK_FRAMES]);

impl Totals {
    pub const ZERO: Self = Self([0; BLOCK_FRAMES]);

    #[inline(never)]
    pub(super) fn start(&mut self) {
        // A value that the compiler cannot see is stored from a register, which a 486 does faster.
        let half = core::hint::black_box(HALF_SAMPLE);
        for run in self.0.as_chunks_mut::<32>().0 {
            unrolled!(32, |frame| run[frame] = half);
        }
    }

    /// Borrows scratch samples as totals, if there are enough once they are aligned.
    #[allow(unsafe_code)]
    pub fn within(samples: &mut [i16]) -> Option<&mut Self> {
        // SAFETY: both are plain integers, for which any bits will do.
        unsafe { samples.align_to_mut() }.1.first_mut()
    }
}

pub(crate) struct Sum {
    /// Q11 samples. Meaningless until `started`.
    fine: Totals,
    /// Whole samples carried out of `fine`. Meaningless until `carried`.
    coarse: Totals,
    /// The Q11 gain added to `fine` since the last carry.
    load: u32,
    started: bool,
    carried: bool,
}

impl Sum {
    pub const fn new() -> Self {
        Self { fine: Totals::ZERO, coarse: Totals::ZERO, load: 0, started: false, carried: false }
    }

    #[inline]
    pub fn clear(&mut self) {
        (self.load, self.started, self.carried) = (0, false, false);
    }

    /// Whether anything has been added.
    #[inline]
    pub fn is_started(&self) -> bool {
        self.started
    }

    /// Whether the gains that have gone in keep it within `full_scales`, whatever the sounds.
    #[inline]
    pub fn is_within(&self, full_scales: u32) -> bool {
        !self.carried && self.load <= full_scales << GAIN_BITS
    }

    #[inline]
    fn start(&mut self) {
        if !self.started {
            self.fine.start();
            self.started = true;
        }
    }

    #[inline]
    fn make_room(&mut self, gain_q11: u32) {
        if self.load + gain_q11 > HEADROOM {
            self.carry();
        }
        self.load += gain_q11;
    }

    #[inline(never)]
    fn carry(&mut self) {
        self.start();
        if !self.carried {
            self.coarse = Totals::ZERO;
        }
        for (coarse, fine) in self.coarse.0.iter_mut().zip(&mut self.fine.0) {
            *coarse = coarse.saturating_add(*fine >> GAIN_BITS);
            *fine &= (1 << GAIN_BITS) - 1;
        }
        (self.load, self.carried) = (0, true);
    }

    /// The Q11 totals, for a caller that adds up to full scale times `gain_q11` to them.
    pub fn reserve(&mut self, gain_q11: u32) -> &mut Totals {
        self.start();
        self.make_room(gain_q11);
        &mut self.fine
    }

    /// The sum in Q11, saturated to one word, unless it is silent. Call it once, at the end.
    pub fn sound(&mut self) -> Option<&Totals> {
        if self.carried {
            self.carry();
            for (fine, coarse) in self.fine.0.iter_mut().zip(&self.coarse.0) {
                *fine |=
                    coarse.clamp(&(i32::MIN >> GAIN_BITS), &(i32::MAX >> GAIN_BITS)) << GAIN_BITS;
            }
        }
        (self.started && self.fine.0.iter().any(|&fine| fine != HALF_SAMPLE)).then_some(&self.fine)
    }

    /// Adds a padded batch, whose gains add up to `load`.
    pub(super) fn add_batch(&mut self, batch: &Batch, load: u32, loops: Loops) {
        self.make_room(load);
        let is_started = core::mem::replace(&mut self.started, true);
        loops.add_batch(&mut self.fine, batch, BatchRole { is_started, closes: false });
    }

    /// Whether `batch` can be the last that is added, and [close](Self::close) the sum.
    #[inline(always)]
    pub(super) fn can_close(&self, batch: &Batch, load: u32) -> bool {
        let starting_taps = if self.started { 0 } else { 4 };
        batch.len() > starting_taps && !self.carried && self.load + load <= HEADROOM
    }

    /// Adds each side's last batch and packs the two, in fewer passes than it takes apart.
    #[inline(always)]
    pub(super) fn close(
        [left, right]: [&mut Self; 2],
        batches: [&Batch; 2],
        loops: Loops,
        out: &mut StereoBytes,
    ) {
        loops.add_batch(
            &mut left.fine,
            batches[0],
            BatchRole { is_started: left.started, closes: true },
        );
        loops.add_batch(
            &mut right.fine,
            batches[1],
            BatchRole { is_started: right.started, closes: true },
        );
        loops.interleave(&left.fine, &right.fine, out);
    }

    pub(super) fn add_sloped(
        &mut self,
        offset: usize,
        samples: &[i16],
        slope: Slope,
        loops: Loops,
    ) {
        if self.prepare(slope, samples.len()) {
            loops.add_sloped(&mut self.fine.0[offset..], samples, slope);
        }
    }

    /// Adds a whole block, at a gain that is finer than Q11 and may be moving.
    #[inline(never)]
    pub fn add_block_ramp(&mut self, samples: &Block, level: Slide, loops: Loops) {
        let slope = level.slope();
        if self.prepare(slope, BLOCK_FRAMES) {
            loops.add_sloped_block(&mut self.fine, samples, slope);
        }
    }

    /// Adds a whole block at a [coarse](Gain::coarse_q11) gain.
    #[inline(never)]
    pub fn add_coarse(&mut self, samples: &Block, level: Slide, loops: Loops) {
        let mut adder = Adder::coarse(self, loops);
        adder.add_stepping(samples, [level.from, level.to].map(Gain::coarse_q11));
        adder.finish();
    }

    /// Makes room for `frames` of `slope`, and returns whether they would be heard.
    #[inline(always)]
    fn prepare(&mut self, slope: Slope, frames: usize) -> bool {
        let loudest = slope.start.max(slope.after(frames).start);
        if loudest >> 16 != 0 {
            self.start();
            self.make_room((loudest >> (16 + slope.extra_bits)) as u32 + 1);
        }
        loudest >> 16 != 0
    }

    /// The sum in Q11, if it never outgrew one word.
    #[inline]
    pub fn narrow(&mut self) -> Option<&Totals> {
        self.start();
        (!self.carried).then_some(&self.fine)
    }

    /// The same as [`Self::samples`], for a sum that is then [merged](Self::merge) into another.
    pub fn whole_samples(&mut self) -> &mut Totals {
        self.carry();
        &mut self.coarse
    }

    /// Adds the [whole samples](Self::whole_samples) of `other`, and what they were rounded by.
    pub fn merge(&mut self, other: &Self) {
        // Carrying first leaves a fraction, and adding a second to it takes one step of headroom.
        self.carry();
        self.load = 1;
        for (coarse, added) in self.coarse.0.iter_mut().zip(&other.coarse.0) {
            *coarse = coarse.saturating_add(*added);
        }
        for (fine, added) in self.fine.0.iter_mut().zip(&other.fine.0) {
            *fine += added - HALF_SAMPLE;
        }
    }

    /// The sum in rounded, unclipped samples. Call it once, after the last addition.
    pub fn samples(&mut self) -> &mut Totals {
        self.start();
        if self.carried {
            self.carry();
            &mut self.coarse
        } else {
            self.fine.0.iter_mut().for_each(|fine| *fine >>= GAIN_BITS);
            &mut self.fine
        }
    }
}
