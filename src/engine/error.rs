//! What the engine refuses.

use crate::mixer::MixerError;
use crate::sound::SoundError;

/// Why an [`Engine`](super::Engine) did not do something. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum EngineError {
    /// The mixer cannot play it, or its queue is full.
    #[error(transparent)]
    Mixer(#[from] MixerError),
    /// The file is not a sound that we know.
    #[error(transparent)]
    Sound(#[from] SoundError),
    /// The memory that the engine was given has no gap that is big enough.
    #[error("too big for memory: it needs {} KB and {} KB are free", .needed.div_ceil(1024), .free / 1024)]
    OutOfMemory {
        /// The bytes asked for.
        needed: usize,
        /// The most bytes that could have been given.
        free: usize,
    },
    /// A table is full. [`Settings`](super::Settings) gives most of their sizes.
    #[error("there is room for only {most} {what}")]
    TooMany {
        /// What the table holds.
        what: &'static str,
        /// Its size.
        most: usize,
    },
    /// The sound has been unloaded, or the handle is another engine's.
    #[error("the sound, group or door is not in this engine")]
    Unknown,
    /// Only an engine that was built in the caller's memory can be rebuilt, and only with its own mixer.
    #[error("the engine is on the heap, or the mixer is another engine's")]
    NotRebuildable,
    /// A stream keeps nothing to go back or on to.
    #[error("a stream cannot seek")]
    CannotSeek,
    /// A sound that does not loop has nothing to play from there.
    #[error("the offset is beyond the end of the sound")]
    BeyondEnd,
    /// [`Play::channels`](super::Play::channels) names one that the sound lacks.
    #[error("the sound is not a module with those channels")]
    NoSuchChannel,
    /// It was played with no position, send or plugins.
    #[error("the sound has no plugins: play it with a position")]
    NotSpatial,
}
