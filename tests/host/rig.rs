//! A mixer with its controller, and sounds to feed it.

use sb16::mixer::{Controller, Ending, Event, PsdMixer, Queues, VoiceId};
use sb16::scene::{self, Player, Scene};
use sb16::signal::{BLOCK_FRAMES, CpuPath, Loops};
use sb16::spatial::{Plugins, Registry};
use sb16::{Channels, sound::Sound};

pub type Frame = [i16; 2];

pub struct Rig<const PSDMAX: usize = 1024, const VOICES: usize = 32> {
    pub mixer: &'static mut PsdMixer<PSDMAX, VOICES>,
    pub control: Controller,
}

impl<const PSDMAX: usize, const VOICES: usize> Rig<PSDMAX, VOICES> {
    pub fn new() -> Self {
        let mixer = PsdMixer::new_in(Box::leak(Box::new_uninit()));
        let control = mixer.connect(Box::leak(Box::new(scene::Queues::new())));
        Self { mixer, control }
    }

    pub fn with_queues<const N: usize>() -> Self {
        let Self { mixer, .. } = Self::new();
        let control = mixer.connect(Box::leak(Box::new(Queues::<N>::new())));
        Self { mixer, control }
    }

    pub fn frames(&mut self, count: usize) -> Vec<Frame> {
        let mut frames = vec![[0; 2]; count];
        self.mixer.fill_i16(frames.as_flattened_mut());
        frames
    }

    pub fn endings(&mut self) -> Vec<(VoiceId, u64, Ending)> {
        let events = std::iter::from_fn(|| self.control.next_event());
        let ending = |event| match event {
            Event::Ended { voice, frame, ending, .. } => Some((voice, frame, ending)),
            _ => None,
        };
        events.filter_map(ending).collect()
    }
}

/// Every path that this machine can run.
pub fn all_loops() -> impl Iterator<Item = Loops> {
    CpuPath::ALL.iter().filter_map(|&path| Loops::new(path))
}

pub fn mono_at(rate_hz: u32, samples: impl IntoIterator<Item = i16>) -> Sound<'static> {
    Sound::from_i16(Vec::leak(samples.into_iter().collect()), rate_hz, Channels::Mono)
}

pub fn mono(samples: impl IntoIterator<Item = i16>) -> Sound<'static> {
    mono_at(44_100, samples)
}

/// 1, 2, 3 and so on, so that every frame says where it came from.
pub fn counter(frames: i16) -> Sound<'static> {
    mono(1..=frames)
}

pub fn level(value: i16, frames: usize) -> Sound<'static> {
    mono(std::iter::repeat_n(value, frames))
}

pub fn sine(hz: f64, amplitude: f64, rate_hz: u32, frames: usize) -> Sound<'static> {
    let angle = |frame| std::f64::consts::TAU * hz * frame as f64 / f64::from(rate_hz);
    mono_at(rate_hz, (0..frames).map(|frame| (amplitude * angle(frame).sin()).round() as i16))
}

/// White, and the same on every run.
pub fn noise(peak: i16, frames: usize) -> Sound<'static> {
    let mut state = 0x5B16_u64;
    let next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (((state >> 48) as i16 as i32 * i32::from(peak)) >> 15) as i16
    };
    mono(std::iter::repeat_with(next).take(frames))
}

pub fn side(frames: &[Frame], side: usize) -> Vec<i16> {
    frames.iter().map(|frame| frame[side]).collect()
}

pub type Sounds<'a> = [(&'a str, Sound<'static>)];

/// A scene's player with its mixer.
pub struct Studio {
    pub mixer: &'static mut scene::Mixer,
    pub player: Player,
}

impl Studio {
    pub fn new() -> Self {
        let mixer = PsdMixer::new_in(Box::leak(Box::new_uninit()));
        let memory = Box::leak(Box::new(scene::Memory::new()));
        let player = Player::new(mixer, Box::leak(Box::default()), memory);
        Self { mixer, player }
    }

    pub fn with_plugins(registry: &'static Registry) -> Self {
        let mut studio = Self::new();
        studio.player.set_plugins(registry, Plugins::SPATIAL);
        studio
    }

    pub fn start(&mut self, text: &[u8], sounds: &Sounds) -> Result<(), String> {
        let scene = Scene::parse(text.to_vec().leak()).map_err(|error| error.to_string())?;
        let find = |name: &str| {
            let found = sounds.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
            found.map(|(_, sound)| *sound).ok_or("no such file")
        };
        self.player.load(scene, find).map_err(|error| error.to_string())?;
        self.player.start(self.mixer).map_err(|error| error.to_string())
    }

    /// Renders a scene as bytes in its own format, `fill_frames` at a time.
    pub fn render_by(
        &mut self,
        fill_frames: usize,
        text: &[u8],
        sounds: &Sounds,
    ) -> Result<Vec<u8>, String> {
        self.start(text, sounds)?;
        if self.player.is_endless() {
            return Err("endless".into());
        }
        let frame_bytes = self.mixer.format().frame_bytes();
        let mut bytes = Vec::new();
        loop {
            if let Some(frames) = self.player.pump() {
                assert_eq!(self.player.control().status().late_commands, 0);
                let start = bytes.len();
                bytes.resize(frames as usize * frame_bytes, 0);
                self.mixer.fill(bytes.get_mut(start..).unwrap_or_default());
                return Ok(bytes);
            }
            let start = bytes.len();
            bytes.resize(start + fill_frames * frame_bytes, 0);
            self.mixer.fill(&mut bytes[start..]);
        }
    }

    /// Renders a 16-bit stereo scene.
    pub fn render(&mut self, text: &str, sounds: &Sounds) -> Vec<Frame> {
        let bytes = self.render_by(4 * BLOCK_FRAMES, text.as_bytes(), sounds).unwrap();
        bytes.as_chunks::<4>().0.iter().map(|&frame| bytemuck::cast(frame)).collect()
    }
}

thread_local! {
    /// Each test uses one studio over and over, as a kernel does, so leftovers would show.
    static STUDIO: std::cell::RefCell<Studio> = Studio::new().into();
}

pub fn render_bytes(text: &[u8], sounds: &Sounds) -> Result<Vec<u8>, String> {
    STUDIO.with_borrow_mut(|studio| studio.render_by(4 * BLOCK_FRAMES, text, sounds))
}

pub fn render(text: &str, sounds: &Sounds) -> Vec<Frame> {
    STUDIO.with_borrow_mut(|studio| studio.render(text, sounds))
}

/// Loads a scene without playing it.
pub fn check(text: &[u8], sounds: &Sounds) -> Result<(), String> {
    STUDIO.with_borrow_mut(|studio| studio.start(text, sounds))
}

/// The same cases on every run, with no files of past failures.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(16),
        failure_persistence: None,
        ..Default::default()
    }
}
