//! People's own sound files, copied to the floppy as they are.

use sb16::{Bits, Channels, Format};
use sb16_tool::audio::Audio;
use sb16_tool::emulator::Qemu;

use crate::sound_files::{KHZ_8, forms, voc};
use crate::support::{Desk, assert_close, assert_mentions, noise};

/// Copies `files` as another system would, so that the tool has no chance to help.
fn copy_to_disk(desk: &Desk, files: &str) {
    desk.run("sb16 image --no-demo -o DISK.IMG");
    desk.run(&format!("mcopy -s -i DISK.IMG {files} ::"));
}

#[test]
fn every_form_plays_from_the_floppy_and_on_the_host() {
    const SLOT_FRAMES: usize = 1024;
    let desk = Desk::new();
    let mut scene = String::from("output rate=8000\n");
    let mut samples = Vec::new();
    for (slot, form) in forms().iter().enumerate() {
        desk.write(&format!("My Sounds/{}.wav", form.name), &form.file);
        desk.write(&format!("My Sounds/._{}.wav", form.name), b"\0\x05\x16\x07");
        // One frame of the file to each frame of output: close, where it cannot be exact.
        let pitch = 8000.0 / f64::from(form.rate_hz);
        let seconds = (slot * SLOT_FRAMES) as f64 / 8000.0;
        scene += &format!("at {seconds} play \"MY SOUNDS\\{}.WAV\" pitch={pitch:.6}\n", form.name);
        samples.push([form.samples[0], form.samples[form.channels - 1]]);
    }
    desk.write("AUTORUN.SCN", scene);
    copy_to_disk(&desk, "'My Sounds' AUTORUN.SCN");
    desk.run("sb16 render AUTORUN.SCN -o HOST.WAV");
    desk.run("sb16 capture --disk DISK.IMG -o CARD.WAV");

    let card = desk.read_wav("CARD.WAV");
    assert_close(&card, &desk.read_wav("HOST.WAV"), 0);
    let first_frames = card.samples.as_chunks::<2>().0.iter().step_by(SLOT_FRAMES);
    assert_eq!(first_frames.copied().take(samples.len()).collect::<Vec<_>>(), samples);
}

#[test]
fn a_cut_off_file_plays_what_it_has_with_a_warning() {
    let desk = Desk::new();
    let whole = noise(1, Format::CD, 3000);
    let file = whole.to_wav().unwrap();
    desk.write("CUT.WAV", &file[..file.len() - 4001]);
    desk.write("AUTORUN.SCN", "at 0 play CUT.WAV");
    let start = Audio { samples: whole.samples[..2 * 1999].into(), ..whole };

    assert_mentions(&desk.run("sb16 render AUTORUN.SCN -o HOST.WAV"), &["CUT.WAV is cut off"]);
    assert_close(&desk.read_wav("HOST.WAV"), &start, 0);
    copy_to_disk(&desk, "CUT.WAV AUTORUN.SCN");
    desk.run("sb16 capture --disk DISK.IMG -o CARD.WAV");
    assert_close(&desk.read_wav("CARD.WAV"), &start, 0);
    let mut pc = Qemu::new(&desk.read("DISK.IMG")).boot().unwrap();
    assert_mentions(&pc.guest.wait_for("CUT.WAV:").unwrap(), &["cut off"]);
}

#[test]
fn the_floppy_refuses_a_file_by_name_and_says_what_to_do() {
    let repeated = |times| {
        voc(&[(6, &[times, 0]), (1, &[KHZ_8, 0, 0x80]), (3, &[0xFF, 0xFF, KHZ_8]), (7, &[])])
    };
    for (name, file, told) in [
        ("SONG.MP3", b"ID3".to_vec(), ["SONG.MP3: MP3 audio", "sb16 image"]),
        ("LONG.VOC", repeated(40), ["LONG.VOC: too big for memory", "shorten it"]),
    ] {
        let desk = Desk::new();
        desk.write(name, file);
        desk.write("AUTORUN.SCN", format!("at 0 play {name}\nat 0.1 end"));
        copy_to_disk(&desk, &format!("{name} AUTORUN.SCN"));
        assert_mentions(&desk.refused("sb16 capture --disk DISK.IMG -o CARD.WAV"), &told);
    }
}

#[test]
fn run_gives_the_pc_the_memory_that_its_sounds_need() {
    let desk = Desk::new();
    let blocks = [(6, &[40, 0][..]), (1, &[KHZ_8, 0, 0xC0]), (3, &[0xFF, 0xFF, KHZ_8]), (7, &[])];
    desk.write("LONG.VOC", voc(&blocks));
    desk.write("MY.SCN", "output rate=8000 channels=1\nat 0 play LONG.VOC\nat 0.1 end");
    assert_mentions(&desk.run("sb16 run MY.SCN"), &["need a PC with"]);
    let heard = desk.read_wav("sb16-run.wav");
    assert_eq!(heard.format, Format::new(8000, Bits::Sixteen, Channels::Mono));
    assert_eq!(heard.samples[..2], [0x4000, 0]);
}
