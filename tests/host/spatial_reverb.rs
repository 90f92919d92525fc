//! Sends and buses, measured on rendered scenes.

use crate::measure::{correlation, decibels, rms};
use crate::rig::{mono, noise, render, side};

const WINDOW: usize = 44_100 / 20;

#[test]
fn a_tail_falls_sixty_decibels_in_its_time_and_its_sides_differ() {
    let burst = [("BURST", noise(16_000, 2 * WINDOW))];
    for seconds in [0.5, 0.75, 1.0, 1.5, 2.5, 3.0] {
        let frames = render(&format!("at 0 play BURST rt60={seconds} send=1"), &burst);
        let [left, right] = [0, 1].map(|ear| side(&frames[2 * WINDOW..], ear));
        let levels: Vec<_> =
            left.chunks_exact(WINDOW).map(|window| decibels(rms(window))).collect();
        let below = levels.iter().position(|&level| level < levels[0] - 60.0).unwrap();
        let between =
            (levels[below - 1] - (levels[0] - 60.0)) / (levels[below - 1] - levels[below]);
        let measured = (below as f64 - 1.0 + between) / 20.0;
        println!("RT60 {seconds}: {measured:.3} s, correlation {:.3}", correlation(&left, &right));
        assert!((measured / seconds - 1.0).abs() < 0.15, "{measured} s for {seconds}");
        assert!(correlation(&left, &right).abs() < 0.3);
        assert_eq!(frames.last(), Some(&[0; 2]), "the render ends when the tail has");
    }
}

#[test]
fn at_the_critical_distance_the_tail_is_as_loud_as_the_direct_sound() {
    // Eyring, then r = sqrt(A / 16 pi) with A = 0.161 V / T.
    let area = 2.0 * (20.0 * 15.0 + 20.0 * 6.0 + 15.0 * 6.0) * -f64::ln(1.0 - 0.25);
    let metres = (area / 16.0 / std::f64::consts::PI).sqrt();
    let sounds = [("NOISE", noise(8000, 4 * 44_100))];
    let hear = |send: &str| {
        let scene = format!(
            "room size=20,15,6 absorption=0.25\nlistener position=9,5,2\nat 0 play NOISE position=9,{},2 {send}\nat 4 end",
            5.0 + metres
        );
        side(&render(&scene, &sounds)[44_100..], 0)
    };
    let tail: Vec<_> = hear("").iter().zip(hear("send=0")).map(|(all, dry)| all - dry).collect();
    let direct = 8000.0 / 3_f64.sqrt() / metres;
    assert!(decibels(rms(&tail) / direct).abs() < 1.0, "{} dB", decibels(rms(&tail) / direct));
}

#[test]
fn a_tail_is_as_loud_far_away_and_never_comes_first() {
    let [near, far] = [1, 50].map(|metres| {
        let scene = format!("at 0 play CLICK position=0,{metres},0 rt60=1 send=1\nat 1 end");
        side(&render(&scene, &[("CLICK", mono([30_000]))]), 0)
    });
    let arrival = |metres: usize| metres * 44_100 / 343;
    assert_eq!(far.iter().position(|&sample| sample != 0), Some(arrival(50)));
    let tail = |all: &[i16], metres| rms(&all[arrival(metres) + 9..][..20_000]);
    assert!(decibels(tail(&near, 1) / tail(&far, 50)).abs() < 0.2);
}

#[test]
fn the_buses_take_their_times_from_the_scene() {
    let length = |header: &str| {
        render(
            &format!("{header}\nat 0 play BURST rt60=9 send=1"),
            &[("BURST", noise(16_000, 999))],
        )
        .len()
    };
    let ratio = length("reverb long=6") as f64 / length("") as f64;
    assert!((1.7..2.3).contains(&ratio), "{ratio}");
}
