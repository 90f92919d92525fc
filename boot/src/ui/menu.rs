//! The menu.

use super::{Key, Keys, Next, PANEL_ROWS, Page, PageId, Screen, Style, clipped, cycle};
use crate::context::{Context, Failed};

const ITEMS: [(PageId, &str, &str); 5] = [
    (PageId::Tour, "Tour", "Hear it all, with captions. Use headphones"),
    (PageId::Room, "Room", "Walk through rooms and doors, among sounds"),
    (PageId::Lab, "PSD lab", "Delay one ear, and hear the sound move"),
    (PageId::Files, "Files", "Play the sounds and scenes on this disk"),
    (PageId::Doctor, "Card doctor", "Test each part, and get the BLASTER line"),
];

const LOGO: [&str; 4] = [
    "       ██        ▄██   ▄█▀▀▀ ",
    "▄█▀▀▀▀ ██▀▀▀█▄  ▀▀██  ██▄▄▄▄ ",
    " ▀▀▀█▄ ██   ██    ██  ██   ██",
    "▀▀▀▀▀  ▀▀▀▀▀▀   ▀▀▀▀▀▀ ▀▀▀▀▀ ",
];
/// The sound that leaves the logo on its left, and a little later on its right.
const WAVES: [[&str; 2]; 4] = [
    ["▄▀  ▄     ", "     ▄  ▀▄"],
    ["█  █  ▄▀  ", "  ▀▄  █  █"],
    ["█  █  ▀▄  ", "  ▄▀  █  █"],
    ["▀▄  ▀     ", "     ▀  ▄▀"],
];

pub struct Menu {
    chosen: usize,
    pc_summary: heapless::String<64>,
}

impl Menu {
    pub fn new(processor: &str, free_bytes: usize) -> Self {
        let pc_summary =
            clipped(&format_args!(" {processor}, {} KB of memory free ", free_bytes / 1024));
        Self { chosen: 0, pc_summary }
    }
}

impl Page for Menu {
    fn title(&self) -> &str {
        "Menu"
    }

    fn keys(&self, _: &Context) -> Keys {
        &[("↑↓", "Choose"), ("Enter", "Open"), ("1-5", "Open at once")]
    }

    fn press(&mut self, key: Key, _: &mut Context) -> Result<Next, Failed> {
        match key {
            Key::Up | Key::Down => self.chosen = cycle(self.chosen, ITEMS.len(), key == Key::Down),
            Key::Char(digit @ '1'..='5') => self.chosen = digit as usize - '1' as usize,
            _ => {}
        }
        let opens = matches!(key, Key::Enter | Key::Char('1'..='5'));
        Ok(if opens { Next::Open(ITEMS[self.chosen].0) } else { Next::Stay })
    }

    fn draw(&self, screen: &mut Screen, _: &Context) {
        for (row, (letters, [left, right])) in (PANEL_ROWS.start + 1..).zip(LOGO.iter().zip(WAVES))
        {
            screen.print(row, 13..23, Style::Left, &left);
            screen.centre(row, Style::Value, letters);
            screen.print(row, 56..66, Style::Right, &right);
        }
        for (index, (_, name, about)) in ITEMS.iter().enumerate() {
            let (row, columns) = (PANEL_ROWS.start + 6 + 2 * index, 8..72);
            let mut styles = [Style::Accent, Style::Value, Style::Label];
            if index == self.chosen {
                styles = [Style::Selected; 3];
                screen.fill(row, columns.clone(), Style::Selected, ' ');
            }
            screen.print(row, 10..columns.end, styles[0], &(index + 1));
            screen.print(row, 13..columns.end, styles[1], name);
            screen.print(row, 27..columns.end, styles[2], about);
        }
        screen.centre(PANEL_ROWS.end, Style::Frame, &self.pc_summary);
    }
}
