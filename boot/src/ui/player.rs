//! The sound that Files plays, and the half of the screen that shows it.

use core::ops::Range;

use sb16::engine::{Play, Resample, Time, VoiceId};
use sb16::music::{ChannelState, Tracker};

use super::{
    Clock, PANEL_COLUMNS, PANEL_ROWS, Screen, Style, clipped, milliseconds, mono_or_stereo,
};
use crate::context::{Context, Failed, Path};
use crate::level::STEPS;
use crate::sounds::SoundInfo;
use crate::spectrum::{self, BANDS};

pub const COLUMNS: Range<usize> = 46..PANEL_COLUMNS.end;
const TIME_ROW: usize = PANEL_ROWS.start + 3;
const SONG_ROW: usize = TIME_ROW + 2;
const SEEK_SECONDS: usize = 5;
/// A bar falls by this many steps from one picture to the next.
const FALL: u8 = 3;

pub type Name = heapless::String<64>;

pub struct Player {
    path: Path,
    name: Name,
    info: SoundInfo,
    play: Play,
    voice: VoiceId,
    resample: Resample,
    is_paused: bool,
    /// How far into the sound it is.
    frame: usize,
    /// Where the keys have asked it to go. They may repeat faster than it can.
    wanted_frame: Option<usize>,
    song: Option<Song>,
    bands: [u8; BANDS],
    bands_at_ms: u32,
}

/// Where a module has got to.
struct Song {
    /// The order, the row, the speed and the tempo.
    figures: [u16; 4],
    /// Each channel's volume, in halves of a row.
    volumes: heapless::Vec<u8, 32>,
}

impl Player {
    /// Plays the sound at `path`. Only one that is streamed starts at `frame`.
    pub fn start(
        path: &str,
        name: Name,
        frame: usize,
        context: &mut Context,
    ) -> Result<Self, Failed> {
        let ((sound, info), resample) = context.prepare_sound(path, &name, frame)?;
        let play = Play::new(sound).resample(resample);
        let voice = context.engine.play(play).map_err(|error| context.bad_sound(&name, &error))?;
        context.start()?;
        Ok(Self {
            path: clipped(&path),
            name,
            info,
            play,
            voice,
            resample,
            is_paused: false,
            frame: info.first_frame,
            wanted_frame: None,
            song: None,
            bands: [0; _],
            bands_at_ms: 0,
        })
    }

    pub fn toggle_pause(&mut self, context: &mut Context) {
        self.is_paused ^= true;
        context.hardware.set_paused(self.is_paused);
    }

    pub fn seek(&mut self, is_forward: bool) {
        let (from, step) =
            (self.wanted_frame.unwrap_or(self.frame), SEEK_SECONDS * self.info.rate_hz as usize);
        let frame = if is_forward { from + step } else { from.saturating_sub(step) };
        if frame < self.info.frames {
            self.wanted_frame = Some(frame);
        }
    }

    fn go_to(&mut self, frame: usize, context: &mut Context) -> Result<(), Failed> {
        if self.info.is_streamed {
            *self = Self::start(&self.path, self.name.clone(), frame, context)?;
            return Ok(());
        }
        // A new voice, as a module would be silent while the interrupt worked its way there. If keys
        // come faster than the mixer takes them, this one is lost.
        let from_there = self.play.offset(Time::frames(frame as u64)).fade_in(Time::millis(5));
        if let Ok(voice) = context.engine.play(from_there) {
            let _ends_with_the_card =
                context.engine.stop(core::mem::replace(&mut self.voice, voice), Time::ZERO);
            (self.frame, self.is_paused) = (frame, false);
            context.hardware.set_paused(false);
        }
        Ok(())
    }

    pub fn tick(&mut self, context: &mut Context) -> Result<(), Failed> {
        if let Some(frame) = self.wanted_frame.take().filter(|_| context.is_playing()) {
            self.go_to(frame, context)?;
        }
        if context.is_playing() {
            let frame = context.engine.position_frames(self.voice);
            self.frame = frame.map_or(self.info.frames, |frame| self.info.first_frame + frame);
        }
        let now_ms = context.hardware.now_us() / 1000;
        if now_ms.wrapping_sub(self.bands_at_ms) >= 100 {
            self.bands_at_ms = now_ms;
            let channels = 32 - self.info.module_channels.leading_zeros() as usize;
            self.song =
                context.engine.tracker(self.voice).map(|tracker| Song::of(tracker, channels));
            let (mut snapshot, format) = (spectrum::Snapshot::new(), context.format());
            context.hardware.take_snapshot(&mut snapshot);
            for (shown, band) in self.bands.iter_mut().zip(spectrum::bands(&snapshot, format)) {
                *shown = band.max(shown.saturating_sub(FALL));
            }
        }
        Ok(())
    }

