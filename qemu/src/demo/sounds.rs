//! The demo's sounds, each from a small model of the thing that makes it.
//!
//! `sb16 bench` plays most of them, so their lengths are part of its workload.

use std::f64::consts::{PI, TAU};

use fastrand::Rng;
use libm::{exp, exp2, pow, sin};

use super::wave::{Mode, RATE, Wave, frames};

/// A shoe on boards: the heel's click and thud, and then the toe's slap and its grit.
pub fn step(seed: u64) -> Wave {
    const SECONDS: f64 = 0.22;
    const BOARDS: [Mode; 4] =
        [(96.0, 0.03, 1.0), (173.0, 0.022, 0.9), (318.0, 0.015, 0.7), (545.0, 0.01, 0.5)];
    const HEEL: [Mode; 4] =
        [(820.0, 0.003, 0.6), (1650.0, 0.001, 1.2), (3300.0, 0.0005, 2.0), (6800.0, 0.0002, 1.7)];
    const SOLE: [Mode; 4] =
        [(480.0, 0.002, 0.6), (1300.0, 0.0006, 1.4), (2900.0, 0.0003, 1.8), (7400.0, 0.0002, 1.3)];

    let mut random = Rng::with_seed(seed);
    let board = 0.92 + 0.16 * random.f64();
    let boards = BOARDS.map(|(hz, decay, level)| (hz * board, decay, level));
    let toe = 0.075 + 0.02 * random.f64();
    let mut step = Wave::silence(SECONDS);
    step.add(0.0, 0.36, &Wave::blow(0.0015).ring(SECONDS, &boards));
    step.add(0.0, 0.9, &Wave::burst(0.007, &mut random).ring(0.1, &HEEL));
    step.add(toe, 0.15, &Wave::blow(0.003).ring(SECONDS - toe - 0.01, &boards));
    step.add(toe, 0.42, &Wave::burst(0.02, &mut random).ring(0.12, &SOLE));
    step.faded(0.05)
}

/// A left step and a right one, to loop.
pub fn walk() -> Wave {
    let mut walk = Wave::silence(1.08);
    walk.add(0.0, 1.0, &step(2));
    walk.add(0.53, 0.8, &step(3));
    walk
}

/// Two hands: their edges meet a moment before the hollow between them closes.
pub fn clap() -> Wave {
    const HOLLOW: [Mode; 4] = [
        (950.0, 0.0016, 0.9),
        (1700.0, 0.0008, 1.3),
        (3400.0, 0.0003, 1.8),
        (7500.0, 0.00015, 1.5),
    ];
    let mut random = Rng::with_seed(4);
    let mut air = Wave::silence(0.1);
    air.add(0.0, 0.6, &Wave::burst(0.0015, &mut random));
    air.add(0.005, 1.0, &Wave::burst(0.011, &mut random));
    air.ring(0.09, &HOLLOW).faded(0.03)
}

/// One stroke of a shaker, which loops as semiquavers in time with the band. It is an octave low, to be
/// played at twice the rate: a head tells front, back and above apart by sound up to 16 kHz.
pub fn shaker() -> Wave {
    let mut random = Rng::with_seed(6);
    let seeds = Wave::of(0.24, |time| {
        let swing = (1.0 - exp(-time / 0.012)) * exp(-time / 0.045);
        // Most seeds land softly, and a few hard.
        swing * (random.f64() - 0.5) * (0.5 + pow(random.f64(), 4.0))
    });
    seeds.high_passed(700.0).low_passed(3500.0).low_passed(6000.0).faded(0.06)
}

/// A church bell whose strike note is the A at 440 Hz.
pub fn bell() -> Wave {
    // As multiples of the strike note: hum, prime, tierce, quint and nominal, and those above.
    // Mixed signs keep them from all peaking at once.
    const PARTIALS: [Mode; 16] = [
        (0.5, 1.9, 0.5),
        (1.0, 1.2, -0.6),
        (1.19, 1.0, 0.8),
        (1.5, 0.5, -0.2),
        (2.0, 0.75, -1.0),
        (2.52, 0.3, 0.25),
        (2.67, 0.25, -0.2),
        (3.01, 0.5, 0.55),
        (4.16, 0.3, -0.6),
        (5.43, 0.22, 0.55),
        (6.8, 0.16, 0.5),
        (8.24, 0.12, -0.45),
        (9.75, 0.1, 0.4),
        (12.9, 0.09, -0.35),
        (16.2, 0.06, 0.3),
        (19.7, 0.04, -0.25),
    ];
    // No bell is quite round, so each partial is a close pair, which beats.
    let pair = |(ratio, decay, level): Mode| {
        [(440.0 * ratio, decay, level), (440.0 * ratio + 0.7 + ratio, decay, 0.35 * level)]
    };
    Wave::blow(0.00005).ring(3.2, PARTIALS.map(pair).as_flattened()).faded(1.4)
}

