//! The menu, the PSD lab and the file browser, driven by keyboard.

use sb16::{Bits, Channels, Format};
use sb16_tool::audio::Audio;
use sb16_tool::emulator::{Qemu, RunningQemu};

use crate::support::{Desk, assert_mentions, noise};
use crate::user::{boot, drive, listen};

const MONO: Format = Format::new(44_100, Bits::Sixteen, Channels::Mono);
/// 125 million instructions a second, at which the screens play at 44.1 kHz.
const FAST: u32 = 3;

/// The menu of a disk that has only `files`, copied as a user would.
fn menu(desk: &Desk, files: &str, shift: u32) -> RunningQemu {
    desk.run("sb16 image -o DISK.IMG");
    desk.run("mdel -i DISK.IMG ::*.WAV ::*.MOD ::*.SCN");
    desk.run(&format!("mcopy -s -i DISK.IMG {files} ::"));
    boot(desk, shift, |qemu| qemu)
}

#[test]
fn the_lab_plays_each_delay_that_it_shows() {
    let desk = Desk::new();
    desk.write_wav("NOISE.WAV", &noise(3, MONO, 5000));
    let mut pc = menu(&desk, "NOISE.WAV", FAST);
    for (keys, text) in [
        ("down down ret", "200 frames, 4.54 ms"),
        ("right", "300 frames, 6.80 ms"),
        ("spc", "PSD off"),
        ("comma", "299 frames"),
    ] {
        drive(&mut pc, keys, text);
        listen(&mut pc, 0.5);
    }
    drive(&mut pc, "down right right", "Voices 3 ");
    drive(&mut pc, "down left left down left", "22050 Hz 8-bit stereo");
    drive(&mut pc, "esc", "Card doctor");

    let recording = pc.finish().unwrap();
    let [left, right] = [0, 1].map(|side| recording.channel(side).collect::<Vec<_>>());
    let delay_at = |frame: usize| {
        let is_heard = |&delay: &usize| left[frame - delay..][..64] == right[frame..][..64];
        [0, 200, 299, 300].into_iter().find(is_heard).filter(|_| left[frame] != 0)
    };
    let mut delays: Vec<_> = (1000..left.len() - 64).step_by(1000).filter_map(delay_at).collect();
    delays.dedup();
    assert_eq!(delays[..4], [200, 300, 0, 299]);
}

#[test]
fn files_plays_a_sound_from_a_folder_at_the_volume_set_and_names_a_bad_one() {
    let desk = Desk::new();
    let sound = noise(4, MONO, 5000);
    desk.write("BAD.WAV", "not a sound");
    desk.write("My sounds/Cut short.wav", &sound.to_wav().unwrap()[..44 + 2 * 4000]);
    let mut pc = menu(&desk, "BAD.WAV 'My sounds'", FAST);
    let screen = drive(&mut pc, "4 ret ret", "Stopped");
    assert_mentions(
        &screen,
        &["A:/My sounds/", "Cut short.wav: the file is cut off", "44100 Hz 16-bit mono"],
    );
    drive(&mut pc, &"minus ".repeat(10), "-32 dB");
    let recorded = pc.recorded_bytes();
    let before = recorded();
    pc.press(&["ret"]).unwrap();
    pc.guest.wait_for_or("no such line", || recorded() > before + 4 * 8000).unwrap();
    drive(&mut pc, "left end ret", "BAD.WAV: not a WAV or VOC file");

    let left: Vec<_> = pc.finish().unwrap().channel(0).collect();
    assert!(left[..4000] == sound.samples[..4000]);
    let again = &left[4000 + left[4000..].iter().position(|&sample| sample != 0).unwrap()..];
    let mut pairs = again[..4000].iter().zip(&sound.samples);
    assert!(pairs.all(|(quiet, full)| quiet.abs_diff(full / 10) <= 2), "20 dB is a tenth");
}

