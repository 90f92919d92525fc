//! Loading on a PC so slow that every report of progress is shown.

use sb16_boot::hardware::Key::{self, Char, Enter, Escape};

use crate::ui_rig::{Rig, ramp, surround_wav, wav};

const FRAMES: usize = 40_000;

/// `keys` are pressed as the third screen of progress shows.
fn slow_pc(files: &[(&str, &[u8])], keys: &[Key]) -> Rig {
    Rig::on(files, |pc| (pc.us_per_reading, pc.keys_while_loading) = (250_000, (3, keys.into())))
}

#[test]
fn progress_names_the_sound_and_rises_and_other_keys_wait_their_turn() {
    let scene = b"at 0 play LONG.WAV";
    let files = [("AUTORUN.SCN", &scene[..]), ("LONG.WAV", &wav(&ramp(FRAMES), 3))];
    let mut rig = slow_pc(&files, &[Char('+')]);
    let screens = std::mem::take(&mut rig.pc.borrow_mut().loading_screens);
    let percent = |screen: &String| {
        let figure = screen.split_once('%')?.0.rsplit(' ').next()?;
        assert!(screen.contains("Esc Stop"), "{screen}");
        figure.parse::<u32>().ok().filter(|_| screen.contains("Sound 1: LONG.WAV"))
    };
    let shown: Vec<_> = screens.iter().filter_map(percent).collect();
    assert!(shown.is_sorted() && shown[0] <= 10 && shown.last() >= Some(&90), "{shown:?}");

    rig.pc.borrow_mut().us_per_reading = 0;
    rig.run_ms(1500).shows(&["Volume -10 dB"]);
    assert!(rig.sound()[0][..FRAMES] == ramp(FRAMES));
}

#[test]
fn esc_stops_every_kind_of_load_and_opens_the_menu() {
    let (long, short) = (surround_wav(&ramp(FRAMES / 2)), wav(&[1], 2));
    let names = ["A.WAV", "B.WAV", "C.WAV", "D.WAV", "E.WAV"];
    let many = names.map(|name| format!("at 0 play {name}\n")).concat();
    let mut in_place = names.map(|name| (name, &short[..])).to_vec();
    in_place.push(("AUTORUN.SCN", many.as_bytes()));
    let with_scene = |name| vec![(name, &b"at 0 play TUNE.WAV"[..]), ("TUNE.WAV", &long[..])];
    let alone = || vec![("TUNE.WAV", &long[..])];

    for (files, keys) in [
        (in_place, &[][..]),
        (with_scene("AUTORUN.SCN"), &[]),
        (with_scene("DEMO.SCN"), &[Char('1')]),
        (alone(), &[Char('2')]),
        (alone(), &[Char('3')]),
        (alone(), &[Char('4'), Enter]),
        (alone(), &[Char('4'), Char('r')]),
    ] {
        // A key before Esc was meant for what was being loaded, not for the menu.
        let mut rig = slow_pc(&files, &[Char('5'), Escape]);
        rig.press(keys).run_ms(1).shows(&["1 Tour", "Format silent"]);
        let pc = rig.pc.borrow();
        assert_eq!(pc.loading_screens.len(), 3, "{keys:?}");
        assert_eq!(pc.log[pc.log.len() - 2..], ["LoadingStopped", "Screen { title: \"Menu\" }"]);
    }
}

#[test]
fn a_sound_that_was_stopped_plays_whole_the_next_time() {
    let mut rig = slow_pc(&[("LONG.WAV", &surround_wav(&ramp(FRAMES / 2)))], &[Escape]);
    rig.press(&[Char('4'), Enter]).shows(&["1 Tour"]);
    rig.pc.borrow_mut().us_per_reading = 0;
    rig.press(&[Char('4'), Enter]).run_ms(1500);
    assert!(rig.sound()[0][..FRAMES / 2] == ramp(FRAMES / 2));
}

#[test]
fn esc_stops_a_long_scene_in_each_pass_over_its_lines() {
    let scene: String = (0..1000).map(|second| format!("at {second} say Hello\n")).collect();
    for (screens, step) in
        [(50, "Reading"), (109, "Checking"), (139, "Checking"), (170, "Checking")]
    {
        let mut rig = Rig::on(&[("AUTORUN.SCN", scene.as_bytes())], |pc| {
            (pc.us_per_reading, pc.keys_while_loading) = (250_000, (screens, vec![Escape]));
        });
        rig.shows(&["1 Tour"]);
        let shown = &rig.pc.borrow().loading_screens;
        assert_eq!(shown.len(), screens);
        assert!(shown[screens - 1].contains(step), "{}", shown[screens - 1]);
    }
}
