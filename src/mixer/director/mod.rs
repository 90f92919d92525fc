//! The main loop's half of spatial audio: who is where, and what their overrides make of it.

mod pose;
mod seat;

pub use seat::Seat;

use super::search::position_from;
use super::{Command, Controller, Event, MixerError, Play, VoiceId};
use crate::mixer::control::command::Order;
use crate::signal::BLOCK_FRAMES;
use crate::spatial::{Emitter, Home, Machine, PSD, PluginMemory, Plugins, Point, World};
use pose::Pose;
use seat::{Follower, Step};

const BLOCK: u64 = BLOCK_FRAMES as u64;

/// Above this rate, every other block is often enough: still over 62 times a second.
const FINE_RATE_HZ: u32 = 32_000;

/// Plays sounds through plugins. It runs their overrides in the main loop, block by block and ahead
/// of the mixer, and queues the results.
///
/// Whatever it is told takes effect in the first block that it has not yet planned, the one at
/// [`frame`](Self::frame), so tell it things in order of time.
///
/// ```
/// use sb16::mixer::{Director, Play, PsdMixer, Queues, Seat};
/// use sb16::spatial::{Emitter, Plugins, Point};
/// use sb16::{Channels, sound::Sound};
///
/// let mixer = PsdMixer::<4096, 4>::new_in(Box::leak(Box::new_uninit()));
/// let mut control = mixer.connect(Box::leak(Box::new(<Queues>::new())));
/// mixer.set_plugin_memory(Box::leak(Box::new_uninit_slice(4 * 256)));
/// let seats = Box::leak(Box::new([Seat::EMPTY; 8]));
/// let mut director = Director::new(mixer.machine(), seats, Box::leak(Box::new_uninit_slice(8 * 256)));
///
/// // A click from 3.43 m ahead takes 10 ms to arrive, and is 3.43 times weaker.
/// let click = Sound::from_i16(&[3430], 44_100, Channels::Mono);
/// let emitter = Emitter::at(Point::from_millimetres(0, 3430, 0));
/// director.play_at(&mut control, 0, Play::new(click), Plugins::SPATIAL, emitter)?;
///
/// // In a game: once a video frame, with a lead that outlasts it.
/// let horizon = control.now() + 2048;
/// director.advance(&mut control, horizon)?;
///
/// let mut frames = [[0_i16; 2]; 512];
/// mixer.fill_i16(frames.as_flattened_mut());
/// assert!(frames[441].iter().all(|ear| ear.abs_diff(1000) < 5));
/// # Ok::<(), sb16::mixer::MixerError>(())
/// ```
pub struct Director {
    machine: Machine,
    world: World,
    pose: Pose,
    seats: &'static mut [Seat],
    /// No seat from this one on is taken.
    span: usize,
    last_found: usize,
    /// The start of the first block that has not been planned.
    frame: u64,
    world_changed: bool,
    listener_jumped: bool,
    least_lead: u32,
    /// The mixer's frame when it last moved on while blocks were being planned.
    interrupted_at: Option<u64>,
    stride: u32,
    blocks_behind: u32,
}

impl Director {
    /// Follows one sound for each of `seats`, and gives each override an equal share of `memory`.
    /// The room tracer needs 256 bytes.
    ///
    /// A seat is taken from when a sound is queued until its end is [noticed](Self::notice), so have
    /// more seats than voices.
    pub fn new(machine: Machine, seats: &'static mut [Seat], memory: PluginMemory) -> Self {
        Home::furnish(seats.iter_mut().map(|seat| &mut seat.0), memory);
        Self {
            machine,
            world: World::new(),
            pose: Pose::AT_ORIGIN,
            seats,
            span: 0,
            last_found: 0,
            frame: 0,
            world_changed: false,
            listener_jumped: false,
            least_lead: 0,
            interrupted_at: None,
            stride: 1,
            blocks_behind: 0,
        }
    }

