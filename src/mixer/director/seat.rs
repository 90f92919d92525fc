//! One sound that a director follows.

use heapless::spsc::Producer;

use super::BLOCK;
use crate::mixer::control::command::Change;
use crate::mixer::control::link::Placing;
use crate::mixer::{Gain, MixerError, Pan, Pitch, Play, VoiceId};
use crate::spatial::{
    Emitter, Home, Machine, Memory, OutOfMemory, Outlook, Params, Plugins, Point, Situation,
    SourceDataOverride, Track, World,
};

/// Room for a [`Director`](super::Director) to follow one sound.
pub struct Seat(pub(super) Home<Follower>);

impl Seat {
    /// All zeros, so a `static` adds nothing to the file.
    pub const EMPTY: Self = Self(Home::EMPTY);
}

/// The block that is being planned.
pub(super) struct Step {
    /// Its first frame.
    pub block: u64,
    /// Moving sounds are planned up to the next multiple of this many blocks, a power of two.
    pub stride: u32,
    pub world_changed: bool,
    pub listener_jumped: bool,
    pub listener_rests_from: u64,
}

/// The voice's own settings, which the override starts from each time.
#[derive(Clone, Copy)]
struct Settings {
    gain: Gain,
    pan: Pan,
    pitch: Pitch,
    psd: usize,
}

impl Settings {
    fn with(self, change: Change) -> Option<Self> {
        match change {
            Change::Gain(gain) => Some(Self { gain, ..self }),
            Change::Pan(pan) => Some(Self { pan, ..self }),
            Change::Pitch(pitch) => Some(Self { pitch, ..self }),
            Change::Psd(psd) => Some(Self { psd, ..self }),
            Change::Stop | Change::Pause | Change::Resume => None,
        }
    }
}

pub(super) struct Follower {
    pub voice: VoiceId,
    started: u64,
    /// The last frame that its override ran for, and the last block that was planned to its end.
    planned: Option<u64>,
    done_with: Option<u64>,
    settings: Settings,
    /// What they become after the block that is planned next.
    next_settings: Option<Settings>,
    emitter: Emitter,
    source_override: Option<&'static mut dyn SourceDataOverride>,
    is_external_send: bool,
    /// Whether it has been told something, and whether its override wants to run anyway.
    is_changed: bool,
    is_moving: bool,
    jumped: bool,
}

impl Follower {
    pub fn new(
        voice: VoiceId,
        frame: u64,
        play: &Play,
        plugins: &Plugins,
        emitter: Emitter,
        memory: &mut Memory<'static>,
        machine: &Machine,
    ) -> Result<Self, OutOfMemory> {
        let (Play { gain, pan, pitch, psd, .. }, factory) = (*play, plugins.source_override);
        Ok(Self {
            voice,
            started: frame,
            planned: None,
            done_with: None,
            settings: Settings { gain, pan, pitch, psd: psd.unwrap_or(0) },
            next_settings: None,
            emitter,
            source_override: factory.map(|factory| (factory.make)(memory, machine)).transpose()?,
            is_external_send: factory.is_some_and(|factory| factory.is_external_send()),
            is_changed: true,
            is_moving: false,
            jumped: false,
        })
    }

    pub fn move_to(&mut self, to: Point, frame: u64, frames: u64) {
        self.emitter.track.get_or_insert_with(|| Track::new(to)).move_to(to, frame, frames);
        self.jumped |= frames == 0;
        self.is_changed = true;
    }

    /// Whether `change` is to one of the settings. Those slide across a whole block, so one that
    /// comes in mid-`block` waits for the next.
    pub fn change(&mut self, change: Change, frame: u64, block: u64) -> bool {
        let Some(next) = self.next_settings.unwrap_or(self.settings).with(change) else {
            return false;
        };
        self.next_settings = Some(next);
        if frame <= block.max(self.started) {
            self.settle();
        }
        true
    }

    /// Lets the changes that were waiting act.
    #[inline]
    pub fn settle(&mut self) {
        if let Some(settings) = self.next_settings.take() {
            (self.settings, self.is_changed) = (settings, true);
        }
    }

    /// A new sound needs parameters for both ends of `block`; after that, only for the far end.
    #[inline]
    pub fn next_frame_to_plan(&self, step: &Step) -> Option<u64> {
        let Some(planned) = self.planned else {
            return (self.started < step.block + BLOCK).then_some(step.block);
        };
        let is_moving = self.is_moving || step.listener_rests_from > planned;
        let is_wanted =
            self.is_changed || step.world_changed || (is_moving && planned <= step.block);
        (is_wanted && self.done_with != Some(step.block)).then(|| {
            // A jump cross-fades within one block.
            let stride = if self.jumped || step.listener_jumped { 1 } else { step.stride };
            (step.block | (u64::from(stride) * BLOCK - 1)) + 1
        })
    }

    /// Runs the override for `frame`, and queues the result for `block`.
    #[inline]
    pub fn plan(
        &mut self,
        (world, machine, listener_jumped): (&World, &Machine, bool),
        frame: u64,
        block: u64,
        queue: &mut Producer<'static, Placing>,
    ) -> Result<(), MixerError> {
        if !queue.ready() {
            return Err(MixerError::QueueFull);
        }
        let jumped = (self.jumped || listener_jumped) && block > self.started;
        let Settings { gain, pan, pitch, psd } = self.settings;
        let mut params = Params { jumped, gain, pan, pitch, psd, ..Params::default() };
        let situation = Situation { world, emitter: &self.emitter, frame, machine };
        let outlook = match &mut self.source_override {
            Some(plugin) if self.is_external_send => plugin.apply(&situation, &mut params.clone()),
            Some(plugin) => plugin.apply(&situation, &mut params),
            None => Outlook::Steady,
        };
        (self.is_changed, self.is_moving) = (false, outlook == Outlook::Changing);
        (self.planned, self.jumped) = (Some(frame), false);
        self.done_with = (frame > block).then_some(block);
        let blocks = ((frame - block) / BLOCK).max(1) as u32;
        queue
            .enqueue(Placing { frame: block, blocks, voice: self.voice, params })
            .map_err(|_| MixerError::QueueFull)
    }
}
