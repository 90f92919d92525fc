//! No call takes 4 KB of stack. The stack is painted, and the deepest change to it is found.
//!
//! The figures mean something only in an optimised build, which `tests/stack` makes.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::hint::black_box;
use std::ops::ControlFlow;

use sb16::config::Config;
use sb16::engine::{
    Angle, Effect, EffectContext, Engine, Gain, Group, Mixer, Pitch, Play, Point, Quality,
    Resample, Room, Settings, Time, Wall,
};
use sb16::mixer::{self, Command, Director, Seat};
use sb16::scene::{self, Player, Scene, Sequencer};
use sb16::signal::{BLOCK_FRAMES, CpuPath, Loops};
use sb16::sound::{Sound, SoundFile};
use sb16::spatial::{Emitter, HRTF, PAN, PSD, Plugins, Registry};
use sb16::{Bits, Channels, Format};

use crate::sound_files;

const LIMIT_BYTES: usize = 4096;
const PAINTED_BYTES: usize = 128 * 1024;
const PAINT: u64 = 0xa5c3_96f0_0f69_3c5a;

/// How far below its caller's frame `call` writes.
#[inline(never)]
fn depth_of(call: &mut dyn FnMut()) -> usize {
    let top: *mut u64;
    // SAFETY: it only reads a register.
    unsafe { std::arch::asm!("mov {}, rsp", out(reg) top) };
    let mut word = PAINTED_BYTES / 8;
    // SAFETY: this is the thread's own stack, and nothing lives below its pointer in a function
    // that makes calls.
    unsafe {
        for word in 1..=word {
            top.wrapping_sub(word).write_volatile(PAINT);
        }
        black_box(call)();
        while top.wrapping_sub(word).read_volatile() == PAINT {
            word -= 1;
        }
    }
    8 * word
}

/// The most that each call has taken.
#[derive(Default)]
struct Depths(BTreeMap<&'static str, usize>);

impl Depths {
    /// The figure includes the call's arguments and its result.
    fn of<T>(&mut self, name: &'static str, call: impl FnOnce() -> T) -> T {
        let (mut call, mut result) = (Some(call), None);
        let bytes = depth_of(&mut || result = call.take().map(|call| call()));
        let most = self.0.entry(name).or_default();
        *most = bytes.max(*most);
        result.unwrap()
    }
}

#[test]
#[cfg_attr(debug_assertions, ignore = "needs an optimised build: run tests/stack")]
fn no_call_takes_4_kb() {
    let depths = &mut Depths::default();
    depths.of("", || _ = black_box(&mut [1_u8; 3000]));
    assert!((3000..3200).contains(&depths.0.remove("").unwrap()), "the measure is wrong");

    for loops in CpuPath::ALL.iter().filter_map(|&path| Loops::new(path)) {
        game(depths, loops);
    }
    scenes(depths);
    without_an_engine(depths);
    files(depths);

    depths.0.iter().for_each(|(name, bytes)| println!("{bytes:6} {name}"));
    // The first is for tools, and the second returns a whole world.
    let exempt = ["scene::check", "Director::new"];
    depths.0.retain(|name, bytes| *bytes >= LIMIT_BYTES && !exempt.contains(name));
    assert!(depths.0.is_empty(), "too deep: {:?}", depths.0);
}

/// Measures calls under their own text.
macro_rules! measure {
    ($depths:ident: $($call:expr;)*) => {{ $(_ = $depths.of(stringify!($call), || $call);)* }};
}

static SAMPLES: [i16; 3000] = [20_000; _];
const HERE: Point = Point::from_millimetres(2000, 3000, 1000);
const THERE: Point = Point::from_millimetres(9000, 1000, 2000);
const SOON: Time = Time::millis(40);

fn sound() -> Sound<'static> {
    Sound::from_i16(&SAMPLES, 22_050, Channels::Mono)
}

struct Swap;

impl Effect for Swap {
    fn process(
        &mut self,
        _: &EffectContext,
        left: &mut [i32; BLOCK_FRAMES],
        right: &mut [i32; BLOCK_FRAMES],
    ) {
        left.swap_with_slice(right);
    }
}

fn run(depths: &mut Depths, engine: &mut Engine, mixer: &mut Mixer) {
    let (bytes, words, floats) = (&mut [0; 1500], &mut [0; 700], &mut [0.0; 700]);
    measure!(depths: engine.update(); mixer.fill(bytes);
        engine.update(); mixer.fill_i16(words);
        engine.update(); mixer.fill_f32(floats););
}

