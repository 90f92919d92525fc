//! The one front door for a game: sounds, groups, fades, the listener and the world.
//!
//! One call gives an [`Engine`], which stays with the game, and a [`Mixer`], which goes to the interrupt
//! handler or audio callback. Neither ever waits for the other.
//!
//! ```
//! use sb16::engine::{Engine, Gain, Group, Play, Point, Time};
//! use sb16::{Channels, Format, sound::Sound};
//!
//! // With no heap: `Settings::build_in`.
//! let (mut engine, mut mixer) = Engine::new(Format::CD)?;
//! let effects = engine.add_group(Group::MASTER)?;
//! let hum = engine.load(Sound::from_i16(&[8000; 100], 44_100, Channels::Mono))?;
//!
//! // Two metres ahead, in a group that fades down 6 dB.
//! let ahead = Point::from_metres(0.0, 2.0, 0.0);
//! let voice = engine.play(Play::new(hum).looped().group(effects).position(ahead))?;
//! engine.set_gain(effects, Gain::from_db(-6.02), Time::seconds(0.1))?;
//!
//! let mut frames = [[0_i16; 2]; 1024];
//! for _ in 0..10 {
//!     engine.update(); // In the game's loop.
//!     mixer.fill_i16(frames.as_flattened_mut()); // In the callback.
//! }
//! assert!(engine.is_playing(voice) && frames[0] == [2000; 2]);
//!
//! engine.unload(hum); // Stops it too.
//! # Ok::<(), sb16::engine::EngineError>(())
//! ```

pub(crate) mod director;
mod error;
mod files;
mod groups;
mod lead;
mod memory;
mod mixer;
#[cfg(feature = "music")]
mod modules;
mod play;
mod playbacks;
pub(crate) mod settings;
mod sounds;
mod space;
mod storage;
mod time;
mod voices;

use core::ops::{Deref, DerefMut};

pub use error::EngineError;
pub use groups::{Group, Meter};
pub use mixer::Mixer;
pub use play::{Play, Playable};
pub use settings::Settings;
pub use sounds::SoundId;
pub use time::Time;
pub use voices::Target;

use crate::Format;
#[doc(no_inline)]
pub use crate::acoustics::{Angle, Cone, Door, DoorId, Material, Point, Range, Room, Wall, World};
use crate::mixer::control::order::{Change, Order};
#[doc(hidden)]
pub use crate::mixer::governor::Estimates;
pub use crate::mixer::render::effect::{Effect, EffectContext};
use crate::mixer::{Controller, check_rate};
#[doc(no_inline)]
pub use crate::mixer::{Ending, Event, Gain, Pan, Pitch, Quality, Status, VoiceId};
use crate::reverb::ReverbTimes;
pub use crate::signal::Resample;
use crate::sync::Ordering::Relaxed;
use director::Director;
use groups::GroupState;
use lead::Lead;
use memory::{InBlock, Owner};
use playbacks::Playbacks;
use storage::Storage;

/// The game's handle on its sound. No call waits for the [`Mixer`].
///
/// Call [`update`](Self::update) once a video frame. A change to a sound or group is heard in the next
/// fill, and one to the world within two.
pub struct Engine {
    state: InBlock<State>,
}

pub(crate) struct State {
    pub control: Controller,
    pub director: &'static mut Director,
    playbacks: Playbacks,
    storage: Storage,
    /// Whether something in the storage waits to be freed.
    has_unwanted: bool,
    /// Those up to `group_count` have been added.
    groups: &'static mut [GroupState],
    group_count: usize,
    /// What the buses were last told, and the room's RT60 as it was then.
    bus_times: ReverbTimes,
    room_ms: Option<u32>,
    /// The frame that changes are for, unless they are live.
    when: Option<u64>,
    lead: Lead,
    /// The mixer's frame when streams and storage were last seen to.
    updated_at: u64,
}

