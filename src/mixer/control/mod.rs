//! The main loop's end of the mixer.

pub(super) mod command;
pub(super) mod error;
pub(super) mod event;
pub(super) mod feed;
pub(super) mod link;
pub(super) mod play;

use core::sync::atomic::Ordering::{Acquire, Relaxed};

use heapless::spsc::{Consumer, Producer};

use crate::mixer::{Command, Event, MixerError, Play, Quality, Shed, VoiceId};
use crate::spatial::Plugins;
use command::Order;
use link::{Board, Placing, Timed};
use play::check_psd;

/// Commands a [`PsdMixer`](crate::mixer::PsdMixer) from outside its interrupt or thread. Never waits.
///
/// A live command acts at the start of the next block, ahead of any that wait for later frames.
/// Timed commands may be sent in any order. One whose frame has passed acts like a live one, and is
/// counted in [`Status::late_commands`].
pub struct Controller {
    orders: Producer<'static, Timed>,
    pub(crate) placings: Producer<'static, Placing>,
    events: Consumer<'static, Event>,
    board: &'static Board,
    psdmax: usize,
    sent: u32,
}

/// How the mixer stood after its last block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Status {
    /// Voices in use, paused ones included.
    pub voices: usize,
    /// The frame from which no voice or reverb tail has sounded, or `None` while one does.
    pub idle_since: Option<u64>,
    /// Commands that have not yet acted.
    pub waiting_commands: usize,
    /// Commands that arrived after their frame was mixed.
    pub late_commands: u32,
    /// Events dropped because too many were unread.
    pub lost_events: u32,
    /// What is left out for lack of time.
    pub shed: Shed,
}

impl Controller {
    pub(crate) fn new(
        orders: Producer<'static, Timed>,
        placings: Producer<'static, Placing>,
        events: Consumer<'static, Event>,
        board: &'static Board,
        psdmax: usize,
    ) -> Self {
        Self { orders, placings, events, board, psdmax, sent: 0 }
    }

    /// The first frame that has not been mixed.
    pub fn now(&self) -> u64 {
        self.board.now.get()
    }

    /// The mixer's `PSDMAX`. Delays must be shorter.
    pub fn psdmax(&self) -> usize {
        self.psdmax
    }

    /// The mixer's counts.
    pub fn status(&self) -> Status {
        let waiting_commands = self.waiting();
        let now = self.now();
        let sounding_until = self.board.sounding_until.get();
        let voices = self.board.voices.load(Relaxed) as usize;
        Status {
            voices,
            idle_since: (sounding_until < now || now == 0).then_some(sounding_until),
            waiting_commands,
            late_commands: self.board.late_commands.load(Relaxed),
            lost_events: self.board.lost_events.load(Relaxed),
            shed: Shed {
                quality: Quality::ALL[self.board.quality.load(Relaxed) as usize],
                // Some may have ended since they were counted.
                voices: voices.min(self.board.shed_voices.load(Relaxed) as usize),
                times: self.board.shed_times.load(Relaxed),
            },
        }
    }

    /// The oldest unread event. Reading events, or not, never changes the sound.
    pub fn next_event(&mut self) -> Option<Event> {
        self.events.dequeue()
    }

    /// Starts a sound as soon as possible.
    pub fn play(&mut self, play: Play) -> Result<VoiceId, MixerError> {
        self.start(Timed::LIVE, play, None)
    }

    /// Starts a sound at exactly `frame`.
    pub fn play_at(&mut self, frame: u64, play: Play) -> Result<VoiceId, MixerError> {
        self.start(frame.min(Timed::LIVE - 1), play, None)
    }

    /// Sends a live command.
    pub fn send(&mut self, command: Command) -> Result<(), MixerError> {
        self.command(Timed::LIVE, command)
    }

    /// Sends a command that acts at exactly `frame`.
    pub fn send_at(&mut self, frame: u64, command: Command) -> Result<(), MixerError> {
        self.command(frame.min(Timed::LIVE - 1), command)
    }

    /// The handle that `play` will get, if it is the next thing sent.
    pub(crate) fn next_voice(&self, play: &Play) -> VoiceId {
        VoiceId { serial: self.sent, has_psd: play.psd.is_some() }
    }

    pub(crate) fn start(
        &mut self,
        frame: u64,
        play: Play,
        plugins: Option<Plugins>,
    ) -> Result<VoiceId, MixerError> {
        play.check(self.psdmax)?;
        let id = self.next_voice(&play);
        self.enqueue(frame, Order::Play(id, play, plugins)).map(|()| id)
    }

    fn command(&mut self, frame: u64, command: Command) -> Result<(), MixerError> {
        self.check(command)?;
        self.enqueue(frame, command.into())
    }

    pub(crate) fn check(&self, command: Command) -> Result<(), MixerError> {
        match command {
            Command::Psd(id, _) if !id.has_psd => Err(MixerError::NoPsd),
            Command::Psd(_, frames) => check_psd(frames, self.psdmax),
            _ => Ok(()),
        }
    }

    fn waiting(&self) -> usize {
        self.sent.wrapping_sub(self.board.taken.load(Acquire)) as usize
    }

    fn enqueue(&mut self, frame: u64, order: Order) -> Result<(), MixerError> {
        let capacity = self.orders.capacity();
        let room = if frame == Timed::LIVE { capacity } else { capacity - capacity / 8 };
        if self.waiting() >= room {
            return Err(MixerError::QueueFull);
        }
        let timed = Timed { frame, serial: self.sent, order };
        self.orders.enqueue(timed).map_err(|_| MixerError::QueueFull)?;
        self.sent = self.sent.wrapping_add(1);
        Ok(())
    }
}
