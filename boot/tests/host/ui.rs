//! The frame, the menu, scenes and the volume keys.

use sb16::sim::Fault;
use sb16_boot::display::{self, COLUMNS, PANEL_ROWS, ROWS, Screen, Style};
use sb16_boot::hardware::Key;
use sb16_boot::level;
use sb16_boot::text::clipped;

use crate::ui_rig::{Rig, ramp, wav};

const MENU: &str = "1 Tour";

/// The screen's lines, with each run of spaces made one.
fn lines(screen: &Screen) -> Vec<String> {
    let squeeze = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    screen.to_string().lines().map(squeeze).collect()
}

fn has_alarm(screen: &Screen) -> bool {
    screen.cells().iter().any(|cell| cell.style == Style::Alarm)
}

/// A steady level of -7 dB on the left, for two seconds.
fn steady(name: &str) -> Rig {
    let scene = b"at 0 play DC.WAV loop pan=-1\nat 0 say \"On the left\"\nat 2 end";
    Rig::new(&[(name, scene), ("DC.WAV", &wav(&[14_637; 100], 2))])
}

#[test]
fn the_menu_is_silent_and_its_tour_returns_to_it() {
    let mut rig = steady("DEMO.SCN");
    rig.run_ms(200).shows(&[MENU, "5 Card doctor", "386, scalar mixing", "Format silent"]);
    rig.press(&[Key::Up, Key::Down, Key::Enter]).run_ms(1000).shows(&[
        "═ Tour ═",
        "On the left",
        "0:02.0",
        "Card Sound Blaster 16, A220 I5 D1 H5",
        "Format 44100 Hz 16-bit stereo Volume -12 dB",
        "Voices 1 Underruns 0 Shed nothing",
        "Esc Menu + - Volume Ctrl-Alt-Del Restart",
    ]);
    assert!(!has_alarm(&rig.screen()));
    rig.run_ms(1500).shows(&[MENU]);
    assert_eq!(rig.sound()[0].iter().filter(|&&sample| sample != 0).count(), 88_200);
}

#[test]
fn page_keys_skip_between_chapters() {
    let scene = b"at 0 chapter First\nat 0 play DC.WAV loop\nat 10 chapter Second
        at 10 say Quiet\nat 20 chapter Last\nat 20 play DC.WAV loop position=0,1,0\nat 30 end";
    let mut rig = Rig::new(&[("AUTORUN.SCN", scene), ("DC.WAV", &wav(&[14_637; 100], 2))]);
    rig.run_ms(300).shows(&["1/3 First", "Voices 1", "PgUp PgDn Chapter"]);
    rig.press(&[Key::PageDown]).run_ms(300);
    rig.shows(&["2/3 Second", "Quiet", "Voices 0", "0:10.", "0:30.0"]);
    rig.press(&[Key::PageDown, Key::PageDown]).run_ms(300).shows(&["3/3 Last", "0:20.", "D Door"]);
    rig.press(&[Key::PageUp]).run_ms(300).shows(&["2/3 Second"]);
    rig.press(&[Key::Enter]).run_ms(300).shows(&["1/3 First", "0:00."]);
}

#[test]
fn the_meters_show_each_side_in_steps_of_two_decibels() {
    // The top three lamps are for above -2, -4 and -6 dB.
    let left = format!("L {}··· Card", "■".repeat(level::STEPS - 3));
    let right = format!("R {} Format", "·".repeat(level::STEPS));
    steady("AUTORUN.SCN").run_ms(300).shows(&[&left, &right]);
}

#[test]
fn esc_fades_autorun_out_and_opens_the_menu() {
    let mut rig = steady("AUTORUN.SCN");
    rig.run_ms(300).shows(&["═ AUTORUN.SCN ═"]).press(&[Key::Escape]).shows(&[MENU]);
    let [left, _] = rig.sound();
    assert_eq!((left[0], left[left.len() - 1]), (14_637, 0));
    assert!(left.windows(2).all(|pair| pair[0].abs_diff(pair[1]) < 100));
}

#[test]
fn a_scene_that_starts_again_keeps_nothing_of_the_last_time() {
    let scene = b"room size=9,7,3 absorption=0.1\nlistener position=2,2,1\n\
        at 0 play RAMP.WAV as=near group=all loop position=4,2,1\n\
        at 0 play RAMP.WAV group=all loop psd=300 fade=0.1\n\
        at 0 move near around=4,4 turns=1 over=2\n\
        at 0.2 set all gain=-6dB lowpass=900 over=1\nat 0.3 master gain=0.5\nat 0.4 pause all over=1";
    let mut rig = Rig::new(&[("AUTORUN.SCN", scene), ("RAMP.WAV", &wav(&ramp(3000), 3))]);
    let first = rig.run_ms(500).sound().map(|side| side[..22_050].to_vec());
    assert!(first[0].iter().any(|&sample| sample > 3000));
    let second = rig.press(&[Key::Enter]).run_ms(500).sound().map(|side| side[..22_050].to_vec());
    assert!(second == first);
}

