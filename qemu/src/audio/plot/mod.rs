//! A picture of audio: each channel's wave, a spectrogram below them, and last any floor plan.
//!
//! The maths comes from `libm`, not the system's library, so that every host draws the same pixels.

mod canvas;
mod floor;
mod spectrum;

use std::ops::Range;

use anyhow::Result;
use libm::{logf, powf};
use sb16::Channels;

use crate::audio::Audio;
use crate::audio::wav::Header;
use canvas::{Canvas, Colour, LETTER_WIDTH};
pub use floor::FloorPlan;
use spectrum::{Analyser, REACH_FRAMES};

const WIDTH: usize = 1280;
const HEIGHT: usize = 800;
const COLUMNS: Range<usize> = 72..1172;
const KEY_COLUMNS: Range<usize> = 1188..1204;
const TITLE_ROW: usize = 22;
const WAVE_ROWS: [Range<usize>; 2] = [44..194, 214..364];
const SPECTROGRAM_ROWS: Range<usize> = 384..760;
const GAP: usize = SPECTROGRAM_ROWS.start - WAVE_ROWS[1].end;

const LOWEST_HZ: f32 = 40.0;
const QUIETEST_DB: f32 = -96.0;

const PAPER: Colour = [22, 24, 30];
const PANEL: Colour = [8, 8, 12];
const GRID: Colour = [48, 52, 62];
const INK: Colour = [190, 196, 208];
const SIDE_COLOURS: [Colour; 2] = [[86, 180, 233], [240, 160, 60]];
const CLIPPED: Colour = [255, 50, 50];

/// A picture that is drawn as its audio arrives, and holds only a column's worth of that.
pub struct Plot {
    canvas: Canvas,
    header: Header,
    /// The audio from `recent_start` on, which is the first frame that is still needed.
    recent: Audio,
    recent_start: usize,
    /// For each column so far, each channel's lowest and highest sample.
    extremes: Vec<[(i16, i16); 2]>,
}

impl Plot {
    pub fn new(title: &str, header: Header) -> Self {
        let mut plot = Self {
            canvas: Canvas::new(WIDTH, HEIGHT, PAPER),
            header,
            recent: Audio { format: header.format, samples: Vec::new() },
            recent_start: 0,
            extremes: Vec::new(),
        };
        plot.canvas.write(COLUMNS.start, TITLE_ROW, &format!("{title}: {header}"), INK);
        plot.canvas.fill(COLUMNS, WAVE_ROWS[0].start..SPECTROGRAM_ROWS.end, PANEL);
        plot.time_axis();
        plot
    }

    /// Takes the next of the card's bytes, and draws the columns that they complete.
    pub fn add(&mut self, pcm: &[u8]) {
        self.recent.extend_from_pcm(pcm);
        while let Some(frames) = self.next_column() {
            let start = self.recent_start;
            let needed = (frames.end + REACH_FRAMES).min(self.header.frames as usize);
            if start + self.recent.frames() < needed {
                return;
            }
            self.column(frames.start - start..frames.end - start);
            self.recent_start = (frames.end - 1).saturating_sub(REACH_FRAMES);
            let spent = (self.recent_start - start) * self.header.format.channels.count();
            self.recent.samples.drain(..spent);
        }
    }

    /// The bytes of a PNG.
    pub fn finish(mut self, plan: &FloorPlan) -> Result<Vec<u8>> {
        match self.header.format.channels {
            Channels::Mono => self.waves(&[("Mono", WAVE_ROWS[0].start..WAVE_ROWS[1].end)]),
            Channels::Stereo => {
                self.waves(&[("Left", WAVE_ROWS[0].clone()), ("Right", WAVE_ROWS[1].clone())])
            }
        }
        self.frequency_axis();
        self.colour_key();
        if !plan.is_empty() {
            self.canvas.add_rows(floor::HEIGHT, PAPER);
            plan.draw(&mut self.canvas, HEIGHT);
        }
        self.canvas.to_png()
    }

    /// The frames that the next column shows, if there is one: at least one frame.
    fn next_column(&self) -> Option<Range<usize>> {
        let (column, frames) = (self.extremes.len(), self.header.frames);
        let frame_at = |column: usize| (column as u64 * frames / COLUMNS.len() as u64) as usize;
        let shown = frame_at(column)..frame_at(column + 1).max(frame_at(column) + 1);
        (column < COLUMNS.len() && frames > 0).then_some(shown)
    }

    /// Draws the spectrum of these frames of `recent`. Their wave must wait for its scale.
    fn column(&mut self, frames: Range<usize>) {
        let x = COLUMNS.start + self.extremes.len();
        let channels = self.header.format.channels.count();
        let mut extremes = [(i16::MAX, i16::MIN); 2];
        // One frame more joins each column to the next.
        let end = (frames.end + 1).min(self.recent.frames());
        for frame in self.recent.samples[frames.start * channels..end * channels].chunks(channels) {
            for (&sample, (low, high)) in frame.iter().zip(&mut extremes) {
                (*low, *high) = (sample.min(*low), sample.max(*high));
            }
        }
        self.extremes.push(extremes);

        let (span, height) = (self.frequency_span(), SPECTROGRAM_ROWS.len() as f32);
        let hz_at = |row| LOWEST_HZ * powf(span, (SPECTROGRAM_ROWS.end - row) as f32 / height);
        let spectrum = Analyser::new(&self.recent).peak(frames);
        for row in SPECTROGRAM_ROWS {
            let colour = heat(spectrum.decibels(hz_at(row + 1)..hz_at(row)));
            self.canvas.fill(x..x + 1, row..row + 1, colour);
        }
    }

