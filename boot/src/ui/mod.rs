//! What the user sees, drawn to a buffer that the kernel copies to the display and tests can read.

mod dashboard;
mod screen;

pub use dashboard::{Dashboard, Keys, Notice, Playback};
pub use screen::{COLUMNS, Cell, ROWS, Screen, Style};

/// Formats text into a string of at most `N` bytes, dropping what does not fit.
pub fn clipped<const N: usize>(text: impl core::fmt::Display) -> heapless::String<N> {
    use core::fmt::{self, Write};

    struct Clip<const N: usize>(heapless::String<N>);
    impl<const N: usize> Write for Clip<N> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            text.chars().try_for_each(|character| self.0.write_char(character))
        }
    }

    let mut clip = Clip(heapless::String::new());
    let _ = write!(clip, "{text}");
    clip.0
}
