//! What a person does at the floppy's screens: presses keys, reads, and listens.

use std::ops::Range;

use sb16_tool::emulator::{Qemu, RunningQemu};

use crate::support::Desk;

/// The desk's `DISK.IMG` in a PC whose instructions take 2 to the power of `shift` nanoseconds.
pub fn boot(desk: &Desk, shift: u32, prepare: impl FnOnce(Qemu) -> Qemu) -> RunningQemu {
    let disk = desk.read("DISK.IMG");
    let icount = format!("shift={shift},sleep=off");
    let mut pc = prepare(Qemu::new(&disk).args(["-icount", &icount])).boot().unwrap();
    // It is on the menu too.
    pc.wait_for_text("Card doctor").unwrap();
    pc
}

/// Presses each of the `keys`, which are QEMU's names with spaces between, and waits for `text`.
/// Gives the screen's words, with one space between them.
#[track_caller]
pub fn drive(pc: &mut RunningQemu, keys: &str, text: &str) -> String {
    keys.split_whitespace().for_each(|key| pc.press(&[key]).unwrap());
    pc.wait_for_text(text).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Lets `seconds` play, and gives their place among the frames of a recording in CD format.
pub fn listen(pc: &mut RunningQemu, seconds: f64) -> Range<usize> {
    let recorded = pc.recorded_bytes();
    let frames = || recorded() as usize / 4;
    let start = frames();
    let end = start + (seconds * 44_100.0) as usize;
    // The margin is for the file's header.
    let stopped = pc.guest.wait_for_or("scene stopped", || frames() > end + 100).unwrap();
    assert_eq!(stopped, None);
    start..end
}
