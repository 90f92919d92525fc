//! The shell and its screens.

mod doctor;
mod files;
mod lab;
mod map;
mod menu;
mod page;
mod player;
mod room;
mod scene;
mod shell;
mod status;
mod trace;
mod walker;

use page::{Next, Page, PageId, SoundName};
pub use shell::Shell;

use crate::display::frame::rule;
use crate::display::{COLUMNS, Keys, PANEL_COLUMNS, PANEL_ROWS, Screen, Style};
use crate::hardware::Key;
use crate::text::{Clock, Thousandths, clipped, milliseconds, mono_or_stereo};

/// The place after or before `index` among `count`, going round at the ends.
fn cycle(index: usize, count: usize, is_forward: bool) -> usize {
    (index + if is_forward { 1 } else { count.saturating_sub(1) }) % count.max(1)
}
