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
fn esc_stops_the_scene_and_opens_the_menu() {
    let mut pc = playing();
    pc.press(&["esc"]).unwrap();
    pc.guest.wait_for("scene stopped by Esc").unwrap();
    pc.wait_for_text("Card doctor").unwrap();
}

#[test]
fn a_card_that_stops_is_restarted_and_keys_still_work() {
    let mut pc = playing();
    pc.wait_for_text("Esc Menu").unwrap();
    // A reset of the DSP.
    pc.write_port(0x226, 1).unwrap();
    pc.write_port(0x226, 0).unwrap();
    pc.guest.wait_for("watchdog: restarted the card").unwrap();
    pc.press(&["esc"]).unwrap();
    pc.guest.wait_for("scene stopped by Esc").unwrap();
}

#[test]
fn a_key_held_at_boot_skips_probing_and_autorun() {
    let desk = Desk::new();
    desk.write("MY.SCN", "at 1 end\n");
    desk.run("sb16 image --autorun MY.SCN -o DISK.IMG");
    let disk = desk.read("DISK.IMG");
    let mut pc = Qemu::new(&disk).card(Some("sb16,iobase=0x240")).boot().unwrap();
    // QEMU's keys do not repeat on their own.
    while !pc.screen_text().unwrap().contains("Probing skipped") {
        assert_eq!(pc.guest.wait_for_or("probing:", || true).unwrap(), None);
        (0..10).for_each(|_| pc.press(&["spc"]).unwrap());
    }
    pc.guest.wait_for("waiting for a choice of port").unwrap();
    pc.press(&["2"]).unwrap();
    assert_eq!(pc.guest.wait_for("probing:").unwrap(), "port 0x240");
    assert_eq!(pc.guest.wait_for("screen:").unwrap(), "Menu");
}

#[test]
fn ctrl_alt_del_resets_the_pc() {
    let mut pc = playing();
    // An unseen QEMU exits at a reset, which may be before it has answered.
    let _ = pc.press(&["ctrl", "alt", "delete"]);
    pc.guest.wait_for_exit().unwrap();
}