/// Four uneven cylinders that fire 90 times a second into an exhaust pipe. It loops.
pub fn engine() -> Wave {
    const FIRINGS: u32 = 72;
    const SECONDS: f64 = 0.8;
    const CYLINDERS: [f64; 4] = [1.0, 0.7, 0.9, 0.6];
    const PIPE: [Mode; 7] = [
        (105.0, 0.008, 0.5),
        (265.0, 0.006, 0.75),
        (470.0, 0.004, 0.8),
        (880.0, 0.002, 0.8),
        (1750.0, 0.001, 1.0),
        (3400.0, 0.0005, 1.3),
        (6500.0, 0.0002, 1.3),
    ];

    let mut random = Rng::with_seed(5);
    let mut gas = Wave::silence(SECONDS);
    for (firing, strength) in (0..FIRINGS).zip(CYLINDERS.iter().cycle()) {
        let seconds = SECONDS * (f64::from(firing) + 0.02 * random.f64()) / f64::from(FIRINGS);
        let strength = strength * (0.9 + 0.2 * random.f64());
        gas.add(seconds, strength, &Wave::blow(0.0002));
        gas.add(seconds, 0.15 * strength, &Wave::burst(0.004, &mut random));
    }
    // The second time round, the pipe still rings with the end of the first.
    let mut engine = Wave(gas.0.repeat(2)).ring(2.0 * SECONDS, &PIPE).0.split_off(gas.0.len());
    let mean = engine.iter().sum::<f64>() / engine.len() as f64;
    engine.iter_mut().for_each(|level| *level -= mean);
    let quietest = (0..engine.len()).min_by(|&a, &b| engine[a].abs().total_cmp(&engine[b].abs()));
    engine.rotate_left(quietest.unwrap_or(0));
    Wave(engine)
}

/// A plucked string, `semitones` above the A at 220 Hz, by Karplus and Strong's method: a wave goes
/// round a loop, and loses a little of its treble each time.
pub fn pluck(semitones: i32, seconds: f64) -> Wave {
    const RT60_SECONDS: f64 = 3.5;
    const PLUCKED_AT: f64 = 0.18;
    const BRIGHTEST_HZ: f64 = 9500.0;
    /// How much of the frame before is mixed in. A half would dull it soonest.
    const DAMPING: f64 = 0.05;

    let hz = 220.0 * exp2(f64::from(semitones) / 12.0);
    // The mixing delays by part of a frame, and an all-pass filter by the fraction that is left.
    let whole = (RATE / hz - DAMPING - 0.5) as usize;
    let fraction = RATE / hz - DAMPING - whole as f64;
    let (all_pass, kept) =
        ((1.0 - fraction) / (1.0 + fraction), pow(1e-3, 1.0 / hz / RT60_SECONDS));

    let shape = |frame: usize| {
        let phase = TAU * frame as f64 / whole as f64;
        // Harmonics in step would make a spike, which ADPCM cannot follow.
        let harmonic =
            |n: f64| sin(PI * n * PLUCKED_AT) * sin(n * phase + 0.2 * n * n) / pow(n, 0.75);
        (1..(BRIGHTEST_HZ / hz) as u32).map(f64::from).map(harmonic).sum()
    };
    let mut string: Vec<f64> = (0..whole).map(shape).collect();
    let (mut last, mut last_average, mut tuned) = (0.0, 0.0, 0.0);
    for frame in 0..frames(seconds) - whole {
        let average = kept * (string[frame] + DAMPING * (last - string[frame]));
        tuned = all_pass * (average - tuned) + last_average;
        (last, last_average) = (string[frame], average);
        string.push(tuned);
    }
    Wave(string).with_peak(1.0).faded(seconds / 3.0)
}

/// Four bars of a waltz in A minor, for a guitar. It loops.
pub fn tune() -> Wave {
    const QUAVER_SECONDS: f64 = 0.19;
    const HELD: i32 = i32::MIN;
    // Each bar's melody in quavers and its bass in crotchets, as `pluck` counts notes.
    const BARS: [([i32; 6], [i32; 3]); 4] = [
        ([12, 15, 19, HELD, 17, 15], [-12, -5, 3]),
        ([12, HELD, 15, 20, HELD, 19], [-16, -9, 0]),
        ([17, HELD, 14, 10, 14, 17], [-14, -7, 2]),
        ([19, HELD, 14, 11, HELD, 14], [-17, -5, -1]),
    ];

    let mut tune = Wave::silence(24.0 * QUAVER_SECONDS);
    for (bar, (melody, bass)) in (0..).zip(BARS) {
        // Every string is stopped as the chord changes.
        let mut play = |quaver: u32, note, most_quavers: u32, level| {
            let seconds = f64::from(most_quavers.min(6 - quaver)) * QUAVER_SECONDS;
            tune.add(f64::from(6 * bar + quaver) * QUAVER_SECONDS, level, &pluck(note, seconds));
        };
        for (quaver, note) in (0..).zip(melody).filter(|&(_, note)| note != HELD) {
            play(quaver, note, 3, if quaver % 2 == 0 { 1.0 } else { 0.8 });
        }
        for (beat, note) in (0..).zip(bass) {
            play(2 * beat, note, 6, if beat == 0 { 0.75 } else { 0.45 });
        }
    }
    tune
}
