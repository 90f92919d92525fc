//! What the mixer sounds like: delay, levels, pitch, loops and clicks.

use sb16::mixer::{Command, Ending, Gain, MixerError, Pan, Pitch, Play, VoiceId};
use sb16::sound::Sound;
use sb16::{Bits, Channels, Format};

use crate::measure::{Tone, decibels, largest_step};
use crate::rig::{Rig, all_loops, counter, level, mono, side, sine};

#[test]
fn the_right_side_is_the_left_delayed_to_the_last_sample() {
    let mut rig = Rig::<16_384>::new();
    for psd in [0, 1, 200, 255, 256, 16_383] {
        // Each round reuses the voice that the last one left full of sound.
        let start = rig.control.now() + 77;
        let id = rig.control.play_at(start, Play::new(counter(20_000)).psd(psd)).unwrap();
        let frames = rig.frames(256 * 150);
        let sample = |frame: usize, from| frame.checked_sub(from).filter(|&n| n < 20_000);
        for (frame, &actual) in frames.iter().enumerate() {
            let expected =
                [77, 77 + psd].map(|from| sample(frame, from).map_or(0, |n| n as i16 + 1));
            assert_eq!(actual, expected, "psd {psd}, frame {frame}");
        }
        assert_eq!(rig.endings(), [(id, start + 20_000 + psd as u64, Ending::Finished)]);
    }
}

#[test]
fn a_delay_of_psdmax_is_an_error() {
    let mut rig = Rig::<1024>::new();
    let too_long = MixerError::PsdTooLong { frames: 1024, most: 1023 };
    assert_eq!(rig.control.play(Play::new(counter(9)).psd(1024)), Err(too_long));
    let id = rig.control.play(Play::new(counter(9)).psd(1023)).unwrap();
    assert_eq!(rig.control.send(Command::Psd(id, 1024)), Err(too_long));
}

#[test]
fn after_a_stop_the_right_side_plays_out_its_delay() {
    let mut rig = <Rig>::new();
    let id = rig.control.play(Play::new(counter(5000)).psd(900)).unwrap();
    rig.control.send_at(1000, Command::Stop(id)).unwrap();
    let frames = rig.frames(3000);
    assert_eq!(side(&frames[900..], 1), side(&frames[..2100], 0));
    assert_eq!(frames[1899], [0, 1000]);
    assert_eq!(rig.endings(), [(id, 1000 + 256 + 900, Ending::Stopped)]);
}

#[test]
fn every_source_format_arrives_unchanged() {
    let sounds = [
        (
            Sound::from_u8(&[0, 128, 255], 44_100, Channels::Mono),
            [[-32_768; 2], [0; 2], [32_512; 2]],
        ),
        (
            Sound::from_u8(&[0, 129, 127, 128], 44_100, Channels::Stereo),
            [[-32_768, 256], [-256, 0], [0; 2]],
        ),
        (
            Sound::from_i16(&[1, -2, 32_767, -32_768], 44_100, Channels::Stereo),
            [[1, -2], [32_767, -32_768], [0; 2]],
        ),
    ];
    for (sound, expected) in sounds {
        let mut rig = <Rig>::new();
        rig.control.play(Play::new(sound)).unwrap();
        assert_eq!(rig.frames(3), expected);
    }
}

#[test]
fn every_output_format_holds_the_same_sound() {
    let sound = Sound::from_i16(&[0x1200, 0x3400, -0x8000, 0x7FFF], 8000, Channels::Stereo);
    for (bits, channels, expected) in [
        (Bits::Eight, Channels::Mono, &[0xA3, 0x80, 0x80][..]),
        (Bits::Eight, Channels::Stereo, &[0x92, 0xB4, 0x00, 0xFF, 0x80, 0x80]),
        (Bits::Sixteen, Channels::Mono, &[0x00, 0x23, 0xFF, 0xFF, 0, 0]),
    ] {
        let mut rig = <Rig>::new();
        rig.mixer.set_format(Format::new(8000, bits, channels)).unwrap();
        rig.control.play(Play::new(sound)).unwrap();
        let mut bytes = vec![1; expected.len()];
        rig.mixer.fill(&mut bytes);
        assert_eq!(bytes, expected);
    }
}

#[test]
fn gains_are_right_to_a_tenth_of_a_decibel_down_to_minus_thirty() {
    let mut rig = <Rig>::new();
    for tenths in -300..=0 {
        let gain = 10_f32.powf(tenths as f32 / 200.0);
        rig.control.play(Play::new(level(32_000, 1)).gain(Gain::from_f32(gain))).unwrap();
        let actual = decibels(f64::from(rig.frames(256)[0][0]) / 32_000.0);
        assert!((actual - f64::from(tenths) / 10.0).abs() < 0.1, "{actual} dB at {tenths}");
    }
}

#[test]
fn pan_turns_down_only_the_far_side() {
    let mut rig = <Rig>::new();
    for (pan, expected) in [(-1.0, [1000, 0]), (0.0, [1000, 1000]), (0.25, [750, 1000])] {
        rig.control.play(Play::new(level(1000, 1)).pan(Pan::from_f32(pan))).unwrap();
        assert_eq!(rig.frames(256)[0], expected);
    }
}

