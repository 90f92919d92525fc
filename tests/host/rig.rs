//! A mixer with its controller, and sounds to feed it.

use sb16::mixer::{Controller, Ending, Event, PsdMixer, Queues, VoiceId};
use sb16::scene::{self, Player, Scene};
use sb16::signal::{BLOCK_FRAMES, CpuPath, Loops};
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
        self.mixer.fill(bytemuck::cast_slice_mut(&mut frames));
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

pub fn side(frames: &[Frame], side: usize) -> Vec<i16> {
    frames.iter().map(|frame| frame[side]).collect()
}

/// Renders a scene as bytes in its own format.
pub fn render_bytes(text: &[u8], sounds: &[(&str, Sound<'static>)]) -> Result<Vec<u8>, String> {
    let scene = Scene::parse(text).map_err(|error| error.to_string())?;
    let find = |name: &str| {
        let found = sounds.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, sound)| *sound).ok_or("no such file")
    };
    let mut player = Player::new(scene, find).map_err(|error| error.to_string())?;
    if player.is_endless() {
        return Err("endless".into());
    }
    let Rig::<{ scene::PSDMAX }> { mixer, mut control } = Rig::new();
    mixer.set_format(scene.format()).unwrap();
    let frame_bytes = scene.format().frame_bytes();
    let mut bytes = Vec::new();
    loop {
        if let Some(frames) = player.pump(&mut control) {
            assert_eq!(control.status().late_commands, 0);
            bytes.truncate(frames as usize * frame_bytes);
            return Ok(bytes);
        }
        let start = bytes.len();
        bytes.resize(start + 4 * BLOCK_FRAMES * frame_bytes, 0);
        mixer.fill(&mut bytes[start..]);
    }
}

/// Renders a 16-bit stereo scene.
pub fn render(text: &str, sounds: &[(&str, Sound<'static>)]) -> Vec<Frame> {
    let bytes = render_bytes(text.as_bytes(), sounds).unwrap();
    bytes.as_chunks::<4>().0.iter().map(|&frame| bytemuck::cast(frame)).collect()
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
