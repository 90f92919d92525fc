//! A module is a sound like any other.

use sb16::engine::{Engine, EngineError, Gain, Group, Mixer, Pitch, Play, SoundId, Time};
use sb16::music::{Cursor, Module, Tracker};
use sb16::scene::{Scene, Sequencer};
use sb16::sound::{Sound, SoundFile};
use sb16::{Channels, Format};

use crate::sound_files::module;

/// 64 rows of 6 ticks, at 50 ticks a second.
const FRAMES: usize = 64 * 6 * 882;
const ROW_FRAMES: usize = 6 * 882;

struct Rig(Engine, Mixer, SoundId);

impl Rig {
    fn new() -> Self {
        let (mut engine, mixer) = Engine::new(Format::CD).unwrap();
        let song = engine.load_file(&module()).unwrap();
        Self(engine, mixer, song)
    }

    fn mix(&mut self, frames: usize) -> Vec<[i16; 2]> {
        let mut out = vec![[0; 2]; frames];
        for part in out.chunks_mut(1000) {
            self.0.update();
            self.1.fill_i16(part.as_flattened_mut());
        }
        out
    }
}

fn heard(frames: usize, how: impl Fn(Play) -> Play) -> Vec<[i16; 2]> {
    let mut rig = Rig::new();
    rig.0.play(how(Play::new(rig.2))).unwrap();
    rig.mix(frames)
}

#[track_caller]
fn assert_near(a: &[[i16; 2]], b: &[[i16; 2]], tolerance: u16) {
    assert!(a.as_flattened().iter().any(|sample| sample.abs() > 500), "it is silent");
    let pairs = a.as_flattened().iter().zip(b.as_flattened());
    assert_eq!(pairs.clone().position(|(a, b)| a.abs_diff(*b) > tolerance), None);
}

#[test]
fn a_voice_gives_what_a_tracker_does_from_its_exact_frame_to_the_songs_end() {
    let bytes = module();
    let module = Module::parse(&bytes).unwrap();
    let (mut tracker, mut expected) = (Tracker::new(&module, u32::MAX), Vec::new());
    for frame in (0..FRAMES).step_by(256) {
        let [mut left, mut right] = [[0; 256]; 2];
        tracker.render(
            Cursor { frame, phase_q15: 0, step_q15: 1 << 15, is_looped: false },
            &mut left,
            Some(&mut right),
        );
        expected.extend(left.into_iter().zip(right).map(<[i16; 2]>::from));
    }

    let mut rig = Rig::new();
    let voice = rig.0.at(100).play(rig.2).unwrap();
    let out = rig.mix(100 + FRAMES - 300);
    assert_eq!(out[..100], [[0; 2]; 100]);
    assert_near(&out[100..], &expected, 2);
    assert!(rig.0.is_playing(voice));
    rig.mix(1000);
    assert!(!rig.0.is_playing(voice));
}

#[test]
fn its_channels_add_up_to_the_whole_and_each_can_have_a_delay() {
    let whole = heard(20_000, |play| play);
    let mut rig = Rig::new();
    for mask in [0b0001, 0b0110, 0b1000] {
        rig.0.play(Play::new(rig.2).channels(mask)).unwrap();
    }
    assert_near(&rig.mix(20_000), &whole, 4);

    let delayed = heard(20_000, |play| play.channels(0b0100).psd(200));
    let is_delayed = delayed.iter().zip(&delayed[200..]).all(|(early, late)| early[0] == late[1]);
    assert!(is_delayed && delayed.iter().any(|frame| frame[0] > 500));
}

#[test]
fn an_offset_and_a_seek_join_the_song_where_it_would_be() {
    const JUMP: usize = 36 * ROW_FRAMES + 512;
    let whole = heard(JUMP + 60_000, |play| play);
    // By the next note, any rounding of a sample's place has gone.
    let next_note = 40 * ROW_FRAMES - JUMP + 1000;
    let joined = heard(50_000, |play| play.offset(Time::frames(JUMP as u64)));
    assert_near(&joined[next_note..], &whole[JUMP + next_note..], 4);

    let mut rig = Rig::new();
    let voice = rig.0.play(rig.2).unwrap();
    rig.0.at(1024).seek(voice, Time::frames(JUMP as u64)).unwrap();
    assert_near(&rig.mix(50_000)[1024 + next_note..], &whole[JUMP + next_note..], 4);
    let tracker = rig.0.tracker(voice).unwrap();
    assert_eq!((tracker.order(), tracker.row()), (0, (JUMP + 50_000 - 1024) / ROW_FRAMES));
}