    pub fn draw(&self, screen: &mut Screen, context: &Context) {
        let SoundInfo { rate_hz, channels, frames, encoding, .. } = self.info;
        screen.print_wrapped(PANEL_ROWS.start..TIME_ROW - 1, COLUMNS, Style::Accent, &self.name);
        let resampler = match self.resample {
            _ if rate_hz == context.format().rate_hz => "",
            Resample::Sinc => ", sinc",
            _ => ", linear",
        };
        let layout = match self.info.module_channels.count_ones() {
            0 => format_args!("{rate_hz} Hz {encoding} {}{resampler}", mono_or_stereo(channels)),
            count => format_args!("{encoding}, {} channels", { count }),
        };
        screen.print(TIME_ROW - 1, COLUMNS.start..COLUMNS.end + 2, Style::Label, &layout);

        let state = match (context.is_playing(), self.is_paused) {
            (false, _) => "Stopped",
            (_, true) => "Paused",
            _ => "Playing",
        };
        // The clock shows tenths, and a clap is shorter than one.
        let [now_ms, length_ms] =
            [self.frame, frames].map(|frame| milliseconds(frame as u64, rate_hz));
        let now_ms = if self.frame >= frames { length_ms.max(100) } else { now_ms };
        let time = format_args!("{state} {} of {}", Clock(now_ms), Clock(length_ms.max(100)));
        screen.print(TIME_ROW, COLUMNS, Style::Value, &time);
        screen.gauge(
            TIME_ROW + 1,
            COLUMNS,
            self.frame.div_ceil(frames.div_ceil(COLUMNS.len()).max(1)),
        );

        let mut top = SONG_ROW;
        if let Some(Song { figures: [order, row, speed, tempo], volumes }) = &self.song {
            let place = format_args!("Order {order:<3} Row {row:<2} Speed {speed}/{tempo}");
            screen.print(SONG_ROW, COLUMNS, Style::Label, &place);
            let width = (COLUMNS.len() / volumes.len().max(1)).clamp(1, 3);
            for (column, (number, &volume)) in COLUMNS.step_by(width).zip((1..).zip(volumes)) {
                bar(
                    screen,
                    SONG_ROW + 1..SONG_ROW + 4,
                    column..column + width.max(2) - 1,
                    volume.into(),
                    Style::Left,
                );
                screen.print(SONG_ROW + 4, column..column + 1, Style::Frame, &(number % 10));
            }
            top += 5;
        }
        let rows = top..PANEL_ROWS.end;
        for (column, &steps) in COLUMNS.zip(&self.bands) {
            let halves = (usize::from(steps) * 2 * rows.len()).div_ceil(STEPS);
            bar(screen, rows.clone(), column..column + 1, halves, Style::Gauge);
        }
    }
}

impl Song {
    fn of(tracker: &Tracker, channels: usize) -> Self {
        let volume = |state: ChannelState| {
            if state.is_sounding { (3 * state.volume).div_ceil(32) } else { 0 }
        };
        let [order, row] = [tracker.order() + 1, tracker.row()].map(|figure| figure as u16);
        Self {
            figures: [order, row, tracker.speed().into(), tracker.tempo().into()],
            volumes: (0..channels).map(|index| volume(tracker.channel(index))).collect(),
        }
    }
}

/// Rises from the last of `rows` by so many halves of a row.
fn bar(
    screen: &mut Screen,
    rows: Range<usize>,
    columns: Range<usize>,
    halves: usize,
    style: Style,
) {
    screen.fill(rows.end - 1, columns.clone(), Style::Frame, '_');
    for (row, below) in rows.rev().zip((0..halves).step_by(2)) {
        screen.fill(row, columns.clone(), style, if halves - below == 1 { '▄' } else { '█' });
    }
}
