//! Spatial scenes sound the same on every CPU path and in buffers of any size.

use std::cell::RefCell;

use proptest::prelude::*;
use proptest::sample::select;
use sb16::{Channels, sound::Sound};

use crate::rig::{Studio, all_loops, noise, seeded, sine};

fn point() -> impl Strategy<Value = String> {
    let metres =
        || prop_oneof![8 => 0.0..9.0, 1 => -200.0..200.0, 1 => select(&[0.0, 1e4, -1e4][..])];
    [metres(), metres(), metres()].prop_map(|[x, y, z]: [f64; 3]| format!("{x:.3},{y:.3},{z:.3}"))
}

fn event() -> impl Strategy<Value = String> {
    let name = || select(&["a", "b", "c"][..]);
    let over = || select(&["0", "0.001", "0.05", "1"][..]);
    let extra = select(
        &[
            "",
            "loop",
            "loop gain=8",
            "pitch=1.3 send=0",
            "rt60=2 loop",
            "spatializer=pan",
            "spatializer=none",
        ][..],
    );
    let action = prop_oneof![
        (name(), select(&["NOISE", "TONE", "PAIR"][..]), point(), extra).prop_map(
            |(name, sound, at, extra)| format!("play {sound} as={name} position={at} {extra}")
        ),
        (name(), point(), over())
            .prop_map(|(name, to, over)| format!("move {name} to={to} over={over}")),
        (point(), -400..400, over()).prop_map(|(to, facing, over)| format!(
            "move listener to={to} facing={facing} over={over}"
        )),
        (name(), select(&["stop", "pause", "resume"][..]))
            .prop_map(|(name, verb)| format!("{verb} {name}")),
        name().prop_map(|name| format!("set {name} gain=0.3 pitch=0.7")),
        Just("play PAIR psd=300 send=1".to_owned()),
    ];
    (0.0..0.25, action)
        .prop_map(|(seconds, action): (f64, _)| format!("at {seconds:.5} {action}\n"))
}

#[test]
fn any_scene_is_the_same_everywhere() {
    let pair = Sound::from_u8(&[0, 255, 255, 0, 9, 200], 8000, Channels::Stereo);
    let sounds = [
        ("NOISE", noise(32_767, 3000)),
        ("TONE", sine(440.0, 9000.0, 32_000, 800)),
        ("PAIR", pair),
    ];
    let headers = select(
        &[
            "",
            "room size=8,6,3\nwall from=4,0 to=4,4",
            "room size=90,60,9 absorption=0\noutput rate=22050\nmixer voices=3",
            "wall from=1,1 to=5,9 loss=6\noutput rate=5000 bits=8 channels=1",
        ][..],
    );
    let studio = RefCell::new(Studio::new());
    proptest!(seeded(60), |(header in headers, events in prop::collection::vec(event(), 0..25), cut in 1..2048_usize)| {
        let starts = ["a", "b", "c"].map(|name| format!("at 0 play TONE as={name} position=1,2,1 loop\n"));
        let scene = format!("{header}\n{}{}at 0.3 end", starts.concat(), events.concat());
        let mut studio = studio.borrow_mut();
        let mut renders = all_loops().zip([256, cut, 2048, cut / 9 + 1]).map(|(loops, frames)| {
            studio.mixer.set_loops(loops);
            (loops, studio.render_by(frames, scene.as_bytes(), &sounds).unwrap())
        });
        let (_, first) = renders.next().unwrap();
        for (loops, other) in renders {
            prop_assert!(first == other, "{loops:?} differs in\n{scene}");
        }
    });
}

#[test]
fn the_busiest_scene_allowed_is_never_late() {
    let mut scene =
        String::from("room size=8,6,3\nat 0 move listener to=7,5,2 over=1\nat 0.5 end\n");
    for start in 0..256 {
        let frame = start / 64 * 4096 + start % 64 * 3;
        scene += &format!(
            "at {:.7} play NOISE loop position=1,{},1 gain=0.1\n",
            f64::from(frame) / 44_100.0,
            start % 6
        );
    }
    let (sounds, mut studio) = ([("NOISE", noise(9000, 999))], Studio::new());
    let [small, large] =
        [256, 2048].map(|frames| studio.render_by(frames, scene.as_bytes(), &sounds));
    assert!(small.is_ok() && small == large);
}
