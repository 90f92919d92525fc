//! The tour, chosen from the menu.

use std::ops::Range;

use sb16::{Bits, Channels, Format};
use sb16_tool::emulator::Qemu;

use crate::support::{Desk, rms, word_after};
use crate::user::{boot, drive};

const RATE_HZ: u32 = 22_050;
const FIRST_STEP_SECONDS: f64 = 0.3;
const CHAPTERS: [&str; 8] = [
    "1/8  Phase Shift Delay",
    "2/8  Around you",
    "3/8  Behind and above",
    "4/8  Doppler",
    "5/8  Occlusion",
    "6/8  Reverb",
    "7/8  A door opens",
    "8/8  The band spreads out",
];

#[test]
fn the_default_disk_reads_at_most_480_kb_to_boot() {
    let desk = Desk::new();
    desk.run("sb16 image -o DISK.IMG");
    desk.run("mdel -i DISK.IMG ::SB16.EXE");
    let listing = desk.run("mdir -a -i DISK.IMG ::");
    let free = listing.lines().find(|line| line.contains("bytes free")).unwrap();
    let free_bytes: usize = free.matches(char::is_numeric).collect::<String>().parse().unwrap();
    let used_bytes = desk.read("DISK.IMG").len() - free_bytes;
    assert!(used_bytes <= 480 * 1024, "{used_bytes} bytes are used:\n{listing}");
}

#[test]
fn a_slow_pc_skips_to_the_band_and_plays_it_with_no_underrun() {
    let desk = Desk::new();
    desk.run("sb16 image -o DISK.IMG");
    let mut pc = boot(&desk, 6, |qemu| qemu);
    drive(&mut pc, "1", "1/8");
    for chapter in 2..=7 {
        drive(&mut pc, "pgdn", &format!("{chapter}/8"));
    }
    let playback = pc.guest.wait_for_scene().unwrap();
    assert_eq!(playback.underruns, 0);
    // This PC is on the line between two rates, and each skip chooses again.
    assert!([11_025, 22_050].map(|hz| (102 - 66) * hz).contains(&playback.frames));
}

/// On a PC that runs 31 million instructions a second.
#[test]
fn sounds_as_its_captions_say() {
    let desk = Desk::new();
    desk.write("SB16.CFG", format!("rate={RATE_HZ}"));
    desk.run("sb16 image SB16.CFG -o DISK.IMG");
    let mut pc = Qemu::new(&desk.read("DISK.IMG"))
        .record_as(Format::new(RATE_HZ, Bits::Sixteen, Channels::Stereo))
        .args(["-icount", "shift=5,sleep=off"])
        .boot()
        .unwrap();
    pc.start_scene().unwrap();
    let mut shown = Vec::new();
    while pc.guest.wait_for_or("scene ended:", || true).unwrap().is_none() {
        let screen = pc.screen_text().unwrap();
        shown.extend(CHAPTERS.into_iter().filter(|chapter| screen.contains(chapter)));
        assert!(word_after(&screen, "Voices").is_none_or(|voices| voices <= "5"), "{screen}");
    }
    shown.dedup();
    assert_eq!(shown, CHAPTERS);
    let playback = pc.guest.wait_for_scene().unwrap();
    assert_eq!((playback.underruns, playback.late), (0, 0));
    assert_eq!(playback.frames, 102 * RATE_HZ as usize);
    pc.wait_for_text("Card doctor").unwrap();

    let recording = pc.finish().unwrap();
    let peak = recording.samples.iter().map(|sample| sample.unsigned_abs()).max().unwrap();
    assert!((16_000..32_767).contains(&peak), "a peak of {peak} is faint or clipped");
    let sides = [0, 1].map(|side| recording.channel(side).collect::<Vec<_>>());
    let first_step = sides[0].iter().position(|&sample| sample != 0).unwrap();
    let frame =
        |seconds| first_step + ((seconds - FIRST_STEP_SECONDS) * f64::from(RATE_HZ)) as usize;
    let [left, right] =
        sides.each_ref().map(|side| |span: Range<f64>| &side[frame(span.start)..frame(span.end)]);
    let decibels = |a: &[i16], b: &[i16]| 20.0 * (rms(a) / rms(b)).log10();

    for (span, delay) in [(3.66..4.1, 28), (5.0..7.5, 0)] {
        let (early, late) = (left(span.clone()), right(span));
        assert!(early[..early.len() - delay] == late[delay..], "a delay of {delay}");
    }
    // What is in the middle cancels, which leaves each delayed part less its own echo.
    for (span, delay) in [(8.5..11.5, 500), (12.5..17.5, 10_584)] {
        let pairs = left(span.clone()).iter().zip(right(span));
        let side: Vec<_> = pairs.map(|(left, right)| left - right).collect();
        let inverse: Vec<_> = side.iter().map(|sample| -sample).collect();
        assert_eq!(lag(&side, &inverse, delay - 60..delay + 60), delay);
    }

    // The far ear is 6 dB down.
    for (span, rightward_db) in [(25.1..25.9, 6.0), (28.1..29.1, -6.0)] {
        assert!((decibels(right(span.clone()), left(span)) - rightward_db).abs() < 0.5);
    }

    // The outer ear shades the treble from behind. Each span is eight strokes.
    assert!(decibels(left(31.5..32.46), left(35.2..36.16)) > 1.0, "ahead is as behind");
    assert!(decibels(right(33.6..34.0), left(33.6..34.0)) > 6.0, "it passes on the right");
    assert!(decibels(left(38.2..39.16), right(38.2..39.16)).abs() < 0.5, "overhead is to one side");

    // The engine fires 90 times a second, and goes at 20 m/s.
    for (span, speed) in [(42.6..43.1, 20.0), (45.6..46.1, -20.0)] {
        let hz = f64::from(RATE_HZ) / lag(left(span.clone()), left(span), 200..290) as f64;
        assert!((hz - 90.0 * 343.0 / (343.0 - speed)).abs() < 1.0, "{hz} Hz");
    }

    // The same notes, a loop of 4.56 s later: behind the wall at 3 m, and then clear of it at 5.5 m.
    let wall_db = decibels(right(53.7..54.3), right(58.26..58.86)) - 20.0 * f64::log10(5.5 / 3.0);
    assert!(wall_db < -12.0, "the wall takes {wall_db} dB");

    assert!(rms(left(60.0..60.4)) < rms(left(62.0..62.4)) / 10.0, "the street has no reverb");
    for (start, rt60) in [(61.9, 0.5), (63.4, 3.0)] {
        let (later, window) = (start + rt60 / 3.0, rt60 / 5.0);
        let fall = decibels(left(start..start + window), left(later..later + window));
        assert!((fall - 20.0).abs() < 4.0, "{fall} dB in a third of {rt60} s");
    }

    // The door is shut, and then open.
    assert!(decibels(right(66.5..69.0), right(70.5..73.0)) < -12.0);
    assert!(decibels(right(70.5..73.0), left(70.5..73.0)) > 2.0, "the door is on the right");

    // The band plays on from one chapter into the next, and its tail has died by the end.
    assert!(decibels(left(76.96..77.44), left(77.44..77.92)).abs() < 3.0);
    assert!(rms(left(101.5..101.9)) < 33.0);
}

/// The lag at which `late` is most like `early`.
fn lag(early: &[i16], late: &[i16], lags: Range<usize>) -> usize {
    let likeness = |&lag: &usize| -> i64 {
        early.iter().zip(&late[lag..]).map(|(&a, &b)| i64::from(a) * i64::from(b)).sum()
    };
    lags.max_by_key(likeness).unwrap()
}
