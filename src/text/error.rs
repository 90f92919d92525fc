//! A line that is at fault, in words for the person who typed it.

use core::convert::Infallible;
use core::fmt;

use super::Cause;
use super::cause::Problem;

/// A fault in a scene or in `SB16.CFG`, shown as `line 3: ` and its cause. `E` is why a sound could not be loaded.
///
/// It does not borrow the file, so `?` can pass it on:
///
/// ```
/// fn rate_of(text: String) -> Result<u32, Box<dyn std::error::Error>> {
///     Ok(sb16::scene::Scene::parse(text.as_bytes())?.format().rate_hz)
/// }
///
/// let error = rate_of("\noutput bits=12".into()).unwrap_err();
/// assert_eq!(error.to_string(), r#"line 2: bits must be 8 or 16, not "12""#);
/// ```
#[derive(Clone, Debug)]
pub struct LineError<E = Infallible> {
    line: usize,
    fault: Fault<E>,
}

#[derive(Clone, Debug)]
enum Fault<E> {
    Text(Problem<Excerpt>),
    Sound { name: Excerpt, error: E },
}

impl<E> LineError<E> {
    pub(crate) fn new(text: &[u8], offset: usize, cause: Cause) -> Self {
        Self { line: super::line_number(text, offset), fault: Fault::Text(cause.excerpted()) }
    }

    pub(crate) fn sound(text: &[u8], offset: usize, name: &str, error: E) -> Self {
        let fault = Fault::Sound { name: name.into(), error };
        Self { line: super::line_number(text, offset), fault }
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The loader's own error, if the fault is a sound that could not be loaded.
    pub fn sound_error(&self) -> Option<&E> {
        match &self.fault {
            Fault::Text(_) => None,
            Fault::Sound { error, .. } => Some(error),
        }
    }
}

impl<E: fmt::Display> fmt::Display for LineError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: ", self.line)?;
        match &self.fault {
            Fault::Text(problem) => problem.fmt(f),
            Fault::Sound { name, error } => write!(f, "{name}: {error}"),
        }
    }
}

impl<E: fmt::Display + fmt::Debug> core::error::Error for LineError<E> {}

#[cfg(feature = "defmt")]
impl<E: fmt::Display> defmt::Format for LineError<E> {
    fn format(&self, f: defmt::Formatter) {
        defmt::Display2Format(self).format(f);
    }
}

/// A word from a file, or the start of a long one.
#[derive(Clone, Debug)]
pub(super) struct Excerpt {
    start: heapless::String<{ Self::BYTES }, u8>,
    is_cut: bool,
}

impl Excerpt {
    const BYTES: usize = 40;
}

impl From<&str> for Excerpt {
    #[inline(never)]
    fn from(word: &str) -> Self {
        let start = &word[..word.floor_char_boundary(Self::BYTES)];
        Self { start: start.try_into().unwrap_or_default(), is_cut: start.len() < word.len() }
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.start, if self.is_cut { "..." } else { "" })
    }
}
