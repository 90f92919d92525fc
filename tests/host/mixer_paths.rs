//! Every CPU path equals the per-sample model, however the output is cut into buffers.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use sb16::mixer::{Command, Gain, Pan, Pitch, Play, VoiceId};
use sb16::signal::{CpuPath, Loops};
use sb16::sound::Sound;
use sb16::{Bits, Channels, Format};

use crate::mixer_model::{Change, Model, Start};
use crate::rig::{Rig, all_loops, seeded};

const FRAMES: u64 = 3000;

#[derive(Clone, Debug)]
enum Step {
    Play(Recipe),
    Change(Index, Change),
    Master(u32),
}

/// A [`Start`] in few enough words to read when a case fails.
#[derive(Clone, Debug)]
struct Recipe {
    seed: u32,
    frames: usize,
    layout: (Bits, Channels, u32),
    tuning: (u32, i32, u32, Option<usize>),
    priority: u8,
    loop_points: Option<(Index, Index)>,
}

impl Recipe {
    fn cook(&self) -> Start {
        let ((bits, channels, rate_hz), mut state) = (self.layout, self.seed);
        // A quarter of the samples are at the very ends of the range, where overflow lives.
        let noise = std::iter::repeat_with(|| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            [i16::MIN, i16::MAX]
                .get(state as usize >> 8 & 7)
                .map_or((state >> 16) as i16, |&end| end)
        });
        let noise = noise.take(self.frames * channels.count());
        let mut sound = match bits {
            Bits::Sixteen => Sound::from_i16(Vec::leak(noise.collect()), rate_hz, channels),
            Bits::Eight => {
                let bytes = noise.map(|sample| (sample >> 8) as u8 ^ 0x80).collect();
                Sound::from_u8(Vec::leak(bytes), rate_hz, channels)
            }
        };
        let loop_points = self.loop_points.filter(|_| self.frames > 0);
        if let Some((start, length)) = loop_points {
            let start = start.index(self.frames);
            sound = sound.with_loop_points(start..start + 1 + length.index(self.frames - start));
        }
        let (gain_q16, pan_q16, pitch_q16, psd) = self.tuning;
        let (priority, looped) = (self.priority, loop_points.is_some());
        Start { sound, gain_q16, pan_q16, pitch_q16, psd, priority, looped }
    }
}

fn gain() -> impl Strategy<Value = u32> {
    prop_oneof![1 => Just(65_536), 6 => 0..12_000_u32, 1 => 0..=8 * 65_536_u32]
}

fn pan() -> impl Strategy<Value = i32> {
    prop_oneof![select(&[0, -65_536, 65_536][..]), -65_536..=65_536]
}

fn pitch() -> impl Strategy<Value = u32> {
    prop_oneof![4 => Just(65_536), 3 => 30_000..140_000_u32, 1 => 1024..=16 * 65_536_u32]
}

fn psd(psdmax: usize) -> impl Strategy<Value = usize> {
    prop_oneof![Just(0), Just(psdmax - 1), 0..psdmax]
}

fn layout() -> impl Strategy<Value = (Bits, Channels, u32)> {
    let bits = prop_oneof![3 => Just(Bits::Sixteen), 1 => Just(Bits::Eight)];
    let rate = prop_oneof![4 => Just(44_100), 1 => Just(22_050), 1 => 1000..200_000_u32];
    (bits, select(&[Channels::Mono, Channels::Stereo][..]), rate)
}

fn step(psdmax: usize) -> impl Strategy<Value = (u64, Step)> {
    let tuning = (gain(), pan(), pitch(), prop::option::of(psd(psdmax)));
    let frames = prop_oneof![0..4_usize, 0..600_usize, 0..4000_usize];
    let play = (any::<u32>(), frames, layout(), tuning, 0..3_u8, any::<Option<(Index, Index)>>())
        .prop_map(|(seed, frames, layout, tuning, priority, loop_points)| {
            Step::Play(Recipe { seed, frames, layout, tuning, priority, loop_points })
        });
    let change = prop_oneof![
        3 => select(&[Change::Stop, Change::Pause, Change::Resume][..]),
        1 => gain().prop_map(Change::Gain),
        1 => pan().prop_map(Change::Pan),
        1 => pitch().prop_map(Change::Pitch),
        2 => psd(psdmax).prop_map(Change::Psd),
    ];
    let change = (any::<Index>(), change).prop_map(|(voice, change)| Step::Change(voice, change));
    let frame = prop_oneof![0..FRAMES, (0..8_u64).prop_map(|block| 256 * block)];
    (frame, prop_oneof![20 => play, 30 => change, 1 => gain().prop_map(Step::Master)])
}

