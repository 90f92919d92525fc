//! The disk that `sb16 image` writes when it is given nothing.

use std::f64::consts::TAU;

use sb16_tool::emulator::Qemu;

use crate::support::{Desk, assert_close, assert_mentions, rms};

#[test]
fn is_a_clean_fat12_floppy_before_and_after_mtools_writes_to_it() {
    let desk = Desk::new();
    assert_mentions(&desk.run("sb16 image -o DISK.IMG"), &["the demo", "KB free"]);
    assert_eq!(desk.read("DISK.IMG").len(), 80 * 2 * 18 * 512);
    assert_mentions(&desk.run("fsck.fat -nv DISK.IMG"), &["12 bit entries"]);

    desk.write("a long name.txt", [b'x'; 5000]);
    desk.run("mcopy -i DISK.IMG 'a long name.txt' ::");
    desk.run("mdel -i DISK.IMG ::DEMO.SCN");
    desk.run("fsck.fat -n DISK.IMG");
}

#[test]
fn is_the_same_every_time() {
    let desk = Desk::new();
    desk.run("sb16 image -o ONE.IMG");
    desk.run("sb16 image -o TWO.IMG");
    assert!(desk.read("ONE.IMG") == desk.read("TWO.IMG"));
}

#[test]
fn plays_the_demo_into_files_when_there_is_no_display() {
    let desk = Desk::new();
    let printed = desk.run("sb16 run -- -cpu pentium");
    let log = ["mixing path: mmx", "scene started: DEMO.SCN", "underruns=0 late=0"];
    assert_mentions(&printed, &log);
    assert_mentions(&printed, &["qemu-system-i386 ", "sb16-run.wav", "sb16-run.png"]);
    assert!(desk.read("sb16-run.png").starts_with(b"\x89PNG"));

    desk.run("sb16 image -o DISK.IMG");
    desk.run("mcopy -i DISK.IMG ::*.SCN ::*.WAV ::*.MOD .");
    desk.run("sb16 render DEMO.SCN -o HOST.WAV");
    let demo = desk.read_wav("sb16-run.wav");
    assert_close(&demo, &desk.read_wav("HOST.WAV"), 0);
    assert!(demo.channel(0).ne(demo.channel(1)), "the demo is of a delay between the sides");
    let peak = demo.samples.iter().map(|sample| sample.unsigned_abs()).max().unwrap();
    assert!((16_000..32_767).contains(&peak), "a peak of {peak} is faint or clipped");
}

#[test]
fn its_sounds_have_treble_and_its_module_has_32_bars() {
    let desk = Desk::new();
    desk.run("sb16 dos -o .");
    let sounds = ["TUNE", "BELL", "ENGINE", "WALK", "PLUCK", "STEP", "CLAP", "SHAKER"];
    for file in sounds.map(|name| format!("{name}.WAV")).into_iter().chain(["BAND.MOD".into()]) {
        desk.write("ONE.SCN", format!("output rate=22050 channels=1\nat 0 play {file} gain=0.5"));
        desk.run("sb16 render ONE.SCN -o ONE.WAV");
        let samples = desk.read_wav("ONE.WAV").samples;
        // A sine's slope is its level times 2 pi f.
        let slopes: Vec<_> = samples.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let hz = rms(&slopes) / rms(&samples) * 22_050.0 / TAU;
        assert!(hz > 900.0, "the RMS frequency of {file} is {hz} Hz");
    }
    let seconds = desk.read_wav("ONE.WAV").frames() as f64 / 22_050.0;
    assert!((seconds - 32.0 * 4.0 * 60.0 / 125.0).abs() < 0.02, "{seconds} s");
}

#[test]
fn the_room_is_heard_on_the_side_that_its_caption_names() {
    let desk = Desk::new();
    desk.run("sb16 image -o DISK.IMG");
    desk.run("mcopy -i DISK.IMG ::*.SCN ::*.WAV ::*.MOD .");
    desk.run("sb16 render ROOM.SCN -o ROOM.WAV");
    let room = desk.read_wav("ROOM.WAV");
    let [left, right] =
        [0, 1].map(|side| room.channel(side).map(|it| f64::from(it).powi(2)).sum::<f64>());
    // A difference of 1 dB is just heard.
    assert!(10.0 * (right / left).log10() > 1.0, "{left} on the left, {right} on the right");
}

#[test]
fn finds_a_card_with_other_settings() {
    let desk = Desk::new();
    desk.run("sb16 image -o DISK.IMG");
    let disk = desk.read("DISK.IMG");
    let mut pc = Qemu::new(&disk).card(Some("sb16,iobase=0x240,irq=10,dma16=7")).boot().unwrap();
    pc.wait_for_text("Sound Blaster 16, A240 I10 D1 H7").unwrap();
    pc.press(&["5"]).unwrap();
    pc.wait_for_text("The card works").unwrap();
}

#[test]
fn a_file_that_replaces_one_of_the_demo_is_named() {
    let desk = Desk::new();
    desk.write("room.scn", "at 1 end");
    let printed = desk.run("sb16 image room.scn -o DISK.IMG");
    assert_mentions(&printed, &["your ROOM.SCN takes the place of the demo's"]);
}
