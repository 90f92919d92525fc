//! Messages for when the shell is not drawing: at boot, and after a crash.

use core::fmt::Display;

use sb16_boot::display::{Keys, Platform, Screen, Style, notice};
use sb16_boot::text::clipped;

use crate::pc::display;

pub fn show(heading: &str, text: &str, keys: Keys) {
    draw(heading, Style::Accent, text, keys);
}

/// The screen comes first: whoever follows the log may look at it as soon as the line arrives.
pub fn report(heading: &str, cause: &dyn Display, keys: Keys) {
    let text = clipped::<512>(cause);
    draw(heading, Style::Alarm, &text, keys);
    defmt::error!("{=str}", text);
}

fn draw(heading: &str, style: Style, text: &str, keys: Keys) {
    Screen::with_blank(&mut |screen| {
        notice(screen, &Platform::BARE, heading, style, text, keys);
        display::show(screen);
    });
}