    /// Starts again with no sounds and an empty world, for a mixer that has been reset.
    pub fn reset(&mut self, machine: Machine) {
        self.seats.iter_mut().for_each(|seat| seat.0.move_out());
        (self.machine, self.world, self.pose) = (machine, World::new(), Pose::AT_ORIGIN);
        (self.span, self.frame, self.stride, self.blocks_behind) = (0, 0, 1, 0);
        self.interrupted_at = None;
    }

    /// Lets a main loop that cannot keep up save work. Once the mixer is within `frames` of the
    /// block being planned, moving sounds are planned up to 32 times less often, and go in straight
    /// lines between. The default is 0: never.
    pub fn set_least_lead(&mut self, frames: u32) {
        self.least_lead = frames;
    }

    /// How many times less often than usual moving sounds are now planned: 1, unless it is behind.
    pub fn stride(&self) -> u32 {
        self.stride
    }

    /// How many blocks it has been behind for since it was reset. Those do not sound exactly as they
    /// would on a faster machine.
    pub fn blocks_behind(&self) -> u32 {
        self.blocks_behind
    }

    /// The first frame that has not been planned.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// The world as it was last planned.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Changes the room or the walls. The listener moves only by [`Self::move_listener`], and the
    /// reverb times change by [`Command::Reverb`] through [`Self::send_at`].
    pub fn world_mut(&mut self) -> &mut World {
        self.world_changed = true;
        &mut self.world
    }

    /// Moves the listener in a straight line over `frames`, from `frame` on. 0 frames is a jump.
    pub fn move_listener(&mut self, frame: u64, to: Point, frames: u64) {
        self.pose.track.move_to(to, self.soonest(frame), frames);
        self.listener_jumped |= frames == 0;
    }

    /// Turns the listener evenly to a heading in Q16 degrees, clockwise from y. It does not take the
    /// short way round: from 0, 720 is two turns.
    pub fn turn_listener(&mut self, frame: u64, degrees_q16: i64, frames: u64) {
        self.pose.turn_to(degrees_q16, self.soonest(frame), frames);
        self.listener_jumped |= frames == 0;
    }

    /// Starts a sound at exactly `frame`, if that has not been planned yet.
    ///
    /// A sound with a [`psd`](Play::psd) and no spatializer gets the `psd` one.
    pub fn play_at(
        &mut self,
        control: &mut Controller,
        frame: u64,
        play: Play,
        mut plugins: Plugins,
        emitter: Emitter,
    ) -> Result<VoiceId, MixerError> {
        plugins.spatializer = plugins.spatializer.or(play.psd.map(|_| &PSD));
        plugins.check(&self.machine)?;
        let index = self.seats.iter_mut().position(|seat| seat.0.tenant().is_none());
        let (index, frame) = (index.ok_or(MixerError::NoSeat)?, self.soonest(frame));
        let id = control.next_voice(&play);
        let home = &mut self.seats[index].0;
        home.move_in(|memory| {
            Follower::new(id, frame, &play, &plugins, emitter, memory, &self.machine)
        })
        .map_err(|_| MixerError::NoMemory)?;
        control.start(frame, play, Some(plugins)).inspect_err(|_| home.move_out())?;
        self.span = self.span.max(index + 1);
        Ok(id)
    }

    /// Moves a sound's source in a straight line over `frames`, from `frame` on. 0 frames is a jump.
    pub fn move_source(&mut self, frame: u64, voice: VoiceId, to: Point, frames: u64) {
        let frame = self.soonest(frame);
        if let Some(source) = self.source(voice) {
            source.move_to(to, frame, frames);
        }
    }

    /// Like [`Controller::send_at`], but the gain, pan, pitch and delay of a sound that was played
    /// here go through its override, and slide across the next block to be planned. If `frame` is
    /// later than that block's start, they slide across the one after.
    pub fn send_at(
        &mut self,
        control: &mut Controller,
        frame: u64,
        command: Command,
    ) -> Result<(), MixerError> {
        control.check(command)?;
        let block = self.frame;
        if let Order::Voice(voice, change) = command.into()
            && self.source(voice).is_some_and(|source| source.change(change, frame, block))
        {
            return Ok(());
        }
        control.send_at(frame, command)?;
        if let Command::Reverb(times) = command {
            self.world_mut().reverb = times;
        }
        Ok(())
    }

