//! The tour, chosen from the menu of a PC that runs 31 million instructions a second.

use std::ops::Range;

use sb16::{Bits, Channels, Format};
use sb16_tool::emulator::Qemu;

use crate::support::{Desk, rms, word_after};

const RATE_HZ: u32 = 22_050;
const FIRST_STEP_SECONDS: f64 = 0.3;
const CHAPTERS: [&str; 7] = [
    "1/7  Phase Shift Delay",
    "2/7  3D",
    "3/7  Doppler",
    "4/7  Occlusion",
    "5/7  Front and back",
    "6/7  Doors",
    "7/7  Reverb",
];

#[test]
fn the_default_disk_reads_at_most_400_kb_to_boot() {
    let desk = Desk::new();
    desk.run("sb16 image -o DISK.IMG");
    desk.run("mdel -i DISK.IMG ::SB16.EXE");
    let listing = desk.run("mdir -a -i DISK.IMG ::");
    let free = listing.lines().find(|line| line.contains("bytes free")).unwrap();
    let free_bytes: usize = free.matches(char::is_numeric).collect::<String>().parse().unwrap();
    let used_bytes = desk.read("DISK.IMG").len() - free_bytes;
    assert!(used_bytes <= 400 * 1024, "{used_bytes} bytes are used:\n{listing}");
}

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
        assert!(word_after(&screen, "Voices").is_none_or(|voices| voices <= "4"), "{screen}");
    }
    shown.dedup();
    assert_eq!(shown, CHAPTERS);
    let playback = pc.guest.wait_for_scene().unwrap();
    assert_eq!((playback.underruns, playback.late), (0, 0));
    assert_eq!(playback.frames, 76 * RATE_HZ as usize);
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

    for (span, delay) in [(4.3..4.8, 28), (6.0..7.0, 0), (9.0..10.0, 300), (12.0..14.0, 11_025)] {
        let (early, late) = (left(span.clone()), right(span));
        assert!(early[..early.len() - delay] == late[delay..], "a delay of {delay}");
    }

    // The far ear is 6 dB down.
    for (span, rightward_db) in [(22.6..23.6, 6.0), (26.6..27.6, -6.0)] {
        assert!((decibels(right(span.clone()), left(span)) - rightward_db).abs() < 0.5);
    }

    // The engine fires 90 times a second, and goes at 20 m/s.
    for (span, speed) in [(29.5..30.0, 20.0), (32.7..33.2, -20.0)] {
        let hz = f64::from(RATE_HZ) / period(left(span), 200..290) as f64;
        assert!((hz - 90.0 * 343.0 / (343.0 - speed)).abs() < 1.0, "{hz} Hz");
    }

    // Against the same bars in the first chapter. The guitar is 3 m off at a gain of 4.5.
    assert!(decibels(left(41.0..42.0), left(9.0..10.0)) < 3.5 - 15.0);
    assert!(decibels(right(44.0..45.0), right(6.0..7.0)) > -3.0);

    assert!(decibels(left(46.5..46.8), left(48.5..48.8)).abs() > 0.5, "ahead is as behind");

    // The door is shut, and then open.
    assert!(decibels(left(53.0..54.5), left(57.0..58.5)) < -15.0);
    assert!(decibels(right(56.5..59.0), left(56.5..59.0)) > 2.0, "the door is on the right");

    assert!(rms(left(62.8..63.2)) < rms(left(64.8..65.2)) / 10.0, "the street has no reverb");
    for (start, rt60) in [(64.7, 0.5), (66.2, 3.0)] {
        let (later, window) = (start + rt60 / 3.0, rt60 / 5.0);
        let fall = decibels(left(start..start + window), left(later..later + window));
        assert!((fall - 20.0).abs() < 4.0, "{fall} dB in a third of {rt60} s");
    }
}

/// The lag at which `samples` are most like themselves.
fn period(samples: &[i16], lags: Range<usize>) -> usize {
    let likeness = |&lag: &usize| -> i64 {
        samples.iter().zip(&samples[lag..]).map(|(&a, &b)| i64::from(a) * i64::from(b)).sum()
    };
    lags.max_by_key(likeness).unwrap()
}
