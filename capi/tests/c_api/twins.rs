//! What the C programs do, written on the Rust engine, and checks that the DOS tests share.

use std::collections::BTreeSet;

use sb16::engine::{
    Angle, Cone, Door, Engine, EngineError, Gain, Group, Material, Mixer, Pan, Pitch, Play, Point,
    Range, Resample, Room, Settings, SoundId, Time, Wall,
};
use sb16::sound::Sound;
use sb16::spatial::{HRTF, Plugins};
use sb16::{Bits, Channels, Format};

pub const FORMAT: Format = Format::new(22_050, Bits::Sixteen, Channels::Stereo);

struct Twin {
    engine: Engine,
    mixer: Mixer,
    heard: Vec<u8>,
}

impl Twin {
    fn new() -> Self {
        let (engine, mixer) = Settings::<8192, 32, 16>::new(FORMAT).build().unwrap();
        Self { engine, mixer, heard: Vec::new() }
    }

    fn fill(&mut self, frames: usize) {
        let mut out = vec![0; frames * self.mixer.format().frame_bytes()];
        self.engine.update();
        self.mixer.fill(&mut out);
        self.heard.extend(out);
    }

    fn step<R>(&mut self, call: impl FnOnce(&mut Engine) -> R) -> R {
        let result = call(&mut self.engine);
        (0..4).for_each(|_| self.fill(512));
        result
    }
}

fn at(x: f32, y: f32, z: f32) -> Point {
    Point::from_metres(x, y, z)
}

fn ms(milliseconds: u32) -> Time {
    Time::millis(milliseconds)
}

/// `example.c`.
pub fn example() -> Vec<u8> {
    let saw: Vec<_> = (0..44_100).map(|frame| (frame % 100 * 200 - 10_000) as i16).collect();
    let mut twin = Twin::new();
    let engine = &mut twin.engine;
    let room = Room::lined(at(8.0, 6.0, 3.0), Material::CURTAIN).unwrap();
    engine.world_mut().add_room(room.at(at(-4.0, -3.0, -1.5))).unwrap();
    let saw = engine.load(Sound::from_i16(&saw, 22_050, Channels::Mono)).unwrap();
    let fly = engine.play(Play::new(saw).position(at(-3.0, 1.0, 0.0))).unwrap();
    engine.move_source(fly, at(3.0, 1.0, 0.0), ms(2000)).unwrap();
    while twin.engine.is_playing(fly) {
        twin.fill(1024);
    }
    twin.heard
}

