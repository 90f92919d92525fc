//! [`PsdMixer`], which fills buffers in an interrupt, and the [`Controller`] that commands it.
//!
//! ```
//! use sb16::mixer::{Play, PsdMixer, Queues};
//! use sb16::{Channels, sound::Sound};
//!
//! let mixer = PsdMixer::<256>::new_in(Box::leak(Box::new_uninit()));
//! let mut control = mixer.connect(Box::leak(Box::new(<Queues>::new())));
//!
//! // The main loop: the right side follows the left by two frames.
//! let sound = Sound::from_i16(&[1, 2, 3], 44_100, Channels::Mono);
//! control.play(Play::new(sound).psd(2))?;
//!
//! // The interrupt handler or audio callback.
//! let mut frames = [[0_i16; 2]; 6];
//! mixer.fill_i16(frames.as_flattened_mut());
//! assert_eq!(frames, [[1, 0], [2, 0], [3, 1], [0, 2], [0, 3], [0, 0]]);
//! # Ok::<(), sb16::mixer::MixerError>(())
//! ```
//!
//! # Time
//!
//! Time is the number of frames mixed. The mixer works a block of [`BLOCK_FRAMES`] at a time and
//! keeps what a buffer has no room for, so its output depends only on the commands and their
//! frames: not on the CPU path, and not on the size of the buffers.

mod control;
mod director;
mod engine;
mod governor;
mod outputs;
mod quality;
mod search;
mod voice;

use core::mem::MaybeUninit;

pub use control::command::{Command, VoiceId};
pub use control::error::MixerError;
pub use control::event::{Ending, Event};
pub use control::feed::{Feed, Feeder};
pub use control::link::Queues;
pub use control::play::Play;
pub use control::{Controller, Status};
pub use director::{Director, Seat};
pub use quality::{Quality, Shed};

use crate::reverb::{Buses, ReverbTimes};
use crate::signal::{BLOCK_FRAMES, Loops, widen};
#[doc(no_inline)]
pub use crate::signal::{Gain, Pan, Pitch};
use crate::slot::Slot;
use crate::spatial::{Home, Machine, PluginMemory};
use crate::{Bits, Format};
use engine::Engine;
use engine::master::Master;
use governor::capacity::Load;
use outputs::Sums;
use voice::memory::VoiceMemory;

/// The sample rates that the mixer takes, for sounds and for its output.
pub const RATES_HZ: core::ops::RangeInclusive<u32> = 1_000..=768_000;

/// Mixes up to `VOICES` sounds, each with a Phase Shift Delay of up to `PSDMAX` - 1 frames.
///
/// `PSDMAX` must be a power of two:
///
/// ```compile_fail
/// static MIXER: sb16::mixer::PsdMixer<200> = sb16::mixer::PsdMixer::new();
/// ```
///
/// A voice takes about 2 x `PSDMAX` + 4,000 bytes, so `PsdMixer<16384>` takes over a megabyte.
/// Put it in a `static` with [`new`](Self::new), or anywhere else with [`new_in`](Self::new_in).
pub struct PsdMixer<const PSDMAX: usize, const VOICES: usize = 32> {
    memory: [VoiceMemory<PSDMAX>; VOICES],
    engine: Engine<VOICES>,
    /// The last block, of which the engine's `spare_bytes` have not been handed out.
    spare: [u8; 4 * BLOCK_FRAMES],
}

impl<const PSDMAX: usize, const VOICES: usize> PsdMixer<PSDMAX, VOICES> {
    const VALID: () = {
        assert!(PSDMAX.is_power_of_two(), "PSDMAX must be a power of two");
        assert!(VOICES > 0, "a mixer needs a voice");
    };

    /// A silent mixer for [`Format::CD`]. It is all zeros, so a `static` adds nothing to the file.
    pub const fn new() -> Self {
        let () = Self::VALID;
        Self { memory: [VoiceMemory::EMPTY; VOICES], engine: Engine::new(), spare: [0; _] }
    }

    /// Builds a mixer in `place`, without its delay lines passing over the stack.
    #[allow(unsafe_code)]
    pub fn new_in(place: &mut MaybeUninit<Self>) -> &mut Self {
        let () = Self::VALID;
        let mixer = place.as_mut_ptr();
        // SAFETY: all fields are written, and `memory` holds only integers and slots, which may be zero.
        unsafe {
            (&raw mut (*mixer).memory).write_bytes(0, 1);
            (&raw mut (*mixer).engine).write(const { Engine::new() });
            (&raw mut (*mixer).spare).write_bytes(0, 1);
            place.assume_init_mut()
        }
    }

    /// Resets the mixer and joins it to the main loop. An earlier controller is no longer heard.
    pub fn connect<const N: usize, const PLACINGS: usize>(
        &mut self,
        queues: &'static mut Queues<N, PLACINGS>,
    ) -> Controller {
        let (link, controller) = queues.split(PSDMAX);
        self.engine.link = Slot::Full(link);
        self.reset();
        controller
    }

    /// Resets the mixer, and gives each voice an equal share of `memory` for its plugins. Those that
    /// ship need 256 bytes a voice.
    pub fn set_plugin_memory(&mut self, memory: PluginMemory) {
        self.reset();
        Home::furnish(self.memory.iter_mut().map(|voice| &mut voice.chain), memory);
    }

    /// Resets the mixer, and gives it reverb buses. Without them, sends are not heard.
    pub fn set_buses(&mut self, buses: &'static mut Buses) {
        self.engine.reverb = Slot::Full((buses, ReverbTimes::default()));
        self.reset();
    }

