//! The exact sum of any number of scaled blocks.
//!
//! Products are added whole, with no shift. 32 full-scale voices at unity gain fill an `i32`, so a
//! sum counts the gain that has gone in, and carries into a second word before it could overflow.
//! Nothing is lost on the way, which leaves every loop free to group and order voices as it likes.

use super::loops::{Slope, Tap};
use super::{BLOCK_FRAMES, Block, GAIN_BITS, Loops, Ramp, Slide};

/// The total Q11 gain that fits beside a fraction: 2^16 x 2^15 = 2^31.
const HEADROOM: u32 = 1 << 16;

/// Sums start here, so that dropping their fraction rounds them.
pub(super) const HALF_SAMPLE: i32 = 1 << (GAIN_BITS - 1);

/// One block of one channel in 32 bits, aligned for the widest vector.
#[derive(Clone)]
#[repr(C, align(32))]
pub(crate) struct Totals(pub [i32; BLOCK_FRAMES]);

impl Totals {
    pub const ZERO: Self = Self([0; BLOCK_FRAMES]);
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

    pub fn clear(&mut self) {
        (self.load, self.started, self.carried) = (0, false, false);
    }

    fn start(&mut self) {
        if !self.started {
            self.fine.0.fill(HALF_SAMPLE);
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

    fn add_sloped(&mut self, offset: usize, samples: &[i16], slope: Slope, loops: Loops) {
        let loudest = slope.start.max(slope.after(samples.len()).start);
        if loudest >> 16 != 0 {
            self.start();
            self.make_room((loudest >> (16 + slope.extra_bits)) as u32 + 1);
            loops.add_sloped(&mut self.fine.0[offset..], samples, slope);
        }
    }

    /// Adds a whole block, at a gain that is finer than Q11 and may be moving.
    #[inline]
    pub fn add_sliding(&mut self, samples: &Block, level: Slide, loops: Loops) {
        if !level.is_silent() {
            self.add_sloped(0, samples, level.slope(), loops);
        }
    }

    /// The sum in Q11, if it never outgrew one word.
    pub fn narrow(&mut self) -> Option<&Totals> {
        self.start();
        (!self.carried).then_some(&self.fine)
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

/// Adds to a [`Sum`], saving up whole blocks so that the vector loops get four at a time.
pub(crate) struct Adder<'a> {
    sum: &'a mut Sum,
    loops: Loops,
    taps: [Tap<'a>; 4],
    waiting: usize,
}

impl<'a> Adder<'a> {
    pub fn new(sum: &'a mut Sum, loops: Loops) -> Self {
        Self { sum, loops, taps: [Tap::SILENT; 4], waiting: 0 }
    }

    /// The sum itself. The order of additions never matters.
    pub fn sum(&mut self) -> &mut Sum {
        self.sum
    }

    /// Adds a whole block at one gain.
    #[inline]
    pub fn add_block(&mut self, samples: &'a Block, gain_q11: i16) {
        if gain_q11 != 0 {
            self.taps[self.waiting % 4] = Tap { samples, gain_q11 };
            self.waiting += 1;
            if self.waiting == 4 {
                self.add_waiting();
            }
        }
    }

    /// Adds `samples` from frame `offset` on, and moves `gain` (Q11 in its top half) along.
    #[inline]
    pub fn add(&mut self, offset: usize, samples: &'a [i16], gain: &mut Ramp) {
        match samples.try_into() {
            Ok(block) if gain.is_steady() => self.add_block(block, (gain.value() >> 16) as i16),
            _ => self.add_ramped(offset, samples, gain),
        }
    }

    #[inline(never)]
    fn add_ramped(&mut self, offset: usize, samples: &[i16], gain: &mut Ramp) {
        let (moving, steady) = samples.split_at(gain.frames_left().min(samples.len()));
        for (offset, samples) in [(offset, moving), (offset + moving.len(), steady)] {
            if !samples.is_empty() {
                let slope =
                    Slope { start: gain.value(), step: gain.step(), stair: 0, extra_bits: 0 };
                self.sum.add_sloped(offset, samples, slope, self.loops);
                gain.skip(samples.len());
            }
        }
    }

    fn add_waiting(&mut self) {
        self.sum.make_room(self.taps.iter().map(|tap| tap.gain_q11 as u32).sum());
        self.loops.add_taps(&mut self.sum.fine, self.sum.started, &self.taps);
        self.sum.started = true;
        self.waiting = 0;
    }

    /// Adds what was saved up.
    pub fn finish(&mut self) {
        if self.waiting != 0 {
            self.taps[self.waiting..].fill(Tap::SILENT);
            self.add_waiting();
        }
    }
}
