//! The keyboard, while a scene plays and after it.

use sb16::Format;
use sb16_tool::emulator::{Qemu, RunningQemu};

use crate::support::{Desk, noise};

/// A PC that is playing a scene with no end.
fn playing() -> RunningQemu {
    let desk = Desk::new();
    desk.write_wav("MINE.WAV", &noise(1, Format::CD, 3000));
    desk.write("MY.SCN", "at 0 play MINE.WAV loop\n");
    desk.run("sb16 image --autorun MY.SCN -o DISK.IMG");
    let mut pc = Qemu::new(&desk.read("DISK.IMG")).boot().unwrap();
    pc.guest.wait_for("scene started:").unwrap();
    pc
}

#[test]
fn esc_stops_the_scene_and_a_key_starts_it_again() {
    let mut pc = playing();
    pc.press(&["esc"]).unwrap();
    pc.guest.wait_for("scene stopped by Esc").unwrap();
    pc.wait_for_text("Play again").unwrap();
    pc.press(&["spc"]).unwrap();
    pc.wait_for_text("Esc Stop").unwrap();
}

#[test]
fn ctrl_alt_del_resets_the_pc() {
    let mut pc = playing();
    // An unseen QEMU exits at a reset, which may be before it has answered.
    let _ = pc.press(&["ctrl", "alt", "delete"]);
    pc.guest.wait_for_exit().unwrap();
}