impl State {
    /// Sees to storage, streams and buses.
    #[inline(never)] // So that its stack is free again for the tracer.
    fn catch_up(&mut self, now: u64) {
        if core::mem::replace(&mut self.updated_at, now) != now {
            self.tidy();
            self.refill_streams();
        }
        self.tune_buses();
    }

    /// In the output's frames, cut to a `u32`: about a day at 48 kHz.
    fn frames(&self, time: Time) -> u32 {
        u32::try_from(time.to_frames(self.control.shared.format().rate_hz)).unwrap_or(u32::MAX)
    }

    fn order(&mut self, order: Order) -> Result<(), EngineError> {
        // A change to a sound that has yet to start waits with it, unless it is a stop.
        if self.when.is_some()
            || matches!(order, Order::Voice(_, change) if !matches!(change, Change::Stop { .. }))
        {
            self.check_room_to_wait()?;
        }
        Ok(self.control.order(self.when, order)?)
    }

    /// What may wait in the queue never takes its last place, so a stop or a reset can always clear it.
    fn check_room_to_wait(&self) -> Result<(), EngineError> {
        Ok(self.control.check_room(None, 2)?)
    }
}

impl Engine {
    /// An engine on the heap, and its mixer: 32 voices, 96 virtual ones, 32 groups and 1,024 loaded
    /// sounds, in 2.5 MB. [`Settings`] gives other sizes, and needs no heap.
    #[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
    pub fn new(format: Format) -> Result<(Self, Mixer), EngineError> {
        let roomy = <Settings>::new(format).virtual_voices(96).spatial_sounds(192).updates(2048);
        roomy.groups(32).sounds(1024).commands(1024).plugin_bytes(4096, 512).build()
    }

    pub(crate) fn from_static(state: &'static mut State) -> Self {
        Self { state: InBlock::new(state, Owner::default()) }
    }

    /// For the [`Player`](crate::scene::Player), which lends out the controller and the director.
    pub(crate) fn state(&self) -> &State {
        &self.state
    }

    pub(crate) fn state_mut(&mut self) -> &mut State {
        &mut self.state
    }

    /// Starts again at frame 0, for a mixer that has been [reset](crate::mixer::PsdMixer::reset).
    pub(crate) fn rewind(&mut self) {
        let state = &mut *self.state;
        state.director.reset(state.control.shared.machine());
        (state.bus_times, state.room_ms, state.updated_at) = (ReverbTimes::DEFAULT, None, 0);
    }

    /// Traces moving sounds a little ahead of the mixer, refills streams, and frees what was unloaded.
    pub fn update(&mut self) {
        let horizon = self.horizon();
        // A full queue only means that the rest waits for the next update.
        let _full = self.update_until(horizon);
    }

    /// The frame that [`update`](Self::update) would plan up to. It times the calls to it, so call it
    /// once in the game's loop.
    pub fn horizon(&mut self) -> u64 {
        let (now, frame_bytes) = (self.now(), self.format().frame_bytes() as u32);
        let State { lead, control, director, .. } = &mut *self.state;
        lead.measure(now, control.shared.fill_bytes.load(Relaxed) / frame_bytes);
        director.set_least_lead(lead.least());
        now + u64::from(lead.frames())
    }

    /// An [`update`](Self::update) that plans only the blocks that end by `frame`. A score uses it to
    /// tell the world its changes in order of time. If the queue fills, call it again after a fill.
    ///
    /// It goes no more than 2²⁰ frames past the mixer: what is planned cannot be changed, even by a reset.
    pub fn update_until(&mut self, frame: u64) -> Result<(), EngineError> {
        let (now, state) = (self.now(), &mut *self.state);
        let frame = frame.min(now + (1 << 20));
        state.catch_up(now);
        Ok(state.director.advance(&mut state.control, frame)?)
    }

    /// Plans this far ahead of the mixer, from a block to 8,192 frames, so that a change to the world
    /// is heard that much later. With `None`, the default, it is two fills, or more if updates are
    /// further apart than fills. Until the first fill it is 2,048 frames, so set it if fills are longer.
    pub fn set_lead(&mut self, lead: Option<Time>) {
        self.state.lead.chosen = lead.map(|lead| self.state.frames(lead));
    }

