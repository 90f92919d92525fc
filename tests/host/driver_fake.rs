//! A software SB16 and 8237 on a virtual clock. It records the bytes that a card would play, and
//! panics on port sequences that would go wrong on a real machine.

#![allow(unsafe_code)]

use std::{cell::RefCell, cell::RefMut, collections::VecDeque, ptr::NonNull, rc::Rc};

use embedded_hal::delay::DelayNs;
use sb16::driver::{BufferError, DmaBuffer, Ports};

const BUS_CYCLE_NS: u64 = 1_000;
const SECOND_NS: u64 = 1_000_000_000;

#[derive(Clone, Copy, Default)]
pub struct DmaChannel {
    pub unmasked: bool,
    pub mode: u8,
    pub page: u8,
    pub address: u16,
    pub count: u16,
    /// The units moved in this lap.
    done: u16,
}

#[derive(Clone, Copy)]
pub struct Playback {
    pub command: u8,
    pub mode: u8,
    pub length: u16,
    paused: bool,
    samples_to_irq: u32,
    /// Progress towards the next sample, in billionths of one.
    phase: u64,
}

#[derive(Default)]
pub struct Machine {
    /// `None` is an empty bus.
    pub base: Option<u16>,
    pub version: [u8; 2],
    pub mixer: Vec<u8>,
    pub dma: [DmaChannel; 8],
    pub rate_hz: u32,
    pub playback: Option<Playback>,
    pub played: Vec<u8>,
    pub touched: Vec<u16>,
    pub now_ns: u64,

    /// The DSP is busy for good once it has taken this many more bytes.
    pub stuck_after: Option<usize>,
    pub stale_byte_on_reset: bool,
    /// The IRQ comes this many samples before the end of each block.
    pub irq_lead: u32,
    /// The 8-bit IRQ is raised whenever the channel is 8-bit, as in QEMU.
    pub irq_follows_channel: bool,
    /// Samples to play between the two bytes of the next reading of a count.
    pub tear: usize,

    memory: Option<(NonNull<[u8]>, usize)>,
    high_byte_next: [bool; 2],
    mixer_index: usize,
    reset_since_ns: Option<u64>,
    command: Vec<u8>,
    replies: VecDeque<u8>,
    busy: bool,
    halted: bool,
}

#[derive(Clone)]
pub struct Pc(Rc<RefCell<Machine>>);

impl Pc {
    /// A card at 0x220 on IRQ 5 and DMA 1 and 5, whose reserved bits read as ones.
    pub fn new() -> Self {
        let mut mixer = vec![0; 256];
        mixer[0x80..=0x82].copy_from_slice(&[0xF2, 0x36, 0x20]);
        let machine = Machine { base: Some(0x220), version: [4, 13], mixer, ..Machine::default() };
        Self(Rc::new(RefCell::new(machine)))
    }

    pub fn machine(&self) -> RefMut<'_, Machine> {
        self.0.borrow_mut()
    }

    /// Puts memory full of junk at `physical`.
    pub fn buffer(&self, physical: usize, bytes: usize) -> Result<DmaBuffer, BufferError> {
        let words = vec![0xDEAD_BEEF_u32; bytes.div_ceil(4)].leak();
        let memory = NonNull::slice_from_raw_parts(NonNull::from(words).cast(), bytes);
        self.machine().memory = Some((memory, physical));
        // SAFETY: the memory is leaked, and only the fake 8237 reads it.
        unsafe { DmaBuffer::new(memory, physical) }
    }

    pub fn run_samples(&self, samples: usize) {
        let mut machine = self.machine();
        (0..samples).for_each(|_| machine.play_sample());
    }

    pub fn run_to_irq(&self) {
        let mut machine = self.machine();
        for _ in 0..=u16::MAX {
            if machine.irq_pending() {
                return;
            }
            machine.play_sample();
        }
        panic!("no IRQ came");
    }
}

impl Ports for Pc {
    fn read(&mut self, port: u16) -> u8 {
        self.machine().cycle(port).read(port)
    }

    fn write(&mut self, port: u16, value: u8) {
        self.machine().cycle(port).write(port, value);
    }
}

impl DelayNs for Pc {
    fn delay_ns(&mut self, ns: u32) {
        self.machine().pass(ns.into());
    }
}

