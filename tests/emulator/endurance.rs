//! A long run loses nothing.

use sb16::Format;
use sb16_tool::audio::Audio;
use sb16_tool::emulator::Qemu;

use crate::support::Desk;

const SECONDS: usize = 600;
/// A prime, so that neither a lost half nor a stale one can fall in step with the pattern.
const PERIOD_FRAMES: usize = 65_521;

#[test]
fn ten_minutes_of_a_counter_arrive_whole() {
    let counter = (1..=PERIOD_FRAMES as u16).map(u16::cast_signed);
    let period: Vec<i16> = counter.flat_map(|count| [count, !count]).collect();
    let desk = Desk::new();
    desk.write_wav("COUNT.WAV", &Audio { format: Format::CD, samples: period.clone() });
    desk.write("LONG.SCN", format!("at 0 play COUNT.WAV loop\nat {SECONDS} end\n"));
    desk.run("sb16 image --no-demo --autorun LONG.SCN -o DISK.IMG");

    let mut pc = Qemu::new(&desk.read("DISK.IMG")).boot().unwrap();
    let playback = pc.guest.wait_for_scene().unwrap();
    let frames = SECONDS * 44_100;
    assert_eq!((playback.frames, playback.underruns, playback.late), (frames, 0, 0));

    let recording = pc.finish().unwrap();
    assert!(recording.frames() >= frames, "only {} frames arrived", recording.frames());
    for (lap, heard) in recording.samples[..2 * frames].chunks(period.len()).enumerate() {
        assert!(period.starts_with(heard), "the count breaks after frame {}", lap * PERIOD_FRAMES);
    }
}
