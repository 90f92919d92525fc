//! Sheds work before a deadline would be missed, and takes it back when there is room.
//!
//! It goes by an estimate of the cost of the next block, so a burst of sounds is thinned before
//! any of it is mixed. Timings only set the scale.

pub(super) mod capacity;
pub(super) mod workload;

use crate::mixer::Play;
use crate::mixer::voice::Voice;
use crate::mixer::{Quality, Shed};
use crate::signal::LoopCosts;
use crate::slot::Slot;
use capacity::{Capacity, Load};
use workload::{Cost, SHED_VOICE_COST, Workload};

/// Shares of the processor, in percent. The rest is for the main loop, and for errors in the estimate.
const SHED_ABOVE: u32 = 80;
const SHED_TO: u32 = 60;
const RESTORE_UP_TO: u32 = 72;

/// A room is affordable if it and the main loop's tracing together take no more than this.
const WITH_TRACING_UP_TO: u32 = 90;

/// A block is heavy enough to time if it has as much work as this many steady taps.
const HEAVY_TAPS: u32 = 12;

/// No processor is this many times as fast at one kind of mix as at the other.
const KINDS_DIFFER_BY: u32 = 8;

/// One step is taken back after this many fills. A step that only just fits waits for the larger
/// number, so that a voice does not flutter in and out with every change of load.
const CALM_FILLS: u32 = 8;
const LONG_CALM_FILLS: u32 = 256;

/// What the governor expects of a block, for `sb16 bench` to hold against what it measures.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Estimates {
    /// Mixing the voices that there are.
    pub next_block: u32,
    /// Mixing and tracing the room that `affordable_quality` has in mind.
    pub room_mixing: u32,
    pub room_tracing: u32,
}

impl Estimates {
    pub(crate) fn new(all: &Workload, room_voices: u32) -> Self {
        Self {
            next_block: all.cost(Quality::Full).total,
            room_mixing: Cost::worst(room_voices, Quality::Full, all.costs).total,
            room_tracing: room_voices.saturating_mul(all.costs.tracing),
        }
    }
}

pub(crate) struct Governor {
    /// For mixes of mostly plain voices, and of mostly spatial ones. Their shares of multiplies
    /// differ, and so does the price of a multiply from one processor to the next.
    capacities: [Capacity; 2],
    /// Whether another light fill would teach nothing.
    is_settled: bool,
    /// What the caller asked for.
    best: Quality,
    shed: Shed,
    calm_fills: u32,
}

impl Governor {
    pub const fn new() -> Self {
        Self {
            capacities: [Capacity::UNKNOWN; 2],
            is_settled: false,
            best: Quality::Full,
            shed: Shed::NOTHING,
            calm_fills: 0,
        }
    }

    /// What it has learnt of the machine's speed stays.
    pub fn reset(&mut self) {
        (self.best, self.shed, self.calm_fills) = (Quality::Full, Shed::NOTHING, 0);
    }

    pub fn clear_count(&mut self) {
        self.shed.times = 0;
    }

    /// What it has learnt of the machine, for another mixer on the same one.
    pub fn speed(&self) -> [Capacity; 2] {
        self.capacities.clone()
    }

    pub fn set_speed(&mut self, capacities: [Capacity; 2]) {
        (self.capacities, self.is_settled) = (capacities, false);
    }

    pub fn forget_capacity(&mut self) {
        (self.capacities, self.is_settled) = ([Capacity::UNKNOWN; 2], false);
    }

    #[inline]
    pub fn shed(&self) -> Shed {
        self.shed
    }

    fn is_shedding(&self) -> bool {
        self.shed.quality != self.best || self.shed.voices != 0
    }

    pub fn set_best(&mut self, best: Quality) {
        self.shed.quality =
            if self.shed.quality == self.best { best } else { best.max(self.shed.quality) };
        self.best = best;
    }

    /// The best quality at which there is room for `voices` of the dearest kind.
    pub fn affordable(&self, voices: u32, rate_hz: u32, costs: &LoopCosts) -> Option<Quality> {
        let percent = self.share(1, true, rate_hz.max(1));
        let beside_tracing =
            (percent * WITH_TRACING_UP_TO).saturating_sub(voices.saturating_mul(costs.tracing));
        let room = beside_tracing.min(percent * RESTORE_UP_TO);
        Quality::ALL
            .iter()
            .copied()
            .find(|&quality| Cost::worst(voices, quality, costs).total <= room)
    }

    /// Whether it could mix just `play` at `rate_hz`, and shed nothing.
    pub fn can_hold(&self, play: &Play, rate_hz: u32, costs: &LoopCosts) -> bool {
        let cost = costs.output + Voice::cost_of(play, rate_hz.max(1), costs);
        cost <= self.share(1, false, rate_hz.max(1)) * RESTORE_UP_TO
    }

    /// Whether [`Self::report`] would do anything.
    #[inline]
    pub fn wants(&self, load: Load) -> bool {
        !(load.is_light() && self.is_settled) || self.is_shedding()
    }

