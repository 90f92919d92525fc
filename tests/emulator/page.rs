//! `sb16 page`, opened from a file in Chromium.

use sb16::{Bits, Channels, Format};
use serde_json::json;

use crate::browser::Browser;
use crate::measure::{correlation, decibels};
use crate::sound_files::module;
use crate::support::{Desk, assert_mentions, noise, rms};

const SECOND: usize = 44_100;
const MONO: Format = Format::new(44_100, Bits::Sixteen, Channels::Mono);

fn desk_with_page() -> Desk {
    let desk = Desk::new();
    desk.run("sb16 page -o DEMO.html");
    desk
}

/// Asserts that `heard` is what `sb16 render` makes of `file`, with silence round it.
#[track_caller]
fn assert_is_render(heard: &[i16], desk: &Desk, file: &str) {
    fn sounding(samples: &[i16]) -> &[[i16; 2]] {
        let (frames, is_sound) = (samples.as_chunks().0, |frame: &[i16; 2]| *frame != [0; 2]);
        &frames
            [frames.iter().position(is_sound).unwrap()..=frames.iter().rposition(is_sound).unwrap()]
    }
    desk.run(&format!("sb16 render '{file}' -o HOST.WAV"));
    let render = desk.read_wav("HOST.WAV");
    let (heard, expected) = (sounding(heard), sounding(&render.samples));
    assert_eq!(heard.iter().zip(expected).position(|(a, b)| a != b), None, "{file} differs");
    assert_eq!(heard.len(), expected.len());
}

fn side(samples: &[i16], side: usize) -> Vec<i16> {
    samples[side..].iter().copied().step_by(2).collect()
}

#[test]
fn the_default_page_is_small_and_silent_until_started_and_saves_the_floppy() {
    let desk = desk_with_page();
    assert!(desk.read("DEMO.html").len() < 2_000_000);
    let mut browser = Browser::new(&desk);
    browser.open("DEMO.html");
    assert_mentions(&browser.text_of("#welcome"), &["Start", "headphones"]);
    desk.run("sb16 image -o HOST.IMG");
    assert!(browser.save("#save-image", "DISK.IMG") == desk.read("HOST.IMG"));
    assert_eq!(browser.evaluate("heard.length"), 0);
    browser.finish();
}

#[test]
fn keys_walk_through_the_room_and_the_sound_follows() {
    let desk = desk_with_page();
    let mut browser = Browser::new(&desk);
    browser.start("DEMO.html");
    // With H as a Russian keyboard has it.
    browser.drive("2 2 3 4 р@KeyH e r", "Reverb off");
    // The guitar alone, with no echoes, comes through a door that is ahead on the right.
    let right_over_left_db = |browser: &mut Browser| {
        browser.listen(SECOND);
        let heard = browser.listen(SECOND / 2);
        decibels(rms(&side(&heard, 1)) / rms(&side(&heard, 0)))
    };
    let before_db = right_over_left_db(&mut browser);
    for degrees in (15..=180).step_by(15) {
        browser.drive("ArrowRight", &format!("Facing {degrees}°"));
    }
    let after_db = right_over_left_db(&mut browser);
    assert!(before_db > 2.0 && after_db < -2.0, "{before_db} {after_db}");

    // Facing south, a held Down backs north, up the map. One stride is less than a row.
    let row = "document.querySelector('#screen-text').textContent.split('\\n').findIndex(it => it.includes('☻'))";
    let start = browser.evaluate(row);
    browser.set_key("ArrowDown", true);
    browser.wait_until(&format!("{row} <= {start} - 3"));
    browser.set_key("ArrowDown", false);
    assert_mentions(
        &browser.text_of("#screen"),
        &["Spatializer hrtf", "Underruns 0", "Shed   nothing"],
    );
    browser.drive("Escape", "Card doctor");
    browser.finish();
}

#[test]
fn a_dropped_sound_and_scene_equal_their_renders() {
    let desk = desk_with_page();
    desk.write_wav("Bruit é.wav", &noise(1, Format::CD, SECOND / 2));
    desk.write_wav("HISS.WAV", &noise(2, MONO, 5000));
    desk.write("SONG.MOD", module());
    let scene = "room size=8,6,3\r\nlistener position=2,3,1.7\r\nat 0 master gain=0.3\r\n\
        at 0 play hiss.wav as=it loop position=1,5,1 spatializer=hrtf\r\nat 0 move it to=7,1,1 over=1\r\n\
        at 0.2 play SONG.MOD psd=200\r\nat 1.5 end";
    desk.write("my.scn", scene);
    let mut browser = Browser::new(&desk);
    browser.start("DEMO.html");

    browser.drop_files(&["Bruit é.wav"]);
    browser.wait_for("#screen", "Bruit é.wav");
    browser.drive("Enter", "Stopped");
    assert_is_render(&browser.listen(SECOND / 10), &desk, "Bruit é.wav");

    browser.drop_files(&["HISS.WAV", "my.scn", "SONG.MOD"]);
    browser.wait_for("#screen", "my.scn");
    browser.drive("Enter", "Card doctor");
    assert_is_render(&browser.listen(SECOND / 10), &desk, "my.scn");
    browser.drive("4 End", "SONG.MOD");
    browser.finish();
}