impl Machine {
    pub fn irq_pending(&self) -> bool {
        self.mixer[0x82] & 3 != 0
    }

    /// An IRQ that is acknowledged with no handler run.
    pub fn lose_irq(&mut self) {
        self.acknowledge(3);
    }

    fn cycle(&mut self, port: u16) -> &mut Self {
        if !self.touched.contains(&port) {
            self.touched.push(port);
        }
        self.pass(BUS_CYCLE_NS);
        self
    }

    fn pass(&mut self, ns: u64) {
        self.now_ns += ns;
        let Some(playback) = &mut self.playback else { return };
        let channels = if playback.mode & 0x20 == 0 { 1 } else { 2 };
        let phase = playback.phase + ns * u64::from(self.rate_hz) * channels;
        playback.phase = phase % SECOND_NS;
        (0..phase / SECOND_NS).for_each(|_| self.play_sample());
    }

    fn play_sample(&mut self) {
        let Some(mut playback) = self.playback.filter(|p| !p.paused && !self.halted) else {
            return;
        };
        let wide = playback.command == 0xB6;
        let wired =
            |channels: [usize; 3]| channels.into_iter().find(|n| self.mixer[0x81] >> n & 1 == 1);
        let channel = wired([5, 6, 7]).filter(|_| wide).or(wired([0, 1, 3])).unwrap();
        for _ in 0..if wide && channel < 4 { 2 } else { 1 } {
            self.move_unit(channel);
        }

        playback.samples_to_irq -= 1;
        if playback.samples_to_irq == 0 {
            playback.samples_to_irq = u32::from(playback.length) + 1;
            self.halted = self.irq_pending();
            let wide_irq = if self.irq_follows_channel { channel > 4 } else { wide };
            self.mixer[0x82] |= if wide_irq { 2 } else { 1 };
        }
        self.playback = Some(playback);
    }

    fn move_unit(&mut self, number: usize) {
        let cascade = self.dma[4];
        assert!(number > 4 || (cascade.unmasked && cascade.mode == 0xC0), "channel 4 is shut");
        let channel = &mut self.dma[number];
        assert!(channel.unmasked, "the DSP runs on a masked channel");
        assert_eq!(channel.mode, 0x58, "not auto-init playback");

        let page = usize::from(channel.page) << 16;
        let address = usize::from(channel.address.wrapping_add(channel.done));
        let bytes = if number < 4 {
            (page | address)..(page | address) + 1
        } else {
            let at = page & !0x1_0000 | address << 1;
            assert_eq!(at, page | (address << 1) & 0xFFFF, "chipsets would differ on A16");
            at..at + 2
        };
        channel.done = if channel.done == channel.count { 0 } else { channel.done + 1 };

        let (memory, physical) = self.memory.unwrap();
        for at in bytes {
            assert!((physical..physical + memory.len()).contains(&at), "DMA from {at:#x}");
            // SAFETY: the address was just checked to be in the leaked memory.
            self.played.push(unsafe { memory.cast::<u8>().add(at - physical).read() });
        }
    }

    fn card_offset(&self, port: u16) -> Option<u16> {
        port.checked_sub(self.base?).filter(|&offset| offset < 0x10)
    }

    fn read(&mut self, port: u16) -> u8 {
        match self.card_offset(port) {
            Some(0x5) => self.mixer[self.mixer_index],
            Some(0xA) => self.replies.pop_front().expect("read with no byte waiting"),
            Some(0xC) => {
                self.busy = !self.busy || self.stuck_after == Some(0);
                0x7F | u8::from(self.busy) << 7
            }
            Some(0xE) => {
                self.acknowledge(1);
                0x7F | u8::from(!self.replies.is_empty()) << 7
            }
            Some(0xF) => {
                self.acknowledge(2);
                0xFF
            }
            _ if matches!(port, 0x01 | 0x03 | 0x07 | 0xC6 | 0xCA | 0xCE) => self.read_count(port),
            _ => 0xFF,
        }
    }

    fn acknowledge(&mut self, bits: u8) {
        self.mixer[0x82] &= !bits;
        self.halted &= self.irq_pending();
    }

    fn read_count(&mut self, port: u16) -> u8 {
        let (number, byte) = self.select_dma_byte(port);
        let count = self.dma[number].count - self.dma[number].done;
        (0..std::mem::take(&mut self.tear)).for_each(|_| self.play_sample());
        count.to_le_bytes()[byte]
    }

