//! Writes small modules from patterns in a tracker's notation.
//!
//! Rows are parted by `;` and channels by `|`. A cell has any of a note (`C-2`, `F#3`, or `^^^` to
//! cut), an instrument (`1`), an S3M's volume (`v32`) and an effect (`A0F`).

use std::f64::consts::TAU;

pub struct Instrument {
    /// Full scale is 1.
    pub frames: Vec<f64>,
    /// Runs to the end.
    pub loop_start: Option<usize>,
    pub volume: u8,
    /// In eighths of a semitone.
    pub finetune: i8,
}

impl Instrument {
    /// A sine of 16 frames, which is 520 Hz at middle C.
    pub fn sine(frames: usize, level: impl Fn(f64) -> f64) -> Self {
        let frame = |n| 0.9 * level(n as f64 / frames as f64) * (TAU * n as f64 / 16.0).sin();
        let frames = (0..frames).map(frame).collect();
        Self { frames, loop_start: Some(0), volume: 64, finetune: 0 }
    }
}

pub struct Song {
    pub channels: usize,
    pub orders: Vec<u8>,
    pub patterns: Vec<String>,
    pub instruments: Vec<Instrument>,
}

#[derive(Default)]
struct Cell {
    /// Semitones from octave 0, or 255 to cut.
    note: Option<u8>,
    instrument: u8,
    volume: Option<u8>,
    effect: Option<(char, u8)>,
}

fn cell(text: &str) -> Cell {
    let mut cell = Cell::default();
    for word in text.split_whitespace() {
        match *word.as_bytes() {
            [b'^', ..] => cell.note = Some(255),
            [letter, sharp @ (b'-' | b'#'), octave] => {
                let semitone = "C D EF G A B".find(char::from(letter)).unwrap() as u8;
                cell.note = Some(12 * (octave - b'0') + semitone + u8::from(sharp == b'#'));
            }
            [digit] => cell.instrument = digit - b'0',
            [b'v', ..] => cell.volume = Some(word[1..].parse().unwrap()),
            _ => {
                let parameter = u8::from_str_radix(&word[1..], 16).unwrap();
                cell.effect = Some((word.chars().next().unwrap(), parameter));
            }
        }
    }
    cell
}

impl Song {
    /// Patterns are parted by `/`. The instruments are a steady tone, one that fades and stops, a
    /// quiet finetuned one, and one that swells into a loop.
    pub fn new(channels: usize, patterns: &str) -> Self {
        let patterns: Vec<_> = patterns.split('/').map(String::from).collect();
        let instruments = vec![
            Instrument::sine(64, |_| 1.0),
            Instrument { loop_start: None, ..Instrument::sine(4096, |at| 1.0 - at) },
            Instrument { volume: 40, finetune: 5, ..Instrument::sine(64, |_| 1.0) },
            Instrument { loop_start: Some(2048), ..Instrument::sine(3072, |at| at.min(0.6)) },
        ];
        Self { channels, orders: (0..patterns.len() as u8).collect(), patterns, instruments }
    }

    /// A pattern of fewer than 64 rows ends in a break, in the last channel.
    fn cells(&self, pattern: &str, pattern_break: char) -> Vec<Cell> {
        let rows: Vec<_> = pattern.split(';').collect();
        let mut cells = Vec::new();
        for row in 0..64 {
            let mut texts = rows.get(row).unwrap_or(&"").split('|');
            cells.extend((0..self.channels).map(|_| cell(texts.next().unwrap_or(""))));
            if row + 1 == rows.len() && row < 63 {
                cells.last_mut().unwrap().effect.get_or_insert((pattern_break, 0));
            }
        }
        cells
    }

    pub fn to_mod(&self) -> Vec<u8> {
        self.to_mod_signed(&match self.channels {
            4 => "M.K.".into(),
            channels @ ..10 => format!("{channels}CHN"),
            channels => format!("{channels}CH"),
        })
    }

