//! The work that the next block will take, in the units of [`Effort`].

use core::ops::Add;

use crate::mixer::Quality;
use crate::mixer::voice::chain::Chain;
use crate::mixer::voice::demand::Demand;
use crate::mixer::voice::memory::VoiceMemory;
use crate::mixer::voice::{Presence, Voice};
use crate::signal::Effort;
use crate::slot::Slot;
use crate::spatial::Machine;

/// What a voice costs in a block beyond its samples, and what one that is shed still does.
const VOICE_WORK: u32 = 100;
pub(crate) const SHED_VOICE_WORK: u32 = 300;

#[derive(Clone, Copy)]
pub(crate) struct Work {
    pub total: u32,
    /// The part that is for plugins and buses.
    spatial: u32,
}

impl Work {
    fn plain(total: u32) -> Self {
        Self { total, spatial: 0 }
    }

    fn spatial(total: u32) -> Self {
        Self { total, spatial: total }
    }

    /// A mix of `voices` of the dearest kind.
    pub fn worst(voices: u32, quality: Quality, effort: &Effort) -> Self {
        let demand = Demand::worst(quality);
        let voice = VOICE_WORK + quality.resampling(effort) + demand.work(effort, quality);
        let shared = effort.output + demand.buses.count_ones() * effort.bus;
        Self::spatial(voices.saturating_mul(voice).saturating_add(shared))
    }

    pub fn is_spatial(self) -> bool {
        self.spatial > self.total / 3
    }
}

impl Add for Work {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { total: self.total + other.total, spatial: self.spatial + other.spatial }
    }
}

/// The voices, and what else decides the work in a block.
pub(crate) struct Workload<'a, const PSDMAX: usize> {
    pub slots: &'a mut [Slot<Voice>],
    pub memory: &'a mut [VoiceMemory<PSDMAX>],
    /// A bit for each bus that rings, if there are buses.
    pub ringing: Option<u8>,
    pub effort: &'a Effort,
    pub machine: &'a Machine,
    /// The start of the block that is mixed next.
    pub frame: u64,
}

impl<const PSDMAX: usize> Workload<'_, PSDMAX> {
    pub fn voices(&self) -> impl Iterator<Item = (usize, &Voice)> {
        self.slots.iter().enumerate().filter_map(|(index, slot)| Some((index, slot.get()?)))
    }

    /// The work in a block at `quality`.
    pub fn work(&mut self, quality: Quality) -> Work {
        self.work_with(None, quality)
    }

    /// The same, if the voice at the index `restored` were heard again.
    pub fn work_with(&mut self, restored: Option<usize>, quality: Quality) -> Work {
        let (mut work, mut fed) = (Work::plain(self.effort.output), 0);
        for index in 0..self.slots.len() {
            match self.slots[index].get().map(|voice| voice.is_shed() && restored != Some(index)) {
                Some(false) => {
                    let (more, buses) = self.voice_work(index, quality);
                    (work, fed) = (work + more, fed | buses);
                }
                Some(true) => work = work + Work::plain(SHED_VOICE_WORK),
                None => {}
            }
        }
        let buses = self.ringing.map_or(0, |ringing| fed | quality.tails().spared(ringing, fed));
        work + Work::spatial(buses.count_ones() * self.effort.bus)
    }

    /// What a voice takes when it is heard, and the buses that it feeds.
    pub fn voice_work(&mut self, index: usize, quality: Quality) -> (Work, u8) {
        let own = self.slots[index].get().map_or(0, |voice| voice.effort(self.effort, quality));
        let chain = self.memory[index].chain.tenant();
        let demand = chain.map(|chain| chain.demand(quality));
        let (plugins, buses) =
            demand.map_or((0, 0), |demand| (demand.work(self.effort, quality), demand.buses));
        (Work::plain(VOICE_WORK + own) + Work::spatial(plugins), buses)
    }

    /// The voice with the least of this is the first to be shed. Nobody misses one that is paused.
    fn rank(&self, index: usize, voice: &Voice) -> impl Ord + use<PSDMAX> {
        let level = self.memory[index].chain.peek().map_or(voice.gain(), Chain::direct_level);
        (!voice.source.is_paused(), voice.priority, level, voice.worth())
    }

    pub fn least_worth_but_not_last(&self) -> Option<usize> {
        let heard = || self.voices().filter(|(_, voice)| !voice.is_shed());
        let least = heard().min_by_key(|&(index, voice)| self.rank(index, voice));
        heard().nth(1).and(least).map(|(index, _)| index)
    }

    pub fn worthiest_gone(&self) -> Option<(usize, &Voice)> {
        let gone = self.voices().filter(|(_, voice)| voice.presence() == Presence::Gone);
        gone.max_by_key(|&(index, voice)| self.rank(index, voice))
    }

    /// Whether some voice is gone that should be heard, and none is.
    pub fn is_silenced(&self) -> bool {
        let wanted =
            || self.voices().map(|(_, voice)| voice).filter(|voice| !voice.source.is_paused());
        wanted().all(Voice::is_shed) && wanted().any(|voice| voice.presence() == Presence::Gone)
    }

    pub fn restore(&mut self, index: usize) {
        if let Some(voice) = self.slots[index].get_mut()
            && self.memory[index].renew_chain(self.machine).is_ok()
        {
            voice.restore();
        }
    }
}
