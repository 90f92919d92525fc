//! The programs of `tools.s`, which watch and work the PC from inside.

use std::sync::LazyLock;

use object::{Object, ObjectSection};

use crate::support::{Desk, assemble};

static OBJECT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    assemble(&Desk::new(), include_str!("tools.s"), "raw, att_syntax", "--emit=obj")
});

fn program(section: &str) -> Vec<u8> {
    let object = object::File::parse(&**OBJECT).unwrap();
    object.section_by_name(section).unwrap().data().unwrap().to_vec()
}

/// An EXE that leaves the DPMI host of `SB16.EXE` resident, for one 32-bit program to use.
pub fn resident_host() -> Vec<u8> {
    /// Places in the EXE.
    const START_SEGMENT: usize = 22;
    const PACKED_PROGRAM: usize = 32;
    let (mut exe, code) = (sb16_tool::dos::EXE.to_vec(), program(".host"));
    exe[START_SEGMENT..][..2].fill(0);
    exe[PACKED_PROGRAM..][..code.len()].copy_from_slice(&code);
    exe
}

/// Scancodes.
pub mod key {
    pub const ESC: &[u8] = &[0x01, 0x81];
    pub const ENTER: &[u8] = &[0x1C, 0x9C];
    pub const LEFT: &[u8] = &[0x4B, 0xCB];
    pub const HOME: &[u8] = &[0x47, 0xC7];
    pub const N: &[u8] = &[0x31, 0xB1];
    pub const W: &[u8] = &[0x11, 0x91];
    pub const Y: &[u8] = &[0x15, 0x95];
    pub const CTRL_BREAK: &[u8] = &[0x1D, 0xE0, 0x46, 0xE0, 0xC6, 0x9D];

    pub fn digit(number: u8) -> [u8; 2] {
        [1 + number, 0x81 + number]
    }
}

/// A COM file that stays resident. It waits for each text to be on the screen, and then types its keys.
pub fn typist(steps: &[(&str, &[u8])]) -> Vec<u8> {
    let mut com = program(".keys");
    for (text, scancodes) in steps {
        com.extend(text.as_bytes());
        com.extend(scancodes.iter().flat_map(|&scancode| [0, scancode]));
    }
    [com, vec![0, 0]].concat()
}

/// A COM file that leaves IRQ 7 unmasked, with a handler that never ends the interrupt.
pub fn careless_irq_7() -> Vec<u8> {
    program(".irq7")
}

/// A COM file that prints a [`State`].
pub fn state_printer() -> Vec<u8> {
    program(".state")
}

/// What a program must leave as it found it: the name and the bytes of each part.
pub struct State(pub [(&'static str, Vec<u8>); 11]);

impl State {
    /// Asserts that DMA stood still, and that DOS's time was that of the battery's clock.
    #[track_caller]
    pub fn parse(mut bytes: &[u8]) -> Self {
        const DAY_SECONDS: i32 = 24 * 60 * 60;
        let mut take = |count| bytes.split_off(..count).expect("the state is cut off").to_vec();
        let parts = [
            ("vectors", 1024),
            ("video mode and cursor", 26),
            ("shift keys", 2),
            ("screen", 4000),
            ("IRQ masks", 2),
            ("IRQs in service", 1),
            ("timer mode", 1),
            ("A20", 1),
            ("free conventional memory", 2),
            ("free XMS", 2),
            ("virtual 8086 mode", 1),
        ];
        let state = Self(parts.map(|(name, bytes)| (name, take(bytes))));
        assert_eq!(take(4), take(4), "DMA is still running");
        let seconds = |time: Vec<u8>, digit: u8| {
            time.iter().fold(0, |sum, part| 60 * sum + i32::from(part / digit * 10 + part % digit))
        };
        let ahead = seconds(take(3), 10) - seconds(take(3), 16);
        assert!((ahead + 1).rem_euclid(DAY_SECONDS) <= 2, "DOS's time is {ahead} s ahead");
        state
    }

    pub fn part(&self, name: &str) -> &[u8] {
        &self.0.iter().find(|part| part.0 == name).unwrap().1
    }
}
