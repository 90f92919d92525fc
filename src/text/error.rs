//! What can be wrong with a line, in words for the person who typed it.

use core::convert::Infallible;
use core::fmt;

use crate::choices::Choices;
use crate::driver::BlasterError;
use crate::mixer::MixerError;
use crate::spatial::PluginError;
use crate::text::{self, WordError};

/// A fault in a scene or in `SB16.CFG`, shown as `line 3: ` and its cause. `E` is why a sound could not be loaded.
#[derive(Clone, Debug)]
pub struct LineError<'t, E = Infallible> {
    line: usize,
    fault: Fault<'t, E>,
}

#[derive(Clone, Debug)]
enum Fault<'t, E> {
    Text(Cause<'t>),
    Sound { name: &'t str, error: E },
}

impl<'t, E> LineError<'t, E> {
    pub(crate) fn new(text: &[u8], offset: usize, cause: Cause<'t>) -> Self {
        Self { line: text::line_number(text, offset), fault: Fault::Text(cause) }
    }

    pub(crate) fn sound(text: &[u8], offset: usize, name: &'t str, error: E) -> Self {
        Self { line: text::line_number(text, offset), fault: Fault::Sound { name, error } }
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }
}

impl<E: fmt::Display> fmt::Display for LineError<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: ", self.line)?;
        match &self.fault {
            Fault::Text(cause) => cause.fmt(f),
            Fault::Sound { name, error } => write!(f, "{name}: {error}"),
        }
    }
}

impl<E: fmt::Display + fmt::Debug> core::error::Error for LineError<'_, E> {}

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Cause<'t> {
    #[error(transparent)]
    Word(#[from] WordError),
    #[error(transparent)]
    Mixer(#[from] MixerError),
    #[error("\"{word}\" is not known here: use {known}")]
    Unknown { word: &'t str, known: Choices },
    #[error(transparent)]
    Plugin(#[from] PluginError),
    #[error(transparent)]
    Blaster(#[from] BlasterError),
    #[error("{0}")]
    Rule(&'static str),
    #[error("\"{0}\" is one word too many")]
    Extra(&'t str),
    #[error("{0} is missing")]
    Missing(&'static str),
    #[error("{0} is given twice")]
    Twice(&'t str),
    #[error("{key} must be {wanted}, not \"{value}\"")]
    Value { key: &'t str, value: &'t str, wanted: &'static str },
    #[error("nothing has been played as \"{0}\" by then")]
    NoSuchVoice(&'t str),
    #[error("the file may have at most {most} {what}")]
    TooMany { what: &'static str, most: usize },
}
