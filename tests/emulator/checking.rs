//! `sb16 check`, and the errors and warnings that other commands share with it.

use sb16::{Bits, Channels, Format};
use sb16_tool::audio::Audio;

use crate::support::{Desk, assert_mentions};

/// A desk with HALF.WAV, a tenth of a second at half of full scale, and FULL.WAV, which reaches it.
fn desk() -> Desk {
    let desk = Desk::new();
    let format = Format::new(44_100, Bits::Sixteen, Channels::Mono);
    desk.write_wav("HALF.WAV", &Audio { format, samples: vec![16_384; 4410] });
    desk.write_wav("FULL.WAV", &Audio { format, samples: [i16::MAX, i16::MIN].repeat(100) });
    desk
}

#[test]
fn good_files_are_described_and_nothing_is_written() {
    let desk = desk();
    desk.write("MY.SCN", "at 0.4 play HALF.WAV");
    desk.write("LOOP.SCN", "at 0 play HALF.WAV loop");
    desk.write("sb16.cfg", "volume=-6");
    let before = desk.list(".");
    let printed = desk.run("sb16 check MY.SCN LOOP.SCN HALF.WAV SB16.CFG");
    let lines =
        ["MY.SCN: ok, 0.50 s", "LOOP.SCN: ok", "HALF.WAV: ok, 0.1 s, 44100 Hz", "SB16.CFG: ok"];
    assert_mentions(&printed, &lines);
    assert_eq!((printed.lines().count(), desk.list(".")), (4, before));
}

#[test]
fn every_command_gives_all_of_a_scenes_errors_in_order() {
    let desk = desk();
    desk.write("SB16.CFG", "rate=1\nloud=yes");
    desk.write("MY.SCN", "at 1 stop car\nat 0 play GONE.WAV\nat 0 play My Sound.wav\nroom size=1");
    for command in ["check MY.SCN", "render MY.SCN -o OUT", "image MY.SCN -o OUT"] {
        let printed = desk.refused(&format!("sb16 {command}"));
        let starts = [
            "sb16: SB16.CFG: line 1: rate must be",
            "sb16: SB16.CFG: line 2: \"loud\"",
            "sb16: MY.SCN: line 1: nothing has been played",
            "sb16: MY.SCN: line 2: GONE.WAV: there is no",
            "sb16: MY.SCN: line 3: \"Sound.wav\" is not known here: put a name with spaces in quot",
            "sb16: MY.SCN: line 4: size must be",
        ];
        assert_eq!(printed.lines().count(), starts.len(), "{printed}");
        assert!(printed.lines().zip(starts).all(|(line, it)| line.starts_with(it)), "{printed}");
    }
}

#[test]
fn a_bad_file_does_not_keep_the_next_from_being_checked() {
    let desk = desk();
    desk.write("BAD.WAV", "RIFF");
    desk.write("BAD.CFG", "swap=maybe");
    desk.write("PROSE.SCN", "words\n".repeat(40_000));
    let printed = desk.refused("sb16 check BAD.WAV GONE.SCN BAD.CFG PROSE.SCN HALF.WAV");
    let parts = ["sb16: BAD.WAV: ", "GONE.SCN", "BAD.CFG: line 1", "more than 100 errors"];
    assert_mentions(&printed, &parts);
    assert_mentions(&printed, &["HALF.WAV: ok", "errors in 4 of the 5 files"]);
}

#[test]
fn a_file_that_is_no_scene_is_named_for_what_it_is() {
    let desk = desk();
    desk.write("FILM.WEBM", [b"\x1A\x45\xDF\xA3\x9F\x42\x82\x84webm", &[1; 500][..]].concat());
    desk.write("READER", [&[1; 500][..], b"fLaC OggS ftyp", &[1; 500]].concat());
    desk.write("SUN.AU", b".snd\0\0\0\x18");
    for (name, kind) in [
        ("FILM.WEBM", " is a .WEBM file"),
        ("READER", " is binary data"),
        ("SUN.AU", ": Sun AU audio is not supported"),
    ] {
        let printed = desk.refused(&format!("sb16 render {name} -o OUT"));
        assert!(printed.starts_with(&format!("sb16: {name}{kind}")), "{printed}");
    }
}

#[test]
fn warnings_are_given_once_and_stop_nothing() {
    let desk = desk();
    desk.write(
        "MY.SCN",
        "room size=2,2,2\nat 0 play HALF.WAV position=3,1,1\nat 1 end\nat 2 say x",
    );
    for command in ["check MY.SCN", "render MY.SCN -o OUT", "image MY.SCN --autorun MY.SCN -o OUT"]
    {
        let printed = desk.run(&format!("sb16 {command}"));
        assert_mentions(&printed, &["line 2: the sound is outside", "line 4: this never happens"]);
        assert_eq!(printed.matches("warning: MY.SCN: ").count(), 2, "{printed}");
    }
}

#[test]
fn clipping_is_measured_and_the_advice_ends_it() {
    let desk = desk();
    let warning = |scene: &str| {
        desk.write("MY.SCN", scene);
        let [rendered, checked] = ["sb16 render MY.SCN -o OUT", "sb16 check MY.SCN"].map(|line| {
            desk.run(line).lines().find(|line| line.contains("warning")).map(String::from)
        });
        assert_eq!(rendered, checked);
        rendered.unwrap_or_default()
    };
    // Three halves are 3.52 dB over, and call for a gain of 2/3.
    let loud = "at 0.5 play HALF.WAV gain=3\n";
    let parts = ["MY.SCN clips", "3.5 dB over", "8820 samples", "at 0.50 s", "master gain=0.66`"];
    assert_mentions(&warning(loud), &parts);
    assert_eq!(warning(&format!("{loud}at 0 master gain=0.66")), "");
    assert_eq!(warning(&format!("{loud}mixer limiter=on")), "");
    assert_eq!(warning("at 0 play FULL.WAV"), "");
    assert_mentions(&warning(&format!("{loud}output bits=8 channels=1")), &["3.5 dB", "4410 s"]);
    // 128 times full scale is 42.14 dB.
    let crowd = "at 0 play HALF.WAV gain=8\n".repeat(4) + "at 0 master gain=8";
    assert_mentions(&warning(&crowd), &["42.1 dB over"]);
}

#[test]
fn the_demo_passes_and_does_not_clip() {
    let desk = Desk::new();
    desk.run("sb16 image -o DISK.IMG");
    desk.run("mcopy -i DISK.IMG ::*.SCN ::*.WAV ::*.MOD .");
    let printed = desk.run("sb16 check DEMO.SCN ROOM.SCN");
    assert!(!printed.contains("clips") && !printed.contains("never"), "{printed}");
}
