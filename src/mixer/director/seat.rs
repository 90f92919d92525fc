//! One sound that a director follows.

use heapless::spsc::Producer;

use super::BLOCK;
use crate::mixer::command::Change;
use crate::mixer::link::Placing;
use crate::mixer::{MixerError, Play, VoiceId};
use crate::spatial::{
    Emitter, Home, Machine, Memory, OutOfMemory, Outlook, Params, Plugins, Point, Situation,
    SourceDataOverride, Track, World,
};

/// Room for a [`Director`](super::Director) to follow one sound.
pub struct Seat(pub(super) Home<Source>);

impl Seat {
    /// All zeros, so a `static` adds nothing to the file.
    pub const EMPTY: Self = Self(Home::EMPTY);
}

pub(super) struct Source {
    pub voice: VoiceId,
    /// The block that the sound starts in.
    first_block: u64,
    /// The last frame that its override ran for.
    planned: Option<u64>,
    /// The voice's own settings, which the override starts from each time.
    settings: Params,
    emitter: Emitter,
    source_override: Option<&'static mut dyn SourceDataOverride>,
    is_external_send: bool,
    is_due: bool,
    jumped: bool,
}

impl Source {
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
            first_block: frame / BLOCK * BLOCK,
            planned: None,
            settings: Params { gain, pan, pitch, psd: psd.unwrap_or(0), ..Params::default() },
            emitter,
            source_override: factory.map(|factory| (factory.make)(memory, machine)).transpose()?,
            is_external_send: factory.is_some_and(|factory| factory.is_external_send()),
            is_due: true,
            jumped: false,
        })
    }

    pub fn move_to(&mut self, to: Point, frame: u64, frames: u64) {
        self.emitter.track.get_or_insert_with(|| Track::new(to)).move_to(to, frame, frames);
        self.jumped |= frames == 0;
        self.is_due = true;
    }

    /// Whether `change` is to one of the settings.
    pub fn change(&mut self, change: Change) -> bool {
        match change {
            Change::Gain(gain) => self.settings.gain = gain,
            Change::Pan(pan) => self.settings.pan = pan,
            Change::Pitch(pitch) => self.settings.pitch = pitch,
            Change::Psd(frames) => self.settings.psd = frames,
            Change::Stop | Change::Pause | Change::Resume => return false,
        }
        self.is_due = true;
        true
    }

    /// A new sound needs parameters for both ends of `block`; after that, only for the far end.
    #[inline]
    pub fn next_frame_to_plan(&self, block: u64, world_changed: bool) -> Option<u64> {
        match self.planned {
            None => (self.first_block <= block).then_some(block),
            Some(planned) => {
                let is_wanted = self.is_due || world_changed;
                (is_wanted && planned <= block).then_some(block + BLOCK)
            }
        }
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
        let jumped = (self.jumped || listener_jumped) && block != self.first_block;
        let mut params = Params { jumped, ..self.settings };
        let situation = Situation { world, emitter: &self.emitter, frame, machine };
        let outlook = match &mut self.source_override {
            Some(plugin) if self.is_external_send => plugin.apply(&situation, &mut params.clone()),
            Some(plugin) => plugin.apply(&situation, &mut params),
            None => Outlook::Steady,
        };
        self.is_due = outlook == Outlook::Changing;
        (self.planned, self.jumped) = (Some(frame), false);
        queue
            .enqueue(Placing { frame: block, voice: self.voice, params })
            .map_err(|_| MixerError::QueueFull)
    }
}
