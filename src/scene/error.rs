//! What can be wrong with a scene, in words for the person who typed it.

use core::convert::Infallible;
use core::fmt;

use crate::mixer::MixerError;
use crate::text::{self, WordError};

/// A fault in a scene, shown as `line 3: ` and its cause. `E` is why a sound could not be loaded.
#[derive(Clone, Debug)]
pub struct SceneError<'t, E = Infallible> {
    line: usize,
    fault: Fault<'t, E>,
}

#[derive(Clone, Debug)]
enum Fault<'t, E> {
    Text(Cause<'t>),
    Sound { name: &'t str, error: E },
}

impl<'t, E> SceneError<'t, E> {
    pub(super) fn new(text: &[u8], offset: usize, cause: Cause<'t>) -> Self {
        Self { line: text::line_number(text, offset), fault: Fault::Text(cause) }
    }

    pub(super) fn sound(text: &[u8], offset: usize, name: &'t str, error: E) -> Self {
        Self { line: text::line_number(text, offset), fault: Fault::Sound { name, error } }
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }
}

impl<E: fmt::Display> fmt::Display for SceneError<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: ", self.line)?;
        match &self.fault {
            Fault::Text(cause) => cause.fmt(f),
            Fault::Sound { name, error } => write!(f, "{name}: {error}"),
        }
    }
}

impl<E: fmt::Display + fmt::Debug> core::error::Error for SceneError<'_, E> {}

#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Cause<'t> {
    #[error(transparent)]
    Word(#[from] WordError),
    #[error(transparent)]
    Mixer(#[from] MixerError),
    #[error("\"{word}\" is not known here: use {known}")]
    Unknown { word: &'t str, known: Choices },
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
    #[error("a scene may have at most {most} {what}")]
    TooMany { what: &'static str, most: usize },
}

/// Keywords, shown as `a, b or c`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choices(pub &'static [&'static str]);

impl fmt::Display for Choices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, choice) in self.0.iter().enumerate() {
            let before = match index {
                0 => "",
                _ if index + 1 == self.0.len() => " or ",
                _ => ", ",
            };
            write!(f, "{before}{choice}")?;
        }
        Ok(())
    }
}