#[test]
fn the_browser_decodes_what_the_pc_cannot_and_the_rest_is_named() {
    let desk = desk_with_page();
    desk.write("tones.flac", include_bytes!("tones/tones.flac"));
    desk.write("NOTES.TXT", "x");
    desk.write("TUNE.XM", "Extended Module: tune");
    desk.write("FOLDER/A.WAV", "");
    for (name, megabytes) in [("FILM.MKV", 256), ("HUGE.WAV", 300)] {
        std::fs::File::create(desk.path(name)).unwrap().set_len(megabytes << 20).unwrap();
    }
    let mut browser = Browser::new(&desk);
    browser.start("DEMO.html");
    browser.drop_files(&["NOTES.TXT", "TUNE.XM", "FOLDER", "FILM.MKV", "HUGE.WAV", "tones.flac"]);
    let message = browser.wait_for("#message", "Added to Files: tones.flac");
    let causes =
        ["NOTES.TXT: ", "not named as", "TUNE.XM: ", "not supported", "FOLDER: ", "256 MB"];
    assert_mentions(&message, &causes);

    browser.drive("Enter", "Stopped");
    let heard = side(&browser.listen(SECOND / 10), 0);
    desk.run("sb16 render tones.flac -o HOST.WAV");
    let expected = side(&desk.read_wav("HOST.WAV").samples, 0);
    // The browser resamples in its own way.
    let [heard, expected] = [&heard, &expected]
        .map(|samples| &samples[samples.iter().position(|it| it.abs() > 1000).unwrap()..][..4000]);
    assert!(correlation(heard, expected) > 0.98, "{}", correlation(heard, expected));
    assert!(decibels(rms(heard) / rms(expected)).abs() < 0.2);
    browser.finish();
}

#[test]
fn a_scene_is_edited_with_its_errors_by_line_and_played_again() {
    let desk = desk_with_page();
    desk.write_wav("HISS.WAV", &noise(3, MONO, 5000));
    desk.write("MINE.SCN", "at 0 play HISS.WAV\nat 0 play HISS.WAV gain=9\n\nat 0 play NONE.WAV\n");
    let mut browser = Browser::new(&desk);
    // Before the start, they wait for it.
    browser.open("DEMO.html");
    browser.wait_until("!document.querySelector('#start').disabled");
    browser.drop_files(&["MINE.SCN", "HISS.WAV"]);
    browser.click("#start");
    let faults = browser.wait_for("#faults", "line 4: NONE.WAV: no such file");
    assert!(faults.starts_with("line 2: gain must be"), "{faults}");

    // A fault selects its line, so typing replaces that.
    for (fault, line) in [(2, "at 0.5 end"), (1, "at 0.2 play HISS.WAV pan=-1 gain=0.5")] {
        browser.click(&format!("#faults li:nth-child({fault}) button"));
        browser.ask("Input.insertText", json!({"text": line}));
    }
    browser.wait_for("#screen", "MINE.SCN");
    browser.click("#play-scene");
    browser.wait_for("#screen", "Card doctor");
    assert_eq!(browser.text_of("#faults"), "");
    std::fs::remove_file(desk.path("MINE.SCN")).unwrap();
    assert!(browser.save("#save-scene", "MINE.SCN").ends_with(b"gain=0.5\n\nat 0.5 end\n"));
    assert_is_render(&browser.listen(0), &desk, "MINE.SCN");
    browser.finish();
}

#[test]
fn faults_follow_the_files_and_changes_are_not_lost_to_a_drop() {
    let desk = desk_with_page();
    desk.write_wav("LATER.WAV", &noise(3, MONO, 5000));
    desk.write("mine.scn", b"at 0 play LATER.WAV\n# Caf\x82");
    let mut browser = Browser::new(&desk);
    browser.start("DEMO.html");
    browser.drop_files(&["mine.scn"]);
    browser.wait_for("#faults", "LATER.WAV: no such file");
    browser.drop_files(&["LATER.WAV"]);
    browser.wait_until("!document.querySelector('#faults').textContent.includes('LATER')");
    assert_mentions(&browser.text_of("#faults"), &["line 2", "UTF-8"]);

    browser.click("#faults button");
    browser.ask("Input.insertText", json!({"text": "# Café"}));
    for (answer, added, has_change) in [(false, "LATER.WAV", true), (true, "mine.scn", false)] {
        browser.evaluate(&format!(
            "confirm = () => {answer}; document.querySelector('#message').textContent = ''"
        ));
        browser.drop_files(&["mine.scn", "LATER.WAV"]);
        browser.wait_for("#message", &format!("Added to Files: {added}"));
        browser.wait_until(&format!(
            "document.querySelector('textarea').value.endsWith('é') == {has_change}"
        ));
    }
    browser.finish();
}

