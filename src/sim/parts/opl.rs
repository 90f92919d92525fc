//! The OPL2 and OPL3: their timers, their write timing, and enough sound to carry a pitch.
//!
//! Each operator that reaches the output is a plain sine while its key is down. There are no
//! envelopes, modulation, waveforms or drums.

use alloc::vec::Vec;
use core::time::Duration;

use crate::sim::mixer::gain_q16;
use crate::sim::world::{FLOATING, MICROSECOND, NANOSECOND, Picos, SECOND, World, picos};
use crate::sim::{Machine, Rule};

const TIMERS: usize = 0x04;
const OPL3_MODE: usize = 0x105;
const KEY_ON: u8 = 0x20;
const TIMER_TICKS: [Picos; 2] = [80 * MICROSECOND, 320 * MICROSECOND];
/// Each timer's flag in the status, and its mask in [`TIMERS`].
const TIMER_FLAGS: [u8; 2] = [0x40, 0x20];

/// After the index and after the data: 12 and 84 cycles of 3.58 MHz, or 32 of 14.32.
const OPL2_WAITS: [Picos; 2] = [3_352 * NANOSECOND, 23_467 * NANOSECOND];
const OPL3_WAITS: [Picos; 2] = [2_235 * NANOSECOND; 2];

const SAMPLE_RATE_HZ: u64 = 49_716;
/// One operator's peak, of 32,768.
const PEAK: i64 = 4_084;
const DOUBLED_MULTIPLES: [u64; 16] = [1, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 20, 24, 24, 30, 30];

/// A sine wave that the OPL is sounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FmNote {
    /// Its pitch.
    pub millihertz: u32,
    /// Whether it is on the left, and on the right.
    pub sides: [bool; 2],
    /// Its level below the loudest, in steps of 0.75 dB.
    pub attenuation: u8,
}

#[derive(Debug)]
pub(in crate::sim) struct Opl {
    pub(super) is_opl3: bool,
    index: usize,
    registers: [u8; 512],
    ready_at: Picos,
    /// When each running timer next runs out.
    timers: [Option<Picos>; 2],
    flags: u8,
}

impl Opl {
    pub(super) fn new(is_opl3: bool) -> Self {
        Self { is_opl3, index: 0, registers: [0; 512], ready_at: 0, timers: [None; 2], flags: 0 }
    }

    fn period(&self, timer: usize) -> Picos {
        (256 - Picos::from(self.registers[2 + timer])) * TIMER_TICKS[timer]
    }

    fn run_timers(&mut self, now: Picos) {
        for (timer, flag) in TIMER_FLAGS.into_iter().enumerate() {
            if let Some(due) = self.timers[timer].filter(|&due| due <= now) {
                let period = self.period(timer);
                self.timers[timer] = Some(now + period - (now - due) % period);
                self.flags |= flag & !self.registers[TIMERS];
            }
        }
    }

    pub(super) fn read(&mut self, offset: u16, world: &World) -> u8 {
        self.run_timers(world.now);
        let status = u8::from(self.flags != 0) << 7 | self.flags | if self.is_opl3 { 0 } else { 6 };
        if offset == 0 { status } else { FLOATING }
    }

    pub(super) fn write(&mut self, offset: u16, value: u8, world: &mut World) {
        if world.now < self.ready_at {
            return world.report(Rule::FmTooFast);
        }
        self.run_timers(world.now);
        let waits = if self.is_opl3 { OPL3_WAITS } else { OPL2_WAITS };
        self.ready_at = world.now + waits[usize::from(offset & 1)];
        match (offset, self.index) {
            // Outside OPL3 mode, the second bank's ports reach only the register that enters it.
            (2, _) if self.is_in_opl3_mode() || value == 5 => self.index = 0x100 | value as usize,
            (0 | 2, _) => self.index = value.into(),
            (_, TIMERS) if value & 0x80 != 0 => self.flags = 0,
            (_, TIMERS) => {
                self.registers[TIMERS] = value;
                self.timers = [0, 1].map(|timer| {
                    let due = self.timers[timer].unwrap_or(world.now + self.period(timer));
                    (value >> timer & 1 == 1).then_some(due)
                });
            }
            (_, index) => self.registers[index] = value,
        }
    }

    fn is_in_opl3_mode(&self) -> bool {
        self.registers[OPL3_MODE] & 1 == 1
    }

    fn notes(&self) -> impl Iterator<Item = FmNote> {
        let operators = |voice: usize| [0, 3].map(|offset| self.note(voice / 9, voice % 9, offset));
        (0..18).flat_map(operators).flatten()
    }

    /// The modulator's offset is 0, and the carrier's 3.
    fn note(&self, bank: usize, voice: usize, offset: usize) -> Option<FmNote> {
        let of_voice = |first: usize| self.registers[0x100 * bank + first + voice];
        let operator = [0, 1, 2, 8, 9, 10, 16, 17, 18][voice] + offset;
        let of_operator = |first: usize| self.registers[0x100 * bank + first + operator];
        let (key, connection) = (of_voice(0xB0), of_voice(0xC0));
        let is_heard = offset == 3 || connection & 1 == 1;
        (key & KEY_ON != 0 && is_heard && of_operator(0x60) >> 4 != 0).then(|| {
            let steps = u64::from(u16::from_le_bytes([of_voice(0xA0), key & 3])) << (key >> 2 & 7);
            let doubled = steps * DOUBLED_MULTIPLES[usize::from(of_operator(0x20) & 0x0F)];
            FmNote {
                millihertz: ((doubled * SAMPLE_RATE_HZ * 1000) >> 21) as u32,
                sides: [0x10, 0x20].map(|bit| connection & bit != 0 || !self.is_in_opl3_mode()),
                attenuation: of_operator(0x40) & 0x3F,
            }
        })
    }

    pub fn output(&self, now: Picos) -> [i16; 2] {
        self.notes().fold([0; 2], |sums, note| {
            let turns_q16 =
                ((u128::from(now) * u128::from(note.millihertz)) << 16) / u128::from(1000 * SECOND);
            let gain_q16 = gain_q16(-3 * i32::from(note.attenuation));
            let sample = ((PEAK * gain_q16 * sine_q16(turns_q16 as u16)) >> 32) as i16;
            [0, 1].map(|side| sums[side].saturating_add(if note.sides[side] { sample } else { 0 }))
        })
    }
}

/// Bhaskara's approximation, which is within 0.2% of the peak.
fn sine_q16(turn_q16: u16) -> i64 {
    let half_q15 = i64::from(turn_q16 & 0x7FFF);
    let arch_q30 = half_q15 * (0x8000 - half_q15);
    let size = ((16 * arch_q30) << 16) / ((5 << 30) - 4 * arch_q30);
    if turn_q16 < 0x8000 { size } else { -size }
}

impl Machine {
    /// What the OPL is sounding now, in the order of its voices.
    pub fn fm_notes(&self) -> Vec<FmNote> {
        self.board().card.parts.opl.notes().collect()
    }

    /// The left and right samples that those notes have at a time since boot, before the mixer chip.
    pub fn fm_at(&self, time: Duration) -> [i16; 2] {
        self.board().card.parts.opl.output(picos(time))
    }
}
