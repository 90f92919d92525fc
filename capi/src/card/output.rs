//! Joins the driver to the mixer, in the card's interrupt handler.

use core::sync::atomic::{AtomicU8, AtomicU32, Ordering::Relaxed};

use embedded_hal::delay::DelayNs;
use sb16::driver::{DriverError, PortDelay, State, Stream, X86Ports};
use sb16::engine::{Engine, Mixer};
use sb16_dos::{interrupts, pic};

use super::clock::{Bios, Stopwatch};
use super::{PORTS, under_segment};
use crate::error::Error;
use crate::lock::Lock;
use crate::session::MIXER;

/// After so many late halves in a row, the line stays masked until the game has had a turn.
const MOST_LATE: u8 = 3;
/// Two to play the ring out, and one to push it through an emulator's buffers.
const TAIL_HALVES: u32 = 3;

static OUTPUT: Lock<Option<Output>> = Lock::new(None);
static IRQ: AtomicU8 = AtomicU8::new(0);
/// Only the handler counts these. The watchdog's clock is too coarse for its own count.
static HALVES: AtomicU32 = AtomicU32::new(0);
static UNDERRUNS: AtomicU32 = AtomicU32::new(0);

pub struct Output {
    stream: Stream<X86Ports>,
    half_frames: usize,
    clock: Bios,
    late_in_a_row: u8,
    /// Why the card has stopped for good.
    failure: Option<DriverError>,
}

/// Hooks the card's line. Call it under the segment.
pub fn install(stream: Stream<X86Ports>, half_frames: usize) -> Result<(), Error> {
    let irq = stream.card().resources().irq;
    let new =
        Output { stream, half_frames, clock: Bios::default(), late_in_a_row: 0, failure: None };
    OUTPUT.try_with(|output| *output = Some(new));
    IRQ.store(irq, Relaxed);
    UNDERRUNS.store(0, Relaxed);
    Ok(interrupts::attach(irq, on_interrupt)?)
}

/// Plays out what has been mixed, stops the card and gives its line back. Call it under the segment.
pub fn remove() {
    // The handler uses the lock too.
    let half_ms = interrupts::without(|| OUTPUT.try_with(|output| output.as_ref()?.half_ms()));
    if let Some(half_ms) = half_ms.flatten() {
        pic::unmask(IRQ.load(Relaxed));
        let first = HALVES.load(Relaxed);
        let waits = 0..(TAIL_HALVES + 1) * half_ms;
        waits
            .take_while(|_| HALVES.load(Relaxed).wrapping_sub(first) < TAIL_HALVES)
            .for_each(|_| PortDelay::new(PORTS).delay_ms(1));
    }
    if let Some(mut output) = interrupts::without(|| OUTPUT.try_with(Option::take)).flatten() {
        // Its DMA channel is free even after an error.
        let _ = output.stream.stop();
    }
    interrupts::release_all();
}

/// Runs `work` under the segment, with the card's line masked. `None` if there is no card.
pub fn with<R>(work: impl FnOnce(&mut Output) -> R) -> Option<R> {
    under_segment(|| {
        pic::mask(IRQ.load(Relaxed));
        let result = OUTPUT.try_with(|output| output.as_mut().map(work));
        pic::unmask(IRQ.load(Relaxed));
        result?
    })?
}

pub fn underruns() -> u32 {
    if super::is_open() { UNDERRUNS.load(Relaxed) } else { 0 }
}

fn with_mixer<R>(work: impl FnOnce(&mut Mixer) -> R) -> Option<R> {
    MIXER.try_with(|mixer| mixer.as_mut().map(work))?
}

fn mix(half: &mut [u8]) {
    with_mixer(|mixer| mixer.fill(half));
}

impl Output {
    /// Rounded up. `None` unless it plays.
    fn half_ms(&self) -> Option<u32> {
        let is_playing = self.stream.state() == State::Playing;
        let rate_hz = with_mixer(|mixer| mixer.format().rate_hz).filter(|_| is_playing)?;
        Some((1000 * self.half_frames as u32).div_ceil(rate_hz))
    }

    /// Runs the watchdog. If the card is to be [started](Self::start), gives the frames that takes.
    pub fn watch(&mut self, engine: &mut Engine) -> Result<Option<u64>, Error> {
        // SAFETY: an output is reached only under the segment.
        match self.stream.watch(unsafe { self.clock.now_ms() }, mix) {
            Ok(_) => {}
            Err(DriverError::FellBack) => {
                engine.set_format(self.stream.card().grant(engine.format()))?
            }
            Err(error) => self.failure = Some(error),
        }
        self.failure.map_or(Ok(()), Err)?;
        Ok((self.stream.state() == State::Stopped).then_some(2 * self.half_frames as u64))
    }

    pub fn start(&mut self) -> Result<(), Error> {
        let format = with_mixer(|mixer| mixer.format()).ok_or(Error::CLOSED)?;
        self.failure = self.stream.start(format, self.half_frames, mix).err();
        Ok(self.failure.map_or(Ok(()), Err)?)
    }

    fn fill_half(&mut self, mixer: &mut Mixer) {
        let (resources, underruns) = (self.stream.card().resources(), self.stream.underruns());
        let Some(mut half) = self.stream.acknowledge() else { return };
        let stopwatch = Stopwatch::start(resources.dma_for(half.format().bits));

        // The timer and the keyboard may interrupt the mixer; the card may not.
        pic::mask(resources.irq);
        interrupts::enable();
        // Whole, as the engine plans as far ahead as fills are long.
        let half_bytes = half.bytes().len() as u32;
        mixer.fill(half.bytes());
        interrupts::disable();
        let busy = stopwatch.stop(2 * half_bytes);
        half.finish();

        let is_late = self.stream.underruns() != underruns;
        self.late_in_a_row = if is_late { self.late_in_a_row.saturating_add(1) } else { 0 };
        // The count may have gone all the way round, or have stopped with the card.
        let is_overloaded = self.late_in_a_row > 1;
        mixer.report_load(if is_overloaded { busy.max(half_bytes) } else { busy }, half_bytes);
        HALVES.store(HALVES.load(Relaxed).wrapping_add(1), Relaxed);
        UNDERRUNS.store(UNDERRUNS.load(Relaxed).saturating_add(is_late.into()), Relaxed);
        if self.late_in_a_row < MOST_LATE {
            pic::unmask(resources.irq);
        }
    }
}

fn on_interrupt() {
    OUTPUT.try_with(|output| with_mixer(|mixer| output.as_mut().map(|it| it.fill_half(mixer))));
}
