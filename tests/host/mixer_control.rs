//! Commands, events, handles and stealing.

use sb16::mixer::{Command, Ending, Gain, MixerError, Play, PsdMixer};

use crate::rig::{Rig, counter, level, side};

#[test]
fn the_default_mixer_has_32_voices_and_fits_in_a_static() {
    static MIXER: std::sync::Mutex<PsdMixer<16384>> = std::sync::Mutex::new(PsdMixer::new());
    let mut mixer = MIXER.lock().unwrap();
    let mut control = mixer.connect(Box::leak(Box::<sb16::mixer::Queues>::default()));
    for _ in 0..40 {
        control.play(Play::new(level(1, 999))).unwrap();
    }
    let mut frame = [0; 4];
    mixer.fill(&mut frame);
    assert_eq!((frame, control.status().voices), ([32, 0, 32, 0], 32));
}

#[test]
fn commands_sent_in_any_order_act_at_their_frames() {
    let mut rig = <Rig>::new();
    for frame in [700, 3, 255, 256, 1] {
        rig.control.play_at(frame, Play::new(level(frame as i16, 1))).unwrap();
    }
    let heard =
        side(&rig.frames(1000), 0).into_iter().enumerate().filter(|(_, sample)| *sample != 0);
    assert_eq!(Vec::from_iter(heard), [(1, 1), (3, 3), (255, 255), (256, 256), (700, 700)]);
}

#[test]
fn a_full_queue_is_an_error_but_a_live_command_still_overtakes() {
    let mut rig = <Rig>::with_queues::<17>();
    let later = |rig: &mut Rig| rig.control.play_at(5000, Play::new(counter(1)));
    for _ in 0..14 {
        later(&mut rig).unwrap();
    }
    rig.frames(256);
    assert_eq!(later(&mut rig), Err(MixerError::QueueFull));
    rig.control.play(Play::new(level(7, 1))).unwrap();
    rig.control.play(Play::new(level(7, 1))).unwrap();
    assert_eq!(rig.control.send(Command::Halt), Err(MixerError::QueueFull));
    assert_eq!(rig.frames(5000)[0], [14; 2]);
    assert_eq!(rig.control.status().waiting_commands, 0);
    later(&mut rig).unwrap();
}

#[test]
fn a_late_command_acts_at_once_and_is_counted() {
    let mut rig = <Rig>::new();
    rig.frames(512);
    rig.control.play_at(511, Play::new(level(1, 1))).unwrap();
    rig.control.play_at(512, Play::new(level(2, 1))).unwrap();
    rig.control.play(Play::new(level(4, 1))).unwrap();
    assert_eq!(rig.frames(1), [[7; 2]]);
    assert_eq!(rig.control.status().late_commands, 1);
}

#[test]
fn a_stale_handle_leaves_the_next_sound_alone() {
    let mut rig = Rig::<2, 1>::new();
    let stale = rig.control.play(Play::new(counter(10))).unwrap();
    rig.control.play_at(10, Play::new(level(50, 2000))).unwrap();
    rig.control.send_at(10, Command::Stop(stale)).unwrap();
    rig.control.send_at(600, Command::Gain(stale, Gain::ZERO)).unwrap();
    assert_eq!(rig.frames(2010)[10..], [[50; 2]; 2000]);
    assert_eq!(rig.endings()[0], (stale, 10, Ending::Finished));
}

#[test]
fn a_command_before_its_voice_starts_applies_from_the_start() {
    let mut rig = <Rig>::new();
    let cancelled = rig.control.play_at(900, Play::new(level(1000, 9))).unwrap();
    let halved = rig.control.play_at(900, Play::new(level(50, 9))).unwrap();
    rig.control.send(Command::Stop(cancelled)).unwrap();
    rig.control.send_at(5, Command::Gain(halved, Gain::from_percent(50))).unwrap();
    assert_eq!(rig.frames(909)[900..], [[25; 2]; 9]);
    assert_eq!(rig.endings()[0], (cancelled, 900, Ending::Stopped));
    assert_eq!(rig.control.status().waiting_commands, 0);
}

#[test]
fn stealing_spares_music_and_the_thief_starts_at_once() {
    let mut rig = <Rig>::new();
    rig.control.send(Command::VoiceLimit(3)).unwrap();
    let mut play = |frame, play| rig.control.play_at(frame, play).unwrap();
    let sound = |value| Play::new(level(value, 9000));
    play(0, sound(1).priority(200));
    play(1, sound(2).looped());
    let effect = play(2, sound(2560));
    let too_low = play(500, sound(99).priority(0));
    play(1000, sound(10_000));

    let left = side(&rig.frames(2000), 0);
    assert_eq!([left[999], left[1000], left[1128], left[1256]], [2563, 12_563, 11_283, 10_003]);
    assert_eq!(rig.endings(), [(too_low, 500, Ending::NoVoice), (effect, 1000, Ending::Stolen)]);
}

#[test]
fn unread_events_are_counted_and_change_nothing() {
    let mut rig = <Rig>::with_queues::<9>();
    for _ in 0..20 {
        rig.control.play(Play::new(level(3, 1))).unwrap();
        assert_eq!(rig.frames(256)[0], [3; 2]);
    }
    assert_eq!((rig.endings().len(), rig.control.status().lost_events), (8, 12));
}

#[test]
fn halt_cuts_at_its_frame() {
    let mut rig = <Rig>::new();
    let id = rig.control.play(Play::new(level(9, 5)).looped().psd(100)).unwrap();
    rig.control.send_at(300, Command::Halt).unwrap();
    let frames = rig.frames(1000);
    assert_eq!((frames[299], &frames[300..]), ([9; 2], &[[0; 2]; 700][..]));
    assert_eq!(rig.endings(), [(id, 300, Ending::Stopped)]);
    assert_eq!(rig.control.status().idle_since, Some(300));
}

#[test]
fn reset_forgets_voices_commands_and_volume() {
    let mut rig = <Rig>::new();
    rig.control.send(Command::Master(Gain::ZERO)).unwrap();
    rig.control.play(Play::new(level(9, 5)).looped()).unwrap();
    rig.control.play_at(400, Play::new(level(9, 5))).unwrap();
    rig.frames(100);
    rig.mixer.reset();
    assert_eq!((rig.control.now(), rig.control.status().waiting_commands), (0, 0));
    rig.control.play(Play::new(counter(500))).unwrap();
    assert_eq!(side(&rig.frames(500), 0), Vec::from_iter(1..=500));
}

#[test]
fn another_thread_may_mix() {
    let Rig::<2> { mixer, mut control } = Rig::new();
    let audio = std::thread::spawn(move || {
        let (mut block, mut total) = ([[0_i16; 2]; 100], 0);
        while total < 1000 {
            mixer.fill(bytemuck::cast_slice_mut(&mut block));
            total += block.iter().map(|frame| frame[0]).sum::<i16>();
        }
        total
    });
    for frame in 0..1000 {
        // Few at a time, so that a burst never needs more voices than there are.
        while control.status().waiting_commands > 8 {
            std::thread::yield_now();
        }
        control.play_at(frame * 256, Play::new(counter(1))).unwrap();
    }
    assert_eq!(audio.join().unwrap(), 1000);
}
