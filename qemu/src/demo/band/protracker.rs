//! Writes notes and samples as an eight-channel ProTracker module, at its default speed and pans.

use super::instruments::Instrument;

pub const CHANNELS: usize = 8;
pub const PATTERN_ROWS: usize = 64;
const SAMPLES: usize = 31;
const ORDERS: usize = 128;

/// The Amiga's periods for the three octaves that every player has.
#[rustfmt::skip]
pub const PERIODS: [u16; 36] = [
    856, 808, 762, 720, 678, 640, 604, 570, 538, 508, 480, 453,
    428, 404, 381, 360, 339, 320, 302, 285, 269, 254, 240, 226,
    214, 202, 190, 180, 170, 160, 151, 143, 135, 127, 120, 113,
];

#[derive(Clone, Copy)]
pub enum Effect {
    Hold,
    /// Speed and depth.
    Vibrato(u8, u8),
    /// The volume rises, or falls, by this much at each of a row's five later ticks.
    Swell(u8),
    Fade(u8),
    /// It falls by this much once.
    Decay(u8),
    Volume(u8),
}

impl Effect {
    fn bytes(self) -> [u8; 2] {
        match self {
            Self::Hold => [0, 0],
            Self::Vibrato(speed, depth) => [0x4, speed << 4 | depth],
            Self::Swell(step) => [0xA, step << 4],
            Self::Fade(step) => [0xA, step],
            Self::Decay(step) => [0xE, 0xB0 | step],
            Self::Volume(volume) => [0xC, volume],
        }
    }
}

#[derive(Clone, Copy)]
pub struct Note {
    pub row: usize,
    pub rows: usize,
    /// Its index among the instruments.
    pub instrument: usize,
    pub period: u16,
    /// Of the instrument's volume.
    pub percent: u16,
}

/// Each part's notes are in order. The last of them all ends in the last pattern.
pub fn write(title: &str, instruments: &[Instrument], parts: &[Vec<Note>; CHANNELS]) -> Vec<u8> {
    let last_row = parts.iter().flatten().map(|note| note.row).max().unwrap_or(0);
    let patterns = last_row / PATTERN_ROWS + 1;
    let samples: Vec<_> = instruments.iter().map(sample_bytes).collect();
    let words = |bytes: usize| (bytes as u16 / 2).to_be_bytes();

    let mut file = format!("{title:\0<20}").into_bytes();
    for (instrument, sample) in instruments.iter().zip(&samples) {
        let looped = instrument.sample.looped;
        file.extend(format!("{:\0<22}", instrument.name).bytes());
        file.extend(words(sample.len()));
        file.extend([0, instrument.volume]);
        // A loop of one word means none.
        file.extend(words(if looped == 0 { 0 } else { sample.len() - looped }));
        file.extend(words(looped.max(2)));
    }
    for _ in instruments.len()..SAMPLES {
        file.extend([0; 29].into_iter().chain([1]));
    }
    file.extend([patterns as u8, 0]);
    file.extend((0..ORDERS).map(|order| if order < patterns { order as u8 } else { 0 }));
    file.extend(b"8CHN");

    let columns = parts.each_ref().map(|notes| cells(notes, instruments, patterns * PATTERN_ROWS));
    for row in 0..patterns * PATTERN_ROWS {
        file.extend(columns.iter().flat_map(|column| column[row]));
    }
    file.extend(samples.concat());
    file
}

/// Whole words, of which the first is silent, as ProTracker needs.
fn sample_bytes(instrument: &Instrument) -> Vec<u8> {
    let wave = instrument.sample.wave.clone().with_peak(127.0).0;
    let silence = std::iter::repeat_n(0, 2 + wave.len() % 2);
    silence.chain(wave.iter().map(|level| level.round() as i8 as u8)).collect()
}

fn cells(notes: &[Note], instruments: &[Instrument], rows: usize) -> Vec<[u8; 4]> {
    let mut cells = vec![[0; 4]; rows];
    let next_rows = notes.iter().skip(1).map(|next| next.row).chain([rows]);
    for (note, next_row) in notes.iter().zip(next_rows) {
        let Instrument { volume, shape, release, .. } = instruments[note.instrument];
        for (age, cell) in cells[note.row..next_row].iter_mut().enumerate() {
            let effect = match age {
                0 if note.percent != 100 => {
                    Effect::Volume((u16::from(volume) * note.percent / 100) as u8)
                }
                1.. if age + 1 >= note.rows => release,
                _ => shape[age.min(shape.len() - 1)],
            };
            [cell[2], cell[3]] = effect.bytes();
        }
        let (cell, number) = (&mut cells[note.row], note.instrument as u8 + 1);
        [cell[0], cell[1]] = note.period.to_be_bytes();
        cell[0] |= number & 0xF0;
        cell[2] |= number << 4;
    }
    cells
}
