//! What an interrupt must leave alone: the main loop's registers, and the 8259s if it is spurious.

use sb16::Format;
use sb16_tool::capture;
use sb16_tool::emulator::{Cpu, Qemu, RunningQemu};

use crate::debugger::{Debugger, SPARE_DATA, address_of};
use crate::support::{Desk, assert_close, noise};

const MASTER: u16 = 0x20;
const SLAVE: u16 = 0xA0;
const END_OF_INTERRUPT: u8 = 0x20;
const NOP: u8 = 0x90;

/// Serial ports that the kernel does not know, which interrupt when they are told to: each one's
/// line and port.
const SOURCES: [(u8, u16); 3] = [(3, 0x2F8), (11, 0x3E8), (15, 0x2E8)];

/// A PC that is playing a scene, held in its main loop.
struct Held {
    desk: Desk,
    pc: RunningQemu,
    debugger: Debugger,
}

impl Held {
    fn new(cpu: Cpu, card_irq: u8) -> Self {
        let desk = Desk::new();
        desk.write_wav("NOISE.WAV", &noise(7, Format::CD, 40_000));
        desk.write("AUTORUN.SCN", "at 0 play NOISE.WAV gain=0.5");
        desk.run("sb16 image --no-demo AUTORUN.SCN -o DISK.IMG");
        let disk = desk.read("DISK.IMG");
        let mut qemu = Qemu::new(&disk).cpu(cpu).card(Some(&format!("sb16,irq={card_irq}")));
        for (line, port) in SOURCES {
            qemu = qemu.args(["-device", &format!("isa-serial,irq={line},iobase={port}")]);
        }
        let (pc, mut debugger) = Debugger::boot(qemu);
        debugger.run_to(address_of("Hardware>::wait"));
        Self { desk, pc, debugger }
    }

    /// The lines that the kernel takes to have fired during `code`, with bit n for line n.
    fn fired_during(&mut self, code: &[u8]) -> u16 {
        let fired = address_of("interrupts::FIRED");
        self.debugger.write(fired, &[0; 2]);
        self.debugger.execute(code);
        u16::from_le_bytes(self.debugger.read(fired, 2).try_into().unwrap())
    }

    /// Unmasks `line`, and has its serial port say that it is ready to send.
    fn raise(&mut self, line: u8) {
        let masks = controller_of(line) + 1;
        let masked = self.pc.read_port(masks).unwrap();
        self.pc.write_port(masks, masked & !(1 << (line % 8))).unwrap();
        let (_, port) = SOURCES.into_iter().find(|source| source.0 == line).unwrap();
        self.pc.write_port(port + 1, 0x02).unwrap();
    }

    /// Raises `line` and takes the request by polling, before the processor can. It is then in
    /// service until its 8259 gets an end-of-interrupt.
    fn put_in_service(&mut self, line: u8) {
        const POLL: u8 = 0x0C;
        const REQUESTED: u8 = 0x80;
        let controller = controller_of(line);
        // A line of higher priority would be taken instead.
        let masked = self.pc.read_port(controller + 1).unwrap();
        self.pc.write_port(controller + 1, 0xFF).unwrap();
        self.raise(line);
        self.pc.write_port(controller, POLL).unwrap();
        assert_eq!(self.pc.read_port(controller).unwrap(), REQUESTED | (line % 8));
        self.pc.write_port(controller + 1, masked).unwrap();
    }

    fn in_service(&mut self) -> [u8; 2] {
        const READ_IN_SERVICE: u8 = 0x0B;
        for port in [MASTER, SLAVE] {
            self.pc.write_port(port, READ_IN_SERVICE).unwrap();
        }
        [MASTER, SLAVE].map(|controller| self.pc.read_port(controller).unwrap())
    }

    /// Asserts that the scene goes on to play exactly, with no help from the watchdog.
    fn assert_plays_on(mut self) {
        self.debugger.detach();
        let playback = self.pc.guest.wait_for_scene().unwrap();
        assert_eq!(self.pc.guest.wait_for_or("watchdog:", || true).unwrap(), None);
        let played = capture::cut(&self.pc.finish().unwrap(), 0, &playback).unwrap();
        self.desk.run("sb16 render AUTORUN.SCN -o HOST.WAV");
        assert_close(&played, &self.desk.read_wav("HOST.WAV"), 0);
    }
}

fn controller_of(line: u8) -> u16 {
    if line < 8 { MASTER } else { SLAVE }
}

/// QEMU's master never loses a request, so `int` stands in for it: the vector comes, and line 7 is
/// not in service.
#[test]
fn a_spurious_irq_7_is_not_the_cards_and_ends_no_other_interrupt() {
    const INT_IRQ_7: [u8; 2] = [0xCD, 32 + 7];
    let mut held = Held::new(Cpu::I486, 7);
    held.put_in_service(3);
    assert_eq!(held.fired_during(&INT_IRQ_7) & 1 << 7, 0);
    assert_eq!(held.in_service(), [1 << 3, 0]);
    held.pc.write_port(MASTER, END_OF_INTERRUPT).unwrap();
    held.assert_plays_on();
}

