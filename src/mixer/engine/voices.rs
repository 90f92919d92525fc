//! The fixed array of voices: who gets one, and who loses one.

use super::desk::Desk;
use crate::mixer::control::command::Change;
use crate::mixer::control::link::{Link, Placing};
use crate::mixer::outputs::Outputs;
use crate::mixer::search::position_from;
use crate::mixer::voice::Voice;
use crate::mixer::voice::chain::Chain;
use crate::mixer::voice::memory::VoiceMemory;
use crate::mixer::{Ending, Gain, Play, VoiceId};
use crate::signal::{BLOCK_FRAMES, RAMP_FRAMES};
use crate::slot::Slot;
use crate::spatial::Plugins;

pub(crate) struct Voices<const VOICES: usize> {
    slots: [Slot<Voice>; VOICES],
    census: Census,
    /// No slot from this one on is in use.
    span: usize,
    /// The slots that the voice limit puts out of use.
    withheld: usize,
}

struct Census {
    playing: usize,
    /// The frame by which all voices that have ended were silent.
    silent_from: u64,
}

impl Census {
    fn release(&mut self, slot: &mut Slot<Voice>, link: &mut Link, frame: u64, ending: Ending) {
        if let Some(voice) = slot.get() {
            link.report_end(voice.id, frame, ending);
            self.playing -= 1;
            self.silent_from = self.silent_from.max(frame);
            *slot = Slot::Empty;
        }
    }
}

impl<const VOICES: usize> Voices<VOICES> {
    pub const fn new() -> Self {
        let census = Census { playing: 0, silent_from: 0 };
        Self { slots: [const { Slot::Empty }; VOICES], census, span: 0, withheld: 0 }
    }

    pub fn reset(&mut self) {
        self.slots.iter_mut().for_each(|slot| *slot = Slot::Empty);
        self.census = Census { playing: 0, silent_from: 0 };
        (self.span, self.withheld) = (0, 0);
    }

    pub fn count(&self) -> usize {
        self.census.playing
    }

    /// `now`, or the earlier frame at which the last voice fell silent.
    pub fn sounding_until(&self, now: u64) -> u64 {
        if self.census.playing == 0 { self.census.silent_from } else { now }
    }

    /// Notes that something that holds no voice is heard until `frame`.
    pub fn sound_until(&mut self, frame: u64) {
        self.census.silent_from = self.census.silent_from.max(frame);
    }

    /// Whether a change of level at `frame` could be heard as a click.
    pub fn is_audible(&self, frame: u64) -> bool {
        self.census.silent_from > frame || self.iter().any(|(_, voice)| voice.started < frame)
    }

    pub fn retune(&mut self, rate_hz: u32) {
        for voice in self.slots.iter_mut().filter_map(Slot::get_mut) {
            voice.retune(rate_hz);
        }
    }

    fn iter(&self) -> impl Iterator<Item = (usize, &Voice)> {
        let slots = self.slots[..self.span].iter().enumerate();
        slots.filter_map(|(index, slot)| Some((index, slot.get()?)))
    }

    #[inline(always)]
    pub fn slots(&mut self) -> &mut [Slot<Voice>] {
        &mut self.slots[..self.span]
    }

