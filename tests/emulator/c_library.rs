//! The C library, in programs that DJGPP's linker has made, under DOS.

#[path = "../../capi/tests/c_api/twins.rs"]
mod twins;

use sb16_tool::audio::Audio;

use crate::djgpp;
use crate::dos::tools::{self, State};
use crate::dos::{self, Manager, read_text, take_like};
use crate::support::{Desk, assert_close, assert_mentions, word_after};

const AT_ITS_RATE: &str = "[mixer]\nrate=22050";

/// With `source` as `GAME.EXE`. It needs `HOST` to be run before it each time.
fn desk(source: &str) -> Desk {
    let desk = Desk::new();
    djgpp::link(&desk, source, "C/GAME.EXE");
    desk.write("C/HOST.EXE", tools::resident_host());
    desk
}

/// What `card.c` prints, after `lines`, and what it plays. It opens the card twice.
fn play(desk: &Desk, settings: &str, lines: &[&str]) -> (String, Audio) {
    let lines = [lines, &["HOST", "GAME > SAID.TXT"]].concat();
    let recording = dos::run(desk, Manager::Xms, &format!("{AT_ITS_RATE}\n{settings}"), &lines);
    let said = read_text(desk, "SAID.TXT");
    assert_eq!(said.matches("restored 1").count(), 2, "{said}");
    (said, recording)
}

#[test]
fn the_example_plays_the_bits_that_rust_gives() {
    let desk = desk(include_str!("../../capi/example.c"));
    desk.write("C/STATE.COM", tools::state_printer());
    let bytes = twins::example();
    let samples = bytes.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect();
    let expected = Audio { format: twins::FORMAT, samples };
    for manager in Manager::ALL {
        let lines = ["HOST", "GAME", "STATE > AFTER"];
        let mut recording = dos::run(&desk, manager, AT_ITS_RATE, &lines);
        assert_close(&take_like(&mut recording, &expected), &expected, 0);
        let after = State::parse(&desk.read("C/AFTER"));
        assert_eq!(after.part("virtual 8086 mode"), [u8::from(manager == Manager::Emm386)]);
    }
}

#[test]
fn every_call_gives_the_bits_that_rust_gives() {
    let desk = desk(include_str!("../../capi/tests/c_api/tour.c"));
    dos::run(&desk, Manager::None, "", &["HOST", "GAME > TOUR.RAW"]);
    twins::assert_same(&desk.read("C/TOUR.RAW"), &twins::tour());
}

#[test]
fn only_the_headers_names_are_global() {
    let desk = Desk::new();
    std::fs::copy(&*djgpp::LIBRARY, desk.path("libsb16.a")).unwrap();
    twins::assert_exports_the_header(&desk.run("i586-pc-msdosdjgpp-nm -g libsb16.a"));
}

#[test]
fn a_stream_plays_whole_each_time_that_the_card_is_opened() {
    let (said, recording) = play(&desk(include_str!("djgpp/card.c")), "", &[]);
    assert_mentions(&said, &["Sound Blaster 16, A220 I5 D1 H5", "bits 16"]);
    assert_eq!(said.matches("underruns 0").count(), 2, "{said}");

    let next = |seed: &u32| Some(seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    let seeds = std::iter::successors(Some(1), next).skip(1).take(6 * 22_050);
    let noise: Vec<_> = seeds.flat_map(|seed| [(seed >> 16) as i16 ^ i16::MIN; 2]).collect();
    assert_eq!(recording.samples.windows(noise.len()).filter(|&part| part == noise).count(), 2);
}

#[test]
fn with_no_blaster_an_older_card_is_probed_for() {
    let desk = desk(include_str!("djgpp/card.c"));
    let (said, recording) =
        play(&desk, "[sblaster]\nsbtype=sbpro2\nirq=10\ndma=3", &["set BLASTER="]);
    assert_mentions(&said, &["Sound Blaster Pro, A220 I10 D3", "bits 8", "underruns 0"]);
    assert!(!said.contains("error") && crate::support::rms(&recording.samples) > 5000.0, "{said}");
}

#[test]
fn a_card_that_is_missing_or_wrongly_described_is_an_error_that_says_so() {
    let desk = desk(include_str!("djgpp/card.c"));
    for (settings, blaster, words) in [
        ("[sblaster]\nsbtype=none", "", ["no Sound Blaster found", "error -10"]),
        ("", "A240", ["port 0x240", "error -10"]),
        ("", "A220 I10 D1 H5", ["no interrupt comes on IRQ 10", "error -11"]),
        ("", "loud", ["BLASTER takes letters with numbers", "error -2"]),
    ] {
        assert_mentions(&play(&desk, settings, &[&format!("set BLASTER={blaster}")]).0, &words);
    }
}

#[test]
fn a_slow_pc_sheds_work_until_the_gaps_stop() {
    let desk = desk(include_str!("djgpp/card.c"));
    let (said, _) = play(&desk, "[cpu]\ncycles=fixed 8000", &["set CROWD=1"]);
    assert!(word_after(&said, "shed").is_some_and(|times| times != "0"), "{said}");
    assert_eq!(said.matches("in the second half 0").count(), 2, "{said}");
}

#[test]
fn an_exit_from_within_a_call_still_stops_the_card() {
    let desk = desk(include_str!("djgpp/card.c"));
    desk.write("C/STATE.COM", tools::state_printer());
    let lines = ["set QUIT=1", "HOST", "STATE > BEFORE", "GAME > SAID.TXT", "STATE > AFTER"];
    dos::run(&desk, Manager::Xms, "", &lines);
    assert!(read_text(&desk, "SAID.TXT").ends_with("bits 16\n"));
    let [before, after] = ["C/BEFORE", "C/AFTER"].map(|name| State::parse(&desk.read(name)));
    assert_eq!(before.part("IRQ masks"), after.part("IRQ masks"));
}
