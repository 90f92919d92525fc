//! The 8254 timer: a 100 Hz tick, and short delays read from its counter.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use embedded_hal::delay::DelayNs;

use super::port::Port;
use super::{interrupts, qemu};

pub const TICKS_PER_SECOND: u32 = 100;
pub const COUNTS_PER_SECOND: u32 = 1_193_182;

const IRQ: u8 = 0;
const COUNTER: Port = Port::new(0x40);
const COMMAND: Port = Port::new(0x43);
const COUNTS_PER_TICK: u16 = (COUNTS_PER_SECOND / TICKS_PER_SECOND) as u16;
/// 838.1, rounded down so that delays err on the long side.
const NS_PER_COUNT: u32 = 838;

static TICKS: AtomicU32 = AtomicU32::new(0);

pub(super) fn start() {
    const RATE_GENERATOR_LOW_THEN_HIGH: u8 = 0x34;
    COMMAND.write(RATE_GENERATOR_LOW_THEN_HIGH);
    for byte in COUNTS_PER_TICK.to_le_bytes() {
        COUNTER.write(byte);
    }
    interrupts::attach(IRQ, on_tick);
}

fn on_tick() {
    // Not `fetch_add`: XADD came with the 486.
    TICKS.store(ticks().wrapping_add(1), Relaxed);
    qemu::run_dma();
}

/// The ticks since the kernel started.
pub fn ticks() -> u32 {
    TICKS.load(Relaxed)
}

/// A clock in milliseconds, which wraps.
pub fn now_ms() -> u32 {
    ticks().wrapping_mul(1000 / TICKS_PER_SECOND)
}

/// Falls from `COUNTS_PER_TICK` to 1, over and over.
fn count() -> u16 {
    const LATCH: u8 = 0x00;
    interrupts::without(|| {
        COMMAND.write(LATCH);
        u16::from_le_bytes([COUNTER.read(), COUNTER.read()])
    })
}

/// The ticks so far, and the count within this one. Interrupts must be on.
fn now() -> (u32, u16) {
    let (before, count) = (ticks(), count());
    let after = ticks();
    // If a tick came between the two, the count says on which side of it it was read.
    (if count > COUNTS_PER_TICK / 2 { after } else { before }, count)
}

/// A clock in microseconds, which wraps. Interrupts must be on.
pub fn now_us() -> u32 {
    /// 11,931 counts.
    const TICK_US: u32 = 9999;
    let (ticks, count) = now();
    let within_us = u32::from(COUNTS_PER_TICK.saturating_sub(count)) * NS_PER_COUNT / 1000;
    ticks.wrapping_mul(TICK_US).wrapping_add(within_us)
}

/// Times work in counts. Interrupts must be on.
pub struct Stopwatch(u32);

impl Stopwatch {
    pub fn start() -> Self {
        let (ticks, count) = now();
        Self(ticks.wrapping_mul(COUNTS_PER_TICK.into()).wrapping_sub(count.into()))
    }

    /// The counts since the start or the last lap.
    pub fn lap(&mut self) -> u32 {
        let began = core::mem::replace(self, Self::start()).0;
        // An emulator's tick can come late.
        if (self.0.wrapping_sub(began) as i32) < 0 {
            self.0 = self.0.wrapping_add(COUNTS_PER_TICK.into());
        }
        (self.0.wrapping_sub(began) as i32).max(0) as u32
    }
}

/// Delays that hold on any processor, with interrupts on or off.
#[derive(Clone, Copy)]
pub struct Delay;

impl DelayNs for Delay {
    fn delay_ns(&mut self, ns: u32) {
        /// A count lasts a few polls at most, so this many equal readings mean a dead timer.
        const MOST_EQUAL_READINGS: u32 = 10_000;

        // One more, because the first count is already partly over.
        let mut counts_left = ns.div_ceil(NS_PER_COUNT) + 1;
        let mut before = count();
        while counts_left > 0 {
            let changed = (0..MOST_EQUAL_READINGS).map(|_| count()).find(|&now| now != before);
            let Some(now) = changed else { return };
            let reload = if now > before { COUNTS_PER_TICK } else { 0 };
            let passed = (u32::from(before) + u32::from(reload)).saturating_sub(now.into());
            counts_left = counts_left.saturating_sub(passed);
            before = now;
        }
    }
}
