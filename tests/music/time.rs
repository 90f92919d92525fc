//! Song time: exact frames, blocks, loops, seeking and catching up.

use sb16::music::{Module, Tracker};

use crate::play::{Frame, Player, UNITY_Q15, distance, peak, pitch_hz};
use crate::song::{Instrument, Song};

const ROW: usize = 6 * 882;

/// An opening, and then two patterns that repeat and change their tempo.
fn band() -> Vec<u8> {
    let patterns = "C-2 1 | E-2 4 448 | G-3 2; A02 | 400 | E92; | | 880 /
        D-2 3 047 | | C-1 4; 104 | C-3 2 904 | EE1; | ED3 G-2 1 | F8C; C10 /
        | 730 | A-3 2 F04; F-2 1 310 | | E60; 300 | | E61; | | | B01";
    Song::new(4, patterns).to_mod()
}

#[test]
fn a_note_starts_on_its_exact_frame_at_any_step() {
    let mut song = Song::new(4, "; C-2 1;");
    song.instruments[0].frames.fill(0.5);
    let file = song.to_mod();
    let module = Module::parse(&file).unwrap();
    for step_q15 in [4096, 30_105, UNITY_Q15, 65_536, 131_071, 100 << 15] {
        let mut player = Player::new(&module, 1);
        player.at.step_q15 = step_q15;
        let due = (ROW << 15).div_ceil(step_q15 as usize);
        // The ramp starts from nothing.
        assert_eq!(player.play(due + 9).iter().position(|frame| frame[0] != 0), Some(due + 1));
    }
}

#[test]
fn the_step_scales_the_pitch() {
    let file = Song::new(4, "C-2 1;;;;;;;").to_mod();
    let module = Module::parse(&file).unwrap();
    for step in [0.25, 1.0, 3.5] {
        let mut player = Player::new(&module, 1);
        player.at.step_q15 = (step * 32_768.0) as u32;
        let expected_hz = step * 3_546_895.0 / 428.0 / 16.0;
        assert!((pitch_hz(&player.play(10_000)).unwrap() / expected_hz - 1.0).abs() < 1e-4);
    }
}

#[test]
fn the_size_of_the_blocks_changes_no_bit() {
    let file = band();
    let module = Module::parse(&file).unwrap();
    for step_q15 in [30_105, 65_536, 40 << 15] {
        let [usual, others @ ..] = [256, 1, 7, 100].map(|block| {
            let mut player = Player::new(&module, u32::MAX);
            (player.at.step_q15, player.at.is_looped, player.block) = (step_q15, true, block);
            player.play(100_000)
        });
        assert!(peak(&usual) > 10_000 && others.iter().all(|other| *other == usual));
    }
}

#[test]
fn channels_played_apart_add_up_to_the_song() {
    let file = band();
    let module = Module::parse(&file).unwrap();
    assert_eq!(module.played_channels(), 0b111);
    let play = |channels| Player::new(&module, channels).play(module.frames());
    let parts = [1, 2, 4].map(play);
    let add = |at: usize| [0, 1].map(|side| parts.iter().map(|part| part[at][side]).sum());
    let sum: Vec<Frame> = (0..module.frames()).map(add).collect();
    assert!(distance(&sum, &play(u32::MAX)) <= 3);
    assert_eq!(peak(&play(!0b111)), 0);
}

#[test]
fn one_side_is_the_mean_of_two() {
    let file = band();
    let module = Module::parse(&file).unwrap();
    let [mut stereo, mut mono] = [0; 2].map(|_| Player::new(&module, u32::MAX));
    for _ in 0..module.frames() / 256 {
        let mut out = [0; 256];
        mono.tracker.render(mono.at, &mut out, None);
        mono.move_on(256);
        for (out, [left, right]) in out.into_iter().zip(stereo.play(256)) {
            assert!(out.abs_diff(left.midpoint(right)) <= 40);
        }
    }
}

#[test]
fn every_lap_has_the_first_ones_timing() {
    let file = band();
    let module = Module::parse(&file).unwrap();
    assert_eq!(module.loop_start(), 3 * ROW);
    let mut player = Player::new(&module, u32::MAX);
    player.at.is_looped = true;
    player.play(module.loop_start());
    let [first, second, third] = [0; 3].map(|_| {
        let places = (0..module.frames() - module.loop_start()).map(|_| {
            player.play(1);
            (player.tracker.order(), player.tracker.row(), player.tracker.tempo())
        });
        places.collect::<Vec<_>>()
    });
    assert!(first == second && second == third);
    assert_eq!((first[0], first[first.len() - 2]), ((1, 0, 125), (2, 3, 140)));
}

