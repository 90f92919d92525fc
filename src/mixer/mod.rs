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
//! mixer.fill(bytemuck::cast_slice_mut(&mut frames));
//! assert_eq!(frames, [[1, 0], [2, 0], [3, 1], [0, 2], [0, 3], [0, 0]]);
//! # Ok::<(), sb16::mixer::MixerError>(())
//! ```
//!
//! # Time
//!
//! Time is the number of frames mixed. The mixer works a block of [`BLOCK_FRAMES`] at a time and
//! keeps what a buffer has no room for, so its output depends only on the commands and their
//! frames: not on the CPU path, and not on the size of the buffers.

mod chain;
mod command;
mod controller;
mod delay;
mod desk;
mod director;
mod link;
mod master;
mod memory;
mod output;
mod play;
mod reader;
mod source;
mod voice;
mod voices;

pub use command::{Command, Ending, Event, MixerError, VoiceId};
pub use controller::{Controller, Status};
pub use director::{Director, Seat};
pub use link::Queues;
pub use play::Play;

use crate::Format;
use crate::reverb::{Buses, ReverbTimes};
use crate::signal::{BLOCK_FRAMES, Loops};
pub use crate::signal::{Gain, Pan, Pitch};
use crate::slot::Slot;
use crate::spatial::{Home, Machine, PluginMemory};
use command::Order;
use desk::{Desk, Sums, Work};
use link::Link;
use master::Master;
use memory::VoiceMemory;
use voices::Voices;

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
/// A voice takes about 2 x `PSDMAX` + 3,300 bytes, so `PsdMixer<16384>` takes over a megabyte.
/// Put it in a `static` with [`new`](Self::new), or anywhere else with [`new_in`](Self::new_in).
pub struct PsdMixer<const PSDMAX: usize, const VOICES: usize = 32> {
    memory: [VoiceMemory<PSDMAX>; VOICES],
    engine: Engine<VOICES>,
}

/// All of a mixer but its delay lines.
struct Engine<const VOICES: usize> {
    voices: Voices<VOICES>,
    /// For the even blocks and the odd. A stolen voice fades into the next block.
    sums: [Sums; 2],
    work: Work,
    reverb: Slot<(&'static mut Buses, ReverbTimes)>,
    settings: Slot<Settings>,
    master: Slot<Master>,
    link: Slot<Link>,
    /// The first frame of the next block.
    frame: u64,
    /// The last block, of which the final `spare_bytes` have not been handed out.
    spare: [u8; 4 * BLOCK_FRAMES],
    spare_bytes: usize,
}

#[derive(Clone, Copy)]
struct Settings {
    format: Format,
    loops: Loops,
}

impl Settings {
    fn machine(self) -> Machine {
        Machine { format: self.format, cpu: self.loops.path() }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { format: Format::CD, loops: Loops::detect() }
    }
}

impl<const PSDMAX: usize, const VOICES: usize> PsdMixer<PSDMAX, VOICES> {
    const VALID: () = {
        assert!(PSDMAX.is_power_of_two(), "PSDMAX must be a power of two");
        assert!(VOICES > 0, "a mixer needs a voice");
    };

    /// A silent mixer for [`Format::CD`]. It is all zeros, so a `static` adds nothing to the file.
    pub const fn new() -> Self {
        let () = Self::VALID;
        Self { memory: [VoiceMemory::EMPTY; VOICES], engine: Engine::new() }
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
        self.engine.settings.get().copied().unwrap_or_default().machine()
    }

    /// Returns to frame 0 with no voices, tails, commands or counts, and all that commands set as
    /// new. The format and the loops stay. No events are sent.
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
        engine.master = Slot::Empty;
        (engine.frame, engine.spare_bytes) = (0, 0);
        if let Some(link) = engine.link.get_mut() {
            link.reset();
        }
    }

    /// What [`fill`](Self::fill) writes.
    pub fn format(&self) -> Format {
        self.engine.settings.get().map_or(Format::CD, |settings| settings.format)
    }