    /// The first frame that has not been mixed. It never goes back.
    pub fn now(&self) -> u64 {
        self.state.control.now()
    }

    /// The first frame that has not been planned.
    pub fn planned_until(&self) -> u64 {
        self.state.director.frame()
    }

    /// Has what is done through the result happen at exactly `frame`, in whatever order it is sent.
    ///
    /// Moves, and the starts of sounds with plugins, happen no sooner than
    /// [`planned_until`](Self::planned_until). Tell each thing its moves in order of time.
    pub fn at(&mut self, frame: u64) -> At<'_> {
        At { outer: self.state.when.replace(frame), engine: self }
    }

    /// What the mixer writes.
    pub fn format(&self) -> Format {
        self.state.control.shared.format()
    }

    /// Changes the output from the next fill on. Sounds, fades and moves go on at their own pitch
    /// and pace.
    pub fn set_format(&mut self, format: Format) -> Result<(), EngineError> {
        check_rate(format.rate_hz)?;
        self.state.control.shared.set_format(format);
        Ok(())
    }

    /// Ends every sound and tail, cancels all that waits, resumes every group, empties the world and
    /// clears the counts. What is loaded stays, and so do the groups and their gains.
    pub fn reset(&mut self) -> Result<(), EngineError> {
        self.reset_sparing(None)
    }

    /// The same, for a change of level: the sounds in `spared` play on.
    pub fn reset_except(&mut self, spared: Group) -> Result<(), EngineError> {
        self.state.group(spared)?;
        self.reset_sparing(Some(spared))
    }

    fn reset_sparing(&mut self, spared: Option<Group>) -> Result<(), EngineError> {
        self.state.control.order(None, Order::Reset(spared.map(|group| group.0)))?;
        self.state.director.clear_world();
        self.state.director.forget_lag();
        self.state.room_ms = None;
        Ok(())
    }

    /// Cuts all sound, with no fade. The rest of the block is silent, whatever starts in it.
    pub fn halt(&mut self) -> Result<(), EngineError> {
        self.state.order(Order::Halt)
    }

    /// The limiter lowers the level at once when the mix would clip. It starts off.
    pub fn set_limiter(&mut self, is_on: bool) -> Result<(), EngineError> {
        self.state.order(Order::Limiter(is_on))
    }

    /// Mixes no more than this many voices, and steals any beyond them.
    pub fn set_voice_limit(&mut self, voices: usize) -> Result<(), EngineError> {
        self.state.order(Order::VoiceLimit(voices))
    }

    /// Mixes at no better than this, to leave the game more time.
    pub fn set_quality(&mut self, best: Quality) -> Result<(), EngineError> {
        self.state.order(Order::Quality(best))
    }

    /// The mixer's counts.
    pub fn status(&self) -> Status {
        self.state.control.status()
    }

    /// How many times less often than usual moving sounds are now traced, and for how many blocks that
    /// has been over 1 since the last reset. It is when the main loop cannot keep up.
    pub fn tracing_lag(&self) -> (u32, u32) {
        (self.state.director.stride(), self.state.director.blocks_behind())
    }

    /// The oldest unread event. Nothing depends on reading them: [`is_playing`](Self::is_playing) is
    /// right even if they overflow.
    pub fn next_event(&mut self) -> Option<Event> {
        self.state.control.next_event()
    }
}

/// An [`Engine`] whose changes are for one frame: see [`Engine::at`].
pub struct At<'e> {
    engine: &'e mut Engine,
    outer: Option<u64>,
}

impl Deref for At<'_> {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        self.engine
    }
}

impl DerefMut for At<'_> {
    fn deref_mut(&mut self) -> &mut Engine {
        self.engine
    }
}

impl Drop for At<'_> {
    fn drop(&mut self) {
        self.engine.state.when = self.outer;
    }
}
