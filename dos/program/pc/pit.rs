//! A clock that only reads the 8254 timer. DOS keeps its tick, and so its time of day.
//!
//! The timer goes round in 55 ms. Between readings that are further apart, the BIOS's ticks count
//! the turns, to within one.

use embedded_hal::delay::DelayNs;

use super::port::Port;
use super::{Lock, interrupts};

pub const COUNTS_PER_SECOND: u32 = 1_193_182;

const COUNTER: Port = Port::new(0x40);
const COMMAND: Port = Port::new(0x43);
/// 838.1, rounded down so that delays err on the long side.
const NS_PER_COUNT: u32 = 838;

struct Clock {
    counts: u64,
    ticks: u32,
    equal_readings: u32,
}

static CLOCK: Lock<Clock> = Lock::new(Clock { counts: 0, ticks: u32::MAX, equal_readings: 0 });

/// How far the timer is through its turn, if that can be told.
fn phase() -> Option<u16> {
    /// So near to a reload, the count and the output may be from its two sides.
    const EDGE: u16 = 8;
    const LATCH_STATUS_AND_COUNT: u8 = 0xC2;
    const OUTPUT_IS_HIGH: u8 = 0x80;
    const SQUARE_WAVE: u8 = 0x06;
    COMMAND.write(LATCH_STATUS_AND_COUNT);
    let status = COUNTER.read();
    let fallen = u16::from_le_bytes([COUNTER.read(), COUNTER.read()]).wrapping_neg();
    // A square wave counts down by twos, once for each half.
    match status & SQUARE_WAVE {
        SQUARE_WAVE if fallen.wrapping_add(EDGE) < 2 * EDGE => None,
        SQUARE_WAVE => Some(fallen / 2 + if status & OUTPUT_IS_HIGH == 0 { 0x8000 } else { 0 }),
        _ => Some(fallen),
    }
}

/// The counts so far.
fn now() -> u64 {
    /// An emulator's count can slip back a little.
    const MOST_STEP: u16 = 0xFF00;
    /// A count lasts a few readings at most. A dead timer must still let waits end.
    const MOST_EQUAL_READINGS: u32 = 1000;
    let read = |clock: &mut Clock| {
        let step = match phase().map(|phase| phase.wrapping_sub(clock.counts as u16)) {
            Some(step @ 1..MOST_STEP) => step.into(),
            _ if clock.equal_readings < MOST_EQUAL_READINGS => 0,
            _ => 1 << 16,
        };
        clock.equal_readings = if step == 0 { clock.equal_readings + 1 } else { 0 };
        // SAFETY: all of the program runs under the segment.
        let ticks = unsafe { sb16_dos::bios_ticks() };
        let turns = ticks.saturating_sub(core::mem::replace(&mut clock.ticks, ticks));
        clock.counts += step + (u64::from(turns.saturating_sub(1)) << 16);
        clock.counts
    };
    interrupts::without(|| CLOCK.try_with(read)).unwrap_or_default()
}

/// A clock in microseconds, which wraps.
pub fn now_us() -> u32 {
    const US_PER_COUNT_Q16: u64 = (1_000_000 << 16) / COUNTS_PER_SECOND as u64;
    (now().wrapping_mul(US_PER_COUNT_Q16) >> 16) as u32
}

/// A clock in milliseconds, which wraps.
pub fn now_ms() -> u32 {
    (now() / u64::from(COUNTS_PER_SECOND / 1000)) as u32
}

/// Times work in counts.
pub struct Stopwatch(u32);

impl Stopwatch {
    pub fn start() -> Self {
        Self(now() as u32)
    }

    /// The counts since the start or the last lap.
    pub fn lap(&mut self) -> u32 {
        let began = core::mem::replace(self, Self::start()).0;
        self.0.wrapping_sub(began)
    }
}

/// Delays that hold on any processor, with interrupts on or off.
pub struct Delay;

impl DelayNs for Delay {
    fn delay_ns(&mut self, ns: u32) {
        // One more, because the first count is already partly over.
        let end = now() + u64::from(ns.div_ceil(NS_PER_COUNT)) + 1;
        while now() < end {}
    }
}