/// The master has latched the slave's request by the time that it is withdrawn.
#[test]
fn a_spurious_irq_15_is_ended_at_the_master_alone_and_a_real_one_at_both() {
    const READ_REQUESTS: u8 = 0x0A;
    let mut held = Held::new(Cpu::I486, 10);
    let is_slave_requested = |pc: &mut RunningQemu| {
        pc.write_port(MASTER, READ_REQUESTS).unwrap();
        pc.read_port(MASTER).unwrap() & 1 << 2 != 0
    };
    held.put_in_service(11);
    assert!(is_slave_requested(&mut held.pc));
    assert_eq!(held.fired_during(&[NOP]) & 1 << 15, 0);
    assert!(!is_slave_requested(&mut held.pc));
    assert_eq!(held.in_service(), [0, 1 << (11 - 8)]);
    held.pc.write_port(SLAVE, END_OF_INTERRUPT).unwrap();

    held.raise(15);
    assert_ne!(held.fired_during(&[NOP]) & 1 << 15, 0);
    assert_eq!(held.in_service(), [0, 0]);
    held.assert_plays_on();
}

/// An image of the FPU and vector registers, and the opcodes that move it from and to an address.
struct State {
    image: Vec<u8>,
    /// Where in it the eight 80-bit registers begin, and where all the registers end.
    registers: std::ops::Range<usize>,
    load: &'static [u8],
    save: &'static [u8],
}

/// Rounding towards zero, which is not the default; the stack's top at 5.
const CONTROL_WORD: [u8; 2] = 0x0F7F_u16.to_le_bytes();
const STATUS_WORD: [u8; 2] = 0x2800_u16.to_le_bytes();

fn random_bytes(count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    fastrand::Rng::with_seed(87).fill(&mut bytes);
    bytes
}

#[test]
fn the_handler_preserves_the_fpu_around_mmx() {
    // FRSTOR and FNSAVE. Tags of zero say that every register is in use.
    let mut image = [vec![0; 28], random_bytes(80)].concat();
    image[..2].copy_from_slice(&CONTROL_WORD);
    image[4..6].copy_from_slice(&STATUS_WORD);
    let state = State { image, registers: 28..108, load: &[0xDD, 0x25], save: &[0xDD, 0x35] };
    check_preserved(Cpu::Mmx, &state, "guarded::restore_mmx");
}

#[test]
fn the_handler_preserves_the_fpu_and_the_xmm_registers_around_sse2() {
    // FXRSTOR and FXSAVE, which give each register 16 bytes.
    let mut image = [vec![0; 32], random_bytes(256), vec![0; 224]].concat();
    image[..5].copy_from_slice(&[&CONTROL_WORD[..], &STATUS_WORD, &[0xFF]].concat());
    // MXCSR, also rounding towards zero.
    image[24..26].copy_from_slice(&0x7F80_u16.to_le_bytes());
    image[32..160].chunks_mut(16).for_each(|register| register[10..].fill(0));
    let (load, save) = (&[0x0F, 0xAE, 0x0D], &[0x0F, 0xAE, 0x05]);
    let state = State { image, registers: 32..288, load, save };
    check_preserved(Cpu::Sse2, &state, "guarded::restore_sse");
}

/// Has the main loop fill the registers and sleep through the card's interrupt. The same with the
/// kernel's `restorer` taken out shows that the mixer does use them.
#[track_caller]
fn check_preserved(cpu: Cpu, state: &State, restorer: &str) {
    /// Each ends at a tick if not before, and a half lasts under five ticks.
    const HALTS: [u8; 7] = [0xF4; 7];
    const RET: u8 = 0xC3;
    const SAVED: u32 = SPARE_DATA + 512;

    let mut held = Held::new(cpu, 5);
    held.debugger.write(SPARE_DATA, &state.image);
    let after = |held: &mut Held, code: &[u8]| {
        let (from, to) = (SPARE_DATA.to_le_bytes(), SAVED.to_le_bytes());
        let fired = held.fired_during(&[state.load, &from, code, state.save, &to].concat());
        assert!(code.is_empty() || fired & 1 << 5 != 0, "the card has not interrupted");
        held.debugger.read(SAVED, state.image.len())
    };
    // The processor fills in some fields of its own, such as the kind of each number.
    let loaded = after(&mut held, &[]);
    assert_eq!(loaded[state.registers.clone()], state.image[state.registers.clone()]);
    assert_eq!(after(&mut held, &HALTS), loaded);

    held.debugger.write(address_of(restorer), &[RET]);
    let spoilt = after(&mut held, &HALTS);
    assert_ne!(spoilt[state.registers.clone()], loaded[state.registers.clone()]);
}