    /// What plugins are told that they run on.
    pub fn machine(&self) -> Machine {
        self.engine.settings.get().copied().unwrap_or_default().machine
    }

    /// Returns to frame 0 with no voices, tails, commands or counts, and all that commands set as
    /// new. The format, the loops and what it knows of the machine's speed stay. No events are sent.
    pub fn reset(&mut self) {
        let rate_hz = self.format().rate_hz;
        let engine = &mut self.engine;
        engine.voices.reset();
        engine.sums.iter_mut().for_each(Sums::clear);
        if let Some((buses, times)) = engine.reverb.get_mut() {
            *times = ReverbTimes::default();
            buses.reset();
            buses.configure(*times, rate_hz);
        }
        engine.settings.get_or_default();
        engine.master = Slot::Full(Master::default());
        engine.governor.reset();
        (engine.frame, engine.spare_bytes) = (0, 0);
        if let Some(link) = engine.link.get_mut() {
            link.reset();
        }
    }

    /// What [`fill`](Self::fill) writes.
    pub fn format(&self) -> Format {
        self.engine.settings.get().map_or(Format::CD, |settings| settings.machine.format)
    }

    /// Changes the output from the next block on, and drops what was left of the last one. Voices
    /// play on at their own pitch.
    pub fn set_format(&mut self, format: Format) -> Result<(), MixerError> {
        if !RATES_HZ.contains(&format.rate_hz) {
            return Err(MixerError::Rate { rate_hz: format.rate_hz });
        }
        if format != self.format() {
            self.engine.settings.get_or_default().set_format(format);
            self.engine.voices.retune(format.rate_hz);
            self.engine.spare_bytes = 0;
            if let Some((buses, times)) = self.engine.reverb.get_mut() {
                buses.configure(*times, format.rate_hz);
            }
        }
        Ok(())
    }

    /// Chooses the inner loops, in place of [`Loops::detect`]. All give the same bits.
    pub fn set_loops(&mut self, loops: Loops) {
        self.engine.settings.get_or_default().set_loops(loops);
        self.engine.governor.forget_capacity();
    }

    /// Writes the next bytes of the output. Never allocates, blocks or uses floats.
    #[inline(never)] // `sb16 bench` finds it by name.
    pub fn fill(&mut self, out: &mut [u8]) {
        let is_one_block =
            self.engine.settings.get().is_some_and(|settings| out.len() == settings.block_bytes);
        if is_one_block && self.engine.spare_bytes == 0 {
            self.engine.mix_block(&mut self.memory, out);
        } else {
            self.fill_in_pieces(out);
        }
    }

    /// [`fill`](Self::fill) for a callback or DAC that takes interleaved 16-bit samples. Those of an
    /// 8-bit format are widened.
    pub fn fill_i16(&mut self, out: &mut [i16]) {
        match self.format().bits {
            Bits::Sixteen => {
                self.fill(bytemuck::cast_slice_mut(out));
                out.iter_mut().for_each(|sample| *sample = i16::from_le(*sample));
            }
            Bits::Eight => out.fill_with(|| {
                let mut byte = [0];
                self.fill(&mut byte);
                widen(byte[0])
            }),
        }
    }

    /// A block that the buffer has no room for goes through `spare`.
    #[inline(never)]
    fn fill_in_pieces(&mut self, mut out: &mut [u8]) {
        let block_bytes = self.engine.settings.get_or_default().block_bytes;
        while !out.is_empty() {
            if self.engine.spare_bytes == 0 {
                if let Some(block) = out.split_off_mut(..block_bytes) {
                    self.engine.mix_block(&mut self.memory, block);
                    continue;
                }
                self.engine.mix_block(&mut self.memory, &mut self.spare[..block_bytes]);
                self.engine.spare_bytes = block_bytes;
            }
            let written = self.engine.spare_bytes.min(out.len());
            let spare = &self.spare[block_bytes - self.engine.spare_bytes..];
            out[..written].copy_from_slice(&spare[..written]);
            self.engine.spare_bytes -= written;
            out = &mut out[written..];
        }
    }

    /// Says that the last fill took `busy`, and that its frames last `available`, in any one unit.
    ///
    /// From this the mixer learns the machine's speed. Whenever the coming work would take over 80%
    /// of the processor, it [sheds](Shed) the least audible, and it takes that back when there is
    /// room. A mixer that is never told its load never sheds.
    ///
    /// Fill whole blocks, best one at a time. It takes three reports on a mix of a dozen
    /// voices to learn the speed, so mix a few such blocks unheard before the first real one, and a
    /// few of spatial voices.
    #[inline(never)] // `sb16 bench` finds it by name.
    pub fn report_load(&mut self, busy: u32, available: u32) {
        let load = Load { busy, available };
        if self.engine.governor.heeds(load) {
            self.engine.govern(&mut self.memory, Some(load));
        }
    }

    /// The best quality at which this machine could mix `voices` moving sounds in a room at
    /// `rate_hz` and shed nothing, going by the [loads reported](Self::report_load) so far.
    pub fn affordable_quality(&self, voices: u32, rate_hz: u32) -> Option<Quality> {
        let loops = self.engine.settings.get().copied().unwrap_or_default().loops;
        self.engine.governor.affordable(voices, rate_hz, loops.effort())
    }
}

impl<const PSDMAX: usize, const VOICES: usize> Default for PsdMixer<PSDMAX, VOICES> {
    fn default() -> Self {
        Self::new()
    }
}