/// More sounds of every kind than there are voices, so that they steal, go virtual and come back.
fn game(depths: &mut Depths, loops: Loops) {
    let settings = Settings::<4096, 4, 3>::new(Format::CD).spatial_sounds(16);
    let memory = Box::leak(Box::new_uninit_slice(settings.bytes() + 200_000));
    measure!(depths: Engine::new(Format::CD); settings.build(););
    let (mut engine, mut mixer) = depths.of("build_in", || settings.build_in(memory)).unwrap();
    let (engine, mixer) = (&mut engine, &mut mixer);
    let outer = depths.of("add_group", || engine.add_group(Group::MASTER)).unwrap();
    let inner = engine.add_group(outer).unwrap();
    let room = Point::from_millimetres(10_000, 8000, 3000);
    measure!(depths: mixer.set_loops(loops); engine.set_limiter(true););

    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..120 {
        let (rate_hz, channels) = (rng.choice([11_025, 44_100]).unwrap(), Channels::Stereo);
        let loaded = match round % 3 {
            0 => depths.of("load", || engine.load(sound())),
            1 => depths.of("load", || engine.load(Sound::from_u8(&[9; 999], rate_hz, channels))),
            _ => {
                depths.of("load_stream", || engine.load_stream(rate_hz, channels, (0..99).cycle()))
            }
        };
        let Ok(loaded) = loaded else { continue };
        let play = Play::new(loaded).group(rng.choice([Group::MASTER, inner]).unwrap());
        let play = if round % 3 == 2 { play } else { play.looped() };
        let mut plugins = Plugins::SPATIAL;
        plugins.spatializer =
            rng.choice([plugins.spatializer, Some(&PAN), Some(&PSD), Some(&HRTF)]).unwrap();
        let placed = play.position(HERE).plugins(plugins);
        let kinds = [play, play.psd(300), play.send(Gain::UNITY), placed, placed.low_pass(900)];
        let play = rng.choice(kinds).unwrap().priority(rng.u8(..3)).fade_in(SOON);
        let play = play.resample(rng.choice([Resample::Linear, Resample::Sinc]).unwrap());
        let frame = engine.now() + rng.u64(..2000);
        let Ok(voice) = depths.of("play", || engine.at(frame).play(play)) else { continue };
        measure!(depths:
            engine.world_mut().room = Room::new(room, Gain::from_percent(20));
            engine.world_mut().add_wall(Wall::new(Point::ORIGIN, THERE, 10 << 16));
            engine.check(&play);
            engine.move_source(voice, THERE, SOON);
            engine.set_listener(Point::from_millimetres(4000, 500, 1000), Angle::from_degrees(round));
        );
        run(depths, engine, mixer);
        let frame = engine.now() + rng.u64(..500);
        let engine = &mut *engine.at(frame);
        match rng.u8(..10) {
            0 => measure!(depths: engine.meter(inner); engine.set_effect(outer, Swap);),
            1 => {
                measure!(depths: engine.set_effect(Group::MASTER, Swap); engine.pause(outer, SOON);)
            }
            2 => measure!(depths: engine.set_voice_limit(rng.usize(1..8));),
            3 => measure!(depths: engine.reset_except(inner); engine.resume(outer, SOON);),
            4 => measure!(depths: engine.circle_source(voice, THERE, 1 << 16, SOON);),
            5 => measure!(depths: engine.circle_listener(THERE, 1 << 16, SOON); engine.halt();),
            6 => measure!(depths: engine.set_quality(rng.choice(Quality::ALL).copied().unwrap());),
            7 => {
                let bits = rng.choice([Bits::Eight, Bits::Sixteen]).unwrap();
                measure!(depths: engine.set_format(Format::new(rate_hz, bits, channels)););
            }
            _ => measure!(depths: engine.set_low_pass(outer, Some(3000), SOON);),
        }
        measure!(depths:
            engine.seek(voice, SOON);
            engine.set_pitch(voice, Pitch::from_q16(rng.u32(..8 << 16)), SOON);
            mixer.report_load(rng.u32(..120), 100);
            mixer.affordable_quality(8, 22_050);
        );
        run(depths, engine, mixer);
        if round % 3 == 2 || rng.bool() {
            measure!(depths: engine.unload(loaded););
        } else {
            measure!(depths: engine.stop(voice, Time::millis(400)); engine.unload_when_done(loaded););
        }
    }
}

/// As many rooms, doors and walls as there can be, with sounds of the dearest kinds in them.
fn full_world() -> &'static [u8] {
    let mut text = String::from(
        "mixer resample=sinc\nair absorption=1\nreverb treble=0.5\nlistener position=1,1,1
         at 0 move listener to=30,1,1 facing=90 over=3\nat 0.5 set d0 open=0 over=1\n",
    );
    for room in 0..16 {
        let (x, spatializer) = (4 * room, ["hrtf", "taps"][room % 2]);
        let mut lines = vec![
            format!("room origin={x},0,0 size=4,9,3 material=brick as=r{room}"),
            format!("door from={x},0.5 to={x},1.5 height=2 as=d{room}"),
            format!("door from={x},7 to={x},8 open=0.5"),
            format!(
                "at 0 play A.WAV as=s{room} loop pitch=1.1 position={x}.5,8,1 range=2,50 \
                 cone=90,240,-12dB facing=90 spatializer={spatializer}"
            ),
            format!("at 0.1 move s{room} to=2,4,1 over=2\nat 1 move s{room} facing=0"),
        ];
        lines.extend((2..6).map(|y| format!("wall from={x}.2,{y} to={}.5,{y}", x + 2)));
        text.extend(lines.into_iter().map(|line| line + "\n"));
    }
    text.leak().as_bytes()
}

