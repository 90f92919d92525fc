//! What passes between the main loop and the mixer.

use super::{Gain, Pan, Pitch, Play, Quality};
use crate::reverb::ReverbTimes;
use crate::spatial::{PluginError, Plugins};

/// Names one playing of a sound. Once that has ended, commands to it do nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct VoiceId {
    pub(super) serial: u32,
    pub(super) has_psd: bool,
}

/// A change to a voice or to the whole mix.
///
/// Changes of level ramp over [`RAMP_FRAMES`](crate::signal::RAMP_FRAMES). A command to a voice
/// that has not yet started takes effect as it starts, with no ramp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Command {
    /// Fades the voice out. Its right side then plays out its delay.
    Stop(VoiceId),
    /// Fades the voice out and holds its place in the sound.
    Pause(VoiceId),
    /// Fades a paused voice in again.
    Resume(VoiceId),
    /// Sets the voice's gain.
    Gain(VoiceId, Gain),
    /// Sets the voice's pan.
    Pan(VoiceId, Pan),
    /// Sets the voice's pitch. The waveform carries on from where it is, so it does not click.
    Pitch(VoiceId, Pitch),
    /// Cross-fades to another delay, in frames. The voice must have been played with
    /// [`Play::psd`], if only of 0.
    Psd(VoiceId, usize),
    /// Sets the gain of the whole mix, which applies before clipping.
    Master(Gain),
    /// Turns the limiter on or off. It lowers the level at once when the mix would clip.
    Limiter(bool),
    /// Mixes no more than this many voices, and steals any beyond them.
    VoiceLimit(usize),
    /// Retunes the three buses, from the start of the block.
    Reverb(ReverbTimes),
    /// Mixes at no better than this, from the start of the block.
    Quality(Quality),
    /// Cuts all sound, with no fade. The rest of the block is silent, whatever starts in it.
    Halt,
}

/// Why a voice ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Ending {
    /// It played to its end, on both sides.
    Finished,
    /// It was told to stop.
    Stopped,
    /// Its voice went to another sound, or fell beyond the voice limit.
    Stolen,
    /// It never started: every voice had a higher priority.
    NoVoice,
    /// It never started: its plugins did not fit in its share of the plugin memory.
    NoMemory,
}

/// News from the mixer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Event {
    /// Sent once for every sound played.
    #[non_exhaustive]
    Ended {
        /// Which sound.
        voice: VoiceId,
        /// The frame at which its voice became free.
        frame: u64,
        /// Why.
        ending: Ending,
    },
}

/// Why the mixer did not take a command or a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum MixerError {
    /// Too many commands are waiting for their frames. Try again after a fill.
    #[error("the command queue is full")]
    QueueFull,
    /// A delay of `PSDMAX` or more.
    #[error("a delay of {frames} frames is too long: the most is {most}")]
    PsdTooLong {
        /// The delay asked for.
        frames: usize,
        /// `PSDMAX` - 1.
        most: usize,
    },
    /// Only a voice that started with a delay keeps the history that another delay needs.
    #[error("the sound was not started with a delay: play it with psd=0")]
    NoPsd,
    /// The loop is empty, or reaches past the sound's end.
    #[error("cannot loop from frame {start} to {end} in a sound of {frames} frames")]
    LoopPoints {
        /// The loop's first frame.
        start: usize,
        /// The frame after its last.
        end: usize,
        /// The sound's length.
        frames: usize,
    },
    /// A [`Feed`](super::Feed) keeps nothing to go back to.
    #[error("a feed cannot loop: write the sound again")]
    LoopedFeed,
    /// A rate outside [`RATES_HZ`](super::RATES_HZ).
    #[error("a rate of {rate_hz} Hz is outside 1000 to 768000")]
    Rate {
        /// The rate given.
        rate_hz: u32,
    },
    /// Every seat of the [`Director`](super::Director) is taken. Try again when a sound has ended.
    #[error("too many sounds with plugins are playing")]
    NoSeat,
    /// The override does not fit in its share of the director's memory.
    #[error("the override needs more memory than it was given")]
    NoMemory,
    /// A plugin does not support the machine.
    #[error(transparent)]
    Plugin(#[from] PluginError),
}

/// A checked command, as it waits in the queue.
#[derive(Clone, Copy)]
pub(super) enum Order {
    /// A voice with plugins waits for a director to place it.
    Play(VoiceId, Play, Option<Plugins>),
    Voice(VoiceId, Change),
    Master(Gain),
    Limiter(bool),
    VoiceLimit(usize),
    Reverb(ReverbTimes),
    Quality(Quality),
    Halt,
}

#[derive(Clone, Copy)]
pub(super) enum Change {
    Stop,
    Pause,
    Resume,
    Gain(Gain),
    Pan(Pan),
    Pitch(Pitch),
    Psd(usize),
}

impl From<Command> for Order {
    fn from(command: Command) -> Self {
        match command {
            Command::Stop(id) => Self::Voice(id, Change::Stop),
            Command::Pause(id) => Self::Voice(id, Change::Pause),
            Command::Resume(id) => Self::Voice(id, Change::Resume),
            Command::Gain(id, gain) => Self::Voice(id, Change::Gain(gain)),
            Command::Pan(id, pan) => Self::Voice(id, Change::Pan(pan)),
            Command::Pitch(id, pitch) => Self::Voice(id, Change::Pitch(pitch)),
            Command::Psd(id, frames) => Self::Voice(id, Change::Psd(frames)),
            Command::Master(gain) => Self::Master(gain),
            Command::Limiter(on) => Self::Limiter(on),
            Command::VoiceLimit(limit) => Self::VoiceLimit(limit),
            Command::Reverb(times) => Self::Reverb(times),
            Command::Quality(best) => Self::Quality(best),
            Command::Halt => Self::Halt,
        }
    }
}
