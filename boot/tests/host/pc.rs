//! The kernel's part on the host: the real driver and mixer, on the software PC of `sb16::sim`.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use embedded_hal::delay::DelayNs;
use sb16::Format;
use sb16::driver::{DriverError, Ports};
use sb16::engine::{Gain, Mixer};
use sb16::signal::BLOCK_FRAMES;
use sb16::sim::Machine;
use sb16_boot::display::{Platform, Screen};
use sb16_boot::hardware::{Bus, Hardware, Key, LogLine, Stream, StreamStatus};
use sb16_boot::level;
use sb16_boot::spectrum::Snapshot;

const TICK: Duration = Duration::from_millis(1);

thread_local! {
    /// The one that was booted last.
    static MACHINE: RefCell<Option<Machine>> = const { RefCell::new(None) };
}

pub fn machine() -> Machine {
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

pub struct SimHardware {
    machine: Machine,
    stream: Option<Stream>,
    /// The card's line, while it plays.
    irq: Option<u8>,
    output: Output,
}

struct Output {
    pc: Rc<RefCell<Pc>>,
    mixer: Mixer,
    gain: Gain,
    peaks: [u16; 2],
    was_paused: bool,
    is_paused: bool,
}

impl Output {
    fn fill(&mut self, half: &mut [u8]) {
        let format = self.mixer.format();
        for block in half.chunks_mut(BLOCK_FRAMES * format.frame_bytes()) {
            match (std::mem::replace(&mut self.was_paused, self.is_paused), self.is_paused) {
                (false, false) => self.mixer.fill(block),
                (was, is) => level::fill_pausing(&mut self.mixer, block, was, is),
            }
        }
        level::turn_down(half, format.bits, self.gain);
        self.peaks = [0; 2];
        level::raise_peaks(&mut self.peaks, half, format);
        self.pc.borrow_mut().pcm.extend(&*half);
    }

    fn filler(&mut self, update: &mut dyn FnMut()) -> impl FnMut(&mut [u8]) {
        |half| {
            self.fill(half);
            update();
        }
    }
}

impl SimHardware {
    pub fn new(machine: &Machine, pc: Rc<RefCell<Pc>>, mixer: Mixer) -> Self {
        MACHINE.set(Some(machine.clone()));
        let (gain, peaks) = (Gain::UNITY, [0; 2]);
        let output = Output { pc, mixer, gain, peaks, was_paused: false, is_paused: false };
        Self { machine: machine.clone(), stream: None, irq: None, output }
    }

    fn pc(&self) -> std::cell::RefMut<'_, Pc> {
        self.output.pc.borrow_mut()
    }
}

impl Hardware for SimHardware {
    fn platform(&self) -> &'static Platform {
        &Platform::BARE
    }

    fn bus(&self) -> &'static Bus {
        if self.pc().is_bus_empty { &EMPTY_BUS } else { &BUS }
    }

    fn read_pci(&mut self, address: u32) -> u32 {
        let pc = self.pc();
        let function = pc.pci.iter().find(|function| function.0 == address & !0xFF);
        function.map_or(u32::MAX, |function| function.1[address as usize % 256 / 4])
    }

    fn take_irqs(&mut self) -> u16 {
        let fired = std::iter::from_fn(|| self.machine.wait_for_irq(Duration::ZERO));
        fired.fold(0, |lines, irq| lines | 1 << irq)
    }

    fn stop_listening(&mut self) {}

    fn replace_stream(&mut self, stream: Option<Stream>) -> Option<Stream> {
        assert_eq!(self.irq, None);
        std::mem::replace(&mut self.stream, stream)
    }

    fn lend_stream(&mut self, work: &mut dyn FnMut(&mut Stream)) {
        self.stream.as_mut().map(work);
    }

    fn set_gain(&mut self, gain: Gain) {
        self.output.gain = gain;
    }

    fn with_mixer(&mut self, work: &mut dyn FnMut(&mut Mixer)) {
        work(&mut self.output.mixer);
    }

    fn start(&mut self, half_frames: usize, update: &mut dyn FnMut()) -> Result<(), DriverError> {
        let format = self.output.mixer.format();
        self.pc().pcm.clear();
        self.pc().format = Some(format);
        (self.output.was_paused, self.output.is_paused) = (false, false);
        let stream = self.stream.as_mut().unwrap();
        assert_eq!(stream.start(format, half_frames, self.output.filler(update))?, format);
        self.irq = Some(stream.card().resources().irq);
        Ok(())
    }

    fn set_paused(&mut self, is_paused: bool) {
        self.output.is_paused = is_paused;
    }

    fn watch(&mut self, update: &mut dyn FnMut()) -> Result<StreamStatus, DriverError> {
        let (stream, now_ms) = (self.stream.as_mut().unwrap(), self.machine.now().as_millis());
        stream.watch(now_ms as u32, self.output.filler(update)).inspect_err(|_| self.irq = None)?;
        let Output { pc, mixer, peaks, .. } = &self.output;
        Ok(StreamStatus {
            halves: stream.halves(),
            underruns: stream.underruns(),
            load_percent: pc.borrow().percent_per_khz * mixer.format().rate_hz / 1000,
            peaks: *peaks,
        })
    }

    fn take_snapshot(&mut self, snapshot: &mut Snapshot) {
        let pc = self.pc();
        *snapshot = pc.pcm[pc.pcm.len().saturating_sub(snapshot.capacity())..].try_into().unwrap();
    }

    fn stop(&mut self) -> Result<(), DriverError> {
        self.irq = None;
        self.stream.as_mut().map_or(Ok(()), Stream::stop)
    }

    fn now_us(&mut self) -> u32 {
        let mut pc = self.pc();
        pc.readings_us += pc.us_per_reading;
        (self.machine.now().as_micros() as u64 * 100 / (100 + pc.error_percent) + pc.readings_us)
            as u32
    }

    fn wait(&mut self) {
        if self.irq.is_none() {
            // The card's line is masked.
            self.machine.run(TICK);
        } else if self.machine.wait_for_irq(TICK) == self.irq
            && let Some(half) = self.stream.as_mut().unwrap().acknowledge()
        {
            half.fill(|half| self.output.fill(half));
        }
        // They would pile up.
        self.machine.take_frames();
    }

    fn take_key(&mut self) -> Option<Key> {
        self.pc().keys.pop_front()
    }

    fn take_escape(&mut self) -> bool {
        let keys = &mut self.pc().keys;
        let place = keys.iter().position(|&key| key == Key::Escape);
        place.inspect(|&place| drop(keys.drain(..=place))).is_some()
    }

    fn is_down(&self, key: Key) -> bool {
        self.pc().held.contains(&key)
    }

    fn show(&mut self, screen: &Screen) {
        let pc = &mut *self.pc();
        pc.screen = Some(screen.clone());
        if pc.us_per_reading > 0 && screen.to_string().contains(" Loading ") {
            pc.loading_screens.push(screen.to_string());
            if pc.loading_screens.len() == pc.keys_while_loading.0 {
                pc.keys.extend(&pc.keys_while_loading.1);
            }
        }
    }

    fn log(&mut self, line: LogLine) {
        self.pc().log.push(format!("{line:?}"));
    }

    fn send(&mut self, text: &str) -> bool {
        self.pc().sent += text;
        true
    }
}
