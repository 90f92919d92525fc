//! What the main loop tells the mixer.

use crate::mixer::{Gain, Pan, Pitch, Play, Quality};
use crate::reverb::ReverbTimes;
use crate::spatial::Plugins;

/// Names one playing of a sound. Once that has ended, commands to it do nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct VoiceId {
    pub(crate) serial: u32,
    pub(crate) has_psd: bool,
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

/// A checked command, as it waits in the queue.
#[derive(Clone, Copy)]
pub(crate) enum Order {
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
pub(crate) enum Change {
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
