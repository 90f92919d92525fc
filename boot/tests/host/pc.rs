//! What tests plug into the software PC.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::Duration;

use embedded_hal::delay::DelayNs;
use sb16::Format;
use sb16::driver::Ports;
use sb16::sim::Machine;
use sb16_boot::display::{Platform, Screen};
use sb16_boot::hardware::{Bus, Key, LogLine};
use sb16_boot::software_pc::Peripherals;

thread_local! {
    /// The one that was booted last.
    pub static MACHINE: RefCell<Option<Machine>> = const { RefCell::new(None) };
}

fn machine() -> Machine {
    MACHINE.with_borrow(|machine| machine.clone().unwrap())
}

static BUS: Bus = Bus {
    read: |port| machine().read(port),
    write: |port, value| machine().write(port, value),
    delay_ns: |ns| machine().delay_ns(ns),
};
static EMPTY_BUS: Bus = Bus { read: |_| 0xFF, write: |_, _| {}, ..BUS };

/// What a test may set and inspect, beside the [`Machine`].
#[derive(Default)]
pub struct Pc {
    /// How much slower the PC's timer is than the card's clock.
    pub error_percent: u64,
    /// The load of mixing, for each kilohertz of the rate.
    pub percent_per_khz: u32,
    /// Whether the card has been pulled out.
    pub is_bus_empty: bool,
    /// The address of each PCI function, and the first four words of its header.
    pub pci: Vec<(u32, [u32; 4])>,
    pub held: Vec<Key>,
    pub log: Vec<String>,
    /// The plain text on COM1.
    pub sent: String,
    pub screen: Option<Screen>,
    /// The time that seems to pass between any two readings of the clock, which makes work slow.
    pub us_per_reading: u64,
    /// Each screen that has said `Loading`.
    pub loading_screens: Vec<String>,
    /// Pressed once there have been so many of those.
    pub keys_while_loading: (usize, Vec<Key>),
    /// What has been mixed since the card last started.
    pub pcm: Vec<u8>,
    pub format: Option<Format>,
    pub keys: VecDeque<Key>,
    readings_us: u64,
}

impl Peripherals for Pc {
    fn platform(&self) -> &'static Platform {
        &Platform::BARE
    }

    fn bus(&self) -> &'static Bus {
        if self.is_bus_empty { &EMPTY_BUS } else { &BUS }
    }

    fn keys(&mut self) -> &mut VecDeque<Key> {
        &mut self.keys
    }

    fn is_down(&self, key: Key) -> bool {
        self.held.contains(&key)
    }

    fn show(&mut self, screen: &Screen) {
        self.screen = Some(screen.clone());
        if self.us_per_reading > 0 && screen.to_string().contains(" Loading ") {
            self.loading_screens.push(screen.to_string());
            if self.loading_screens.len() == self.keys_while_loading.0 {
                self.keys.extend(&self.keys_while_loading.1);
            }
        }
    }

    fn load_percent(&self, format: Format) -> u32 {
        self.percent_per_khz * format.rate_hz / 1000
    }

    fn listen(&mut self, machine: &Machine, _: Option<u32>) {
        machine.take_frames();
    }

    fn starting(&mut self, format: Format) {
        self.pcm.clear();
        self.format = Some(format);
    }

    fn mixed(&mut self, half: &[u8]) {
        self.pcm.extend(half);
    }

    fn now_us(&mut self, now: Duration) -> u32 {
        self.readings_us += self.us_per_reading;
        (now.as_micros() as u64 * 100 / (100 + self.error_percent) + self.readings_us) as u32
    }

    fn read_pci(&mut self, address: u32) -> u32 {
        let function = self.pci.iter().find(|function| function.0 == address & !0xFF);
        function.map_or(u32::MAX, |function| function.1[address as usize % 256 / 4])
    }

    fn log(&mut self, line: LogLine) {
        self.log.push(format!("{line:?}"));
    }

    fn send(&mut self, text: &str) -> bool {
        self.sent += text;
        true
    }
}
