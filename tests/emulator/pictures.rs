//! The screenshots in the manual.

use base64::prelude::{BASE64_STANDARD, Engine};
use sb16_tool::emulator::RunningQemu;

use crate::browser::Browser;
use crate::support::Desk;
use crate::user::{boot, drive, listen};

fn save(pc: &mut RunningQemu, name: &str) {
    write(name, pc.screenshot().unwrap());
}

fn write(name: &str, png: Vec<u8>) {
    std::fs::write(format!("{}/../docs/{name}.png", env!("CARGO_MANIFEST_DIR")), png).unwrap();
}

#[test]
#[ignore = "it rewrites the pictures in docs/"]
fn take() {
    let desk = Desk::new();
    desk.run("sb16 image -o DISK.IMG");
    let mut pc = boot(&desk, 2, |qemu| qemu.args(["-icount", "sleep=on"]));
    drive(&mut pc, "", "Restart");
    save(&mut pc, "menu");
    for (keys, text, name) in [("3", "PSD on", "lab"), ("esc 2", "Guitar", "room")] {
        drive(&mut pc, keys, text);
        listen(&mut pc, 2.0);
        save(&mut pc, name);
    }
    // On a fresh PC, as `listen` fails once any scene has been stopped.
    let mut pc = boot(&desk, 2, |qemu| qemu.args(["-icount", "sleep=on"]));
    drive(&mut pc, "4 down down ret dot dot dot dot", "Order");
    listen(&mut pc, 2.0);
    save(&mut pc, "files");
}

#[test]
#[ignore = "it rewrites pictures in docs/"]
fn of_the_doctor() {
    let desk = Desk::new();
    desk.write("SB16.CFG", "BLASTER=A220 I7 D1 H5 P330\nmixer cd=-6 line=-10,-14 bass=4");
    desk.run("sb16 image SB16.CFG -o DISK.IMG");
    let mut pc = boot(&desk, 2, |qemu| qemu.args(["-icount", "sleep=on"]));
    // The note sign, which marks the tone that sounds.
    drive(&mut pc, "5", "660 Hz \x0E");
    save(&mut pc, "doctor");
    drive(&mut pc, "2 down down down down", "cd=-6");
    listen(&mut pc, 1.0);
    save(&mut pc, "doctor-mixer");
}

#[test]
#[ignore = "it rewrites a picture in docs/"]
fn of_the_tour() {
    let desk = Desk::new();
    desk.run("sb16 image -o DISK.IMG");
    let mut pc = boot(&desk, 4, |qemu| qemu);
    drive(&mut pc, "1", "1/8");
    for chapter in 2..=8 {
        drive(&mut pc, "pgdn", &format!("{chapter}/8"));
    }
    pc.wait_for_text("You follow").unwrap();
    save(&mut pc, "tour");
}

#[test]
#[ignore = "it rewrites a picture in docs/"]
fn of_the_page() {
    let desk = Desk::new();
    desk.run("sb16 page -o DEMO.html");
    let mut browser = Browser::new(&desk);
    browser.resize(1440, 600, false);
    browser.start("DEMO.html");
    browser.click("#edit:enabled");
    browser.click("#play-scene");
    browser.drive("", "0:04.");
    let picture = browser.ask("Page.captureScreenshot", serde_json::json!({}));
    write("page", BASE64_STANDARD.decode(picture["data"].as_str().unwrap()).unwrap());
}
