//! What every chip shares: the clock, the faults in force and the record of broken rules.

use alloc::vec::Vec;
use core::time::Duration;

use super::{Fault, Rule};

/// Picoseconds: fine enough that no sample period drifts, and good for 200 days.
pub(super) type Picos = u64;

pub(super) const NANOSECOND: Picos = 1_000;
pub(super) const MICROSECOND: Picos = 1_000 * NANOSECOND;
pub(super) const MILLISECOND: Picos = 1_000 * MICROSECOND;
pub(super) const SECOND: Picos = 1_000 * MILLISECOND;

/// What a read returns when nothing drives the bus.
pub(super) const FLOATING: u8 = 0xFF;

pub(super) fn picos(time: Duration) -> Picos {
    Picos::try_from(time.as_nanos() * u128::from(NANOSECOND)).expect("the clock ends at 200 days")
}

pub(super) fn duration(time: Picos) -> Duration {
    Duration::from_nanos(time / NANOSECOND)
}

#[derive(Debug)]
pub(super) struct World {
    pub now: Picos,
    pub random: fastrand::Rng,
    pub faults: Vec<Fault>,
    pub broken: Vec<Rule>,
}

impl World {
    pub fn new(seed: u64) -> Self {
        let random = fastrand::Rng::with_seed(seed);
        Self { now: 0, random, faults: Vec::new(), broken: Vec::new() }
    }

    pub fn report(&mut self, rule: Rule) {
        if !self.broken.contains(&rule) {
            self.broken.push(rule);
        }
    }

    #[inline]
    pub fn report_if(&mut self, broken: bool, rule: Rule) {
        if broken {
            self.report(rule);
        }
    }

    #[inline]
    pub fn has(&self, fault: Fault) -> bool {
        !self.faults.is_empty() && self.faults.contains(&fault)
    }

    /// Ends a fault, and says whether it was in force.
    pub fn cure(&mut self, fault: Fault) -> bool {
        let had = self.has(fault);
        self.faults.retain(|&other| other != fault);
        had
    }
}
