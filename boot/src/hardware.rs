//! What the screens need of the PC. The kernel and `SB16.EXE` supply it, as does the software PC.

use embedded_hal::delay::DelayNs;
use sb16::Format;
use sb16::driver::{self, DriverError, Ports};
use sb16::engine::{Gain, Mixer};

use crate::display::{Platform, Screen};
use crate::spectrum::Snapshot;

/// Goes before plain text on the serial line. It ends any escape sequence, and any shift to another
/// character set, that a terminal has seen in the binary log.
pub const TEXT_OPENING: &[u8] = b"\x18\x0F\r\n";

/// The driver's stream, on any platform.
pub type Stream = driver::Stream<&'static Bus, &'static Bus>;

/// The bus, the mixer in the card's interrupt, the clock, the keyboard, the display and the log.
pub trait Hardware {
    /// What it is.
    fn platform(&self) -> &'static Platform;
    /// The ISA bus.
    fn bus(&self) -> &'static Bus;
    /// Reads PCI configuration space at `bus << 16 | device << 11 | function << 8 | register`.
    /// Without PCI it gives all ones.
    fn read_pci(&mut self, address: u32) -> u32;
    /// Listens as [`Host::take_irqs`](driver::Host::take_irqs) does.
    fn take_irqs(&mut self) -> u16;
    /// Masks the lines that were listened on.
    fn stop_listening(&mut self);

    /// Takes the stream that is to play, and gives back the one that there was. Neither is playing.
    fn replace_stream(&mut self, stream: Option<Stream>) -> Option<Stream>;
    /// Lends that stream, if there is one, with the card's interrupt held off.
    fn lend_stream(&mut self, work: &mut dyn FnMut(&mut Stream));
    /// Sets a gain of at most 1 for the finished samples.
    fn set_gain(&mut self, gain: Gain);

    /// Lends the mixer, with the card's interrupt held off.
    fn with_mixer(&mut self, work: &mut dyn FnMut(&mut Mixer));
    /// Mixes both halves, calling `update` after each, and starts the card.
    fn start(&mut self, half_frames: usize, update: &mut dyn FnMut()) -> Result<(), DriverError>;
    /// Holds the mixer where it is while the card plays silence, or lets it go on. A start ends it.
    fn set_paused(&mut self, is_paused: bool);
    /// Call this at every timer tick. It restarts a card that has stalled, calling `update` after
    /// each half that it mixes, and after an underrun it lets the card interrupt again. An error
    /// means that the stream has stopped.
    fn watch(&mut self, update: &mut dyn FnMut()) -> Result<StreamStatus, DriverError>;
    /// Gives the frames that were mixed after the last call, as many as fill a snapshot, and has the
    /// next kept. Until it is called, none are.
    fn take_snapshot(&mut self, snapshot: &mut Snapshot);
    /// Stops the card at once.
    fn stop(&mut self) -> Result<(), DriverError>;

    /// A clock in microseconds, which wraps.
    fn now_us(&mut self) -> u32;
    /// Sleeps until the next interrupt: 10 ms at most.
    fn wait(&mut self);
    /// The oldest key press not yet taken.
    fn take_key(&mut self) -> Option<Key>;
    /// If Esc is among the key presses not yet taken, takes it and those before it.
    fn take_escape(&mut self) -> bool;
    /// Whether `key` is being held.
    fn is_down(&self, key: Key) -> bool;
    /// Puts `screen` on the display.
    fn show(&mut self, screen: &Screen);
    /// Writes a line to the log.
    fn log(&mut self, line: LogLine);
    /// Sends ASCII text as it is on the serial line, and says whether there is one.
    fn send(&mut self, text: &str) -> bool;
}

impl dyn Hardware + '_ {
    /// What `work` makes of the stream, if there is one.
    pub(crate) fn with_stream<R>(&mut self, mut work: impl FnMut(&mut Stream) -> R) -> Option<R> {
        let mut result = None;
        self.lend_stream(&mut |stream| result = Some(work(stream)));
        result
    }
}

/// Ports and a delay. They are plain functions, so that no screen is generic over the platform.
#[derive(Debug)]
#[expect(missing_docs, reason = "each is the method of `Ports` or `DelayNs` with that name")]
pub struct Bus {
    pub read: fn(u16) -> u8,
    pub write: fn(u16, u8),
    pub delay_ns: fn(u32),
}

impl Ports for &Bus {
    fn read(&mut self, port: u16) -> u8 {
        (self.read)(port)
    }

    fn write(&mut self, port: u16, value: u8) {
        (self.write)(port, value);
    }
}

impl DelayNs for &Bus {
    fn delay_ns(&mut self, ns: u32) {
        (self.delay_ns)(ns);
    }
}

/// A key that was pressed, or that repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are on the keys")]
pub enum Key {
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Home,
    End,
    Enter,
    Escape,
    Tab,
    Backspace,
    /// A letter is in lower case.
    Char(char),
}

/// How the stream is doing.
#[derive(Clone, Copy, Debug, Default)]
pub struct StreamStatus {
    /// The halves mixed since the start.
    pub halves: u32,
    /// The times that the card ran out of fresh sound.
    pub underruns: u32,
    /// The share of its playing time that the last half took to mix.
    pub load_percent: u32,
    /// The loudest sample seen in it, left and right.
    pub peaks: [u16; 2],
}

/// A line of the log.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "docs/kernel.md has the lines")]
pub enum LogLine<'a> {
    Screen { title: &'a str },
    SceneStarted { name: &'a str, format: Format },
    SceneEnded { frames: u64, underruns: u32, late: u32, shed: u32 },
    SceneStopped { frame: u64 },
    LoadingStopped,
    Note(&'a str),
    Warning(&'a str),
    Failure(&'a str),
}