    /// The highest frequency over the lowest.
    fn frequency_span(&self) -> f32 {
        self.header.format.rate_hz as f32 / 2.0 / LOWEST_HZ
    }

    fn label(&mut self, row: usize, text: &str) {
        self.canvas.write(COLUMNS.start - LETTER_WIDTH * (text.len() + 1), row, text, INK);
        self.canvas.fill(COLUMNS.start - 4..COLUMNS.start, row..row + 1, INK);
    }

    fn time_axis(&mut self) {
        const MOST_TICKS: f64 = 14.0;
        let total_us = (self.header.seconds() * 1e6).max(1.0);
        let Some(step_us) = round_numbers().find(|step| step * MOST_TICKS >= total_us) else {
            return;
        };
        for tick in 0..=(total_us / step_us) as u32 {
            let us = f64::from(tick) * step_us;
            let x = COLUMNS.start + (us / total_us * (COLUMNS.len() - 1) as f64) as usize;
            let (text, bottom) = (format!("{} s", us / 1e6), SPECTROGRAM_ROWS.end);
            self.canvas.fill(x..x + 1, WAVE_ROWS[0].start..bottom, GRID);
            self.canvas.fill(x..x + 1, bottom..bottom + 5, INK);
            self.canvas.write(x - text.len() * LETTER_WIDTH / 2, bottom + 18, &text, INK);
        }
    }

    /// All channels share one scale: the least power of two that holds their peak.
    fn waves(&mut self, lanes: &[(&str, Range<usize>)]) {
        const FULL_SCALE: f32 = 32_768.0;
        let extremes = self.extremes.iter().flat_map(|column| &column[..lanes.len()]);
        let sizes = extremes.map(|(low, high)| low.unsigned_abs().max(high.unsigned_abs()));
        let peak = sizes.max().unwrap_or(0);
        let scale = f32::from(peak.max(4096).next_power_of_two());
        for (channel, (name, rows)) in lanes.iter().enumerate() {
            let height = (rows.len() - 1) as f32;
            let row_of = |level: f32| rows.start + ((1.0 - level / scale) / 2.0 * height) as usize;
            self.canvas.fill(COLUMNS, rows.end..rows.end + GAP, PAPER);
            for level in [scale, 0.0, -scale] {
                self.label(row_of(level), &format!("{}", level / FULL_SCALE));
            }
            for (x, column) in COLUMNS.zip(&self.extremes) {
                let (low, high) = column[channel];
                let is_clipped = low == i16::MIN || high == i16::MAX;
                let colour = if is_clipped { CLIPPED } else { SIDE_COLOURS[channel] };
                self.canvas.fill(x..x + 1, row_of(high.into())..row_of(low.into()) + 1, colour);
            }
            self.canvas.write(KEY_COLUMNS.start, row_of(0.0), name, SIDE_COLOURS[channel]);
        }
    }

    fn frequency_axis(&mut self) {
        let span = self.frequency_span();
        let (bottom, height) = (SPECTROGRAM_ROWS.end, SPECTROGRAM_ROWS.len() as f32);
        let ticks = round_numbers().map(|hz| hz as f32).skip_while(|&hz| hz < LOWEST_HZ);
        for hz in ticks.take_while(|&hz| hz < LOWEST_HZ * span) {
            let text = if hz < 1e3 { format!("{hz} Hz") } else { format!("{} kHz", hz / 1e3) };
            self.label(bottom - (logf(hz / LOWEST_HZ) / logf(span) * height) as usize, &text);
        }
    }

    fn colour_key(&mut self) {
        let (top, height) = (SPECTROGRAM_ROWS.start, SPECTROGRAM_ROWS.len());
        let decibels = |row: usize| QUIETEST_DB * (row - top) as f32 / height as f32;
        for row in SPECTROGRAM_ROWS {
            self.canvas.fill(KEY_COLUMNS, row..row + 1, heat(decibels(row)));
        }
        for row in (top..=top + height).step_by(height / 4) {
            let text = format!("{} dB", decibels(row) as i32);
            self.canvas.write(KEY_COLUMNS.end + LETTER_WIDTH, row, &text, INK);
        }
    }
}

/// 1, 2, 5, 10, 20 and so on.
fn round_numbers() -> impl Iterator<Item = f64> {
    (0..12).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(power)))
}

fn heat(decibels: f32) -> Colour {
    colorous::INFERNO
        .eval_continuous((1.0 - decibels / QUIETEST_DB).clamp(0.0, 1.0).into())
        .as_array()
}