    /// Mixes what is left of the block for every voice.
    #[inline(always)]
    pub fn mix<'a, const PSDMAX: usize>(
        &mut self,
        outputs: &mut Outputs<'a>,
        memory: &'a mut [VoiceMemory<PSDMAX>],
        link: &mut Link,
    ) {
        // Kept apart from the long way, this loop has its few variables in registers.
        let first_busy = self.slots().iter_mut().position(|slot| {
            slot.get_mut()
                .is_some_and(|voice| !voice.cruise.mix_in_place(&mut voice.source.reader, outputs))
        });
        if let Some(index) = first_busy {
            self.mix_from(index, outputs, memory, link);
        }
    }

    #[inline(never)]
    fn mix_from<'a, const PSDMAX: usize>(
        &mut self,
        first: usize,
        outputs: &mut Outputs<'a>,
        memory: &'a mut [VoiceMemory<PSDMAX>],
        link: &mut Link,
    ) {
        for (slot, memory) in self.slots[first..self.span].iter_mut().zip(&mut memory[first..]) {
            let Some(voice) = slot.get_mut() else { continue };
            if voice.cruise.resample(&mut voice.source.reader, memory.first_block(), outputs) {
                voice.cruise.add([&*memory.first_block(); 2], outputs);
            } else if voice.cruise.mix_in_place(&mut voice.source.reader, outputs) {
                continue;
            } else if let Some(offset) = voice.mix(BLOCK_FRAMES, memory.scratch(), outputs) {
                let ending = voice.source.ending();
                self.census.release(slot, link, outputs.frame + offset as u64, ending);
            }
        }
        while self.span > 0 && self.slots[self.span - 1].get().is_none() {
            self.span -= 1;
        }
    }

    /// Mixes one voice up to `offset`, so that what happens to it there happens at that very frame.
    fn catch_up<const PSDMAX: usize>(
        &mut self,
        desk: &mut Desk<PSDMAX>,
        index: usize,
        offset: usize,
    ) {
        let slot = &mut self.slots[index];
        let Some(voice) = slot.get_mut() else { return };
        if let Some(offset) = mix_alone(voice, offset, index, desk, false) {
            let ending = voice.source.ending();
            self.census.release(slot, desk.link, desk.frame + offset as u64, ending);
        }
    }

    /// Frees the voices that have ended by `offset`, so that none is stolen needlessly.
    pub fn release_ended<const PSDMAX: usize>(&mut self, desk: &mut Desk<PSDMAX>, offset: usize) {
        for index in 0..self.span {
            if self.slots[index].get().is_some_and(|voice| voice.source.may_end_within_block()) {
                self.catch_up(desk, index, offset);
            }
        }
    }

    /// The index and priority of the voice that would be missed least.
    fn least_worth(&self) -> Option<(usize, u8)> {
        let ranked = self.iter().map(|(index, voice)| (voice.worth(), voice.id.serial, index));
        ranked.min().map(|((priority, ..), _, index)| (index, priority))
    }

    /// Mixes the voice's whole fade at once, into this block and the next, so its slot is free now.
    fn steal<const PSDMAX: usize>(&mut self, desk: &mut Desk<PSDMAX>, index: usize, offset: usize) {
        self.catch_up(desk, index, offset);
        let frame = desk.frame + offset as u64;
        if let Some(voice) = self.slots[index].get_mut().filter(|voice| voice.started < frame) {
            voice.fade_out();
            mix_alone(voice, BLOCK_FRAMES, index, desk, false);
            // Plugins slide from block to block, so their fade is the whole of the next.
            let faded_by = match desk.memory[index].chain.tenant() {
                Some(chain) => {
                    chain.change(Change::Gain(Gain::ZERO));
                    desk.frame + 2 * BLOCK_FRAMES as u64
                }
                None => frame + RAMP_FRAMES as u64,
            };
            mix_alone(voice, BLOCK_FRAMES, index, desk, true);
            self.sound_until(faded_by);
        }
        self.census.release(&mut self.slots[index], desk.link, frame, Ending::Stolen);
    }

    pub fn start<const PSDMAX: usize>(
        &mut self,
        desk: &mut Desk<PSDMAX>,
        offset: usize,
        id: VoiceId,
        play: &Play,
        plugins: Option<&Plugins>,
    ) {
        let frame = desk.frame + offset as u64;
        if self.is_full() {
            self.release_ended(desk, offset);
        }
        if self.is_full() {
            match self.least_worth() {
                Some((index, priority)) if priority <= play.priority => {
                    self.steal(desk, index, offset);
                }
                _ => return desk.link.report_end(id, frame, Ending::NoVoice),
            }
        }
        if let Some(index) = self.slots.iter().position(|slot| slot.get().is_none()) {
            let scratch = desk.memory[index].scratch();
            scratch.chain.move_out();
            if let Some(plugins) = plugins {
                let build =
                    |memory: &mut _| Chain::new(plugins, memory, desk.machine, scratch.line.len());
                if scratch.chain.move_in(build).is_err() {
                    return desk.link.report_end(id, frame, Ending::NoMemory);
                }
            }
            self.slots[index] =
                Slot::Full(Voice::new(id, play, frame, desk.machine.format.rate_hz, scratch));
            self.census.playing += 1;
            self.span = self.span.max(index + 1);
        }
    }

    fn is_full(&self) -> bool {
        self.census.playing + self.withheld >= VOICES
    }

    pub fn change<const PSDMAX: usize>(
        &mut self,
        desk: &mut Desk<PSDMAX>,
        offset: usize,
        id: VoiceId,
        change: Change,
    ) {
        let Some((index, _)) = self.iter().find(|(_, voice)| voice.id == id) else {
            return desk.link.hold_until_start(id, change);
        };
        self.catch_up(desk, index, offset);
        if let Some(voice) = self.slots[index].get_mut() {
            voice.change(change, desk.frame + offset as u64, desk.machine.format.rate_hz);
            if let Some(chain) = desk.memory[index].chain.tenant() {
                chain.change(change);
            }
        }
    }

    /// Gives voices with plugins their parameters for this block.
    #[inline(never)]
    pub fn place<const PSDMAX: usize>(&mut self, desk: &mut Desk<PSDMAX>) {
        // They come in much the same order as the slots, so each search starts at the last find.
        let mut next = 0;
        let (slots, rate_hz) = (&mut self.slots[..self.span], desk.machine.format.rate_hz);
        let mut place = |placing: &Placing, is_late| {
            let is_it =
                |slot: &Slot<Voice>| slot.get().is_some_and(|voice| voice.id == placing.voice);
            let Some(index) = position_from(slots, next, is_it) else { return };
            if let Some(voice) = slots[index].get_mut()
                && let Some(chain) = desk.memory[index].chain.tenant()
            {
                voice.source.reader.set_pitch(placing.params.pitch, rate_hz);
                chain.place(&placing.params, placing.blocks, is_late);
            }
            next = index;
        };
        while desk.link.take_placing(desk.frame, &mut place) {}
    }

    pub fn limit<const PSDMAX: usize>(
        &mut self,
        desk: &mut Desk<PSDMAX>,
        offset: usize,
        limit: usize,
    ) {
        self.withheld = VOICES.saturating_sub(limit);
        self.release_ended(desk, offset);
        while self.census.playing > limit
            && let Some((index, _)) = self.least_worth()
        {
            self.steal(desk, index, offset);
        }
    }

    /// Drops every voice, once the block has been cut at `offset`.
    pub fn halt<const PSDMAX: usize>(&mut self, desk: &mut Desk<PSDMAX>, offset: usize) {
        let frame = desk.frame + offset as u64;
        for slot in &mut self.slots {
            self.census.release(slot, desk.link, frame, Ending::Stopped);
        }
        self.census.silent_from = self.census.silent_from.min(frame);
        desk.next_sums.clear();
    }
}

#[inline(never)]
fn mix_alone<const PSDMAX: usize>(
    voice: &mut Voice,
    until: usize,
    index: usize,
    desk: &mut Desk<PSDMAX>,
    into_next_block: bool,
) -> Option<usize> {
    let (mut outputs, memory, _) = desk.outputs(into_next_block);
    let ended = voice.mix(until, memory[index].scratch(), &mut outputs);
    outputs.finish();
    ended
}