/// `tour.c`.
pub fn tour() -> Vec<u8> {
    let next = |seed: &u32| Some(seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    let seeds = std::iter::successors(Some(1), next).skip(1).take(6000);
    let noise: Vec<_> = seeds.clone().map(|seed| (seed >> 18) as i16 - 8192).collect();
    let bytes: Vec<_> = seeds.map(|seed| (seed >> 24) as u8).collect();

    let mut twin = Twin::new();
    twin.engine.set_limiter(true).unwrap();
    let hiss = twin.engine.load(Sound::from_i16(&noise, 22_050, Channels::Mono)).unwrap();
    sounds(&mut twin, hiss, noise, &bytes).unwrap();
    changes(&mut twin, hiss).unwrap();
    world(&mut twin, hiss).unwrap();
    twin.heard
}

fn sounds(
    twin: &mut Twin,
    hiss: SoundId,
    noise: Vec<i16>,
    bytes: &[u8],
) -> Result<(), EngineError> {
    let file = twin.engine.load(Sound::from_u8(bytes, 11_025, Channels::Mono))?;
    twin.step(|it| it.play(file))?;
    twin.step(|it| it.unload(file));
    let stereo = twin.engine.load(Sound::from_u8(&bytes[..2000], 8000, Channels::Stereo))?;
    twin.step(|it| it.play(stereo))?;
    let stream = twin.engine.load_stream(16_000, Channels::Stereo, noise.into_iter())?;
    twin.step(|it| it.play(stream))?;
    let voice = twin.step(|it| it.play(hiss))?;
    twin.step(|it| it.seek(voice, ms(10)))
}

fn changes(twin: &mut Twin, hiss: SoundId) -> Result<(), EngineError> {
    let outer = twin.engine.add_group(Group::MASTER)?;
    let inner = twin.engine.add_group(outer)?;
    let play = Play::new(hiss).group(inner).gain(Gain::from_f32(0.75)).pan(Pan::from_f32(-0.25));
    let play = play.pitch(Pitch::from_f32(1.25)).low_pass(5000).offset(ms(20)).fade_in(ms(30));
    let play = play.looped_over(1000..3000).psd(200).resample(Resample::Sinc);
    let voice = twin.step(|it| it.play(play))?;
    twin.step(|it| it.set_psd(voice, 50))?;
    twin.step(|it| it.set_gain(outer, Gain::from_db(-6.0), ms(40)))?;
    twin.step(|it| it.set_pan(voice, Pan::from_f32(0.5), ms(50)))?;
    twin.step(|it| it.set_pitch(inner, Pitch::from_f32(0.5), ms(60)))?;
    twin.step(|it| it.set_low_pass(voice, Some(800), ms(70)))?;
    twin.step(|it| it.set_low_pass(voice, None, ms(20)))?;
    twin.step(|it| it.pause(outer, ms(30)))?;
    twin.step(|it| it.resume(outer, ms(40)))?;
    twin.step(|it| it.set_gain(voice, Gain::MAX, Time::ZERO))?;
    twin.step(|it| it.set_gain(Group::MASTER, Gain::from_f32(2.0), ms(10)))?;
    twin.step(|it| it.set_gain(Group::MASTER, Gain::UNITY, Time::ZERO))?;
    twin.step(|it| it.leave_loop(voice))?;
    twin.step(|it| it.stop(outer, ms(50)))
}

fn world(twin: &mut Twin, hiss: SoundId) -> Result<(), Box<dyn std::error::Error>> {
    let play = Play::new(hiss).looped().range(Range::from_metres(2.0, 7.0));
    let voice = twin.step(|it| it.play(play.position(at(6.0, 2.0, 1.0))))?;
    twin.step(|it| it.world_mut().air = Gain::MAX);
    twin.step(|it| it.move_listener(at(1.0, 3.0, 1.5), ms(80)));

    let hall = Room::lined(at(4.0, 5.0, 3.0), Material::WOOD).unwrap();
    twin.step(|it| it.world_mut().add_room(hall))?;
    let lining = Material::new(Gain::from_percent(30), Gain::from_percent(60));
    let cellar = Room::lined(at(3.0, 4.0, 2.5), lining).unwrap().at(at(4.0, 0.5, -0.25));
    twin.step(|it| it.world_mut().add_room(cellar))?;
    let door = Door::new(at(4.0, 1.0, 0.0), at(4.0, 2.0, 0.0));
    let door =
        twin.step(|it| it.world_mut().add_door(door.height_q16(2 << 16).loss_db_q16(15 << 16)))?;
    twin.step(|it| it.open_door(door, Gain::from_f32(0.125), ms(50)))?;
    twin.step(|it| {
        it.world_mut().add_wall(Wall::from_db(at(2.0, 1.0, 0.0), at(2.5, 4.0, 0.0), 9))
    })?;

    twin.step(|it| it.move_source(voice, at(3.0, 4.0, 2.0), ms(90)))?;
    let cone = Cone::new(90, 300, Gain::from_f32(0.25)).facing(Angle::from_degrees(45));
    twin.step(|it| it.emitter_mut(voice).unwrap().cone = cone);
    twin.step(|it| it.turn_listener(Angle::from_degrees_f32(-70.5), ms(60)));
    twin.step(|it| it.set_position(voice, at(2.75, 3.5, 1.5)))?;
    twin.step(|it| it.set_listener(at(1.25, 2.5, 1.0), Angle::from_degrees(20)));

    let (spared, mut plugins) = (twin.engine.add_group(Group::MASTER)?, Plugins::SPATIAL);
    plugins.spatializer = Some(&HRTF);
    twin.step(|it| it.play(play.position(at(0.5, 2.0, 1.0)).group(spared).plugins(plugins)))?;
    twin.step(|it| it.tilt_listener(Angle::from_degrees(30), Angle::from_degrees(-15), ms(40)));
    twin.step(|it| it.reset_except(spared))?;
    Ok(twin.step(Engine::reset)?)
}

/// Asserts that `nm -g` lists the header's functions, and that the library defines no other name.
#[track_caller]
pub fn assert_exports_the_header(listing: &str) {
    let lines = listing.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let defined = lines.filter_map(|words| Some(words.get(2)?.trim_start_matches('_')));
    let prototypes = include_str!("../../sb16.h")
        .lines()
        .filter(|line| line.starts_with(char::is_alphabetic) && !line.starts_with("typedef"));
    let declared = prototypes.filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next());
    let (defined, declared): (BTreeSet<_>, BTreeSet<_>) = (defined.collect(), declared.collect());
    assert!(declared.contains("sb16_open"));
    assert_eq!(defined, declared);
}

/// Says where two sounds part, rather than printing both.
#[track_caller]
pub fn assert_same(actual: &[u8], expected: &[u8]) {
    let first = actual.iter().zip(expected).position(|(a, b)| a != b);
    assert_eq!(first, None, "the bytes differ from there on");
    assert_eq!(actual.len(), expected.len());
}