/// Less the settings that only a module takes, as one plain sound stands in for all.
fn tour() -> &'static [u8] {
    let words = include_str!("../../boot/demo/DEMO.SCN").split(' ');
    let words: Vec<_> = words.filter(|word| !word.starts_with("channels=")).collect();
    words.join(" ").leak().as_bytes()
}

const SCENES: [&[u8]; 3] = [
    include_bytes!("../../boot/demo/ROOM.SCN"),
    b"room size=8,6,3 absorption=0.3\n\
      at 0 play A.WAV as=a loop group=g offset=0.01 fade=1 gain=-6dB position=1,1,1\n\
      at 0.1 move a around=4,3 turns=1 over=1\nat 0.2 set g gain=0.5 over=1\nat 1 stop g over=1",
    b"at 0 play A.WAV as=a\nat 1 stop b\n",
];

fn scenes(depths: &mut Depths) {
    let (mut engine, mut mixer) = scene::SETTINGS.build().unwrap();
    let (engine, sequencer) = (&mut engine, &mut *Box::new(Sequencer::new()));
    let place = Box::leak(Box::new_uninit());
    let own = depths.of("PsdMixer::new_in", || scene::Mixer::new_in(place));
    let queues = Box::leak(Box::new(scene::Queues::new()));
    let memory = Box::leak(Box::new(scene::Memory::new()));
    let mut player = depths.of("Player::new", || Player::new(own, queues, memory));
    let (bytes, go_on) = (&mut [0; 4096], |_| ControlFlow::Continue(()));
    let load = |_| Ok::<_, ()>(sound());

    measure!(depths: Scene::parse(b"room size=1,x"); Scene::parse(b"door from=0,0 to=1,0\nat"););
    for text in SCENES.into_iter().chain([tour(), full_world()]) {
        let scene = depths.of("Scene::parse", || Scene::parse(text)).unwrap();
        let check = || scene::check(text, &Registry::BUILT_IN, Plugins::SPATIAL, load, go_on);
        depths.of("scene::check", || check().count());
        measure!(depths:
            scene.has_limiter();
            scene.sounds().count();
            scene.set_world(engine);
            sequencer.load(engine, scene, |_, name| load(name));
            sequencer.start(engine);
            sequencer.skip_to_chapter(7);
            player.load(scene, load);
            player.start(own);
        );
        for _ in 0..300 {
            measure!(depths: sequencer.update(engine); mixer.fill(bytes); player.pump(); own.fill(bytes););
        }
    }
}

fn without_an_engine(depths: &mut Depths) {
    let own = mixer::PsdMixer::<4096, 2>::new_in(Box::leak(Box::new_uninit()));
    let queues = Box::leak(Box::new(<mixer::Queues>::new()));
    let buses = Box::leak(Box::default());
    let [stages, overrides] = [(); 2].map(|()| Box::leak(Box::new_uninit_slice(2048)));
    let seats = Box::leak(Box::new([Seat::EMPTY; 8]));
    let control = &mut depths.of("PsdMixer::connect", || own.connect(queues));
    measure!(depths: own.set_buses(buses); own.set_plugin_memory(stages););
    let mut director =
        depths.of("Director::new", || Director::new(own.machine(), seats, overrides));
    let (play, words, floats) = (mixer::Play::new(sound()), &mut [0; 700], &mut [0.0; 700]);
    for frame in (0..8).map(|index| index * 700) {
        measure!(depths:
            control.play(play.psd(10));
            director.play_at(control, frame, play, Plugins::SPATIAL, Emitter::at(HERE));
            director.send_at(control, frame, Command::Limiter(true));
            director.advance(control, frame + 2000);
            own.fill_i16(words);
            own.fill_f32(floats);
        );
    }
    measure!(depths: own.set_format(Format::CD); own.reset(); director.reset(own.machine()););
}

fn files(depths: &mut Depths) {
    let (mut engine, _mixer) = Engine::new(Format::CD).unwrap();
    let turning = sound_files::turning_sampler(1, 1, 4);
    let turning =
        sound_files::file(&[sound_files::pcm(1, 16), sound_files::data(&[1; 9]), turning]);
    let memory = &mut vec![0; 1 << 20];
    for bytes in sound_files::forms().into_iter().map(|form| form.file).chain([turning]) {
        let file = depths.of("SoundFile::parse", || SoundFile::parse(&bytes)).unwrap();
        measure!(depths: file.decode(memory).is_ok(); engine.load_file(&bytes););
    }
    for text in [&b"blaster=A220 I5 D1 H5\nspatializer=pan\nvolume=80\n"[..], b"rate=x"] {
        measure!(depths:
            Config::parse(text, &Registry::BUILT_IN);
            Config::errors(text, &Registry::BUILT_IN).count();
        );
    }
}
