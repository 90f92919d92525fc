//! Starting a scene at one of its chapters.

use sb16::scene::{self, Scene, Sequencer};

use crate::rig::{Frame, sine};

const WORLD: &str = "room size=4,4,3\nroom origin=0,4,0 size=4,4,3\nlistener position=1,1,1
    door from=1,4 to=2,4 open=0 as=gate\n";

const EVENTS: &str = "at 0 chapter One
    at 0 play TONE as=early group=all loop position=1,2,1
    at 0.1 move listener to=3,2,1 facing=90 over=0.5
    at 0.1 set gate open=1 over=0.5
    at 0.1 set all gain=0.5 over=0.5
    at 1 play TONE group=all loop position=2,6,1 fade=0.1
    at 1 chapter \"Number two\"
    at 1.1 move early to=3,3,1 over=0.1
    at 1.25 chapter Three
    at 1.5 end
    at 2 chapter Never";

struct Heard {
    skipped: u64,
    frames: Vec<Frame>,
    /// Each chapter that was shown: its number, of how many, and its title.
    shown: Vec<String>,
}

fn hear(events: &str, chapter: usize) -> Heard {
    let text = [WORLD, events].concat();
    let (mut engine, mut mixer) = scene::SETTINGS.build().unwrap();
    let mut sequencer = Box::new(Sequencer::new());
    let scene = Scene::parse(text.as_bytes()).unwrap();
    let tone = sine(500.0, 20_000.0, 44_100, 441);
    sequencer.load(&mut engine, scene, |engine, _| engine.load(tone)).unwrap();
    sequencer.start(&mut engine).unwrap();
    let skipped = sequencer.skip_to_chapter(chapter);
    let (mut frames, mut shown) = (Vec::new(), Vec::new());
    while sequencer.update(&mut engine).is_none() {
        let of = sequencer.chapters();
        shown.extend(sequencer.chapter().map(|(number, title)| format!("{number}/{of} {title}")));
        let mut fill = [[0; 2]; 441];
        mixer.fill_i16(fill.as_flattened_mut());
        frames.extend(fill);
    }
    shown.dedup();
    Heard { skipped, frames, shown }
}

#[test]
fn a_skip_leaves_out_earlier_sounds_and_does_the_rest_at_once() {
    let written_out = "at 0 move listener to=3,2,1 facing=90
        at 0 set gate open=1
        at 0 set all gain=0.5
        at 0 play TONE group=all loop position=2,6,1 fade=0.1
        at 0.5 end";
    let (skipping, expected) = (hear(EVENTS, 2), hear(written_out, 0));
    assert_eq!(skipping.skipped, 44_100);
    assert_eq!(skipping.shown, ["2/3 Number two", "3/3 Three"]);
    assert!(expected.frames.as_flattened().iter().any(|&sample| sample > 500));
    assert!(skipping.frames == expected.frames);
}

#[test]
fn chapters_change_no_sound_and_one_that_is_not_there_skips_nothing() {
    let plain = hear(&EVENTS.replace("chapter", "say"), 0);
    assert!(plain.shown.is_empty());
    for chapter in [0, 1, 4, usize::MAX] {
        let heard = hear(EVENTS, chapter);
        assert_eq!(heard.skipped, 0);
        assert_eq!(heard.shown, ["1/3 One", "2/3 Number two", "3/3 Three"]);
        assert!(heard.frames == plain.frames, "from chapter {chapter}");
    }
}