    /// With no signature, it has 15 instruments.
    pub fn to_mod_signed(&self, signature: &str) -> Vec<u8> {
        let mut file = b"A test  ".to_vec();
        file.resize(20, 0);
        let words = |frames: usize| (frames as u16 / 2).to_be_bytes();
        for index in 0..if signature.is_empty() { 15 } else { 31 } {
            file.extend([0; 22]);
            let Some(it) = self.instruments.get(index) else {
                file.extend([0, 0, 0, 0, 0, 0, 0, 1]);
                continue;
            };
            let start = it.loop_start.unwrap_or(0);
            file.extend(words(it.frames.len()));
            file.extend([it.finetune as u8 & 15, it.volume]);
            file.extend(words(if signature.is_empty() { 2 * start } else { start }));
            file.extend(words(it.loop_start.map_or(2, |start| it.frames.len() - start)));
        }
        file.extend([self.orders.len() as u8, if signature.is_empty() { 0x78 } else { 0 }]);
        file.extend((0..128).map(|order| self.orders.get(order).unwrap_or(&0)));
        file.extend(signature.bytes());
        for cell in self.patterns.iter().flat_map(|pattern| self.cells(pattern, 'D')) {
            let period = cell.note.map_or(0.0, |note| 1712.0 * (-f64::from(note) / 12.0).exp2());
            let (effect, parameter) = cell.effect.unwrap_or(('0', 0));
            file.extend((period.round() as u16).to_be_bytes());
            file.extend([cell.instrument << 4 | effect.to_digit(16).unwrap() as u8, parameter]);
        }
        let frames = self.instruments.iter().flat_map(|it| &it.frames);
        file.extend(frames.map(|frame| (frame * 127.0).round() as i8 as u8));
        file
    }

    /// As Scream Tracker 3.20 writes it, with channels left and right in turn.
    pub fn to_s3m(&self, is_16_bit: bool) -> Vec<u8> {
        let mut file = b"A test".to_vec();
        file.resize(28, 0);
        file.extend([0x1A, 16, 0, 0]);
        for word in [self.orders.len(), self.instruments.len(), self.patterns.len(), 0, 0x1320, 2] {
            file.extend((word as u16).to_le_bytes());
        }
        file.extend(b"SCRM\x40\x06\x7D\xB0\x10");
        file.resize(64, 0);
        let setting =
            |n: u8| if usize::from(n) < self.channels { n / 2 % 8 + n % 2 * 8 } else { 255 };
        file.extend((0..32).map(setting));
        file.extend(&self.orders);
        let mut pointer = file.len();
        file.resize(pointer + 2 * (self.instruments.len() + self.patterns.len()), 0);
        let append = |file: &mut Vec<u8>, pointer: usize, bytes: &[u8]| {
            let paragraph = file.len().div_ceil(16);
            file.resize(16 * paragraph, 0);
            file[pointer..][..2].copy_from_slice(&(paragraph as u16).to_le_bytes());
            file.extend(bytes);
            16 * paragraph
        };

        let mut headers = Vec::new();
        for it in &self.instruments {
            let mut header = vec![1];
            header.resize(16, 0);
            for long in [it.frames.len(), it.loop_start.unwrap_or(0), it.frames.len()] {
                header.extend((long as u32).to_le_bytes());
            }
            let flags = u8::from(it.loop_start.is_some()) | u8::from(is_16_bit) << 2;
            header.extend([it.volume, 0, 0, flags]);
            header.extend(((8363.0 * (f64::from(it.finetune) / 96.0).exp2()) as u32).to_le_bytes());
            header.extend([0, 0, 0, 0, 1]);
            header.resize(76, 0);
            header.extend(b"SCRS");
            headers.push(append(&mut file, pointer, &header));
            pointer += 2;
        }
        for pattern in &self.patterns {
            append(&mut file, pointer, &self.pack(pattern));
            pointer += 2;
        }
        for (it, header) in self.instruments.iter().zip(headers) {
            let words = it.frames.iter().map(|frame| (frame * 32_767.0 + 32_768.0) as u16);
            let bytes =
                words.flat_map(|w| w.to_le_bytes().into_iter().skip(usize::from(!is_16_bit)));
            append(&mut file, header + 14, &bytes.collect::<Vec<_>>());
        }
        file
    }

    fn pack(&self, pattern: &str) -> Vec<u8> {
        let mut packed = vec![0, 0];
        for row in self.cells(pattern, 'C').chunks(self.channels) {
            for (channel, cell) in row.iter().enumerate() {
                let contents = packed.len();
                packed.push(channel as u8);
                if cell.note.is_some() || cell.instrument != 0 {
                    let key = |note| if note == 255 { 254 } else { note / 12 * 16 + note % 12 };
                    packed[contents] |= 0x20;
                    packed.extend([cell.note.map_or(255, key), cell.instrument]);
                }
                if let Some(volume) = cell.volume {
                    packed[contents] |= 0x40;
                    packed.push(volume);
                }
                if let Some((letter, parameter)) = cell.effect {
                    packed[contents] |= 0x80;
                    packed.extend([letter as u8 - b'@', parameter]);
                }
                if packed.len() == contents + 1 {
                    packed.pop();
                }
            }
            packed.push(0);
        }
        let length = (packed.len() as u16).to_le_bytes();
        packed[..2].copy_from_slice(&length);
        packed
    }
}
