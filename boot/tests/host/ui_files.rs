//! The file browser, and the shell under any keys.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sb16::sim::{Machine, Model};
use sb16_boot::hardware::Key::{self, Backspace, Down, End, Enter, Home, PageDown};

use crate::sound_files::{KHZ_8, module, voc};
use crate::ui_rig::{Rig, SPARE_BYTES, ramp, wav};

fn browsing(files: &[(&str, &[u8])]) -> Rig {
    let mut rig = Rig::new(files);
    rig.type_in("4");
    rig
}

#[test]
fn a_sound_that_fills_the_memory_plays_again_and_again() {
    let samples = ramp(SPARE_BYTES / 2 - 100);
    let mut rig = browsing(&[("Deep sea.wav", &wav(&samples, 3))]);
    for _ in 0..3 {
        rig.press(&[Enter]).shows(&[
            "Deep sea.wav",
            "44100 Hz 24-bit mono",
            "Playing 0:00.0 of 0:01.1",
        ]);
        rig.run_ms(1600).shows(&["Stopped 0:01.1"]);
        assert!(rig.sound().iter().all(|side| side[..samples.len()] == samples));
    }
}

#[test]
fn a_sound_that_fills_the_memory_leaves_no_module_out() {
    // So many starts ask for the full engine, which leaves only the spare bytes.
    let fillers = "at 0 play FILLER.WAV gain=0\n".repeat(20);
    let band = (1..=4).map(|channel| format!("at 0 play SONG.MOD channels={channel}\n"));
    let scene = format!("{fillers}{}at 0.2 end", String::from_iter(band));
    let heard = |filler: &[u8]| {
        let files =
            [("AUTORUN.SCN", scene.as_bytes()), ("FILLER.WAV", filler), ("SONG.MOD", &module())];
        Rig::new(&files).run_ms(500).sound().map(|side| side[..8000].to_vec())
    };
    let with_room = heard(&wav(&[1], 2));
    assert!(with_room.iter().flatten().any(|&sample| sample != 0));

    // The first can do without being decoded on loading, and the second cannot.
    let samples = SPARE_BYTES / 2 - 2000;
    let [low, high] = (samples as u16).to_le_bytes();
    assert!(heard(&wav(&ramp(samples), 3)) == with_room);
    assert!(heard(&voc(&[(1, &[KHZ_8, 0, 1]), (3, &[low, high, KHZ_8])])) == with_room);
}

#[test]
fn a_scene_in_a_folder_finds_sounds_beside_it_and_then_in_the_root() {
    let mut rig = browsing(&[
        ("A.WAV", &wav(&[1], 2)),
        ("B.WAV", &wav(&[20], 2)),
        ("My music/A.WAV", &wav(&[300], 2)),
        ("My music/First try.scn", b"at 0 play A.WAV\nat 0 play B.WAV"),
    ]);
    rig.press(&[Enter]).shows(&["A:/My music/", "1 of 2"]);
    rig.press(&[Enter]).shows(&["═ My music/First try.scn ═"]).run_ms(500).shows(&["1 Tour"]);
    assert_eq!(rig.sound()[0][0], 320);
    rig.press(&[Enter, Backspace]).shows(&["1 of 3", "B.WAV"]);
}

#[test]
fn a_long_list_comes_in_pages() {
    let names: Vec<_> = (1..=40).map(|number| format!("S{number}.WAV")).collect();
    let sounds: Vec<_> = (1..=40).map(|number| wav(&[number], 2)).collect();
    let files: Vec<_> =
        names.iter().zip(&sounds).map(|(name, wav)| (&name[..], &wav[..])).collect();
    let mut rig = browsing(&files);
    for (key, number) in [(PageDown, 17), (Down, 18), (End, 40), (Down, 40), (Home, 1)] {
        rig.press(&[key, Enter]).shows(&[&format!(" {number} of 40"), &format!("♪ S{number}.WAV")]);
        assert_eq!(rig.sound()[0][0], number);
    }
}

#[test]
fn bad_files_are_named_and_the_list_goes_on() {
    // A VOC file of silences must be decoded, to more than there is memory for.
    let silence = (3, &[0xFF, 0xFF, KHZ_8][..]);
    let big = voc(&[[(1, &[KHZ_8, 0, 1][..])].as_slice(), &[silence; 9]].concat());
    let cut = &wav(&ramp(900), 2)[..1000];
    let mut rig = browsing(&[("BAD.SCN", b"\n\nplya"), ("BIG.WAV", &big), ("CUT.WAV", cut)]);
    rig.press(&[Enter]).shows(&["BAD.SCN: line 3"]).type_in(" ");
    rig.press(&[Down, Enter]).shows(&["BIG.WAV: too big for memory"]).type_in(" ");
    rig.press(&[Down, Enter]).shows(&["CUT.WAV: the file is cut off", "Playing"]);
}

#[test]
fn leaving_a_folder_chooses_it_and_a_long_path_shows_its_end() {
    let sound = &wav(&[1], 2);
    let long = "Sounds that have a folder with a name too long for any path of ours/B.WAV";
    let mut rig = browsing(&[
        ("One/A.WAV", sound),
        ("Recorded in the summer of 1993/A.WAV", sound),
        (long, sound),
    ]);
    rig.press(&[Down, Enter]).shows(&["...ed in the summer of 1993/ 1 of 1"]);
    rig.press(&[Backspace]).shows(&["A:/ 2 of 3"]);
    rig.press(&[Down, Enter]).shows(&["B.WAV"]).press(&[Backspace]).shows(&["A:/ 3 of 3"]);
}