#[test]
fn a_note_rings_on_over_the_loop_but_not_past_the_end() {
    let file = Song::new(4, "C-2 1 / ; | | | B01").to_mod();
    let module = Module::parse(&file).unwrap();
    let held = Song::new(4, &format!("C-2 1{}", ";".repeat(20))).to_mod();
    let mut player = Player::new(&module, 1);
    player.at.is_looped = true;
    assert_eq!(distance(&player.play(21 * ROW), &crate::play::whole(&held)), 0);

    let once = Player::new(&module, 1).play(4 * ROW);
    assert!(peak(&once[3 * ROW - 100..3 * ROW]) > 5000 && peak(&once[3 * ROW + 150..]) == 0);
}

#[test]
fn a_cursor_may_gain_a_little_between_calls() {
    let file = Song::new(4, "C-2 1 F01 / | | | B01").to_mod();
    let module = Module::parse(&file).unwrap();
    let mut player = Player::new(&module, 1);
    (player.at.step_q15, player.at.is_looped) = (UNITY_Q15 - 1, true);
    player.play(100);
    // Each call ends just short of a frame, and the gain carries it over, at the loop's end too.
    for _ in 0..2000 {
        player.at.phase_q15 = 0;
        let before = player.play(1)[0][0];
        player.at.phase_q15 += 1;
        player.move_on(0);
        let after = player.play(2);
        assert!(after[0][0].abs_diff(before) < 1200 && peak(&after) > 100);
    }
    assert!(peak(&player.play(16)) > 3000);
}

#[test]
fn seeking_comes_to_what_playing_does() {
    let file = band();
    let module = Module::parse(&file).unwrap();
    let whole = crate::play::whole(&file);
    let mut player = Player::new(&module, u32::MAX);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let frame = random.usize(..module.frames() - 1000);
        player.tracker.seek(frame);
        player.at.frame = frame;
        // Ramps and the tails of cut notes differ at first.
        assert_eq!(player.play(1000)[150..], whole[frame + 150..frame + 1000], "at {frame}");
    }
}

#[test]
fn a_tracker_catches_up_in_silence_and_without_a_click() {
    let file = Song::new(4, &format!("C-2 1{}", "; 401".repeat(63))).to_mod();
    let module = Module::parse(&file).unwrap();
    let whole = crate::play::whole(&file);
    for is_looped in [false, true] {
        let mut player = Player::new(&module, 1);
        player.at.is_looped = is_looped;
        let mut heard = player.play(1020);
        for frame in [300_000, 200_000] {
            player.at.frame = frame;
            let after = player.play(8000);
            assert_eq!(peak(&after[200..1500]), 0, "one call did too much");
            assert_eq!(after[6000..], whole[frame + 6000..frame + 8000]);
            heard.extend(after);
        }
        assert!(distance(&heard[1..], &heard[..heard.len() - 1]) < peak(&heard) / 6);
    }
}

#[test]
fn cutting_and_restarting_notes_does_not_click() {
    let mut song = Song::new(4, "C-4 1; C-4 2; ^^^; C-4 1; v0; v64; SC2; C-4 1 Q02; S8F; C-4 3;");
    for (it, level) in song.instruments.iter_mut().zip([0.9, -0.9, 0.9]) {
        it.frames.fill(level);
    }
    song.instruments[2].loop_start = None;
    let heard = crate::play::whole(&song.to_s3m(false));
    assert!(distance(&heard[1..], &heard[..heard.len() - 1]) < peak(&heard) / 6);
}

#[test]
fn a_loud_song_saturates() {
    let mut song = Song::new(32, &format!("{0};{1};", "C-2 1|".repeat(32), "C-2 2|".repeat(32)));
    song.instruments = [1.0, -1.0]
        .map(|level| Instrument { frames: vec![level; 64], ..Instrument::sine(0, |_| 0.0) })
        .into();
    let heard = crate::play::whole(&song.to_mod());
    assert_eq!([heard[ROW / 2], heard[2 * ROW]], [[i16::MAX; 2], [i16::MIN; 2]]);
}

#[test]
fn a_display_follows_the_song() {
    let file = Song::new(4, "C-2 1 | G-3 2 C20; / F03 | | F96;;;;;;;;").to_mod();
    let module = Module::parse(&file).unwrap();
    let mut tracker = Tracker::new(&module, u32::MAX);
    tracker.seek(0);
    let state = tracker.channel(1);
    assert_eq!((state.instrument, state.note, state.volume, state.is_sounding), (2, 79, 32, true));
    let busy = tracker.cost();

    tracker.seek(module.frames() - 1);
    assert_eq!((tracker.order(), tracker.row(), tracker.speed(), tracker.tempo()), (1, 8, 3, 150));
    assert!(tracker.channel(0).is_sounding && !tracker.channel(1).is_sounding);
    assert!(tracker.cost() < busy && tracker.channel(99) == tracker.channel(3));
}