    /// The channel of an address or count port, and the byte that its flip-flop selects.
    fn select_dma_byte(&mut self, port: u16) -> (usize, usize) {
        let number = usize::from(if port < 0xC0 { port / 2 } else { 4 + (port - 0xC0) / 4 });
        let high = &mut self.high_byte_next[number / 4];
        *high = !*high;
        (number, usize::from(!*high))
    }

    fn write(&mut self, port: u16, value: u8) {
        match self.card_offset(port) {
            Some(0x4) => self.mixer_index = value.into(),
            Some(0x5) if self.mixer_index == 0 => self.mixer[0x30..0x36].fill(24 << 3),
            Some(0x5) => self.mixer[self.mixer_index] = value,
            Some(0x6) if value == 1 => self.reset_since_ns = Some(self.now_ns),
            Some(0x6) => self.end_reset(),
            Some(0xC) => self.take_byte(value),
            _ => self.write_dma(port, value),
        }
    }

    fn write_dma(&mut self, port: u16, value: u8) {
        let controller = usize::from(port >= 0xC0);
        let selected = controller * 4 + usize::from(value & 3);
        match port {
            0x0A | 0xD4 => self.dma[selected].unmasked = value & 4 == 0,
            0x0B | 0xD6 => self.dma[selected].mode = value & !3,
            0x0C | 0xD8 => self.high_byte_next[controller] = false,
            0x87 => self.dma[0].page = value,
            0x83 => self.dma[1].page = value,
            0x82 => self.dma[3].page = value,
            0x8B => self.dma[5].page = value,
            0x89 => self.dma[6].page = value,
            0x8A => self.dma[7].page = value,
            0x00..=0x07 | 0xC4..=0xCE => {
                let (number, byte) = self.select_dma_byte(port);
                let channel = &mut self.dma[number];
                assert!(!channel.unmasked, "a live channel was programmed");
                let is_count = port >> controller & 1 == 1;
                let register = if is_count { &mut channel.count } else { &mut channel.address };
                let mut bytes = register.to_le_bytes();
                bytes[byte] = value;
                *register = u16::from_le_bytes(bytes);
                channel.done = 0;
            }
            0x80 | 0x220..=0x28F => {}
            _ => panic!("a write to port {port:#x}, which is not the driver's"),
        }
    }

    fn end_reset(&mut self) {
        let since_ns = self.reset_since_ns.take().expect("no reset pulse");
        assert!(self.now_ns - since_ns >= 3_000, "the reset pulse is too short");
        self.playback = None;
        self.command.clear();
        self.replies = self.stale_byte_on_reset.then_some(0x12).into_iter().chain([0xAA]).collect();
        // Other code has been using the 8237s.
        self.high_byte_next = [true; 2];
    }

    fn take_byte(&mut self, byte: u8) {
        assert!(!self.busy, "a byte was written to a busy DSP");
        self.stuck_after = self.stuck_after.map(|bytes| bytes - 1);
        self.command.push(byte);
        match self.command[..] {
            [0x41 | 0x42] | [0x41 | 0x42, _] | [0xB6 | 0xC6] | [0xB6 | 0xC6, _] => return,
            [0xB6 | 0xC6, _, _] => return,
            [0xE1] => self.replies.extend(self.version),
            [0x41 | 0x42, high, low] => self.rate_hz = u16::from_be_bytes([high, low]).into(),
            [command @ (0xB6 | 0xC6), mode, low, high] => {
                assert!(self.playback.is_none(), "a new format during playback");
                assert!(!self.irq_pending(), "started with a stale IRQ");
                let length = u16::from_le_bytes([low, high]);
                let samples_to_irq = u32::from(length) + 1 - self.irq_lead;
                self.playback = Some(Playback {
                    command,
                    mode,
                    length,
                    paused: false,
                    samples_to_irq,
                    phase: 0,
                });
            }
            [command @ (0xD0 | 0xD4 | 0xD5 | 0xD6)] => {
                let playback = self.playback.as_mut().expect("nothing to pause");
                assert_eq!(playback.command == 0xB6, command >= 0xD5, "the other width's command");
                playback.paused = matches!(command, 0xD0 | 0xD5);
            }
            _ => panic!("unknown command {:02x?}", self.command),
        }
        self.command.clear();
    }
}