#[test]
fn the_screen_is_large_in_any_window_and_clean_and_a_hidden_tab_saves_up_no_drawing() {
    let desk = desk_with_page();
    let mut browser = Browser::new(&desk);
    browser.start("DEMO.html");
    browser.drive("4", "DEMO.SCN");
    browser.drive("Escape", "Card doctor");
    browser.click("#edit");
    browser.wait_for("#line-numbers", "1");
    let sizes = [
        (690, 520, false),
        (683, 384, false),
        (1024, 700, true),
        (667, 375, true),
        (1920, 1080, false),
    ];
    for (width, height, is_phone) in sizes {
        browser.resize(width, height, is_phone);
        browser.wait_until(&format!("innerWidth == {width}"));
        let canvas = "document.querySelector('canvas').clientWidth";
        browser.wait_until(&format!("{canvas} > innerWidth / 2 && {canvas} <= innerWidth"));
    }
    // Cells that have been drawn over are as those that are drawn anew.
    let picture = "new Promise(done => requestAnimationFrame(() => done(document.querySelector('canvas').toDataURL())))";
    let menu = browser.evaluate(picture);
    browser.drive("4", "DEMO.SCN");
    assert_ne!(browser.evaluate(picture), menu);
    browser.drive("Escape", "Card doctor");
    assert!(browser.evaluate(picture) == menu);

    // As in a hidden tab, no frame ever comes.
    browser.evaluate(
        "window.asked = 0; window.pending = new Set(); cancelAnimationFrame = id => pending.delete(id);
         requestAnimationFrame = () => (pending.add(++asked), asked)",
    );
    browser.wait_until("asked > 5");
    assert_eq!(browser.evaluate("pending.size"), 1);
    browser.finish();
}

#[test]
fn names_and_captions_stay_text() {
    const MARKUP: &str = "</script><img src=x onerror=alert(1)>{{image}}";
    let desk = Desk::new();
    desk.write("A&amp;'{{module}}.SCN", format!("at 0 say \"{MARKUP}\"\nat 99 end"));
    desk.write("<img src=x>.scn", "at 0 play \"<b>.wav\"");
    desk.run(
        "sb16 page --autorun \"A&amp;'{{module}}.SCN\" \"A&amp;'{{module}}.SCN\" -o MINE.html",
    );
    let mut browser = Browser::new(&desk);
    browser.start("MINE.html");
    browser.wait_for("#screen", MARKUP);
    browser.drop_files(&["<img src=x>.scn"]);
    browser.wait_for("#faults", "<b>.wav");
    browser.wait_for("#message", "<img src=x>.scn");
    browser.wait_for("#screen", "<img src=x>.scn");
    browser.wait_for("#scene-path", "A&amp;'{{module}}.SCN");
    assert_eq!(browser.evaluate("document.querySelectorAll('img, b').length"), 0);
    browser.finish();
}

#[test]
fn a_phone_has_buttons_and_a_screen_of_its_own_pixels() {
    let desk = desk_with_page();
    let mut browser = Browser::new(&desk);
    browser.resize(390, 750, true);
    browser.start("DEMO.html");
    for (key, part) in [("2", "Facing 0°"), ("ArrowLeft", "Facing 345°"), ("H", "Headphones on")]
    {
        browser.click(&format!("#pad button[value='{key}']"));
        browser.wait_for("#screen", part);
    }
    assert_eq!(browser.evaluate("document.querySelector('canvas').width"), 3 * 390);
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth"), 390);

    // The new scene that the editor offers.
    browser.click("#edit:enabled");
    browser.click("#play-scene");
    browser.wait_for("#screen", "round your head");
    assert_eq!(browser.text_of("#faults"), "");
    browser.finish();
}

#[test]
fn a_browser_is_told_what_it_lacks() {
    let desk = desk_with_page();
    let mut browser = Browser::new(&desk);
    browser.run_first("delete window.AudioWorkletNode; delete window.WebAssembly");
    browser.open("DEMO.html");
    let message = browser.wait_for("#message", "lacks WebAssembly; and AudioWorklet");
    assert!(!message.contains("import maps"), "{message}");
    assert_eq!(browser.evaluate("document.querySelector('#start').disabled"), true);
    browser.finish();
}

#[test]
fn more_than_a_floppy_makes_a_hard_disk_and_too_much_is_refused() {
    let desk = Desk::new();
    desk.write_wav("MUSIC/LONG.WAV", &noise(4, Format::CD, 10 * SECOND));
    desk.write("MUSIC/CUT.SCN", "at 0 play LONG.WAV offset=9.5");
    desk.run("sb16 page MUSIC -o MINE.html");
    let mut browser = Browser::new(&desk);
    browser.start("MINE.html");
    assert_mentions(&browser.text_of("#save-image"), &["hard disk"]);
    browser.drive("4 Enter", "CUT.SCN");
    browser.drive("Enter", "Card doctor");
    assert_is_render(&browser.listen(SECOND / 10), &desk, "MUSIC/CUT.SCN");
    browser.finish();

    std::fs::File::create(desk.path("BIG.DAT")).unwrap().set_len(100 << 20).unwrap();
    assert_mentions(&desk.refused("sb16 page BIG.DAT -o BIG.html"), &["a page holds 100"]);
}
