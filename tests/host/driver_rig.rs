//! A small kernel on the software PC, which plays a counter through the driver.

use std::time::Duration;

use sb16::Bits::{Eight, Sixteen};
use sb16::Channels::{Mono, Stereo};
use sb16::Format;
use sb16::driver::{Card, Check, DriverError, Host, Ports, Probe, Recovery, Stream};
use sb16::sim::{Machine, Profile};

pub const HALF_FRAMES: usize = 512;
pub const RING_BYTES: usize = 2 * HALF_FRAMES * Format::CD.frame_bytes();
pub const FORMATS: [Format; 4] = [
    Format::CD,
    Format::new(22_050, Sixteen, Mono),
    Format::new(11_025, Eight, Stereo),
    Format::new(5_000, Eight, Mono),
];

/// Notes what is announced, and tells real interrupts from spurious ones as a kernel must.
pub struct Screen {
    pub pc: Machine,
    pub probes: Vec<Probe>,
}

impl Screen {
    pub fn new(profile: impl Into<Profile>) -> Self {
        Self { pc: Machine::new(profile), probes: Vec::new() }
    }

    /// Finds the card, with a `BLASTER` line unless it is empty.
    pub fn find(mut self, blaster: &str) -> Result<Kernel, DriverError> {
        let (pc, given) =
            (self.pc.clone(), (!blaster.is_empty()).then(|| blaster.parse().unwrap()));
        let mut buffer = pc.dma_buffer(0x2_0000, RING_BYTES).unwrap();
        let card = Card::find(pc.clone(), pc.clone(), given, &mut buffer, &mut self)?;
        let stream = Stream::new(card, buffer);
        Ok(Kernel { pc, screen: self, stream, counter: Counter::new(Format::CD) })
    }
}

impl Host for Screen {
    fn announce(&mut self, probe: Probe) {
        self.probes.push(probe);
    }

    fn take_irqs(&mut self) -> u16 {
        let mut fired = 0;
        while let Some(line) = self.pc.wait_for_irq(Duration::ZERO) {
            let command_port = if line < 8 { 0x20 } else { 0xA0 };
            self.pc.write(command_port, 0x0B);
            fired |= u16::from(self.pc.read(command_port) >> (line % 8) & 1) << line;
        }
        fired
    }
}

/// The left side counts from 1 to a prime, so no lap looks like another. The right is its negative.
pub struct Counter {
    format: Format,
    frame: usize,
}

impl Counter {
    const PERIOD: usize = 127;

    fn new(format: Format) -> Self {
        Self { format, frame: 0 }
    }

    fn level(frame: usize) -> i16 {
        (frame % Self::PERIOD + 1) as i16 * 256
    }

    pub fn fill(&mut self, bytes: &mut [u8]) {
        for frame in bytes.chunks_mut(self.format.frame_bytes()) {
            let left = Self::level(self.frame);
            let samples = frame.chunks_mut(usize::from(self.format.bits.count() / 8));
            for (sample, level) in samples.zip([left, -left]) {
                match self.format.bits {
                    Eight => sample[0] = (level / 256 + 128) as u8,
                    Sixteen => sample.copy_from_slice(&level.to_le_bytes()),
                }
            }
            self.frame += 1;
        }
    }
}

pub struct Kernel {
    pub pc: Machine,
    pub screen: Screen,
    pub stream: Stream<Machine, Machine>,
    pub counter: Counter,
}

impl Kernel {
    pub fn boot(profile: impl Into<Profile>) -> Self {
        Screen::new(profile).find("").unwrap()
    }

    pub fn playing(profile: impl Into<Profile>, format: Format) -> Self {
        let mut kernel = Self::boot(profile);
        kernel.start(format).unwrap();
        kernel
    }

    pub fn start(&mut self, wanted: Format) -> Result<Format, DriverError> {
        self.counter = Counter::new(self.stream.card().grant(wanted));
        self.stream.start(wanted, HALF_FRAMES, |bytes| {
            self.pc.take_frames();
            self.counter.fill(bytes);
        })
    }

    pub fn check(&mut self, check: Check) -> Result<(), DriverError> {
        self.stream.check(check, &mut self.screen)
    }

    pub fn halves(&self, count: f64) -> Duration {
        Duration::from_secs_f64(count * HALF_FRAMES as f64 / f64::from(self.counter.format.rate_hz))
    }

    /// The handler, with a fill that lasts `fill_halves`. Says whether it had a half to fill.
    pub fn handle(&mut self, fill_halves: f64) -> bool {
        let fill_time = self.halves(fill_halves);
        let Some(mut half) = self.stream.acknowledge() else { return false };
        self.pc.run(fill_time);
        self.counter.fill(half.bytes());
        half.finish();
        true
    }

    /// Takes interrupts and runs the watchdog for the time of so many halves.
    pub fn run(&mut self, halves: f64) -> Result<Vec<Recovery>, DriverError> {
        let (end, mut recoveries) = (self.pc.now() + self.halves(halves), Vec::new());
        while self.pc.now() < end {
            let line = self.pc.wait_for_irq(Duration::from_millis(1));
            if line == Some(self.stream.card().resources().irq) {
                self.handle(0.0);
            }
            // A clock that is about to wrap.
            let now_ms = (self.pc.now().as_millis() as u32).wrapping_sub(700);
            recoveries.extend(self.stream.watch(now_ms, |bytes| self.counter.fill(bytes))?);
        }
        Ok(recoveries)
    }

    /// Plays on, and checks all that has been heard since the start.
    #[track_caller]
    pub fn assert_flawless(&mut self) {
        assert_eq!(self.run(5.0), Ok(vec![]));
        self.assert_heard_from(Some(0));
        assert_eq!(self.stream.underruns(), 0);
    }

    /// Two halves on, the count runs unbroken and nothing more goes wrong.
    #[track_caller]
    pub fn assert_recovers(&mut self) {
        self.run(2.1).unwrap();
        let underruns = self.stream.underruns();
        self.pc.take_frames();
        assert_eq!(self.run(5.0), Ok(vec![]));
        self.assert_heard_from(None);
        assert_eq!(self.stream.underruns(), underruns);
    }

    #[track_caller]
    fn assert_heard_from(&self, first: Option<usize>) {
        let heard = self.pc.take_frames();
        assert!(heard.len() > 4 * HALF_FRAMES, "only {} frames played", heard.len());
        let first = first.unwrap_or_else(|| heard[0].left as usize / 256 - 1);
        for (index, frame) in heard.iter().enumerate() {
            let left = Counter::level(first + index);
            let right = if self.counter.format.channels == Stereo { -left } else { left };
            assert_eq!((frame.left, frame.right), (left, right), "at frame {index}");
        }
        assert_eq!(self.pc.broken_rules(), []);
    }
}