#[test]
fn it_loops_and_takes_its_groups_gain_and_pitch() {
    let mut rig = Rig::new();
    let music = rig.0.add_group(Group::MASTER).unwrap();
    rig.0.set_gain(music, Gain::from_percent(50), Time::ZERO).unwrap();
    rig.0.set_pitch(music, Pitch::from_q16(2 << 16), Time::ZERO).unwrap();
    rig.mix(512);
    rig.0.play(Play::new(rig.2).looped().group(music)).unwrap();
    let (out, whole) = (rig.mix(FRAMES / 2 + 9000), heard(9000, |play| play));
    assert_near(&out[FRAMES / 2 + 1000..], &out[1000..], 4);

    let crossings =
        |frames: &[[i16; 2]]| frames.windows(2).filter(|it| it[0][0] < 0 && it[1][0] >= 0).count();
    assert!(crossings(&out[..4000]).abs_diff(crossings(&whole[..8000])) <= 2);
    let peak = |frames: &[[i16; 2]]| frames.iter().map(|frame| frame[0]).max().unwrap();
    assert!(peak(&whole[..4000]).abs_diff(2 * peak(&out[..2000])) < 100);
}

#[test]
fn a_looped_module_that_loses_its_voice_comes_back_in_time() {
    static BLARE: Sound = Sound::from_i16(&[0; 30_000], 44_100, Channels::Mono);
    let mut rig = Rig::new();
    rig.0.set_voice_limit(1).unwrap();
    rig.0.play(Play::new(rig.2).looped()).unwrap();
    rig.0.at(2048).play(Play::new(BLARE).priority(255)).unwrap();
    let (out, whole) = (rig.mix(60_000), heard(60_000, |play| play));
    assert_eq!(out[5000..30_000], [[0; 2]; 25_000]);
    assert_near(&out[8 * ROW_FRAMES + 1000..], &whole[8 * ROW_FRAMES + 1000..], 4);
}

#[test]
fn the_trackers_are_freed_when_their_voices_end() {
    let mut rig = Rig::new();
    let before = rig.0.used_bytes();
    let voice = rig.0.play(rig.2).unwrap();
    rig.mix(2000);
    assert!(rig.0.used_bytes() > before);
    rig.0.stop(voice, Time::ZERO).unwrap();
    rig.mix(3000);
    assert_eq!(rig.0.used_bytes(), before);

    rig.0.play(rig.2).unwrap();
    rig.0.unload(rig.2);
    rig.mix(3000);
    assert_eq!(rig.0.used_bytes(), 0);
}

#[test]
fn a_scene_names_channels_from_one_and_is_told_of_one_that_is_not_there() {
    let play = |text: &'static str| {
        let (mut rig, mut sequencer) = (Rig::new(), Box::new(Sequencer::new()));
        let scene = Scene::parse(text.as_bytes()).map_err(|error| error.to_string())?;
        let loaded = sequencer.load(&mut rig.0, scene, |_, _| Ok::<_, EngineError>(rig.2));
        loaded.map_err(|error| error.to_string())?;
        sequencer.start(&mut rig.0).unwrap();
        sequencer.update(&mut rig.0);
        Ok::<_, String>(rig.mix(5000))
    };
    assert_near(
        &play("at 0 play A.MOD channels=1,4").unwrap(),
        &heard(5000, |play| play.channels(0b1001)),
        0,
    );
    assert!(play("\nat 0 play A.MOD channels=5").unwrap_err().contains("line 2"));
    assert!(play("at 0 play A.MOD channels=0").unwrap_err().contains("from 1 to 32"));
}

#[test]
fn a_sound_file_knows_a_module_and_whether_it_is_cut_off() {
    let bytes = module();
    for (length, is_cut_off) in [(bytes.len(), false), (bytes.len() - 10, true)] {
        let file = SoundFile::parse(&bytes[..length]).unwrap();
        assert_eq!(
            (file.encoding_name(), file.frames(), file.is_cut_off()),
            ("MOD", FRAMES, is_cut_off)
        );
    }
    let xm = [&b"Extended Module: "[..], &[0; 2000]].concat();
    assert!(SoundFile::parse(&xm).unwrap_err().to_string().contains("(XM) is not supported"));
}
