//! Why a module cannot be played.

use thiserror::Error;

/// Why a module cannot be played.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ModuleError {
    /// The file is no music of a kind that is known.
    #[error("not a MOD or S3M file")]
    UnknownKind,
    /// The file is music of this kind, which is known but not played.
    #[error("this kind of music ({0}) is not supported; save it as MOD, S3M or WAV")]
    Unsupported(&'static str),
    /// The file ends within its header, or its song has no pattern.
    #[error("the module has no song; it is damaged or cut off, so copy it again")]
    NoSong,
    /// The song neither ends nor repeats within an hour, or within two million cells.
    #[error("the module's song is too long; split it, or shorten its loops")]
    TooLong,
}
