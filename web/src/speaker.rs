//! What leaves the software card's socket, queued at one rate for the browser.

use alloc::collections::VecDeque;
use core::ops::Range;
use core::time::Duration;

use sb16::Format;
use sb16::engine::Gain;
use sb16::sim::Machine;

use crate::resampler::Resampler;

/// The rate that the page plays at. Sound of this rate is passed on bit for bit.
pub const RATE_HZ: u32 = Format::CD.rate_hz;

/// The left and right samples.
pub type Frame = [i16; 2];

/// The left registers of the SB16's mixer chip that the FM chip passes. The right ones follow them.
const MASTER_AND_FM_LEVELS: [u8; 2] = [0x30, 0x34];

pub struct Speaker {
    queue: VecDeque<Frame>,
    /// The frames that have left the queue.
    taken: u64,
    resampler: Resampler,
    /// The machine's time at the last listen, in frames.
    heard_until: u64,
}

impl Speaker {
    pub fn new() -> Self {
        Self { queue: VecDeque::new(), taken: 0, resampler: Resampler::new(), heard_until: 0 }
    }

    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    /// The numbers of the queued frames, counted from the first that there ever was.
    pub fn span(&self) -> Range<u64> {
        self.taken..self.taken + self.queue.len() as u64
    }

    /// Moves the oldest frames to `output`. That many must be queued.
    pub fn take(&mut self, output: &mut [Frame]) {
        let frames = self.queue.drain(..output.len());
        output.iter_mut().zip(frames).for_each(|(place, frame)| *place = frame);
        self.taken += output.len() as u64;
    }

    /// Queues what has sounded since the last call.
    ///
    /// The card's frames count at the rate that it was asked for. Like a real SB16 it runs a little
    /// off that, which only changes how fast the PC's clock goes.
    pub fn listen(&mut self, machine: &Machine, rate_hz: Option<u32>) {
        let (first, start) = (self.queue.len(), self.span().end);
        let now = machine.now().as_micros() as u64 * u64::from(RATE_HZ) / 1_000_000;
        let elapsed = now - core::mem::replace(&mut self.heard_until, now);

        let gains = machine.volume_db().map(gain);
        let played = machine.take_frames().into_iter().map(|it| scaled([it.left, it.right], gains));
        match rate_hz {
            Some(RATE_HZ) => self.queue.extend(played),
            Some(rate_hz) => {
                played.for_each(|frame| self.resampler.push(frame, rate_hz, &mut self.queue));
            }
            None => {
                self.resampler.reset();
                self.queue.resize(first + elapsed as usize, [0; 2]);
            }
        }
        if !machine.fm_notes().is_empty() {
            add_fm(machine, (start..).zip(self.queue.range_mut(first..)));
        }
    }
}

fn add_fm<'a>(machine: &Machine, numbered: impl Iterator<Item = (u64, &'a mut Frame)>) {
    // Five bits, in steps of 2 dB.
    let level_db = |register| 2 * i32::from(machine.mixer_register(register) >> 3) - 62;
    let gains =
        [0, 1].map(|side| gain(MASTER_AND_FM_LEVELS.iter().map(|it| level_db(it + side)).sum()));
    for (number, frame) in numbered {
        let time = Duration::from_nanos(number * 1_000_000_000 / u64::from(RATE_HZ));
        let fm = scaled(machine.fm_at(time), gains);
        *frame = [0, 1].map(|side| frame[side].saturating_add(fm[side]));
    }
}

fn gain(db: i32) -> Gain {
    Gain::from_db_q16(db << 16)
}

/// The gains are at most 1.
fn scaled(frame: Frame, gains: [Gain; 2]) -> Frame {
    [0, 1].map(|side| ((i32::from(frame[side]) * gains[side].q16().cast_signed()) >> 16) as i16)
}