#[test]
fn a_long_name_does_not_crowd_out_a_warning_and_a_click_has_a_length() {
    let name = format!("{}.wav", "very ".repeat(30));
    let mut rig = browsing(&[(&name, &wav(&ramp(900), 2)[..1000])]);
    rig.press(&[Enter]).run_ms(500).shows(&["the file is cut off", "Stopped 0:00.1 of 0:00.1"]);
}

#[test]
fn a_pause_loses_nothing_and_a_seek_goes_five_seconds() {
    let samples =
        Vec::from_iter((0..8 * 8000).map(|frame| 1000 + frame / 4).map(|it: i32| it as i16));
    let mut slow = wav(&samples, 2);
    slow[24..28].copy_from_slice(&8000_u32.to_le_bytes());
    let mut rig = browsing(&[("RISE.WAV", &slow)]);
    let last_heard = |rig: &mut Rig| *rig.sound()[0].last().unwrap();
    rig.press(&[Enter]).run_ms(1000).shows(&["Format 8000 Hz", "Playing 0:01."]);
    let before = last_heard(&mut rig);
    rig.type_in(" ").run_ms(3000).shows(&["Paused 0:01."]);
    assert_eq!(last_heard(&mut rig), 0);
    // The level rises by 2,000 a second.
    rig.type_in(" .").run_ms(500).shows(&["Playing 0:06."]);
    assert!((10_500..12_000).contains(&(last_heard(&mut rig) - before)));
    rig.type_in(",,").run_ms(500).shows(&["Playing 0:00."]).type_in("s").shows(&["Stopped"]);
}

#[test]
fn a_folder_plays_through_and_past_a_bad_file_and_n_skips() {
    let sound = |level| wav(&[level; 9000], 2);
    let mut rig = browsing(&[
        ("A.WAV", &sound(1)),
        ("BAD.WAV", b"?"),
        ("C.WAV", &sound(3)),
        ("D.WAV", &sound(4)),
    ]);
    rig.type_in("a").shows(&["1 of 4"]).press(&[End]).wait_for("3 of 4").shows(&["BAD.WAV: not a"]);
    assert_eq!(rig.sound()[0][0], 3);
    rig.wait_for("4 of 4").wait_for("Stopped");
    rig.press(&[Home, Down, Down, Enter]).type_in("n").shows(&["4 of 4", "Playing"]);
    assert_eq!(rig.sound()[0][0], 4);
}

#[test]
fn a_module_shows_its_place_and_goes_round_the_room() {
    let mut rig = browsing(&[("SONG.MOD", &module()), ("NEW.XM", b"Extended Module: a song")]);
    // A row lasts 120 ms.
    rig.press(&[Enter]).wait_for("Order 1 Row 1").shows(&[
        "MOD, 4 channels",
        "of 0:07.6",
        "1 2 3 4",
    ]);
    rig.press(&[Down, Enter]).shows(&["NEW.XM: this kind of music (XM) is not"]).type_in(" ");
    rig.press(&[Home]).type_in("r").run_ms(500).shows(&[
        "1 ♪ Ch. 1 on",
        "4 ♪ Ch. 4 on",
        "Voices 4",
    ]);
    assert!(rig.sound()[0].iter().any(|&sample| sample > 500));
    // They stay in step, so they keep their voices.
    rig.type_in("123").run_ms(300).shows(&["Ch. 1 off", "Voices 4"]);
}

#[test]
fn long_names_with_one_start_can_be_told_apart() {
    let start = "Symphony for the Sound Blaster 16, movement";
    let names = [1, 2].map(|number| format!("{start} {number} - live.wav"));
    let sound = wav(&[1], 2);
    browsing(&[(&names[0], &sound), (&names[1], &sound)]).shows(&[
        "Symphony~",
        "ment 1 - live",
        "ment 2 - live",
    ]);
}

fn any_key() -> impl Strategy<Value = Key> {
    use Key::*;
    let named = [Up, Down, Left, Right, PageUp, PageDown, Home, End, Enter, Escape, Tab, Backspace];
    let keys = named.into_iter().chain("12345acelnors ,.+-".chars().map(Char));
    proptest::sample::select(keys.collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..Config::default() })]

    #[test]
    fn after_any_keys_esc_gives_a_silent_menu(keys in proptest::collection::vec(any_key(), 150)) {
        let scene = b"room size=5,5,3\nat 0 play A.WAV loop position=1,1,1";
        let mut rig = Rig::new(&[
            ("DEMO.SCN", scene),
            ("BELL.WAV", &wav(&ramp(900), 2)[..1000]),
            ("A.WAV", &wav(&ramp(500), 3)),
            ("SONG.MOD", &module()),
            ("EMPTY.WAV", &wav(&[], 2)),
            ("IN/BAD.VOC", b""),
        ]);
        rig.press(&keys).press(&[Key::Escape]).shows(&["1 Tour", "Format silent"]);
    }
}

#[test]
fn the_room_says_when_a_mono_card_hides_its_directions() {
    let mut rig = Rig::boot(Machine::new(Model::Sb2), &[("BELL.WAV", &wav(&[1], 2))], |_| {});
    rig.type_in("2").run_ms(300).shows(&["The sound is mono, so no direction can be heard"]);
}