fn play_of(start: &Start) -> Play {
    let play = Play::new(start.sound)
        .gain(Gain::from_q16(start.gain_q16))
        .pan(Pan::from_q16(start.pan_q16))
        .pitch(Pitch::from_q16(start.pitch_q16))
        .priority(start.priority);
    let play = start.psd.map_or(play, |frames| play.psd(frames));
    if start.looped { play.looped() } else { play }
}

fn command_of(id: VoiceId, change: Change) -> Command {
    match change {
        Change::Stop => Command::Stop(id),
        Change::Pause => Command::Pause(id),
        Change::Resume => Command::Resume(id),
        Change::Gain(q16) => Command::Gain(id, Gain::from_q16(q16)),
        Change::Pan(q16) => Command::Pan(id, Pan::from_q16(q16)),
        Change::Pitch(q16) => Command::Pitch(id, Pitch::from_q16(q16)),
        Change::Psd(frames) => Command::Psd(id, frames),
    }
}

fn check<const PSDMAX: usize>(
    format: Format,
    voice_limit: usize,
    mut steps: Vec<(u64, Step)>,
    cuts: &[usize],
) -> Result<(), TestCaseError> {
    steps.sort_by_key(|(frame, _)| *frame);
    let rig = |loops| {
        let mut rig = Rig::<PSDMAX>::new();
        rig.mixer.set_loops(loops);
        rig.mixer.set_format(format).unwrap();
        rig.control.send(Command::VoiceLimit(voice_limit)).unwrap();
        (loops, rig, Vec::new())
    };
    let mut rigs: Vec<_> = all_loops().map(rig).collect();
    let (mut model, mut expected) = (Model::new(format, voice_limit), Vec::new());
    let mut starts = Vec::new();
    for frame in 0..FRAMES {
        for (_, step) in steps.iter().filter(|(at, _)| *at == frame) {
            match step {
                Step::Play(recipe) => {
                    let start = recipe.cook();
                    model.play(starts.len(), start);
                    starts.push(start);
                    for (_, rig, ids) in &mut rigs {
                        ids.push(rig.control.play_at(frame, play_of(&start)).unwrap());
                    }
                }
                Step::Change(voice, change) if !starts.is_empty() => {
                    let voice = voice.index(starts.len());
                    let is_valid = starts[voice].psd.is_some() || !matches!(change, Change::Psd(_));
                    if is_valid {
                        model.change(voice, *change);
                    }
                    for (_, rig, ids) in &mut rigs {
                        let sent = rig.control.send_at(frame, command_of(ids[voice], *change));
                        prop_assert_eq!(sent.is_ok(), is_valid);
                    }
                }
                Step::Change(..) => {}
                Step::Master(q16) => {
                    model.set_master(*q16);
                    for (_, rig, _) in &mut rigs {
                        rig.control.send_at(frame, Command::Master(Gain::from_q16(*q16))).unwrap();
                    }
                }
            }
        }
        model.push_frame(&mut expected);
    }

    for (loops, rig, _) in rigs {
        let mut actual = vec![0x55; expected.len()];
        let (mut rest, mut cuts) = (&mut actual[..], cuts.iter().cycle());
        while !rest.is_empty() {
            let bytes = rest.len().min(*cuts.next().unwrap());
            rig.mixer.fill(rest.split_off_mut(..bytes).unwrap());
        }
        let wrong = actual.iter().zip(&expected).position(|(actual, expected)| actual != expected);
        prop_assert_eq!(wrong.map(|byte| byte / format.frame_bytes()), None, "frame, {:?}", loops);
    }
    Ok(())
}

fn format() -> impl Strategy<Value = Format> {
    let any = layout().prop_map(|(bits, channels, rate)| Format::new(rate, bits, channels));
    prop_oneof![Just(Format::CD), any]
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn with_delays_of_several_blocks(
        format in format(),
        voice_limit in prop_oneof![Just(32_usize), 1..6_usize],
        steps in vec(step(1024), 0..90),
        cuts in vec(1..5000_usize, 1..6),
    ) {
        check::<1024>(format, voice_limit, steps, &cuts)?;
    }

    #[test]
    fn with_a_line_shorter_than_a_block(
        format in format(),
        voice_limit in 1..6_usize,
        steps in vec(step(16), 0..30),
        cuts in vec(1..40_usize, 1..6),
    ) {
        check::<16>(format, voice_limit, steps, &cuts)?;
    }
}

#[test]
#[cfg(all(feature = "x86", target_arch = "x86_64"))]
fn an_x86_64_host_tests_the_kernels_paths_too() {
    let paths: Vec<_> = all_loops().map(Loops::path).collect();
    assert_eq!(paths[..3], [CpuPath::Scalar, CpuPath::Mmx, CpuPath::Sse2]);
    assert_eq!(paths.contains(&CpuPath::Avx2), is_x86_feature_detected!("avx2"));
    assert_eq!(Some(&Loops::detect().path()), paths.last());
}