#[test]
fn volume_keys_turn_the_samples_down_and_the_card_up() {
    let mut rig = steady("AUTORUN.SCN");
    rig.type_in("----------").run_ms(200).shows(&["Volume -32 dB"]);
    assert!(rig.sound()[0].last().unwrap().abs_diff(1464) <= 1, "20 dB is a tenth");
    assert_eq!(rig.machine.volume_db(), [-12; 2]);

    rig.type_in(&"+=".repeat(20)).run_ms(200).shows(&["Volume 0 dB"]);
    assert_eq!(rig.sound()[0].last(), Some(&14_637));
    assert_eq!(rig.machine.volume_db(), [0; 2]);
}

#[test]
fn a_bad_or_missing_scene_is_named_and_the_menu_goes_on() {
    let mut rig = Rig::new(&[("AUTORUN.SCN", b"\nat 0 play GONE.WAV")]);
    rig.run_ms(500).shows(&["AUTORUN.SCN: line 2: GONE.WAV: no such file"]);
    assert!(has_alarm(&rig.screen()));
    rig.type_in(" ").shows(&[MENU]).type_in("1").shows(&["DEMO.SCN: no such file"]);
    rig.press(&[Key::Escape]).shows(&[MENU]);
}

#[test]
fn a_card_that_fails_in_play_is_named_and_the_menu_goes_on() {
    let mut rig = steady("AUTORUN.SCN");
    rig.run_ms(100).machine.inject(Fault::NoIrq);
    rig.wait_for("no interrupt comes on IRQ 5").shows(&["card doctor"]);
    rig.type_in(" ").shows(&[MENU]);
}

#[test]
fn a_scene_warns_of_a_sound_that_is_cut_off() {
    let files =
        [("AUTORUN.SCN", &b"at 0 play CUT.WAV loop"[..]), ("CUT.WAV", &wav(&ramp(900), 2)[..1000])];
    Rig::new(&files).shows(&["CUT.WAV: the file is cut off"]);
}

#[test]
fn on_a_monochrome_adapter_the_chosen_item_and_a_failure_stand_out() {
    const INVERSE: u8 = 0x70;
    let inverse = |rig: &Rig| -> String {
        let screen = rig.screen();
        let panel = &screen.cells()[PANEL_ROWS.start * COLUMNS..PANEL_ROWS.end * COLUMNS];
        let cells = panel.iter().filter(|cell| cell.style.monochrome() == INVERSE);
        cells.map(|cell| char::from(cell.glyph)).collect()
    };
    let mut rig = Rig::new(&[]);
    assert!(inverse(rig.press(&[Key::Down])).trim().starts_with("2  Room"));
    assert_eq!(inverse(rig.type_in("1")).trim(), "Cannot play the scene");
}

#[test]
fn no_text_can_break_the_frame() {
    let long = &"wide\t☃ ".repeat(500);
    let mut screen = Screen::blank();
    display::notice(&mut screen, &display::Platform::BARE, long, Style::Alarm, long, &[]);
    let lines = lines(&screen);
    assert_eq!(lines.len(), ROWS);
    for line in &lines[1..=19] {
        assert!(line.starts_with(['╔', '║', '╚']) && line.ends_with(['╗', '║', '╝']));
    }
    assert!(lines[19].chars().all(|character| "╚═╝".contains(character)));
}

#[test]
fn text_wraps_between_words_and_splits_only_what_cannot_fit() {
    let mut screen = Screen::blank();
    screen.print_wrapped(0..5, 0..9, Style::Label, "für alles gut\nABCDEFGHIJKL end of it all");
    assert_eq!(lines(&screen)[..6], ["für alles", "gut", "ABCDEFGHI", "JKL end", "of it all", ""]);
}

#[test]
fn drawing_is_clipped_at_the_edges() {
    let mut screen = Screen::blank();
    assert_eq!(screen.print(0, COLUMNS - 2..COLUMNS + 9, Style::Label, &"abc"), COLUMNS);
    screen.print(ROWS, 0..COLUMNS, Style::Label, &"below");
    assert_eq!(lines(&screen).concat(), "ab");
    assert_eq!(clipped::<4>(&"añña").as_str(), "añ");
}
