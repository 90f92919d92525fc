//! Compares a module's length, and its pitch and level on every tick, with openmpt123's.

use std::path::Path;
use std::process::Command;

use crate::play::{self, Frame};

/// At the default tempo.
const TICK: usize = 882;
/// openmpt123 adds this much after a song.
const FADE: usize = 4410;

fn openmpt(name: &str, file: &[u8]) -> Vec<Frame> {
    let input =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}-{name}", std::process::id()));
    std::fs::write(&input, file).unwrap();
    let output = Command::new("openmpt123")
        .args("--quiet --batch --stdout --subsong 0 --samplerate 44100 --no-float".split(' '))
        .args("--dither 0 --filter 2 --ramping 0".split(' '))
        .arg(&input)
        .output()
        .expect("openmpt123 should be installed; run qemu/setup --tests");
    std::fs::remove_file(input).unwrap();
    assert!(output.stdout.len() > 4 * FADE, "{}", String::from_utf8_lossy(&output.stderr));
    let frame = |&[a, b, c, d]: &[u8; 4]| [i16::from_ne_bytes([a, b]), i16::from_ne_bytes([c, d])];
    output.stdout[..output.stdout.len() - 4 * FADE].as_chunks().0.iter().map(frame).collect()
}

fn levels(frames: &[Frame]) -> [f64; 2] {
    [0, 1].map(|side| frames.iter().map(|frame| f64::from(frame[side]).abs()).fold(0.0, f64::max))
}

pub fn compare(name: &str, file: &[u8]) {
    let (ours, theirs) = (play::whole(file), openmpt(name, file));
    assert_eq!(ours.len(), theirs.len(), "the length");
    let loudest = f64::from(play::peak(&theirs));
    assert!(loudest > 1000.0);

    let mut pitches = 0;
    let mut before = [0.0; 2];
    for (tick, (ours, theirs)) in ours.chunks_exact(TICK).zip(theirs.chunks(TICK)).enumerate() {
        // openmpt123 spreads a slide's step over its tick, so levels meet only at the end. There it
        // may still have an eighth of the step to go.
        let (our_levels, their_levels) =
            (levels(&ours[TICK - 110..]), levels(&theirs[TICK - 110..]));
        for side in 0..2 {
            let (our, their) = (our_levels[side], their_levels[side]);
            let allowed = 0.03 * their + 0.01 * loudest + (their - before[side]).abs() / 7.0;
            assert!((our - their).abs() <= allowed, "tick {tick}, side {side}: {our} for {their}");
        }
        if before[0].min(their_levels[0]) > 0.1 * loudest {
            let [our, their] = [ours, theirs].map(|tick| play::pitch_hz(&tick[128..]).unwrap());
            let cents = 1200.0 * (our / their).log2();
            // openmpt123 stops a quarter of a period short of ProTracker's top note: 3.8 cents.
            assert!(cents.abs() < 4.0, "tick {tick}: {our} Hz for {their}");
            pitches += 1;
        }
        before = their_levels;
    }
    assert!(pitches >= 3, "too little was heard");
}