    /// Call this between two blocks.
    pub fn report(&mut self, load: Load, mut all: Workload) {
        let cost = all.cost(self.shed.quality);
        let (rate_hz, is_spatial) = (all.machine.format.rate_hz, cost.is_spatial());
        let is_heavy = cost.total >= all.costs.output + HEAVY_TAPS * all.costs.steady_tap;
        let capacity = &mut self.capacities[usize::from(is_spatial)];
        capacity.learn(cost.total, is_heavy, load, rate_hz);
        self.is_settled = load.is_light() && capacity.is_known();
        self.calm_fills = self.calm_fills.wrapping_add(1);
        if self.shed.voices != 0 && all.is_silenced() {
            self.restore(&mut all);
        } else if !self.fits(cost, SHED_ABOVE, rate_hz) {
            self.relieve(cost, &mut all);
        } else if self.calm_fills.is_multiple_of(CALM_FILLS) && self.is_shedding() {
            self.restore(&mut all);
        }
        if self.is_shedding() {
            self.shed.voices = all.voices().filter(|(_, voice)| voice.is_shed()).count();
        }
    }

    /// Call this before mixing a block in which voices start or resume.
    pub fn admit(&mut self, mut all: Workload) {
        // The new voices may be of a kind that has yet to be timed.
        self.is_settled &= self.capacities.iter().all(Capacity::is_known);
        if !self.capacities.iter().any(Capacity::is_known) {
            return;
        }
        if let Some((_, waiting)) = all.best_virtual()
            && !waiting.transport.is_paused()
        {
            let (frame, priority) = (all.frame, waiting.priority);
            for voice in all.slots.iter_mut().filter_map(Slot::get_mut) {
                if voice.priority < priority && !voice.is_shed() {
                    voice.shed(frame);
                    self.shed.voices += 1;
                }
            }
        }
        let cost = all.cost(self.shed.quality);
        if !self.fits(cost, SHED_ABOVE, all.machine.format.rate_hz) {
            self.relieve(cost, &mut all);
        }
    }

    /// The cost of a block that takes `percent` of the processor.
    fn share(&self, percent: u32, is_spatial: bool, rate_hz: u32) -> u32 {
        let [own, other] =
            [is_spatial, !is_spatial].map(|kind| &self.capacities[usize::from(kind)]);
        let per_block = match (own.is_known(), other.is_known()) {
            // A kind that has been shed is not timed, so the other must tell of a recovery.
            (true, true) => own.per_block(rate_hz).max(other.per_block(rate_hz) / KINDS_DIFFER_BY),
            (true, false) => own.per_block(rate_hz),
            (false, _) => other.per_block(rate_hz),
        };
        per_block / 100 * percent
    }

    fn fits(&self, cost: Cost, percent: u32, rate_hz: u32) -> bool {
        cost.total <= self.share(percent, cost.is_spatial(), rate_hz)
    }

    #[cold]
    fn relieve(&mut self, cost: Cost, all: &mut Workload) {
        let room = self.share(SHED_TO, cost.is_spatial(), all.machine.format.rate_hz);
        let (mut cost, before) = (cost.total, self.shed);
        for &quality in &Quality::ALL[before.quality as usize + 1..] {
            let less = all.cost(quality).total;
            // Reverb is worth more than a voice or two, but not than half of them.
            let is_too_dear = quality == Quality::NoReverb && cost - less.min(cost) < room / 2;
            if cost > room && less < cost && !is_too_dear {
                (self.shed.quality, cost) = (quality, less);
            }
        }
        while cost > room
            && let Some(index) = all.least_but_not_last()
        {
            cost = cost.saturating_sub(all.voice_cost(index, self.shed.quality).0.total)
                + SHED_VOICE_COST;
            all.slots[index].get_mut().into_iter().for_each(|voice| voice.shed(all.frame));
            self.shed.voices += 1;
        }
        self.shed.times = before.times.saturating_add((self.shed != before).into());
        self.calm_fills = 0;
    }

    /// Takes one step back, if there is room: a voice, or else a grade of quality.
    #[cold]
    fn restore(&mut self, all: &mut Workload) {
        let (rate_hz, quality) = (all.machine.format.rate_hz, self.shed.quality);
        let percent = if self.calm_fills < LONG_CALM_FILLS { SHED_TO } else { RESTORE_UP_TO };
        if let Some((index, waiting)) = all.best_virtual() {
            // A voice is worth more than any detail but the reverb, and one is always heard.
            let is_wanted = !waiting.transport.is_paused();
            let mut grades = Quality::ALL[quality as usize..].iter().copied();
            let affordable = grades.find(|&grade| {
                (grade == quality || is_wanted && grade != Quality::NoReverb)
                    && self.fits(all.cost_with(Some(index), grade), percent, rate_hz)
            });
            if let Some(grade) = affordable.or(all.is_silenced().then_some(Quality::NoReverb)) {
                self.shed.quality = grade;
                all.restore(index);
            }
        } else if quality > self.best && self.shed.voices == 0 {
            let better = Quality::ALL[quality as usize - 1];
            if self.fits(all.cost(better), percent, rate_hz) {
                self.shed.quality = better;
            }
        }
    }
}