#[test]
fn a_sound_that_decodes_to_most_of_the_memory_plays_after_another() {
    const FORMAT_TAG: usize = 20;
    const MU_LAW: u8 = 7;
    let desk = Desk::new();
    // In mu-law the byte 0x00 is -32124, and 0x80 is 32124.
    for (name, sample) in [("LOW.WAV", i16::MIN), ("HIGH.WAV", 0)] {
        let format = Format::new(44_100, Bits::Eight, Channels::Mono);
        let mut wav = Audio { format, samples: vec![sample; 400_000] }.to_wav().unwrap();
        wav[FORMAT_TAG] = MU_LAW;
        desk.write(name, wav);
    }
    let mut pc = menu(&desk, "LOW.WAV HIGH.WAV", FAST);
    let menu = drive(&mut pc, "", "KB of memory free");
    let free_kb = menu.split(" KB of memory free").next().unwrap().rsplit(' ').next().unwrap();
    assert!(free_kb.parse::<usize>().unwrap() * 1024 < 2 * 800_000, "both would fit");
    drive(&mut pc, "4 ret", "Stopped");
    pc.press(&["down"]).and_then(|()| pc.press(&["ret"])).unwrap();
    drive(&mut pc, "", "│  HIGH.WAV");
    drive(&mut pc, "", "Stopped");

    let left: Vec<_> = pc.finish().unwrap().channel(0).collect();
    let count = |level| left.iter().filter(|&&sample| sample == level).count();
    assert_eq!([count(-32_124), count(32_124)], [400_000; 2]);
}

#[test]
fn drawing_costs_a_slow_machine_no_underrun() {
    let desk = Desk::new();
    desk.write_wav("NOISE.WAV", &noise(3, MONO, 5000));
    // 7.8 million instructions a second: a 386DX-40.
    let mut pc = menu(&desk, "NOISE.WAV", 7);
    drive(&mut pc, "3 down right right right", "Voices 4 ");
    drive(&mut pc, "up right right left left comma", "199 frames");
    listen(&mut pc, 0.5);
    assert_mentions(&drive(&mut pc, "", "Underruns"), &["Underruns 0", "Shed nothing"]);
}

#[test]
fn the_menu_is_silent_and_a_scene_from_files_returns_to_it() {
    let desk = Desk::new();
    let sound = noise(5, MONO, 5000);
    desk.write_wav("Mine/NOISE.WAV", &sound);
    desk.write("Mine/First try.scn", "at 0 play noise.wav pan=1");
    let mut pc = menu(&desk, "Mine", FAST);
    drive(&mut pc, "1", "DEMO.SCN: no such file");
    drive(&mut pc, "spc 3", "Copy a sound or a module");
    drive(&mut pc, "spc 4 ret", "First try.scn");
    drive(&mut pc, "ret", "Card doctor");

    let recording = pc.finish().unwrap();
    assert!(recording.channel(0).all(|sample| sample == 0));
    assert!(recording.channel(1).take(5000).eq(sound.samples));
}

#[test]
fn a_monochrome_adapter_shows_the_menu() {
    /// An option ROM that selects video mode 7: `mov ax, 7`, `int 0x10`, `retf`.
    const CODE: [u8; 9] = [0x55, 0xAA, 1, 0xB8, 7, 0, 0xCD, 0x10, 0xCB];
    let mut rom = [0; 512];
    rom[..CODE.len()].copy_from_slice(&CODE);
    rom[511] = CODE.into_iter().fold(0, u8::wrapping_sub);
    let desk = Desk::new();
    desk.write("MONO.ROM", rom);
    desk.run("sb16 image -o DISK.IMG");
    let (disk, folder) = (desk.read("DISK.IMG"), desk.path("."));
    let qemu = Qemu::new(&disk).in_folder(&folder);
    let mut pc = qemu.args(["-icount", "shift=4", "-option-rom", "MONO.ROM"]).boot().unwrap();
    pc.guest.wait_for("screen: Menu").unwrap();
    assert!(!pc.screen_text().unwrap().contains("Menu"));
    // Moves the adapter's memory from B0000 to B8000, where the screen is read.
    pc.write_port(0x3CE, 0x06).and_then(|()| pc.write_port(0x3CF, 0x0E)).unwrap();
    assert_mentions(&pc.screen_text().unwrap(), &["Card doctor", "Ctrl-Alt-Del"]);
}
