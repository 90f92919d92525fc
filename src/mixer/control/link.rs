//! The queues between main loop and interrupt, and the mixer's end of them.
//!
//! Only atomic loads and stores are used: a 386 has no compare-and-swap.

use core::cmp::Ordering;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use heapless::binary_heap::{BinaryHeap, BinaryHeapView, Min};
use heapless::spsc::{Consumer, Producer, Queue};

use super::command::{Change, Order};
use crate::mixer::{Controller, Ending, Event, Shed, VoiceId};
use crate::signal::BLOCK_FRAMES;
use crate::spatial::Params;

/// Room for `N` - 1 waiting commands and as many unread events.
///
/// An eighth of the room is kept for live commands, so that a scene cannot crowd out the keyboard.
///
/// A [`Director`](crate::mixer::Director) needs one of the `PLACINGS` for each voice that moves, for each
/// block that it runs ahead.
pub struct Queues<const N: usize = 256, const PLACINGS: usize = N> {
    orders: Queue<Timed, N>,
    schedule: BinaryHeap<Timed, Min, N>,
    placings: Queue<Placing, PLACINGS>,
    events: Queue<Event, N>,
    board: Board,
}

impl<const N: usize, const PLACINGS: usize> Queues<N, PLACINGS> {
    /// Empty queues. They are all zeros, so a `static` adds nothing to the file.
    pub const fn new() -> Self {
        Self {
            orders: Queue::new(),
            schedule: BinaryHeap::new(),
            placings: Queue::new(),
            events: Queue::new(),
            board: Board::new(),
        }
    }

    pub(crate) fn split(&'static mut self, psdmax: usize) -> (Link, Controller) {
        let (order_sender, orders) = self.orders.split();
        let (placing_sender, placings) = self.placings.split();
        let (events, event_reader) = self.events.split();
        let (schedule, board) = (&mut self.schedule, &self.board);
        let link = Link {
            orders,
            schedule,
            placings,
            placings_seen: 0,
            events,
            board,
            taken: 0,
            last_serial: 0,
        };
        (link, Controller::new(order_sender, placing_sender, event_reader, board, psdmax))
    }
}

impl<const N: usize, const PLACINGS: usize> Default for Queues<N, PLACINGS> {
    fn default() -> Self {
        Self::new()
    }
}

/// A voice's parameters for the end of the `blocks` that start at `frame`. They come in order of time.
#[derive(Clone, Copy)]
pub(crate) struct Placing {
    pub frame: u64,
    pub blocks: u32,
    pub voice: VoiceId,
    pub params: Params,
}

/// An order with its frame. Those for one frame act in the order in which they were sent.
#[derive(Clone, Copy)]
pub(crate) struct Timed {
    pub frame: u64,
    pub serial: u32,
    pub order: Order,
}

impl Timed {
    /// In place of a frame: the start of the next block.
    pub const LIVE: u64 = u64::MAX;
}

impl Ord for Timed {
    fn cmp(&self, other: &Self) -> Ordering {
        let sent_later_by = self.serial.wrapping_sub(other.serial) as i32;
        self.frame.cmp(&other.frame).then(sent_later_by.cmp(&0))
    }
}

impl PartialOrd for Timed {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Timed {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Timed {}

/// A frame number that only grows, in two words that overlap by a bit. If the reader finds the high
/// word one update behind, that bit shows it.
pub(crate) struct SharedFrame {
    low: AtomicU32,
    above_bit_30: AtomicU32,
}

impl SharedFrame {
    const fn new() -> Self {
        Self { low: AtomicU32::new(0), above_bit_30: AtomicU32::new(0) }
    }

    fn set(&self, frame: u64) {
        self.low.store(frame as u32, Release);
        self.above_bit_30.store((frame >> 31) as u32, Release);
    }

