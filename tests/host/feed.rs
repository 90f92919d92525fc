//! A fed voice sounds just like one that was given the whole sound.

use proptest::prelude::*;
use sb16::mixer::{Command, Ending, Feed, Feeder, MixerError, Play};
use sb16::signal::{BLOCK_FRAMES, Pitch};
use sb16::spatial::{Emitter, Plugins, Point};
use sb16::{Channels, sound::Sound};

use crate::rig::{Frame, Rig, Studio, level, seeded, side};

fn open<const SAMPLES: usize>(rate_hz: u32, channels: Channels) -> Feeder {
    Box::leak(Box::new(Feed::<SAMPLES>::new())).open(rate_hz, channels)
}

fn noise(seed: u64, samples: usize) -> &'static [i16] {
    let mut random = fastrand::Rng::with_seed(seed);
    Vec::leak((0..samples).map(|_| random.i16(-8000..8000)).collect())
}

/// Writes what fits, and finishes after the last sample.
fn top_up(feeder: &mut Option<Feeder>, rest: &mut &[i16]) {
    if let Some(open) = feeder {
        *rest = &rest[open.write(rest)..];
        assert_eq!(open.starved_frames(), 0);
    }
    feeder.take_if(|_| rest.is_empty());
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_feed_that_is_kept_full_plays_as_the_whole_sound(
        seed: u64,
        frames in 0_usize..9000,
        channels in prop::sample::select(&[Channels::Mono, Channels::Stereo][..]),
        rate_hz in prop_oneof![Just(44_100), 4000_u32..96_000],
        pitch_q16 in 30_000_u32..130_000,
        psd in prop::option::of(0_usize..1024),
        [start, bend, pause, resume] in prop::array::uniform4(0_u64..6000),
    ) {
        let mut rest = noise(seed, frames * channels.count());
        let mut feeder = Some(open::<4096>(rate_hz, channels));
        let plays = [Play::new(Sound::from_i16(rest, rate_hz, channels)), Play::fed(feeder.as_ref().unwrap())];
        let [mut whole, mut fed] = plays.map(|play| {
            let mut rig = Rig::<1024, 1>::new();
            let voice = rig.control.play_at(start, psd.map_or(play, |psd| play.psd(psd))).unwrap();
            rig.control.send_at(bend, Command::Pitch(voice, Pitch::from_q16(pitch_q16))).unwrap();
            rig.control.send_at(pause, Command::Pause(voice)).unwrap();
            rig.control.send_at(resume, Command::Resume(voice)).unwrap();
            rig
        });
        for _ in 0..80 {
            top_up(&mut feeder, &mut rest);
            prop_assert!(fed.frames(BLOCK_FRAMES) == whole.frames(BLOCK_FRAMES));
        }
        prop_assert_eq!(fed.endings(), whole.endings());
    }
}

#[test]
fn a_feed_can_be_placed_in_a_room() {
    let mut rest = noise(1, 20_000);
    let mut feeder = Some(open::<2048>(32_000, Channels::Stereo));
    let whole = Play::new(Sound::from_i16(rest, 32_000, Channels::Stereo));
    let mut studios = [whole, Play::fed(feeder.as_ref().unwrap())].map(|play| {
        let mut studio = Studio::new();
        studio.start(b"room size=8,6,3\nlistener position=2,3,1", &[]).unwrap();
        let emitter = Emitter::at(Point::from_millimetres(5000, 4000, 1000));
        studio.player.play(play, Plugins::SPATIAL, emitter).unwrap();
        studio
    });
    let mut is_heard = false;
    for _ in 0..40 {
        top_up(&mut feeder, &mut rest);
        let [whole, fed] = studios.each_mut().map(|studio| {
            let mut samples = [0; 4 * BLOCK_FRAMES];
            studio.player.pump();
            studio.mixer.fill_i16(&mut samples);
            samples
        });
        assert!(whole == fed);
        is_heard |= fed.iter().any(|&sample| sample > 1000);
    }
    assert!(is_heard);
}

#[test]
fn a_feed_that_runs_dry_waits_and_loses_nothing() {
    let mut rig: Rig = Rig::new();
    let mut feeder = open::<256>(44_100, Channels::Mono);
    let voice = rig.control.play(Play::fed(&feeder)).unwrap();
    let counter: Vec<i16> = (1..=300).collect();

    assert_eq!((feeder.write(&counter), feeder.room()), (256, 0));
    assert_eq!(side(&rig.frames(512), 0), [&counter[..256], &[0; 256]].concat());
    assert_eq!((feeder.starved_frames(), feeder.room()), (256, 256));

    assert_eq!(feeder.write(&counter[256..]), 44);
    feeder.finish();
    assert_eq!(side(&rig.frames(50), 0), [&counter[256..], &[0; 6]].concat());
    assert_eq!(rig.endings(), [(voice, 512 + 44, Ending::Finished)]);
}

