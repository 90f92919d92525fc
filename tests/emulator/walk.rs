//! The Room screen, by keyboard.

use std::f64::consts::TAU;
use std::ops::Range;

use sb16::{Bits, Channels, Format};
use sb16_tool::audio::Audio;
use sb16_tool::emulator::{Qemu, RunningQemu};

use crate::support::{Desk, assert_mentions, rms, word_after};

const BYTES_PER_SECOND: u64 = 4 * 44_100;

/// The Room with a steady hum in place of each of its sounds, so that a click stands out.
fn humming_room(icount_shift: u32) -> RunningQemu {
    let desk = Desk::new();
    let sample = |frame| (8000.0 * (TAU * f64::from(frame) / 210.0).sin()) as i16;
    let format = Format::new(22_050, Bits::Sixteen, Channels::Mono);
    let hum = Audio { format, samples: (0..2100).map(sample).collect() };
    let files = ["TUNE.WAV", "WALK.WAV", "BELL.WAV", "ENGINE.WAV"];
    files.iter().for_each(|file| desk.write_wav(file, &hum));
    desk.run(&format!("sb16 image --no-demo {} -o DISK.IMG", files.join(" ")));
    enter(&desk, &format!("shift={icount_shift},sleep=off"))
}

fn enter(desk: &Desk, icount: &str) -> RunningQemu {
    let mut pc = Qemu::new(&desk.read("DISK.IMG")).args(["-icount", icount]).boot().unwrap();
    pc.guest.wait_for("screen: Menu").unwrap();
    pc.press(&["2"]).unwrap();
    pc.guest.wait_for("screen: Room").unwrap();
    pc
}

/// Lets `seconds` play, and gives their place among the recording's frames.
fn listen(pc: &mut RunningQemu, seconds: u64) -> Range<usize> {
    let recorded = pc.recorded_bytes();
    let start = recorded();
    let end = start + seconds * BYTES_PER_SECOND;
    pc.guest.wait_for_or("scene stopped", || recorded() > end + BYTES_PER_SECOND / 10).unwrap();
    start as usize / 4..end as usize / 4
}

/// Turns to the right until the screen shows a heading among `degrees`.
fn face(pc: &mut RunningQemu, degrees: Range<u32>) {
    for _ in 0..50 {
        let screen = pc.screen_text().unwrap();
        let facing = word_after(&screen, "Facing").unwrap().trim_end_matches('°');
        if degrees.contains(&facing.parse().unwrap()) {
            return;
        }
        pc.press(&["right"]).unwrap();
        listen(pc, 1);
    }
    panic!("the listener never faces {degrees:?}");
}

#[test]
fn turning_moves_a_source_to_the_other_ear_until_the_spatializer_is_off() {
    let mut pc = humming_room(4);
    // The bell alone, and only its direct sound. It hangs at a bearing of 19 degrees.
    for key in ["1", "2", "4", "tab", "tab", "e", "n"] {
        pc.press(&[key]).unwrap();
    }
    assert_mentions(&pc.wait_for_text("Sends off").unwrap(), &["Reflections off", "5.5 m"]);
    let hear = |pc: &mut RunningQemu| [listen(pc, 1), listen(pc, 1)][1].clone();
    face(&mut pc, 90..130);
    let on_the_left = hear(&mut pc);
    face(&mut pc, 270..310);
    let on_the_right = hear(&mut pc);
    (0..3).for_each(|_| pc.press(&["s"]).unwrap());
    pc.wait_for_text("Spatializer none").unwrap();
    let in_the_middle = hear(&mut pc);

    let recording = pc.finish().unwrap();
    let [left, right] = [0, 1].map(|side| recording.channel(side).collect::<Vec<_>>());
    // The far ear gets half.
    for (frames, ratio) in [(on_the_left, 0.5), (on_the_right, 2.0), (in_the_middle, 1.0)] {
        let measured = rms(&right[frames.clone()]) / rms(&left[frames]);
        assert!((measured / ratio - 1.0).abs() < 0.1, "{measured}, not {ratio}");
    }
}

#[test]
fn a_slow_pc_walks_and_switches_with_no_click_underrun_or_late_command() {
    let mut pc = humming_room(6);
    for key in ["l", "l", "l", "l", "c", "c", "o", "o", "s", "s", "s", "s", "tab", "3", "3"] {
        pc.press(&[key]).unwrap();
        (0..6).for_each(|_| pc.press(&["up", "right"]).unwrap());
        listen(&mut pc, 2);
    }
    let screen = pc.wait_for_text("Voices 4").unwrap();
    assert_mentions(&screen, &["Underruns 0", "Spatializer taps", "Lining wood"]);
    assert!(!screen.contains("Late"), "{screen}");
    pc.press(&["esc"]).unwrap();
    pc.guest.wait_for("scene stopped").unwrap();

    // A sine of 105 Hz moves by 1.5% of its peak in a frame.
    let left: Vec<_> = pc.finish().unwrap().channel(0).collect();
    let peak = left.iter().map(|sample| sample.unsigned_abs()).max().unwrap();
    let steepest = left.windows(2).map(|pair| pair[0].abs_diff(pair[1])).max().unwrap();
    assert!(peak > 8000 && steepest < peak / 40, "a step of {steepest}, and a peak of {peak}");
}

#[test]
#[ignore = "it rewrites docs/room.png"]
fn picture() {
    let desk = Desk::new();
    desk.run("sb16 image -o DISK.IMG");
    let mut pc = enter(&desk, "shift=2,sleep=on");
    listen(&mut pc, 2);
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/room.png");
    std::fs::write(path, pc.screenshot().unwrap()).unwrap();
}
