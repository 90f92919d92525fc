//! Records a scene from an emulated card, and cuts the recording to the scene.

use std::time::Duration;

use anyhow::{Result, ensure};
use sb16::{Bits, Channels, Format};

use crate::audio::Audio;
use crate::disk;
use crate::emulator::{Cpu, DEFAULT_TIMEOUT, Dosbox, Playback, Qemu};

/// DOSBox's mixer moves a 16-bit sample by up to this much.
pub const DOSBOX_ROUNDING: u16 = 4;

/// The program that plays the PC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Emulator {
    /// Exact, and faster than real time.
    #[default]
    Qemu,
    /// Has a strict 386. Moves 16-bit samples by up to 4 in 65,536.
    Dosbox,
}

/// The machine to record on.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The program that plays the PC.
    pub emulator: Emulator,
    /// By default, the emulator's oldest.
    pub cpu: Option<Cpu>,
    /// In host time.
    pub timeout: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self { emulator: Emulator::default(), cpu: None, timeout: DEFAULT_TIMEOUT }
    }
}

/// A scene as the card played it.
pub struct Capture {
    /// In the scene's format, and of its length.
    pub audio: Audio,
    /// What the kernel says of it.
    pub playback: Playback,
}

/// Boots `image` and records the scene that it plays.
pub fn capture(image: &[u8], options: Options) -> Result<Capture> {
    // A faulty disk is booted all the same: what the kernel makes of it is the question.
    let piece = disk::boot_scene(image);
    let format = match &piece {
        Ok(piece) => piece.require_end().map(|()| piece.format())?,
        Err(_) => Format::CD,
    };

    let (playback, recording, start) = match options.emulator {
        Emulator::Qemu => {
            let qemu = Qemu::new(image).cpu(options.cpu.unwrap_or(Cpu::I486));
            let mut pc = qemu.record_as(format).timeout(options.timeout).boot()?;
            (pc.guest.wait_for_scene()?, pc.finish()?, 0)
        }
        Emulator::Dosbox => {
            let dosbox = Dosbox::new(image).cpu(options.cpu.unwrap_or(Cpu::I386));
            let mut pc = dosbox.record_at(format.rate_hz).timeout(options.timeout).boot()?;
            let playback = pc.guest.wait_for_scene()?;
            let recording = pc.finish()?;
            let start = find_start(&recording, &piece?.render()?);
            (playback, recording, start)
        }
    };
    ensure!(playback.format == format, "the card played {}, not {format}", playback.format);
    Ok(Capture { audio: cut(&recording, start, &playback)?, playback })
}

/// The scene that begins at frame `start` of a stereo `recording`, in the scene's own format.
pub fn cut(recording: &Audio, start: usize, playback: &Playback) -> Result<Audio> {
    let Playback { format, frames, .. } = *playback;
    let recorded = recording.frames().saturating_sub(start);
    ensure!(recorded >= frames, "the emulator recorded {recorded} of the scene's {frames} frames");

    let stereo = &recording.samples[2 * start..][..2 * frames];
    let step = if format.channels == Channels::Mono { 2 } else { 1 };
    let nearest = |&sample: &i16| match format.bits {
        Bits::Eight => sample.saturating_add(0x80) & !0xFF,
        Bits::Sixteen => sample,
    };
    Ok(Audio { format, samples: stereo.iter().step_by(step).map(nearest).collect() })
}

/// The frame of `recording` at which `scene` begins.
///
/// DOSBox records the silence of the boot, which looks the same as a scene's own opening silence.
/// So the first sounds are lined up: roughly by level, then exactly by shape.
fn find_start(recording: &Audio, scene: &Audio) -> usize {
    const SEARCH_FRAMES: usize = 512;
    const COMPARED_FRAMES: usize = 4096;

    let sides = |audio: &Audio| -> Vec<[i16; 2]> {
        let frames = audio.samples.chunks(audio.format.channels.count());
        frames.map(|frame| [frame[0], frame[frame.len() - 1]]).collect()
    };
    let onset = |frames: &[[i16; 2]]| {
        let audible = |sample: &i16| sample.unsigned_abs() > 2 * DOSBOX_ROUNDING;
        frames.iter().position(|frame| frame.iter().any(audible))
    };
    let (recording, scene) = (sides(recording), sides(scene));
    let (Some(heard), Some(due)) = (onset(&recording), onset(&scene)) else { return 0 };

    let mismatch = |&start: &usize| -> u64 {
        let recorded = recording.iter().skip(start + due).chain(std::iter::repeat(&[0; 2]));
        let pairs = scene[due..].iter().take(COMPARED_FRAMES).flatten().zip(recorded.flatten());
        pairs.map(|(&a, &b)| u64::from(a.abs_diff(b))).sum()
    };
    let rough = heard.saturating_sub(due);
    let candidates = rough.saturating_sub(SEARCH_FRAMES)..=rough + SEARCH_FRAMES;
    candidates.min_by_key(|start| (mismatch(start), start.abs_diff(rough))).unwrap_or(rough)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A right side that creeps up from silence, after `lead_in` frames.
    fn swell(lead_in: usize) -> Audio {
        let levels = (0..9000)
            .map(|frame| (f64::from(frame) / 10.0 * (f64::from(frame) / 5.0).sin()) as i16);
        let right = std::iter::repeat_n(0, lead_in).chain(levels);
        Audio { format: Format::CD, samples: right.flat_map(|level| [0, level]).collect() }
    }

    #[test]
    fn a_scenes_opening_silence_is_told_from_the_boots() {
        assert_eq!(find_start(&swell(30_000 + 700), &swell(700)), 30_000);
    }

    #[test]
    fn rounding_does_not_move_the_start() {
        let mut recording = swell(30_000);
        recording.samples.iter_mut().for_each(|sample| *sample -= 3 * sample.signum());
        assert_eq!(find_start(&recording, &swell(0)), 30_000);
    }
}
