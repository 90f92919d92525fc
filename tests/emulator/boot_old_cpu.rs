//! Processors before the 386, which only DOSBox-X has.

use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{fs, thread};

use sb16_tool::emulator::{DEFAULT_TIMEOUT, search_path};

use crate::boot_media::image_with_scene;

const MESSAGE: &str = "\r\nsb16 needs a 386 or later processor.";
/// `mov ah, 0Eh; mov bx, 7; int 10h`
const PRINT_ON_SCREEN: [u8; 7] = [0xB4, 0x0E, 0xBB, 0x07, 0x00, 0xCD, 0x10];
/// `mov ah, 1; mov dx, 0; int 14h`
const PRINT_ON_COM1: [u8; 7] = [0xB4, 0x01, 0xBA, 0x00, 0x00, 0xCD, 0x14];

#[test]
fn an_8086_and_a_286_are_told_that_a_386_is_needed() {
    let desk = image_with_scene("-o DISK.IMG");
    // DOSBox-X's screen cannot be read from outside, so the boot sector's text is diverted.
    let mut disk = desk.read("DISK.IMG");
    let print = disk[..512].windows(7).position(|code| code == PRINT_ON_SCREEN).unwrap();
    disk[print..][..7].copy_from_slice(&PRINT_ON_COM1);
    desk.write("DISK.IMG", disk);

    for cpu in ["8086", "286"] {
        let settings = format!(
            "[sdl]\noutput=surface\n[dosbox]\nfastbioslogo=true\nworking directory option=noprompt\n\
             [cpu]\ncputype={cpu}\n[serial]\nserial1=file file:{cpu}.txt\n[autoexec]\nboot DISK.IMG\n"
        );
        desk.write("dosbox.conf", settings);
        let mut command = desk.command("dosbox-x -conf dosbox.conf");
        command.env("PATH", search_path("dosbox-x")).env("HOME", desk.path("tmp"));
        command.envs([("SDL_VIDEODRIVER", "dummy"), ("SDL_AUDIODRIVER", "dummy")]);
        command.env_remove("XDG_CONFIG_HOME").stdout(Stdio::null()).stderr(Stdio::null());
        let mut dosbox = command.stdin(Stdio::null()).spawn().unwrap();

        let start = Instant::now();
        let printed = || fs::read_to_string(desk.path(&format!("{cpu}.txt"))).unwrap_or_default();
        while printed().len() < MESSAGE.len() && start.elapsed() < DEFAULT_TIMEOUT / 5 {
            thread::sleep(Duration::from_millis(50));
        }
        dosbox.kill().unwrap();
        dosbox.wait().unwrap();
        assert_eq!(printed(), MESSAGE, "on the {cpu}");
    }
}