    pub fn get(&self) -> u64 {
        let high = self.above_bit_30.load(Acquire);
        let low = self.low.load(Acquire);
        let behind = (high ^ (low >> 31)) & 1;
        u64::from(high + behind) << 31 | u64::from(low)
    }
}

/// What the mixer writes and the controller reads.
pub(crate) struct Board {
    pub now: SharedFrame,
    pub sounding_until: SharedFrame,
    /// Orders that no longer take up room.
    pub taken: AtomicU32,
    pub voices: AtomicU32,
    pub late_commands: AtomicU32,
    pub lost_events: AtomicU32,
    pub quality: AtomicU32,
    pub shed_voices: AtomicU32,
    pub shed_times: AtomicU32,
}

impl Board {
    const fn new() -> Self {
        Self {
            now: SharedFrame::new(),
            sounding_until: SharedFrame::new(),
            taken: AtomicU32::new(0),
            voices: AtomicU32::new(0),
            late_commands: AtomicU32::new(0),
            lost_events: AtomicU32::new(0),
            quality: AtomicU32::new(0),
            shed_voices: AtomicU32::new(0),
            shed_times: AtomicU32::new(0),
        }
    }
}

fn count(counter: &AtomicU32) {
    counter.store(counter.load(Relaxed).saturating_add(1), Relaxed);
}

pub(crate) struct Link {
    orders: Consumer<'static, Timed>,
    /// The controller never has more orders out than this holds.
    schedule: &'static mut BinaryHeapView<Timed, Min>,
    placings: Consumer<'static, Placing>,
    /// Those that were queued before the last `receive`, and so after their voices' orders.
    placings_seen: usize,
    events: Producer<'static, Event>,
    board: &'static Board,
    taken: u32,
    /// Of the order that `next_due` gave last.
    last_serial: u32,
}

impl Link {
    /// The next order for the block that starts at `block_frame`, with its offset in that block.
    ///
    /// Call [`Self::receive`] first.
    #[inline]
    pub fn next_due(&mut self, block_frame: u64) -> Option<(usize, Order)> {
        if self.schedule.peek()?.frame >= block_frame + BLOCK_FRAMES as u64 {
            return None;
        }
        let Timed { frame, serial, order } = self.schedule.pop()?;
        self.taken = self.taken.wrapping_add(1);
        self.last_serial = serial;
        Some((frame.saturating_sub(block_frame) as usize, order))
    }

    /// Whether nothing has come in, and nothing is due in the block that starts at `block_frame`.
    #[inline(always)]
    pub fn is_quiet(&self, block_frame: u64) -> bool {
        let is_later = |timed: &Timed| timed.frame >= block_frame + BLOCK_FRAMES as u64;
        !self.orders.ready() && !self.placings.ready() && self.schedule.peek().is_none_or(is_later)
    }

    /// Files new orders by their frames.
    #[inline]
    pub fn receive(&mut self, block_frame: u64) {
        self.placings_seen = self.placings.len();
        while let Some(mut timed) = self.orders.dequeue() {
            if timed.frame == Timed::LIVE {
                timed.frame = block_frame;
            } else if timed.frame < block_frame {
                count(&self.board.late_commands);
            }
            let _always_fits = self.schedule.push(timed);
        }
    }

    /// Shows `place` the next parameters for the block that starts at `block_frame`, and whether
    /// they are late. Returns whether there were any.
    #[inline]
    pub fn take_placing(&mut self, block_frame: u64, place: impl FnOnce(&Placing, bool)) -> bool {
        let is_due = |placing: &&Placing| self.placings_seen != 0 && placing.frame <= block_frame;
        let Some(placing) = self.placings.peek().filter(is_due) else { return false };
        let is_late = placing.frame < block_frame;
        if is_late {
            count(&self.board.late_commands);
        }
        place(placing, is_late);
        self.placings_seen -= 1;
        self.placings.dequeue().is_some()
    }

    /// Puts the last order back until its voice starts, if that is yet to come.
    pub fn hold_until_start(&mut self, id: VoiceId, change: Change) {
        let is_its_start = |timed: &&Timed| matches!(timed.order, Order::Play(of, ..) if of == id);
        if let Some(&Timed { frame, .. }) = self.schedule.iter().find(is_its_start) {
            let timed = Timed { frame, serial: self.last_serial, order: Order::Voice(id, change) };
            let _always_fits = self.schedule.push(timed);
            self.taken = self.taken.wrapping_sub(1);
        }
    }

    pub fn report_end(&mut self, voice: VoiceId, frame: u64, ending: Ending) {
        if self.events.enqueue(Event::Ended { voice, frame, ending }).is_err() {
            count(&self.board.lost_events);
        }
    }

    pub fn publish_shed(&self, shed: Shed) {
        self.board.quality.store(shed.quality as u32, Relaxed);
        self.board.shed_voices.store(shed.voices as u32, Relaxed);
        self.board.shed_times.store(shed.times, Relaxed);
    }

    /// `now` goes last: whoever sees it sees the rest.
    #[inline]
    pub fn publish(&self, now: u64, voices: usize, sounding_until: u64) {
        self.board.voices.store(voices as u32, Relaxed);
        self.board.sounding_until.set(sounding_until);
        self.board.taken.store(self.taken, Release);
        self.board.now.set(now);
    }

    pub fn reset(&mut self) {
        self.receive(0);
        self.taken = self.taken.wrapping_add(self.schedule.len() as u32);
        self.schedule.clear();
        while self.placings.dequeue().is_some() {}
        self.board.late_commands.store(0, Relaxed);
        self.board.lost_events.store(0, Relaxed);
        self.publish_shed(Shed::NOTHING);
        self.publish(0, 0, 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_frame_read_between_its_two_stores_is_whole() {
        for boundary in [1_u64 << 31, 1 << 32, 3 << 31, 1 << 40] {
            let shared = SharedFrame::new();
            shared.set(boundary - 256);
            assert_eq!(shared.get(), boundary - 256);
            shared.low.store(boundary as u32, Release);
            assert_eq!(shared.get(), boundary);
        }
    }
}
