//! Sounds that are decoded as they play. Each must give the bits that it gives decoded at once.

use sb16::engine::{Engine, EngineError, Pitch, Play, Point, Resample, SoundId, Time};
use sb16::sound::{SoundError, SoundFile};
use sb16::{Bits, Channels, Format};

use crate::sound_files::{KHZ_8, chunk, file, format_fields, forms, pcm, voc};

/// Any bytes are ADPCM, so noise in several blocks tries every code and header.
fn long_files() -> Vec<Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(16);
    let weights = [256, 0, 512, -256, 0, 0, 192, 64, 240, 0, 460, -208, 392, -232_i16];
    let microsoft = [&[32, 0, 0, 0, 7, 0], bytemuck::cast_slice(&weights)].concat();
    let mut files = Vec::new();
    for channels in [1, 2] {
        let adpcm = |tag, more: &[u8]| {
            chunk("fmt ", &[&format_fields(tag, channels, 4, 128), more].concat())
        };
        for format in [adpcm(0x11, &[2, 0, 0, 0]), adpcm(0x02, &microsoft), pcm(channels, 24)] {
            let data = Vec::from_iter((0..6001).map(|_| random.u8(..)));
            files.push(file(&[format, chunk("data", &data)]));
        }
    }
    files
}

/// Plays it as `how` says, with a seek and the end of any loop on the way.
fn heard(load: impl Fn(&mut Engine) -> SoundId, rate_hz: u32, how: fn(Play) -> Play) -> Vec<i16> {
    let (mut engine, mut mixer) =
        Engine::new(Format::new(rate_hz, Bits::Sixteen, Channels::Stereo)).unwrap();
    let sound = load(&mut engine);
    let voice = engine.play(how(Play::new(sound))).unwrap();
    engine.at(1500).seek(voice, Time::frames(333)).unwrap();
    engine.at(9000).leave_loop(voice).unwrap();
    let mut samples = vec![0; 2 * 12_000];
    for part in samples.chunks_mut(2000) {
        engine.update();
        mixer.fill_i16(part);
    }
    samples
}

#[test]
fn every_way_of_playing_gives_the_same_bits() {
    let ways: [fn(Play) -> Play; 7] = [
        |play| play,
        |play| play.looped_over(100..777).offset(Time::frames(50)),
        |play| play.looped_over(300..310),
        |play| play.looped().pitch(Pitch::from_q16(9 << 16)),
        |play| play.looped_over(10..900).resample(Resample::Sinc),
        |play| play.looped().psd(200),
        |play| play.position(Point::from_metres(1.0, 1.0, 0.0)),
    ];
    for (number, bytes) in long_files().iter().enumerate() {
        let own_rate_hz = SoundFile::parse(bytes).unwrap().rate_hz();
        for (way, how) in ways.into_iter().enumerate() {
            for rate_hz in [own_rate_hz, 22_051] {
                let decoded = heard(|engine| engine.load_file(bytes).unwrap(), rate_hz, how);
                let encoded = heard(|engine| engine.load_encoded(bytes).unwrap(), rate_hz, how);
                assert!(decoded.iter().any(|&sample| sample != 0));
                assert!(decoded == encoded, "file {number}, way {way}, at {rate_hz} Hz");
            }
        }
    }
}

#[test]
fn each_form_that_can_play_where_it_lies_holds_its_samples() {
    let mut count = 0;
    for form in forms() {
        let file = SoundFile::parse(Vec::leak(form.file)).unwrap();
        let format = Format::new(form.rate_hz, Bits::Sixteen, file.channels());
        let (mut engine, mut mixer) = Engine::new(format).unwrap();
        if let Some(sound) = Box::leak(Box::new(file)).encoded() {
            // Where it lies, and as a copy.
            for sound in [Play::new(sound), Play::new(engine.load(sound).unwrap())] {
                engine.play(sound).unwrap();
                let mut samples = vec![0; form.samples.len().next_multiple_of(512)];
                mixer.fill_i16(&mut samples);
                assert_eq!(samples[..form.samples.len()], form.samples, "{}", form.name);
            }
            count += 1;
        }
    }
    assert!(count > 15, "only {count} forms");
}

#[test]
fn it_takes_next_to_no_memory_beyond_the_file() {
    let bytes = long_files().remove(0).leak();
    let (mut engine, _mixer) = Engine::new(Format::CD).unwrap();
    engine.load_in_place(SoundFile::parse(bytes).unwrap()).unwrap();
    let description = engine.used_bytes();
    engine.load_encoded(bytes).unwrap();
    assert!(description < 1500 && engine.used_bytes() == 2 * description + bytes.len());
}

#[test]
fn a_file_that_must_be_decoded_is_refused() {
    let two_blocks = voc(&[(1, &[KHZ_8, 0, 1, 2]), (2, &[3, 4])]);
    assert!(!SoundFile::parse(&two_blocks).unwrap().plays_where_it_lies());
    let refused = Engine::new(Format::CD).unwrap().0.load_encoded(&two_blocks);
    assert_eq!(refused, Err(EngineError::Sound(SoundError::MustBeDecoded)));
}
