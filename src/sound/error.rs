//! Why a file cannot be played, and what to do about it.

use thiserror::Error;

use super::fold::MAX_CHANNELS;

const ADVICE: &str = "save it as a 16-bit PCM WAV";

/// Why a sound file cannot be played.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum SoundError {
    /// The file has no bytes.
    #[error("the file is empty; copy it again")]
    Empty,
    /// The file is of no kind that is known.
    #[error("not a WAV or VOC file; {ADVICE}")]
    UnknownKind,
    /// The file is of this kind, which the `sb16` program converts.
    #[error("{0} audio must be converted; put it on the disk with `sb16 image`, or {ADVICE}")]
    NeedsConverting(&'static str),
    /// The file is of this kind, or holds this encoding, which is known but not read.
    #[error("{0} audio is not supported; {ADVICE}")]
    Unsupported(&'static str),
    /// The file's format tag or codec number is not known.
    #[error("encoding {0:#06x} is not supported; {ADVICE}")]
    UnknownEncoding(u16),
    /// The chunk of this name is absent or too short.
    #[error("the WAV file has no whole '{0}' chunk; it is damaged or cut off, so copy it again")]
    MissingChunk(&'static str),
    /// A header contradicts itself, or a VOC file ends before its first sound.
    #[error("the file's header is damaged or cut off; copy it again")]
    BadHeader,
    /// A VOC file's blocks differ in rate or channels.
    #[error("the VOC file changes its rate or channels part of the way through; {ADVICE}")]
    MixedFormats,
    /// The samples have this many bits, which their encoding does not allow.
    #[error("{0}-bit samples are not supported in this encoding; {ADVICE}")]
    BadBits(u16),
    /// The file has this many channels.
    #[error("{0} channels are not supported, only 1 to {MAX_CHANNELS}; save it as mono or stereo")]
    BadChannels(u16),
    /// The header's sample rate is 0.
    #[error("the file gives a sample rate of 0; {ADVICE}")]
    ZeroRate,
    /// The memory given for decoding is too small.
    #[error(
        "the sound needs room for {needed} samples and there is room for {available}; \
         shorten it, lower its rate or make it mono"
    )]
    TooBig {
        /// The 16-bit samples that the sound decodes to.
        needed: usize,
        /// The samples that the memory holds.
        available: usize,
    },
    /// The file does not [play where it lies](super::SoundFile::plays_where_it_lies).
    #[error("this kind of file cannot be decoded as it plays; load it as any other")]
    MustBeDecoded,
    /// The file is a module that cannot be played.
    #[cfg(feature = "music")]
    #[error(transparent)]
    Module(crate::music::ModuleError),
    /// A module is played, and never decoded.
    #[cfg(feature = "music")]
    #[error("a module cannot be decoded; play it on an engine")]
    IsModule,
    /// The caller of [`decode_reporting`](super::SoundFile::decode_reporting) called it off.
    #[error("decoding was stopped")]
    Stopped,
}
