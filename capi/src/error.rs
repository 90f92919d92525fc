//! Error codes, and their messages.

use core::ffi::{CStr, c_int};
use core::fmt;

use sb16::acoustics::{TooManyWalls, WorldError};
use sb16::driver::DriverError;
use sb16::engine::EngineError;
use sb16::mixer::MixerError;

/// Success. A call that returns a handle or a number returns that instead. Errors are negative.
pub const SB16_OK: c_int = 0;
/// A pointer is null.
pub const SB16_ERROR_NULL: c_int = -1;
/// A number, flag or string is out of range, or does not suit the sound or the world.
pub const SB16_ERROR_ARGUMENT: c_int = -2;
/// A handle is stale, or is of the wrong kind.
pub const SB16_ERROR_HANDLE: c_int = -3;
/// The voice has ended. A game can ignore this.
pub const SB16_ERROR_ENDED: c_int = -4;
/// The library is not open, or is open already, or a card is doing the filling.
pub const SB16_ERROR_STATE: c_int = -5;
/// Another call has not returned: this one is from a stream's reader, or from a second thread.
pub const SB16_ERROR_BUSY: c_int = -6;
/// The block has no gap that is big enough, or DOS cannot give or lock memory.
pub const SB16_ERROR_MEMORY: c_int = -7;
/// There are too many sounds, groups, rooms, doors or walls, or changes that wait to be mixed.
pub const SB16_ERROR_FULL: c_int = -8;
/// The file is damaged, or is of a kind that cannot be played.
pub const SB16_ERROR_FILE: c_int = -9;
/// No sound card was found.
pub const SB16_ERROR_NO_CARD: c_int = -10;
/// The card does not play.
pub const SB16_ERROR_CARD: c_int = -11;

pub(crate) const fn text_of(code: c_int) -> &'static CStr {
    match code {
        SB16_OK.. => c"no error",
        SB16_ERROR_NULL => c"a pointer is null",
        SB16_ERROR_ARGUMENT => c"an argument is out of range, or does not suit",
        SB16_ERROR_HANDLE => c"the handle is stale, or of the wrong kind",
        SB16_ERROR_ENDED => c"the voice has ended",
        SB16_ERROR_STATE => c"the library is not in a state for this call",
        SB16_ERROR_BUSY => c"another call has not returned",
        SB16_ERROR_MEMORY => c"not enough memory",
        SB16_ERROR_FULL => c"a table or queue is full",
        SB16_ERROR_FILE => c"the sound file cannot be played",
        SB16_ERROR_NO_CARD => c"no sound card was found",
        SB16_ERROR_CARD => c"the sound card does not play",
        _ => c"not an error code of sb16",
    }
}

/// What a code stands for, with the particulars.
#[derive(Clone, Copy)]
pub(crate) enum Error {
    /// The argument of this name.
    Null(&'static str),
    /// The same.
    Range(&'static str),
    /// What the handle should have been.
    Handle(&'static str),
    /// What the table holds.
    Full(&'static str),
    /// A code and its message.
    Other(c_int, &'static str),
    Engine(EngineError),
    World(WorldError),
    Walls(TooManyWalls),
    Driver(DriverError),
    /// A code and its cause.
    #[cfg(target_os = "none")]
    Dos(c_int, sb16_dos::Error),
}

impl Error {
    pub const ENDED: Self = Self::Other(SB16_ERROR_ENDED, "the voice has ended");
    pub const CLOSED: Self = Self::Other(SB16_ERROR_STATE, "the library is not open");

    pub fn code(self) -> c_int {
        use {DriverError as Driver, EngineError as Engine, MixerError as Mixer};

        match self {
            Self::Other(code, _) => code,
            #[cfg(target_os = "none")]
            Self::Dos(code, _) => code,
            Self::Null(_) => SB16_ERROR_NULL,
            Self::Handle(_) | Self::Engine(Engine::Unknown) => SB16_ERROR_HANDLE,
            Self::Engine(Engine::OutOfMemory { .. }) => SB16_ERROR_MEMORY,
            Self::Engine(Engine::Sound(_)) => SB16_ERROR_FILE,
            Self::Full(_)
            | Self::Walls(_)
            | Self::World(WorldError::TooManyRooms | WorldError::TooManyDoors)
            | Self::Engine(
                Engine::TooMany { .. } | Engine::Mixer(Mixer::QueueFull | Mixer::NoSeat),
            ) => SB16_ERROR_FULL,
            Self::Range(_)
            | Self::Engine(_)
            | Self::World(_)
            | Self::Driver(
                Driver::BadSettings(_)
                | Driver::BadBasePort(_)
                | Driver::BadHalfLength(_)
                | Driver::BufferTooSmall { .. },
            ) => SB16_ERROR_ARGUMENT,
            Self::Driver(Driver::NoCard { .. } | Driver::NoAnswer(_)) => SB16_ERROR_NO_CARD,
            Self::Driver(_) => SB16_ERROR_CARD,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null(name) => write!(f, "{name} is null"),
            Self::Range(name) => write!(f, "{name} is out of range"),
            Self::Handle(kind) => write!(f, "the handle is stale, or is not that of {kind}"),
            Self::Full(what) => write!(f, "there is no room for more {what}"),
            Self::Other(_, message) => f.write_str(message),
            // The engine's words for this one are a scene file's.
            Self::Engine(EngineError::Mixer(MixerError::NoPsd)) => {
                f.write_str("the sound was not played with SB16_PSD")
            }
            Self::Engine(error) => error.fmt(f),
            Self::World(error) => error.fmt(f),
            Self::Walls(error) => error.fmt(f),
            Self::Driver(error) => error.fmt(f),
            #[cfg(target_os = "none")]
            Self::Dos(_, error) => error.fmt(f),
        }
    }
}

impl From<EngineError> for Error {
    fn from(error: EngineError) -> Self {
        Self::Engine(error)
    }
}

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        Self::Driver(error)
    }
}
