//! The interrupt's handle.

use super::memory::InBlock;
use crate::Format;
use crate::mixer::control::status::SharedStatus;
use crate::mixer::governor::Estimates;
use crate::mixer::render::Renderer;
use crate::mixer::voice::memory::VoiceMemory;
use crate::mixer::{PsdMixer, Quality, convert};
use crate::signal::Loops;
use crate::sync::Ordering::Relaxed;

/// An [`Engine`](super::Engine)'s [`PsdMixer`], for the interrupt handler or audio callback.
///
/// It never allocates, blocks or panics, and shares only lock-free queues with the engine.
pub struct Mixer(pub(super) InBlock<MixerState>);

pub(super) struct MixerState {
    mixer: &'static mut dyn AnyMixer,
    pub status: &'static SharedStatus,
    /// What `status` had at the last fill.
    packed_format: u32,
    fill_bytes: usize,
}

impl MixerState {
    pub fn new(mixer: &'static mut dyn AnyMixer, status: &'static SharedStatus) -> Self {
        Self { mixer, status, packed_format: status.packed_format(), fill_bytes: 0 }
    }

    pub fn renderer(&mut self) -> &mut Renderer {
        self.mixer.parts().0
    }

    /// Takes up a new format, and tells the engine how long fills are.
    #[inline(never)]
    fn catch_up(&mut self, bytes_of: impl FnOnce(Format) -> usize) -> Format {
        self.packed_format = self.status.packed_format();
        let format = SharedStatus::unpack(self.packed_format);
        self.mixer.adopt_format(format);
        self.fill_bytes = bytes_of(format).max(self.fill_bytes - self.fill_bytes.div_ceil(8));
        self.status.fill_bytes.store(self.fill_bytes.min(1 << 20) as u32, Relaxed);
        format
    }
}

impl Mixer {
    /// Writes the next bytes of the output, in the engine's [format](super::Engine::format).
    #[inline(never)] // `sb16 bench` finds it by name.
    pub fn fill(&mut self, out: &mut [u8]) {
        let state = &mut *self.0;
        if out.len() != state.fill_bytes || state.status.packed_format() != state.packed_format {
            state.catch_up(|_| out.len());
        }
        state.mixer.fill(out);
    }

    /// The same for a callback or DAC that takes interleaved 16-bit samples.
    pub fn fill_i16(&mut self, out: &mut [i16]) {
        let format = self.0.catch_up(|format| out.len() * usize::from(format.bits.count() / 8));
        convert::fill_i16(format.bits, out, |bytes| self.0.mixer.fill(bytes));
    }

    /// The same for a desktop's callback, in which full scale is 1. Only this last step uses floats.
    pub fn fill_f32(&mut self, out: &mut [f32]) {
        let format = self.0.catch_up(|format| out.len() * usize::from(format.bits.count() / 8));
        convert::fill_f32(format.bits, out, |bytes| self.0.mixer.fill(bytes));
    }

    /// What the next fill writes.
    pub fn format(&self) -> Format {
        self.0.status.format()
    }

    /// See [`PsdMixer::set_loops`].
    pub fn set_loops(&mut self, loops: Loops) {
        self.0.renderer().set_loops(loops);
    }

    /// Lets it shed work when it is short of time: see [`PsdMixer::report_load`].
    #[inline]
    pub fn report_load(&mut self, busy: u32, available: u32) {
        self.0.mixer.report_load(busy, available);
    }

    /// See [`PsdMixer::affordable_quality`].
    pub fn affordable_quality(&self, voices: u32, rate_hz: u32) -> Option<Quality> {
        self.0.mixer.affordable_quality(voices, rate_hz)
    }

    /// Whether this machine could mix just `play`, less any plugins, at `rate_hz`, going by the loads
    /// reported so far. `engine` has its sound.
    pub fn can_hold(&mut self, engine: &super::Engine, play: &super::Play, rate_hz: u32) -> bool {
        let renderer = self.0.renderer();
        let costs = renderer.output.get_or_default().loops.costs();
        engine
            .state
            .resolve(play)
            .is_ok_and(|play| renderer.governor.can_hold(&play, rate_hz, costs))
    }

    #[doc(hidden)]
    pub fn estimates(&mut self, room_voices: u32) -> Estimates {
        let (renderer, memory) = self.0.mixer.parts();
        renderer.estimates(memory, room_voices).unwrap_or_default()
    }
}

/// A [`PsdMixer`] of any size, so that a game never has to name one.
pub(super) trait AnyMixer: Send {
    fn fill(&mut self, out: &mut [u8]);
    fn adopt_format(&mut self, format: Format);
    fn parts(&mut self) -> (&mut Renderer, VoiceMemory<'_>);
    fn report_load(&mut self, busy: u32, available: u32);
    fn affordable_quality(&self, voices: u32, rate_hz: u32) -> Option<Quality>;
}

impl<const PSDMAX: usize, const VOICES: usize, const SPATIAL: usize> AnyMixer
    for PsdMixer<PSDMAX, VOICES, SPATIAL>
{
    fn fill(&mut self, out: &mut [u8]) {
        Self::fill(self, out);
    }

    fn adopt_format(&mut self, format: Format) {
        Self::adopt_format(self, format);
    }

    fn parts(&mut self) -> (&mut Renderer, VoiceMemory<'_>) {
        (&mut self.renderer, self.voices.memory())
    }

    fn report_load(&mut self, busy: u32, available: u32) {
        Self::report_load(self, busy, available);
    }

    fn affordable_quality(&self, voices: u32, rate_hz: u32) -> Option<Quality> {
        Self::affordable_quality(self, voices, rate_hz)
    }
}
