//! The real driver and mixer on the software PC of [`sb16::sim`], for the page and for host tests.
//!
//! Time is virtual: it passes only while the screens wait, or touch a port.

use alloc::{collections::VecDeque, rc::Rc, vec::Vec};
use core::cell::RefCell;
use core::time::Duration;

use sb16::Format;
use sb16::driver::DriverError;
use sb16::engine::{Gain, Mixer};
use sb16::signal::BLOCK_FRAMES;
use sb16::sim::Machine;

use crate::display::{Platform, Screen};
use crate::hardware::{Bus, Hardware, Key, LogLine, Stream, StreamStatus};
use crate::level;
use crate::spectrum::Snapshot;

/// The longest sleep.
const TICK: Duration = Duration::from_millis(1);

/// What is plugged into a [`SoftwarePc`]. Methods that [`Hardware`] has too mean the same.
pub trait Peripherals {
    /// What the screens are to call the whole.
    fn platform(&self) -> &'static Platform;
    /// The way to the machine's ports.
    fn bus(&self) -> &'static Bus;
    /// The key presses not yet taken, oldest first.
    fn keys(&mut self) -> &mut VecDeque<Key>;
    /// Whether `key` is being held.
    fn is_down(&self, key: Key) -> bool;
    /// Puts `screen` on the display.
    fn show(&mut self, screen: &Screen);
    /// The share of its playing time that sound of this format takes to mix.
    fn load_percent(&self, format: Format) -> u32;
    /// Time has passed, with the card playing at `rate_hz` or else stopped. This must take the
    /// machine's frames, or they pile up.
    fn listen(&mut self, machine: &Machine, rate_hz: Option<u32>);

    /// The card is about to start.
    fn starting(&mut self, _format: Format) {}
    /// A half has been mixed.
    fn mixed(&mut self, _half: &[u8]) {}
    /// The PC's clock, at the machine's time `now`.
    fn now_us(&mut self, now: Duration) -> u32 {
        now.as_micros() as u32
    }
    /// There is no PCI bus, unless this says otherwise.
    fn read_pci(&mut self, _address: u32) -> u32 {
        u32::MAX
    }
    /// Nor a log.
    fn log(&mut self, _line: LogLine) {}
    /// Nor a serial line.
    fn send(&mut self, _text: &str) -> bool {
        false
    }
}

/// [`Hardware`] that is all software.
pub struct SoftwarePc<P> {
    machine: Machine,
    stream: Option<Stream>,
    /// The card's line, while it plays.
    irq: Option<u8>,
    output: Output<P>,
}

/// The interrupt handler's side.
struct Output<P> {
    peripherals: Rc<RefCell<P>>,
    mixer: Mixer,
    gain: Gain,
    peaks: [u16; 2],
    was_paused: bool,
    is_paused: bool,
    /// The latest sound, for a snapshot.
    recent: Vec<u8>,
}

impl<P: Peripherals> Output<P> {
    fn fill(&mut self, half: &mut [u8]) {
        let format = self.mixer.format();
        for block in half.chunks_mut(BLOCK_FRAMES * format.frame_bytes()) {
            match (core::mem::replace(&mut self.was_paused, self.is_paused), self.is_paused) {
                (false, false) => self.mixer.fill(block),
                (was, is) => level::fill_pausing(&mut self.mixer, block, was, is),
            }
        }
        self.recent.extend(&*half);
        self.recent.drain(..self.recent.len().saturating_sub(Snapshot::new().capacity()));
        level::turn_down(half, format.bits, self.gain);
        self.peaks = [0; 2];
        level::raise_peaks(&mut self.peaks, half, format);
        self.peripherals.borrow_mut().mixed(half);
    }

    fn filler(&mut self, update: &mut dyn FnMut()) -> impl FnMut(&mut [u8]) {
        |half| {
            self.fill(half);
            update();
        }
    }
}

impl<P: Peripherals> SoftwarePc<P> {
    /// The bus of the `peripherals` must lead to `machine`.
    pub fn new(machine: &Machine, peripherals: Rc<RefCell<P>>, mixer: Mixer) -> Self {
        let output = Output {
            peripherals,
            mixer,
            gain: Gain::UNITY,
            peaks: [0; 2],
            was_paused: false,
            is_paused: false,
            recent: Vec::new(),
        };
        Self { machine: machine.clone(), stream: None, irq: None, output }
    }

