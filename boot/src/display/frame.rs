//! The frame round every screen: a title, the panel, the status band, and the keys.

use core::fmt::Display;
use core::ops::Range;

use super::{COLUMNS, Platform, ROWS, Screen, Style};
use crate::text::clipped;

/// Keys for the footer, each with what it does.
pub type Keys = &'static [(&'static str, &'static str)];

/// The rows that a screen draws in.
pub const PANEL_ROWS: Range<usize> = 2..19;
/// The columns that a screen draws in.
pub const PANEL_COLUMNS: Range<usize> = 3..COLUMNS - 3;

pub(crate) const STATUS_ROW: usize = PANEL_ROWS.end + 1;
const FOOTER_ROW: usize = ROWS - 2;

/// The frame, with an empty panel. The footer has `keys`, and then on the right those that are
/// `always` there and the way out.
pub(crate) fn draw(
    screen: &mut Screen,
    platform: &Platform,
    title: &str,
    keys: Keys,
    always: Keys,
) {
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    screen.fill(0, 0..COLUMNS, Style::Bar, ' ');
    screen.print(0, 1..COLUMNS, Style::Key, &"sb16");
    screen.print(0, 7..COLUMNS, Style::Bar, &platform.motto);
    screen.print(0, COLUMNS - 1 - VERSION.len()..COLUMNS, Style::Bar, &VERSION);

    across(screen, PANEL_ROWS.start - 1, ['╔', '═', '╗']);
    for row in PANEL_ROWS {
        screen.fill(row, 0..1, Style::Frame, '║');
        screen.fill(row, COLUMNS - 1..COLUMNS, Style::Frame, '║');
    }
    across(screen, PANEL_ROWS.end, ['╚', '═', '╝']);
    label(screen, PANEL_ROWS.start - 1, Style::Accent, title);

    for row in STATUS_ROW..ROWS {
        let style = if row < FOOTER_ROW { Style::StatusLabel } else { Style::Bar };
        screen.fill(row, 0..COLUMNS, style, ' ');
    }
    draw_keys(screen, FOOTER_ROW, 1, keys);
    let way_out = COLUMNS + 1 - width(&platform.way_out);
    draw_keys(screen, FOOTER_ROW + 1, way_out - always.iter().map(width).sum::<usize>(), always);
    draw_keys(screen, FOOTER_ROW + 1, way_out, &[platform.way_out]);
}

/// The frame round a message, for when there is no shell: at boot, and after a crash.
pub fn notice(
    screen: &mut Screen,
    platform: &Platform,
    heading: &str,
    style: Style,
    text: &str,
    keys: Keys,
) {
    draw(screen, platform, "", keys, &[]);
    draw_notice(screen, heading, style, text);
}

/// The frame round the name of `what` is being loaded, with a gauge if it is known how far that is.
pub(crate) fn loading(
    screen: &mut Screen,
    platform: &Platform,
    what: &dyn Display,
    percent: Option<usize>,
) {
    const ROW: usize = PANEL_ROWS.start + 9;
    const GAUGE: Range<usize> = PANEL_COLUMNS.start + 2..PANEL_COLUMNS.end - 7;
    notice(screen, platform, "Loading", Style::Accent, &clipped::<160>(what), &[("Esc", "Stop")]);
    if let Some(percent) = percent {
        screen.gauge(ROW, GAUGE, GAUGE.len() * percent / 100);
        screen.print(ROW, GAUGE.end + 1..COLUMNS, Style::Value, &format_args!("{percent}%"));
    }
}

pub(crate) fn draw_notice(screen: &mut Screen, heading: &str, style: Style, text: &str) {
    let columns = PANEL_COLUMNS.start + 2..PANEL_COLUMNS.end - 2;
    let row = PANEL_ROWS.start + 3;
    screen.print(row, columns.start - 1..columns.end, style, &format_args!(" {heading} "));
    screen.print_wrapped(row + 2..PANEL_ROWS.end, columns, Style::Value, text);
}

/// Divides the panel with a line, which may have a `heading`.
pub fn rule(screen: &mut Screen, row: usize, heading: &str) {
    across(screen, row, ['╟', '─', '╢']);
    label(screen, row, Style::Accent, heading);
}

/// Writes on one of the frame's lines.
pub(crate) fn label(screen: &mut Screen, row: usize, style: Style, text: &str) {
    if !text.is_empty() {
        let columns = PANEL_COLUMNS.start - 1..PANEL_COLUMNS.end + 1;
        screen.print(row, columns, style, &format_args!(" {text} "));
    }
}

fn across(screen: &mut Screen, row: usize, [left, middle, right]: [char; 3]) {
    screen.fill(row, 0..1, Style::Frame, left);
    screen.fill(row, 1..COLUMNS - 1, Style::Frame, middle);
    screen.fill(row, COLUMNS - 1..COLUMNS, Style::Frame, right);
}

fn draw_keys(screen: &mut Screen, mut row: usize, mut column: usize, keys: &[(&str, &str)]) {
    for key @ (name, action) in keys {
        if column + width(key) > COLUMNS + 2 {
            (row, column) = (row + 1, 1);
        }
        column = screen.print(row, column..COLUMNS, Style::Key, name) + 1;
        column = screen.print(row, column..COLUMNS, Style::Bar, action) + 2;
    }
}

/// With the gap after it.
fn width((name, action): &(&str, &str)) -> usize {
    name.chars().count() + 1 + action.len() + 2
}
