//! There is no log under DOS, where COM1 may have the mouse. Warnings are kept, to be printed.

use core::fmt::Write;

use sb16_boot::hardware::LogLine;

use super::Lock;

type Text = heapless::String<512>;

static WARNINGS: Lock<Text> = Lock::new(Text::new());

pub fn write(line: LogLine) {
    if let LogLine::Warning(text) = line {
        WARNINGS.try_with(|all| {
            if all.len() + text.len() < all.capacity() && !all.contains(text) {
                let _has_room = writeln!(all, "{text}");
            }
        });
    }
}

/// The first few, each once and on a line of its own.
pub fn warnings() -> Text {
    WARNINGS.try_with(|all| all.clone()).unwrap_or_default()
}

pub fn send_text(_: &str) -> bool {
    false
}
