//! Records a scene from an emulated card, and cuts the recording to the scene.

use std::iter::{repeat, repeat_n};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use sb16::{Bits, Channels, Format};

use crate::audio::Audio;
use crate::disk;
use crate::emulator::{Card, Cpu, Dosbox, Model, Playback, Qemu, START_LIMIT};
use crate::scene::Piece;

/// QEMU records 8-bit samples, the probes' silence too, up to this much too high.
const QEMU_8_BIT_OFFSET: u16 = 256;
/// DOSBox's mixer moves a 16-bit sample by up to this much.
pub const DOSBOX_ROUNDING: u16 = 4;

/// The program that plays the PC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Emulator {
    /// Exact, and faster than real time.
    #[default]
    Qemu,
    /// Has a strict 386. Moves 16-bit samples by up to 4 in 65,536.
    Dosbox,
    /// The strictest, with the most cards, and a 386 with no FPU.
    DosboxX,
}

/// The machine to record on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    /// The program that plays the PC.
    pub emulator: Emulator,
    /// By default, the emulator's oldest.
    pub cpu: Option<Cpu>,
    /// The sound card.
    pub card: Card,
    /// QEMU's memory. Either DOSBox has 4 MB.
    pub megabytes: usize,
    /// In host time.
    pub timeout: Duration,
}

/// A scene as the card played it.
pub(crate) struct Capture {
    /// In the scene's format and of its length, even if the card had to play another format.
    pub audio: Audio,
    /// What the kernel says of it.
    pub playback: Playback,
}

/// Boots `image` and records the scene that it plays.
pub(crate) fn capture(image: &[u8], options: Options) -> Result<Capture> {
    options.card.check()?;
    ensure!(
        disk::hard_disk::partition_of(image).is_none()
            || matches!(options.emulator, Emulator::Qemu),
        "a hard disk is booted only in QEMU"
    );
    // A faulty disk is booted all the same: what the kernel makes of it is the question.
    let piece = disk::read::boot_scene(image);
    if let Ok(piece) = &piece {
        piece.require_end()?;
        ensure!(
            piece.name() == disk::AUTORUN || matches!(options.emulator, Emulator::Qemu),
            "DOSBox would wait at the menu: write the disk with --autorun"
        );
    }
    match options.emulator {
        Emulator::Qemu => in_qemu(image, piece, options),
        Emulator::Dosbox => in_dosbox(Dosbox::new(image), piece, options),
        Emulator::DosboxX => in_dosbox(Dosbox::x(image), piece, options),
    }
}

fn in_qemu(image: &[u8], piece: Result<Piece>, options: Options) -> Result<Capture> {
    let format = piece.as_ref().map_or(Format::CD, |piece| piece.format());
    let device = options.card.qemu_device()?;
    let qemu = Qemu::new(image).cpu(options.cpu.unwrap_or(Cpu::I486)).card(Some(&device));
    let qemu = qemu.memory(options.megabytes);
    let mut pc = qemu.record_as(format).timeout(options.timeout).boot()?;

    // The loader has no log, so what it has to say is on the screen.
    let started = Instant::now();
    if pc.guest.wait_for_or("", || started.elapsed() > START_LIMIT)?.is_none() {
        bail!("the kernel has not started. The screen shows:\n{}", pc.screen_text()?.trim());
    }
    pc.start_scene()?;
    let playback = pc.guest.wait_for_scene()?;
    let recording = pc.finish()?;
    // QEMU records only while the card plays, as a codec does when it is probed.
    let is_probed = options.card.model == Model::Cs4231a;
    let start =
        if is_probed { find_start(&recording, &piece?.render()?, QEMU_8_BIT_OFFSET) } else { 0 };
    Ok(Capture { audio: cut(&recording, start, &as_heard(&playback, format))?, playback })
}