    /// Frees the seat of a sound that has ended. Pass it every [event](Controller::next_event).
    pub fn notice(&mut self, event: &Event) {
        let Event::Ended { voice, .. } = *event;
        for seat in &mut self.seats[..self.span] {
            if seat.0.tenant().is_some_and(|source| source.voice == voice) {
                seat.0.move_out();
            }
        }
        while self.span > 0 && self.seats[self.span - 1].0.tenant().is_none() {
            self.span -= 1;
        }
    }

    /// Plans every block that ends by `horizon`. If the queue fills, call it again after a fill.
    pub fn advance(&mut self, control: &mut Controller, horizon: u64) -> Result<(), MixerError> {
        let began = control.now();
        loop {
            // Blocks that the mixer has passed are not worth planning, but one is, to be counted as late.
            let now = control.now();
            if now != began {
                self.interrupted_at = Some(now);
            }
            let skip_to =
                if self.span == 0 { horizon } else { now.saturating_sub(BLOCK).min(horizon) };
            if skip_to >= self.frame + BLOCK {
                self.frame = skip_to / BLOCK * BLOCK;
                self.world_changed = true;
                self.listener_jumped = self.span != 0;
            }
            self.stride = self.stride_at(now);
            if self.frame + BLOCK > horizon {
                return Ok(());
            }
            self.plan_block(control)?;
        }
    }

    /// Doubles with each tenth of the least lead that is lost, if that is for lack of time. A lead is
    /// also short at the start, and when the queue is full.
    fn stride_at(&self, now: u64) -> u32 {
        const MEMORY_FRAMES: u64 = 1 << 20;
        let lost = (now + u64::from(self.least_lead)).saturating_sub(self.frame);
        let is_pressed =
            self.interrupted_at.is_some_and(|then| now.wrapping_sub(then) < MEMORY_FRAMES);
        if !is_pressed || lost == 0 || self.least_lead == 0 || self.span == 0 {
            return 1;
        }
        2 << (lost.min(u32::MAX.into()) as u32 / self.least_lead.div_ceil(10)).min(4)
    }

    /// If the queue fills, the sources that are done with this block remember it.
    fn plan_block(&mut self, control: &mut Controller) -> Result<(), MixerError> {
        let (start, end) = (self.frame, self.frame + BLOCK);
        let step = Step {
            block: start,
            stride: self.stride << u32::from(self.machine.format.rate_hz > FINE_RATE_HZ),
            listener_jumped: self.listener_jumped,
            world_changed: self.world_changed || self.listener_jumped,
            listener_rests_from: self.pose.rests_from(),
        };
        let mut posed_at = None;
        for source in self.seats[..self.span].iter_mut().filter_map(|seat| seat.0.tenant()) {
            while let Some(frame) = source.next_frame_to_plan(&step) {
                if posed_at.replace(frame) != Some(frame) {
                    self.world.listener = self.pose.at(frame);
                }
                let situation = (&self.world, &self.machine, self.listener_jumped);
                source.plan(situation, frame, start, &mut control.placings)?;
            }
        }
        self.seats[..self.span]
            .iter_mut()
            .filter_map(|seat| seat.0.tenant())
            .for_each(Follower::settle);
        (self.frame, self.world_changed, self.listener_jumped) = (end, false, false);
        self.blocks_behind = self.blocks_behind.saturating_add((self.stride > 1).into());
        Ok(())
    }

    fn soonest(&self, frame: u64) -> u64 {
        frame.max(self.frame)
    }

    fn source(&mut self, voice: VoiceId) -> Option<&mut Follower> {
        let is_it = |seat: &Seat| seat.0.peek().is_some_and(|source| source.voice == voice);
        self.last_found = position_from(&self.seats[..self.span], self.last_found, is_it)?;
        self.seats[self.last_found].0.tenant()
    }
}
