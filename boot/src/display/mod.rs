//! A buffer of text, which the kernel copies to the display and tests can read, and the frame that
//! every screen has.

pub(crate) mod frame;
mod platform;
mod screen;

pub use frame::{Keys, PANEL_COLUMNS, PANEL_ROWS, notice};
pub use platform::Platform;
pub use screen::{COLUMNS, Cell, ROWS, Screen, Style};
