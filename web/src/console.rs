//! The keyboard, the display and the speaker that the page plugs into the software PC.

use alloc::{collections::VecDeque, vec::Vec};

use sb16::Format;
use sb16::sim::Machine;
use sb16_boot::display::{Platform, Screen};
use sb16_boot::hardware::{Bus, Key};
use sb16_boot::software_pc::Peripherals;

use crate::speaker::Speaker;

pub struct Console {
    bus: &'static Bus,
    pressed: VecDeque<Key>,
    held: Vec<Key>,
    /// Each with the frame that it goes with. The PC can run seconds ahead of what is heard.
    screens: VecDeque<(u64, Screen)>,
    pub speaker: Speaker,
    pub load_percent: u32,
}

impl Console {
    pub fn new(bus: &'static Bus) -> Self {
        Self {
            bus,
            pressed: VecDeque::new(),
            held: Vec::new(),
            screens: VecDeque::new(),
            speaker: Speaker::new(),
            load_percent: 0,
        }
    }

    pub fn set_key(&mut self, name: &str, is_down: bool) {
        let Some(key) = key_named(name) else { return };
        self.held.retain(|&held| held != key);
        if is_down {
            self.held.push(key);
            self.pressed.push_back(key);
        }
    }

    /// The last of the screens whose time has come.
    pub fn take_screen(&mut self) -> Option<Screen> {
        let due = self.screens.partition_point(|&(frame, _)| frame <= self.speaker.span().start);
        self.screens.drain(..due).next_back().map(|(_, screen)| screen)
    }
}

/// `name` is a `KeyboardEvent`'s `key`.
fn key_named(name: &str) -> Option<Key> {
    Some(match name {
        "ArrowUp" => Key::Up,
        "ArrowDown" => Key::Down,
        "ArrowLeft" => Key::Left,
        "ArrowRight" => Key::Right,
        "PageUp" => Key::PageUp,
        "PageDown" => Key::PageDown,
        "Home" => Key::Home,
        "End" => Key::End,
        "Enter" => Key::Enter,
        "Escape" => Key::Escape,
        "Tab" => Key::Tab,
        "Backspace" => Key::Backspace,
        _ => Key::Char(name.parse::<char>().ok()?.to_ascii_lowercase()),
    })
}

impl Peripherals for Console {
    fn platform(&self) -> &'static Platform {
        &Platform::PAGE
    }

    fn bus(&self) -> &'static Bus {
        self.bus
    }

    fn keys(&mut self) -> &mut VecDeque<Key> {
        &mut self.pressed
    }

    fn is_down(&self, key: Key) -> bool {
        self.held.contains(&key)
    }

    fn show(&mut self, screen: &Screen) {
        self.screens.push_back((self.speaker.span().end, screen.clone()));
    }

    fn load_percent(&self, _: Format) -> u32 {
        self.load_percent
    }

    fn listen(&mut self, machine: &Machine, rate_hz: Option<u32>) {
        self.speaker.listen(machine, rate_hz);
    }
}
