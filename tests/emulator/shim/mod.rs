//! An awkward BIOS, made of QEMU's and the option ROM in rom.s.
//!
//! Whatever its settings, it refuses all but resets, the geometry, and reads within a track and a
//! 64 KB page. It has no E820, and comes back from each read with every register spoilt and A20 shut.

use std::ops::Range;
use std::sync::LazyLock;

use sb16_tool::emulator::{Qemu, RunningQemu};

use crate::support::{Desk, assemble};

static ROM: LazyLock<Vec<u8>> = LazyLock::new(build);

/// A way to open the A20 gate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gate {
    Bios,
    Keyboard,
    Port92,
}

#[derive(Clone, Copy)]
pub struct Bios {
    pub low_kb: u16,
    pub has_e801: bool,
    pub extended_kb_by_88h: Option<u16>,
    /// Each failure lasts until the drive is reset.
    pub failures_per_track: u8,
    /// The only way that works.
    pub gate: Option<Gate>,
}

impl Bios {
    /// It keeps as much low memory for itself as the kernel allows for.
    pub const SOUND: Self = Self {
        low_kb: 632,
        has_e801: true,
        extended_kb_by_88h: None,
        failures_per_track: 0,
        gate: Some(Gate::Bios),
    };

    pub fn boot(self, desk: &Desk, disk: &[u8]) -> RunningQemu {
        let opens = |gate| u8::from(self.gate == Some(gate));
        let settings = [
            &self.low_kb.to_le_bytes()[..],
            &self.extended_kb_by_88h.unwrap_or(0).to_le_bytes(),
            &[self.has_e801.into(), self.failures_per_track],
            &[Gate::Bios, Gate::Keyboard, Gate::Port92].map(opens),
        ]
        .concat();
        let mut rom = ROM.clone();
        rom[8..][..settings.len()].copy_from_slice(&settings);
        // A ROM's bytes add up to zero.
        *rom.last_mut().unwrap() = rom.iter().fold(0u8, |sum, &byte| sum.wrapping_sub(byte));
        desk.write("shim.rom", rom);

        let rom = format!("romfile={}", option_value(desk, "shim.rom"));
        let log = format!("file,id=shim,path={}", option_value(desk, "shim.log"));
        let args = ["-option-rom", &rom, "-chardev", &log, "-device", "isa-debugcon,chardev=shim"];
        slow_pc(disk).args(args).boot().unwrap()
    }
}

/// What the boot sector and the loader have done.
#[derive(Debug, Default)]
pub struct Log {
    /// The sectors of each read that succeeded, counted from the start of the disk.
    pub reads: Vec<Range<usize>>,
    pub failed_reads: usize,
    pub refused_reads: usize,
    pub resets: usize,
    /// In the order of first use.
    pub gates_tried: Vec<Gate>,
    /// The floppy controller's digital output register, once they had written it.
    pub motor_register: Option<u8>,
}

impl Log {
    pub fn read(desk: &Desk, sectors_per_track: usize) -> Self {
        let mut log = Self::default();
        for &[letter, al, sector, cylinder, head] in desk.read("shim.log").as_chunks().0 {
            match letter {
                b'R' => {
                    let [count, sector, cylinder, head] =
                        [al, sector, cylinder, head].map(usize::from);
                    assert!(sector - 1 + count <= sectors_per_track, "a read crosses a track");
                    let first = (cylinder * 2 + head) * sectors_per_track + sector - 1;
                    log.reads.push(first..first + count);
                }
                b'F' => log.failed_reads += 1,
                b'X' => log.refused_reads += 1,
                b'Z' => log.resets += 1,
                b'B' => log.tried(Gate::Bios),
                b'K' => log.tried(Gate::Keyboard),
                b'P' => log.tried(Gate::Port92),
                b'M' => log.motor_register = Some(al),
                _ => panic!("the shim logged {letter:#x}"),
            }
        }
        log
    }

    fn tried(&mut self, gate: Gate) {
        if !self.gates_tried.contains(&gate) {
            self.gates_tried.push(gate);
        }
    }
}

/// A PC of 31 million instructions a second, which spends fewer on waiting for the floppy's motor.
pub fn slow_pc(disk: &[u8]) -> Qemu<'_> {
    Qemu::new(disk).args(["-icount", "shift=5"])
}

/// The path of a file on the desk, as a value in one of QEMU's option lists.
pub fn option_value(desk: &Desk, name: &str) -> String {
    desk.path(name).to_str().unwrap().replace(',', ",,")
}

/// Has rustc act as the assembler, in a crate that needs no library.
fn build() -> Vec<u8> {
    let desk = Desk::new();
    desk.write("rom.ld", "SECTIONS { .text 0 : { *(.text*) } /DISCARD/ : { *(.eh_frame*) } }");
    let flat = "-Clink-arg=-Trom.ld -Clink-arg=--oformat=binary";
    assemble(&desk, include_str!("rom.s"), "raw", flat)
}