    fn peripherals(&self) -> core::cell::RefMut<'_, P> {
        self.output.peripherals.borrow_mut()
    }

    fn let_listen(&self) {
        let rate_hz = self.irq.map(|_| self.output.mixer.format().rate_hz);
        self.peripherals().listen(&self.machine, rate_hz);
    }
}

impl<P: Peripherals> Hardware for SoftwarePc<P> {
    fn platform(&self) -> &'static Platform {
        self.peripherals().platform()
    }

    fn bus(&self) -> &'static Bus {
        self.peripherals().bus()
    }

    fn read_pci(&mut self, address: u32) -> u32 {
        self.peripherals().read_pci(address)
    }

    fn take_irqs(&mut self) -> u16 {
        let fired = core::iter::from_fn(|| self.machine.wait_for_irq(Duration::ZERO));
        fired.fold(0, |lines, irq| lines | 1 << irq)
    }

    fn stop_listening(&mut self) {}

    fn replace_stream(&mut self, stream: Option<Stream>) -> Option<Stream> {
        debug_assert!(self.irq.is_none(), "the stream is playing");
        core::mem::replace(&mut self.stream, stream)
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
        self.let_listen();
        let format = self.output.mixer.format();
        self.peripherals().starting(format);
        self.output.recent.clear();
        (self.output.was_paused, self.output.is_paused) = (false, false);
        let stream = self.stream.as_mut().ok_or(DriverError::NotStarted)?;
        let granted = stream.start(format, half_frames, self.output.filler(update))?;
        debug_assert!(granted == format, "the mixer has not been given the card's format");
        self.irq = Some(stream.card().resources().irq);
        Ok(())
    }

    fn set_paused(&mut self, is_paused: bool) {
        self.output.is_paused = is_paused;
    }

    fn watch(&mut self, update: &mut dyn FnMut()) -> Result<StreamStatus, DriverError> {
        let stream = self.stream.as_mut().ok_or(DriverError::NotStarted)?;
        let now_ms = self.machine.now().as_millis() as u32;
        stream.watch(now_ms, self.output.filler(update)).inspect_err(|_| self.irq = None)?;
        let Output { peripherals, mixer, peaks, .. } = &self.output;
        Ok(StreamStatus {
            halves: stream.halves(),
            underruns: stream.underruns(),
            load_percent: peripherals.borrow().load_percent(mixer.format()),
            peaks: *peaks,
        })
    }

    fn take_snapshot(&mut self, snapshot: &mut Snapshot) {
        *snapshot = self.output.recent.iter().copied().collect();
    }

    fn stop(&mut self) -> Result<(), DriverError> {
        self.irq = None;
        self.stream.as_mut().map_or(Ok(()), Stream::stop)
    }

    fn now_us(&mut self) -> u32 {
        self.peripherals().now_us(self.machine.now())
    }

    fn wait(&mut self) {
        if self.irq.is_none() {
            // The card's line is masked.
            self.machine.run(TICK);
        } else if self.machine.wait_for_irq(TICK) == self.irq
            && let Some(half) = self.stream.as_mut().and_then(Stream::acknowledge)
        {
            half.fill(|half| self.output.fill(half));
        }
        self.let_listen();
    }

    fn take_key(&mut self) -> Option<Key> {
        self.peripherals().keys().pop_front()
    }

    fn take_escape(&mut self) -> bool {
        let mut peripherals = self.peripherals();
        let keys = peripherals.keys();
        let place = keys.iter().position(|&key| key == Key::Escape);
        place.inspect(|&place| drop(keys.drain(..=place))).is_some()
    }

    fn is_down(&self, key: Key) -> bool {
        self.peripherals().is_down(key)
    }

    fn show(&mut self, screen: &Screen) {
        self.let_listen();
        self.peripherals().show(screen);
    }

    fn log(&mut self, line: LogLine) {
        self.peripherals().log(line);
    }

    fn send(&mut self, text: &str) -> bool {
        self.peripherals().send(text)
    }
}