#[test]
fn a_resampled_feed_holds_its_last_frame_until_the_next_comes() {
    let mut rig: Rig = Rig::new();
    let mut feeder = open::<256>(22_050, Channels::Mono);
    rig.control.play(Play::fed(&feeder)).unwrap();
    assert_eq!(feeder.write(&[100, 200, 300]), 3);
    assert_eq!(side(&rig.frames(256), 0)[..5], [100, 150, 200, 250, 0]);
    assert_eq!(feeder.write(&[400]), 1);
    assert_eq!(side(&rig.frames(256), 0)[..3], [300, 350, 0]);
}

#[test]
fn a_starved_voice_can_be_stopped_and_another_takes_over() {
    let mut rig: Rig = Rig::new();
    let mut feeder = open::<16>(44_100, Channels::Stereo);
    assert_eq!(feeder.write(&[1, 2, 3]), 2, "half a frame is left for later");
    let first = rig.control.play(Play::fed(&feeder)).unwrap();
    rig.control.send_at(256, Command::Stop(first)).unwrap();
    rig.frames(768);
    assert_eq!(rig.endings(), [(first, 512, Ending::Stopped)]);

    assert_eq!(feeder.write(&[3, 4]), 2);
    rig.control.play(Play::fed(&feeder)).unwrap();
    assert_eq!(rig.frames(2), [[3, 4], [0, 0]]);
}

#[test]
fn opening_again_ends_the_earlier_stream() {
    static FEED: Feed<1024> = Feed::new();
    let mut rig: Rig = Rig::new();
    let mut old = FEED.open(44_100, Channels::Mono);
    assert_eq!(old.write(&[7; 1000]), 1000);
    let old_voice = rig.control.play(Play::fed(&old)).unwrap();
    rig.frames(256);

    let mut new = FEED.open(44_100, Channels::Stereo);
    assert_eq!((old.write(&[7]), new.room()), (0, 1024));
    drop(old);
    assert_eq!(new.write(&[1, 2]), 2);
    rig.control.play(Play::fed(&new)).unwrap();
    assert_eq!(rig.frames(2), [[1, 2], [0, 0]]);
    assert_eq!(rig.endings(), [(old_voice, 256, Ending::Finished)]);
    assert_eq!(rig.control.play(Play::fed(&new).looped()), Err(MixerError::LoopedFeed));
}

#[test]
fn another_thread_can_feed_it() {
    let mut rig: Rig = Rig::new();
    let mut feeder = open::<512>(44_100, Channels::Mono);
    rig.control.play(Play::fed(&feeder)).unwrap();
    let counter: Vec<i16> = (1..=i16::MAX).collect();
    let mut heard: Vec<Frame> = Vec::new();
    std::thread::scope(|scope| {
        let mut rest = &counter[..];
        scope.spawn(move || {
            while !rest.is_empty() {
                rest = &rest[feeder.write(rest)..];
                std::thread::yield_now();
            }
        });
        while rig.endings().is_empty() {
            heard.extend(rig.frames(256).into_iter().filter(|&frame| frame != [0; 2]));
            std::thread::yield_now();
        }
    });
    assert!(side(&heard, 0) == counter);
}

#[test]
fn a_paused_voice_does_not_hold_back_the_one_that_took_over() {
    let mut rig: Rig = Rig::new();
    let mut feeder = open::<512>(44_100, Channels::Mono);
    // The paused voice is mixed after its successor, which gets this one's place.
    rig.control.play(Play::new(level(0, 1))).unwrap();
    let paused = rig.control.play(Play::fed(&feeder)).unwrap();
    rig.control.send(Command::Pause(paused)).unwrap();
    rig.frames(256);
    rig.control.play(Play::fed(&feeder)).unwrap();
    for value in 1..10 {
        assert_eq!(feeder.write(&[value; 256]), 256);
        assert!(rig.frames(256) == [[value; 2]; 256]);
    }
    assert!(matches!(rig.endings()[..], [_, (voice, _, Ending::Finished)] if voice == paused));
}

#[test]
fn music_is_stolen_no_sooner_than_a_loop() {
    let mut rig = Rig::<1024, 2>::new();
    let feeder = open::<512>(44_100, Channels::Mono);
    rig.control.play(Play::fed(&feeder)).unwrap();
    let effects =
        [10, 20].map(|frame| rig.control.play_at(frame, Play::new(level(1, 900))).unwrap());
    rig.frames(256);
    assert_eq!(rig.endings(), [(effects[0], 20, Ending::Stolen)]);
}
