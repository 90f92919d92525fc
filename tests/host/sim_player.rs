//! A small kernel on the software machine: it finds the card, plays a counter through the driver,
//! and listens to what comes out.

use std::time::Duration;

use sb16::driver::{Card, DriverError, Host, Ports, Probe, Recovery, Stream};
use sb16::sim::{Fault, Frame, Machine, Profile};
use sb16::{Bits, Channels, Format};

pub const RING_ADDRESS: usize = 0x2_0000;

pub fn formats() -> impl Iterator<Item = Format> {
    let layouts = [Bits::Sixteen, Bits::Eight]
        .map(|bits| [Channels::Stereo, Channels::Mono].map(|channels| (bits, channels)));
    layouts.into_iter().flatten().flat_map(|(bits, channels)| {
        [44_100, 22_050, 11_025].map(|rate_hz| Format::new(rate_hz, bits, channels))
    })
}

/// Frame `index` of the counter. It is never silent, repeats after a prime number of frames, and
/// is negative on the right.
pub fn counter(format: Format, index: usize) -> [i16; 2] {
    let left = match format.bits {
        Bits::Eight => (index % 127 + 1) << 8,
        Bits::Sixteen => index % 32_749 + 1,
    } as i16;
    [left, if format.channels == Channels::Stereo { -left } else { left }]
}

fn write_counter(format: Format, next: &mut usize, bytes: &mut [u8]) {
    for frame in bytes.chunks_exact_mut(format.frame_bytes()) {
        let [left, right] = counter(format, *next);
        let ([left_low, left_high], [right_low, right_high]) =
            (left.to_le_bytes(), right.to_le_bytes());
        let stereo = match format.bits {
            Bits::Eight => [left_high ^ 0x80, right_high ^ 0x80, 0, 0],
            Bits::Sixteen => [left_low, left_high, right_low, right_high],
        };
        frame.copy_from_slice(&stereo[..frame.len()]);
        *next += 1;
    }
}

pub struct Kernel {
    pub pc: Machine,
    pub probes: Vec<Probe>,
}

impl Host for Kernel {
    fn announce(&mut self, probe: Probe) {
        self.probes.push(probe);
    }

    fn take_irqs(&mut self) -> u16 {
        let mut fired = 0;
        while let Some(irq) = self.pc.wait_for_irq(Duration::ZERO) {
            let pic = if irq < 8 { 0x20 } else { 0xA0 };
            self.pc.write(pic, 0x0B);
            fired |= u16::from(self.pc.read(pic) >> (irq % 8) & 1) << irq;
        }
        fired
    }
}

pub struct Player {
    pub pc: Machine,
    pub stream: Stream<Machine, Machine>,
    pub probes: Vec<Probe>,
    pub format: Format,
    pub half: Duration,
    /// How long the handler takes to fill a half.
    pub fill_time: Duration,
    /// The longest time between two frames that is not a glitch.
    pub tolerated_gap: Duration,
    /// Since the start, from the first frame that is not silent.
    pub heard: Vec<Frame>,
    pub recoveries: Vec<Recovery>,
    /// The longest that the watchdog kept the main loop from its keys.
    pub longest_watch: Duration,
    written: usize,
}

impl Player {
    pub fn open(pc: &Machine, ring_address: usize, ring_bytes: usize) -> Result<Self, DriverError> {
        let mut buffer = pc.dma_buffer(ring_address, ring_bytes).unwrap();
        let mut kernel = Kernel { pc: pc.clone(), probes: Vec::new() };
        let card = Card::find(pc.clone(), pc.clone(), None, &mut buffer, &mut kernel)?;
        Ok(Self {
            pc: kernel.pc,
            stream: Stream::new(card, buffer),
            probes: kernel.probes,
            format: Format::CD,
            half: Duration::ZERO,
            fill_time: Duration::ZERO,
            tolerated_gap: Duration::from_micros(250),
            heard: Vec::new(),
            recoveries: Vec::new(),
            longest_watch: Duration::ZERO,
            written: 0,
        })
    }

    /// Has played three halves of 1,024 frames, in the card's best format.
    pub fn playing(profile: impl Into<Profile>) -> Self {
        let mut player = Self::open(&Machine::new(profile), RING_ADDRESS, 8192).unwrap();
        player.start(Format::CD, 1024).unwrap();
        player.play(3.0).unwrap();
        player
    }

    pub fn start(&mut self, wanted: Format, half_frames: usize) -> Result<(), DriverError> {
        self.stream.stop()?;
        self.pc.take_frames();
        self.heard.clear();
        let format = self.stream.card().grant(wanted);
        (self.format, self.written) = (format, 0);
        let fill = |bytes: &mut [u8]| write_counter(format, &mut self.written, bytes);
        assert_eq!(self.stream.start(wanted, half_frames, fill)?, format);
        let real = self.pc.playing().unwrap_or(format);
        self.half = Duration::from_secs(half_frames as u64) / real.rate_hz;
        Ok(())
    }

    /// Serves interrupts and the watchdog for this many halves.
    pub fn play(&mut self, halves: f64) -> Result<(), DriverError> {
        let end = self.pc.now() + self.half.mul_f64(halves);
        while self.pc.now() < end {
            let irq = self.pc.wait_for_irq((self.half / 4).min(end - self.pc.now()));
            let mut fill = |bytes: &mut [u8]| write_counter(self.format, &mut self.written, bytes);
            // A spurious IRQ 7 is passed on too, as a careless kernel would.
            if irq == Some(self.stream.card().resources().irq)
                && let Some(mut half) = self.stream.acknowledge()
            {
                self.pc.run(self.fill_time);
                fill(half.bytes());
                half.finish();
            }
            let before = self.pc.now();
            let watched = self.stream.watch(before.as_millis() as u32, fill);
            self.longest_watch = self.longest_watch.max(self.pc.now() - before);
            self.recoveries.extend(watched?);
        }
        let silent_so_far = self.heard.is_empty();
        let frames = self.pc.take_frames().into_iter();
        self.heard
            .extend(frames.skip_while(|frame| silent_so_far && frame.left | frame.right == 0));
        Ok(())
    }

    /// Nothing runs meanwhile, not even the watchdog.
    pub fn hold_interrupts(&mut self, halves: f64) {
        self.pc.inject(Fault::InterruptsHeld(self.half.mul_f64(halves)));
        self.pc.run(self.half.mul_f64(halves));
    }

    /// When the sound last skipped, repeated, changed sides, or paused.
    pub fn last_glitch(&self) -> Option<Duration> {
        let follows = |before: &Frame, after: &Frame| {
            let shift = if self.format.bits == Bits::Eight { 8 } else { 0 };
            let next = counter(self.format, usize::from(before.left.unsigned_abs() >> shift));
            [after.left, after.right] == next && after.at - before.at < self.tolerated_gap
        };
        let last = self.heard.last().map_or(Duration::ZERO, |frame| frame.at);
        if self.pc.now() - last > self.tolerated_gap {
            return Some(self.pc.now());
        }
        self.heard.windows(2).rfind(|pair| !follows(&pair[0], &pair[1])).map(|pair| pair[1].at)
    }

    /// Every frame so far is the counter's, from its first on, and no rule is broken.
    #[track_caller]
    pub fn assert_exact(&self, case: &dyn std::fmt::Debug) {
        let mut frames = self.heard.iter().enumerate();
        let wrong =
            frames.find(|(at, frame)| [frame.left, frame.right] != counter(self.format, *at));
        assert!(!self.heard.is_empty(), "silence: {case:?}");
        assert_eq!((wrong, self.pc.broken_rules()), (None, vec![]), "{case:?}");
    }
}
