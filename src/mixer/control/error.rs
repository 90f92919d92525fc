//! What the mixer refuses.

use crate::spatial::PluginError;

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
    /// A [`Feed`](crate::mixer::Feed) keeps nothing to go back to.
    #[error("a feed cannot loop: write the sound again")]
    LoopedFeed,
    /// A rate outside [`RATES_HZ`](crate::mixer::RATES_HZ).
    #[error("a rate of {rate_hz} Hz is outside 1000 to 768000")]
    Rate {
        /// The rate given.
        rate_hz: u32,
    },
    /// Every [`Seat`](crate::mixer::Seat) of the [`Director`](crate::mixer::Director) is taken. Try again when a sound has ended.
    #[error("too many sounds with plugins are playing")]
    NoSeat,
    /// The override does not fit in its share of the director's memory.
    #[error("the override needs more memory than it was given")]
    NoMemory,
    /// A plugin does not support the machine.
    #[error(transparent)]
    Plugin(#[from] PluginError),
    /// A module needs a tracker, which a controller has no memory for.
    #[cfg(feature = "music")]
    #[error("only an engine can play a module")]
    NeedsEngine,
}