fn in_dosbox(dosbox: Dosbox, piece: Result<Piece>, options: Options) -> Result<Capture> {
    let scene = piece.and_then(|piece| piece.render());
    let (format, seconds) = scene.as_ref().map_or((Format::CD, 0.0), |s| (s.format, s.seconds()));
    let dosbox = dosbox.cpu(options.cpu.unwrap_or(Cpu::I386)).card(options.card);
    // An underrun plays a half twice.
    let dosbox =
        dosbox.record_at(format.rate_hz).scene_length(Duration::from_secs_f64(2.0 * seconds));
    let mut pc = dosbox.timeout(options.timeout).boot()?;

    let playback = pc.guest.wait_for_scene()?;
    let (recording, scene) = (pc.finish()?, scene?);
    // Scaling the card's count back to the scene's rate could round either way.
    let frames = if playback.format == format { playback.frames } else { scene.frames() };
    let heard = Playback { format, frames, ..playback.clone() };
    Ok(Capture {
        audio: cut(&recording, find_start(&recording, &scene, DOSBOX_ROUNDING), &heard)?,
        playback,
    })
}

/// `playback` once an emulator has resampled it to `format`.
fn as_heard(playback: &Playback, format: Format) -> Playback {
    let ratio = f64::from(format.rate_hz) / f64::from(playback.format.rate_hz);
    Playback {
        format,
        frames: (playback.frames as f64 * ratio).round() as usize,
        ..playback.clone()
    }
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
/// So the first sounds are lined up: roughly by level, then exactly by shape. The emulator may
/// have moved each sample by `error`.
fn find_start(recording: &Audio, scene: &Audio, error: u16) -> usize {
    const SEARCH_FRAMES: usize = 512;
    const COMPARED_FRAMES: usize = 4096;

    let onset = |audio: &Audio| {
        let audible = |sample: &i16| sample.unsigned_abs() > 2 * error;
        Some(audio.samples.iter().position(audible)? / audio.format.channels.count())
    };
    let (Some(heard), Some(due)) = (onset(recording), onset(scene)) else { return 0 };

    // Left plus right, as the card may be mono or have its sides swapped. The silence before the
    // first sound counts too, or any period of a tone would fit.
    let around = |audio: &Audio, onset: usize, margin: usize| -> Vec<i64> {
        let frames = audio.samples.chunks(audio.format.channels.count());
        let sums = frames.map(|frame| i64::from(frame[0]) + i64::from(frame[frame.len() - 1]));
        let padded = repeat_n(0, SEARCH_FRAMES + margin).chain(sums).chain(repeat(0));
        padded.skip(onset).take(COMPARED_FRAMES + 2 * margin).collect()
    };
    let (wanted, nearby) = (around(scene, due, 0), around(recording, heard, SEARCH_FRAMES));
    let mismatch = |shift: usize| -> i64 {
        wanted.iter().zip(&nearby[shift..]).map(|(a, b)| (a - b) * (a - b)).sum()
    };
    let shifts = 0..=2 * SEARCH_FRAMES;
    let best = shifts.min_by_key(|&shift| (mismatch(shift), shift.abs_diff(SEARCH_FRAMES)));
    (heard + best.unwrap_or(SEARCH_FRAMES)).saturating_sub(SEARCH_FRAMES + due)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A right side that creeps up from silence, after `lead_in` frames.
    fn swell(lead_in: usize) -> Audio {
        let levels = (0..9000)
            .map(|frame| (f64::from(frame) / 10.0 * (f64::from(frame) / 5.0).sin()) as i16);
        let right = repeat_n(0, lead_in).chain(levels);
        Audio { format: Format::CD, samples: right.flat_map(|level| [0, level]).collect() }
    }

    #[test]
    fn a_scenes_opening_silence_is_told_from_the_boots() {
        assert_eq!(find_start(&swell(30_000 + 700), &swell(700), DOSBOX_ROUNDING), 30_000);
    }

    #[test]
    fn rounding_does_not_move_the_start() {
        let mut recording = swell(30_000);
        recording.samples.iter_mut().for_each(|sample| *sample -= 3 * sample.signum());
        assert_eq!(find_start(&recording, &swell(0), DOSBOX_ROUNDING), 30_000);
    }

    #[test]
    fn an_eight_bit_mono_card_does_not_move_the_start_of_a_tone() {
        let tone = || (0..9000).map(|frame| (9000.0 * (f64::from(frame) / 16.0).sin()) as i16);
        let left = tone().flat_map(|level| [level, 0]).collect();
        let folded =
            repeat_n(0, 30_000).chain(tone()).flat_map(|level| [(level / 2 + 128) & !0xFF; 2]);
        let recording = Audio { format: Format::CD, samples: folded.collect() };
        assert_eq!(
            find_start(&recording, &Audio { format: Format::CD, samples: left }, DOSBOX_ROUNDING),
            30_000
        );
    }
}