#[test]
fn hundreds_of_full_scale_voices_saturate_and_still_cancel_exactly() {
    for loops in all_loops() {
        let mut rig = Rig::<2, 320>::new();
        rig.mixer.set_loops(loops);
        let loud = |samples: [i16; 3]| Play::new(mono(samples)).gain(Gain::MAX).looped();
        for _ in 0..159 {
            rig.control.play(loud([32_767, -32_768, 32_767])).unwrap();
        }
        for _ in 0..159 {
            rig.control.play(loud([32_767, -32_768, -32_767])).unwrap();
        }
        rig.control.play(Play::new(level(5, 999))).unwrap();
        assert_eq!(side(&rig.frames(600), 1), [32_767, -32_768, 5].repeat(200), "{loops:?}");
    }
}

#[test]
fn master_volume_comes_before_clipping() {
    let mut rig = <Rig>::new();
    for _ in 0..4 {
        rig.control.play(Play::new(level(30_000, 9))).unwrap();
    }
    rig.control.send(Command::Master(Gain::from_percent(25))).unwrap();
    assert_eq!(rig.frames(9), [[30_000; 2]; 9]);
}

#[test]
fn the_limiter_keeps_a_loud_tone_clean_and_then_lets_go() {
    let mut rig = <Rig>::new();
    rig.control.send(Command::Limiter(true)).unwrap();
    let loud = Play::new(sine(100.0, 30_000.0, 44_100, 44_100));
    rig.control.play(loud.gain(Gain::from_percent(400))).unwrap();
    let tone = Tone::fit(&side(&rig.frames(44_100), 0)[441..], 100.0 / 44_100.0);
    assert!(tone.amplitude > 32_000.0 && tone.rest_db < -40.0, "{} dB", tone.rest_db);

    rig.control.play_at(88_200, Play::new(counter(500))).unwrap();
    assert_eq!(side(&rig.frames(44_600)[44_100..], 0), Vec::from_iter(1..=500));
}

#[test]
fn a_resampled_tone_is_clean_and_keeps_time_for_ten_minutes() {
    let mut rig = <Rig>::new();
    rig.control.play(Play::new(sine(1000.0, 30_000.0, 32_000, 3200)).looped()).unwrap();
    for second in 0..600 {
        let frames = rig.frames(44_100);
        if second % 599 == 0 {
            let tone = Tone::fit(&side(&frames, 0), 1000.0 / 44_100.0);
            assert!(tone.rest_db < -55.0, "{} dB", tone.rest_db);
            assert!(tone.phase.abs() < 0.005, "{} radians after {second} s", tone.phase);
        }
    }
}

#[test]
fn a_second_at_any_rate_lasts_a_second() {
    for rate_hz in [8000, 11_025, 22_222, 32_000, 48_000, 192_000] {
        let mut rig = <Rig>::new();
        let id = rig.control.play(Play::new(sine(440.0, 9.0, rate_hz, rate_hz as usize))).unwrap();
        rig.frames(45_000);
        assert_eq!(rig.endings(), [(id, 44_100, Ending::Finished)], "{rate_hz} Hz");
    }
}

#[test]
fn a_voice_keeps_its_pitch_when_the_output_rate_changes() {
    let mut rig = <Rig>::new();
    let tone = Play::new(sine(440.0, 20_000.0, 44_100, 44_100)).pitch(Pitch::from_f32(1.5));
    rig.control.play(tone).unwrap();
    rig.frames(1000);
    rig.mixer.set_format(Format::new(11_025, Bits::Sixteen, Channels::Stereo)).unwrap();
    assert!(Tone::fit(&side(&rig.frames(4000), 0), 660.0 / 11_025.0).rest_db < -55.0);
}

#[test]
fn a_loop_plays_its_intro_once_and_has_no_gap() {
    let mut rig = <Rig>::new();
    rig.control.play(Play::new(counter(9).with_loop_points(2..5)).looped()).unwrap();
    assert_eq!(side(&rig.frames(2 + 900), 0), [&[1, 2], &[3, 4, 5].repeat(300)[..]].concat());

    let past_the_end = Play::new(counter(9).with_loop_points(2..10)).looped();
    assert_eq!(
        rig.control.play(past_the_end),
        Err(MixerError::LoopPoints { start: 2, end: 10, frames: 9 })
    );
}

#[test]
fn a_paused_voice_is_silent_and_goes_on_from_its_place() {
    let mut rig = <Rig>::new();
    let id = rig.control.play(Play::new(counter(9000))).unwrap();
    rig.control.send_at(1000, Command::Pause(id)).unwrap();
    rig.control.send_at(5000, Command::Resume(id)).unwrap();
    let left = side(&rig.frames(6000), 0);
    assert_eq!(left[1256..5001], [0; 3745]);
    assert_eq!(left[5256], 1 + 1000 + 256 + 256);
}

#[test]
fn no_change_clicks() {
    let changes: [fn(VoiceId) -> Command; 8] = [
        Command::Stop,
        Command::Pause,
        |id| Command::Gain(id, Gain::ZERO),
        |id| Command::Pan(id, Pan::LEFT),
        |id| Command::Pitch(id, Pitch::from_f32(1.2)),
        |id| Command::Psd(id, 441),
        |_| Command::Master(Gain::ZERO),
        |_| Command::VoiceLimit(0),
    ];
    for change in changes {
        let mut rig = <Rig>::new();
        let id = rig.control.play(Play::new(sine(50.0, 30_000.0, 44_100, 9000)).psd(0)).unwrap();
        // At a crest, where a cut would be a step of 30,000. The tone's own steps reach 214.
        rig.control.send_at(1102, change(id)).unwrap();
        let right = side(&rig.frames(4000), 1);
        assert!(largest_step(&right) < 400, "{:?}", change(id));
        assert!(right[1984] < 25_000, "{:?} did nothing", change(id));
    }
}