    /// Changes the output from the next block on, and drops what was left of the last one. Voices
    /// play on at their own pitch.
    pub fn set_format(&mut self, format: Format) -> Result<(), MixerError> {
        if !RATES_HZ.contains(&format.rate_hz) {
            return Err(MixerError::Rate { rate_hz: format.rate_hz });
        }
        if format != self.format() {
            self.engine.settings.get_or_default().format = format;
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
        self.engine.settings.get_or_default().loops = loops;
    }

    /// Writes the next bytes of the output. Never allocates, blocks or uses floats.
    #[inline(never)] // `sb16 bench` finds it by name.
    pub fn fill(&mut self, mut out: &mut [u8]) {
        let settings = *self.engine.settings.get_or_default();
        let block_bytes = settings.format.frame_bytes() * BLOCK_FRAMES;
        while !out.is_empty() {
            let written;
            if self.engine.spare_bytes != 0 {
                written = self.engine.spare_bytes.min(out.len());
                let spare = &self.engine.spare[block_bytes - self.engine.spare_bytes..];
                out[..written].copy_from_slice(&spare[..written]);
                self.engine.spare_bytes -= written;
            } else if let Some(block) = out.get_mut(..block_bytes) {
                written = block_bytes;
                self.mix_block(settings, Some(block));
            } else {
                written = 0;
                self.mix_block(settings, None);
                self.engine.spare_bytes = block_bytes;
            }
            out = &mut out[written..];
        }
    }

    /// Mixes one block into `out`, or else into `spare`.
    fn mix_block(&mut self, settings: Settings, out: Option<&mut [u8]>) {
        let Engine { voices, sums, work, reverb, master, link, frame, spare, .. } =
            &mut self.engine;
        let Settings { format, loops } = settings;
        let out = out.unwrap_or(&mut spare[..format.frame_bytes() * BLOCK_FRAMES]);
        let Some(link) = link.get_mut() else { return out.fill(format.bits.silence()) };
        let master = master.get_or_default();
        let [even, odd] = sums;
        let is_even = (*frame as usize / BLOCK_FRAMES).is_multiple_of(2);
        let (sums, next_sums) = if is_even { (even, odd) } else { (odd, even) };
        let mut desk = Desk {
            memory: &mut self.memory,
            sums,
            next_sums,
            work,
            link,
            loops,
            machine: &settings.machine(),
            frame: *frame,
        };

        desk.link.receive(*frame);
        let mut halt = None;
        while let Some((offset, order)) = desk.link.next_due(*frame) {
            match order {
                Order::Play(id, play, plugins) => {
                    voices.start(&mut desk, offset, id, &play, plugins.as_ref())
                }
                Order::Voice(id, change) => voices.change(&mut desk, offset, id, change),
                Order::VoiceLimit(limit) => voices.limit(&mut desk, offset, limit),
                Order::Master(gain) => {
                    voices.release_ended(&mut desk, offset);
                    master.set_gain(offset, gain, voices.is_audible(*frame + offset as u64));
                }
                Order::Limiter(on) => master.set_limiter(offset, on),
                Order::Reverb(wanted) => {
                    if let Some((buses, times)) = reverb.get_mut() {
                        *times = wanted;
                        buses.configure(wanted, format.rate_hz);
                    }
                }
                Order::Halt => halt = halt.or(Some(offset)),
            }
        }
        voices.place(&mut desk);
        voices.mix(&mut desk);
        if let Some((buses, _)) = reverb.get_mut() {
            buses.process(&mut desk.sums.sends, &mut desk.sums.sides, loops);
            if buses.is_ringing() {
                voices.sound_until(*frame + 2 * BLOCK_FRAMES as u64);
            }
        }
        output::write(&mut desk.sums.sides, master, settings, out);
        desk.sums.clear();
        if let Some(offset) = halt {
            out[offset * format.frame_bytes()..].fill(format.bits.silence());
            voices.halt(&mut desk, offset);
            if let Some((buses, _)) = reverb.get_mut() {
                buses.reset();
            }
        }
        *frame += BLOCK_FRAMES as u64;
        link.publish(*frame, voices.count(), voices.sounding_until(*frame));
    }
}

impl<const PSDMAX: usize, const VOICES: usize> Default for PsdMixer<PSDMAX, VOICES> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const VOICES: usize> Engine<VOICES> {
    const fn new() -> Self {
        Self {
            voices: Voices::new(),
            sums: [Sums::EMPTY; 2],
            work: Work::EMPTY,
            reverb: Slot::Empty,
            settings: Slot::Empty,
            master: Slot::Empty,
            link: Slot::Empty,
            frame: 0,
            spare: [0; _],
            spare_bytes: 0,
        }
    }
}
