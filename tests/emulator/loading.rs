//! Long sounds and modules, which play where they lie, and a long load on a slow PC.

use sb16::{Bits, Channels, Format};
use sb16_tool::emulator::Qemu;

use crate::debugger::{Debugger, address_of};
use crate::song::Song;
use crate::sound_files::{KHZ_8, module, voc};
use crate::support::{Desk, assert_close, assert_mentions, noise, rms};

#[test]
fn a_floppy_full_of_adpcm_plays_in_4_mb_from_anywhere() {
    let desk = Desk::new();
    desk.write_wav(
        "LONG.WAV",
        &noise(1, Format::new(22_050, Bits::Sixteen, Channels::Stereo), 54 * 22_050),
    );
    let scene = "at 0 play LONG.WAV gain=0.4\nat 0.1 play LONG.WAV gain=0.4 offset=53.5 loop psd=99\nat 1.5 end";
    desk.write("AUTORUN.SCN", scene);
    desk.run("sb16 image --no-demo --adpcm AUTORUN.SCN -o DISK.IMG");
    desk.run("mcopy -o -i DISK.IMG ::LONG.WAV LONG.WAV");
    assert!(desk.read("LONG.WAV").len() > 1_190_000);
    desk.run("sb16 render AUTORUN.SCN -o HOST.WAV");
    desk.run("sb16 capture --disk DISK.IMG -o CARD.WAV");
    assert_close(&desk.read_wav("CARD.WAV"), &desk.read_wav("HOST.WAV"), 0);
}

#[test]
fn a_module_on_the_floppy_equals_the_host_whole_and_by_channels() {
    let desk = Desk::new();
    desk.write("SONG.MOD", module());
    // The 386 has loops of its own, for notes on either side of the output's rate.
    let song = Song::new(4, "C-2 1|G-4 2|E-6 4|C-7 3 X20;|D02|F04|;;;C-6 2||A-3 1;;;");
    desk.write("EIGHT.S3M", song.to_s3m(false));
    desk.write("SIXTEEN.S3M", song.to_s3m(true));
    let scene = "output rate=22050\nroom size=8,6,3\nlistener position=2,3,1.7\n\
        at 0 play SONG.MOD offset=6.5 loop as=all group=band\nat 0.5 set band pitch=1.5 over=1\n\
        at 0.3 play SONG.MOD channels=1,3 psd=200\nat 0.3 play SONG.MOD channels=2 position=5,5,1\n\
        at 0 play EIGHT.S3M\nat 0.9 play SIXTEEN.S3M\nat 0 master gain=0.4\nat 2 end";
    desk.write("MY.SCN", scene);
    desk.run("sb16 render MY.SCN -o HOST.WAV");
    desk.run("sb16 capture MY.SCN -o CARD.WAV");
    assert!(rms(&desk.read_wav("HOST.WAV").samples) > 400.0);
    assert_close(&desk.read_wav("CARD.WAV"), &desk.read_wav("HOST.WAV"), 0);

    desk.write("CUT.MOD", &module()[..1800]);
    assert_mentions(
        &desk.run("sb16 check SONG.MOD CUT.MOD"),
        &["7.7 s", "MOD", "CUT.MOD is cut off"],
    );
}

/// A VOC file of several blocks is decoded before it plays.
#[test]
fn a_long_decoding_shows_its_progress_and_stops_at_esc() {
    let desk = Desk::new();
    let half = [&[KHZ_8, 0][..], &[0x90; 500_000]].concat();
    desk.write("LONG.WAV", voc(&[(1, &half), (1, &half)]));
    desk.write("AUTORUN.SCN", "at 0 play LONG.WAV");
    desk.run("sb16 image --no-demo AUTORUN.SCN -o DISK.IMG");
    let disk = desk.read("DISK.IMG");
    let (mut pc, mut debugger) =
        Debugger::boot(Qemu::new(&disk).memory(8).args(["-icount", "shift=6"]));

    let show = address_of("Hardware>::show");
    let mut percents = Vec::new();
    // The search for the card has screens of its own.
    while !pc.screen_text().unwrap().contains("Esc Stop") {
        debugger.run_to(show);
    }
    for _ in 0..10 {
        debugger.run_to(show);
        let screen = pc.screen_text().unwrap();
        assert_mentions(&screen, &["Loading", "AUTORUN.SCN", "Sound 1: LONG.WAV", "Esc Stop"]);
        let figure = screen.split_once('%').unwrap().0.rsplit(' ').next().unwrap();
        percents.push(figure.parse::<u32>().unwrap());
    }
    assert!(percents.is_sorted() && percents[0] < percents[9] && percents[9] < 90, "{percents:?}");

    // QEMU takes no key while it is held, but the 8042 can be made to say that one was pressed.
    const WRITE_AS_KEYBOARD: u8 = 0xD2;
    const ESC_DOWN: u8 = 0x01;
    pc.write_port(0x64, WRITE_AS_KEYBOARD).unwrap();
    pc.write_port(0x60, ESC_DOWN).unwrap();
    // The screen that was on its way is the last of the load.
    debugger.run_to(show);
    assert_eq!(pc.guest.wait_for_or("loading stopped by Esc", || true).unwrap(), Some("".into()));
    debugger.detach();
    assert_eq!(pc.guest.wait_for("screen:").unwrap(), "Menu");
    assert_eq!(pc.guest.wait_for_or("scene started:", || true).unwrap(), None);
}
