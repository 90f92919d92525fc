//! Reads the score, whose first lines explain it.

use anyhow::{Context, Result, bail, ensure};
use libm::log2;

use super::instruments::Instrument;
use super::protracker::{CHANNELS, Note, PATTERN_ROWS, PERIODS};

/// By channel. The sides are left, right, right, left, and again, so each pair is a stereo group.
const PARTS: [&str; CHANNELS] =
    ["drums", "hats", "bass", "keys", "tune", "second", "strings", "guitar"];
const TUNE: usize = 4;
const SECOND: usize = 5;

const BAR_ROWS: usize = 16;
const ECHO_ROWS: usize = 3;

const SOFT_PERCENT: u16 = 65;
const SECOND_PERCENT: u16 = 75;
const ECHO_PERCENT: u16 = 45;

/// A sign, its drum, its period, and the percentage for a small letter. 160 is the drums' own rate.
const STROKES: [(char, &str, u16, u16); 5] = [
    ('K', "kick", 160, 70),
    ('S', "snare", 160, 35),
    ('X', "hi-hat", 127, 55),
    ('O', "cymbal", 127, 55),
    ('C', "cymbal", 180, 55),
];

/// Each channel's notes, in order. A section is a pattern.
pub fn read(score: &str, instruments: &[Instrument]) -> Result<[Vec<Note>; CHANNELS]> {
    let mut parts: [Vec<Note>; CHANNELS] = Default::default();
    let sections = sections(score)?;
    for (index, (section, lines)) in sections.iter().enumerate() {
        let rows = index * PATTERN_ROWS..(index + 1) * PATTERN_ROWS;
        for (channel, (part, line)) in PARTS.into_iter().zip(lines).enumerate() {
            if *line == "echo" {
                let echo = |note: &Note| Note {
                    row: note.row + ECHO_ROWS,
                    percent: ECHO_PERCENT,
                    ..*note
                };
                let echoes = parts[TUNE].iter().map(echo).filter(|note| rows.contains(&note.row));
                let echoes: Vec<_> = echoes.collect();
                parts[channel].extend(echoes);
                continue;
            }
            let percent = if channel == SECOND { SECOND_PERCENT } else { 100 };
            let notes = &mut parts[channel];
            let mut player = Player { instruments, playing: part, percent, rows: 0, notes };
            for (row, bar) in rows.clone().step_by(BAR_ROWS).zip(line.split('|').cycle()) {
                let played = match part {
                    "drums" | "hats" => player.beat(row, bar),
                    _ => player.play(row, bar),
                };
                played.with_context(|| format!("the {part} of the {section}, in \"{bar}\""))?;
            }
        }
    }
    Ok(parts)
}

/// Each one's name, and its line for each channel.
fn sections(score: &str) -> Result<Vec<(&str, [&str; CHANNELS])>> {
    let mut sections: Vec<(&str, [&str; CHANNELS])> = Vec::new();
    let lines = score.lines().filter(|line| !line.starts_with('#'));
    for (word, rest) in lines.filter_map(|line| line.split_once(' ')) {
        if word != "section" {
            let channel = PARTS.iter().position(|&part| part == word).context("no such part")?;
            sections.last_mut().context("a part outside any section")?.1[channel] = rest.trim();
        } else if let Some((name, model)) = rest.split_once(" like ") {
            let model = sections.iter().find(|it| it.0 == model).context("no such section")?;
            sections.push((name, model.1));
        } else {
            sections.push((rest, [""; CHANNELS]));
        }
    }
    Ok(sections)
}

/// Turns one line's bars into notes.
struct Player<'a> {
    instruments: &'a [Instrument],
    /// The instrument's name, less any kind of chord.
    playing: &'a str,
    percent: u16,
    /// The last length that was given.
    rows: usize,
    notes: &'a mut Vec<Note>,
}

impl<'a> Player<'a> {
    fn find(&self, name: &str) -> Result<usize> {
        let index = self.instruments.iter().position(|instrument| instrument.name == name);
        index.with_context(|| format!("there is no {name}"))
    }

    fn beat(&mut self, start: usize, bar: &str) -> Result<()> {
        let signs = bar.replace(' ', "");
        ensure!(signs.len() == BAR_ROWS, "the bar has {} semiquavers", signs.len());
        for (row, sign) in (start..).zip(signs.chars()).filter(|&(_, sign)| sign != '.') {
            let stroke = STROKES.into_iter().find(|it| it.0.eq_ignore_ascii_case(&sign));
            let (_, drum, period, soft) = stroke.context("no such drum")?;
            let percent = if sign.is_uppercase() { 100 } else { soft };
            let instrument = self.find(drum)?;
            self.notes.push(Note { row, rows: BAR_ROWS, instrument, period, percent });
        }
        Ok(())
    }

    fn play(&mut self, start: usize, bar: &'a str) -> Result<()> {
        let (once, is_repeated) = bar.split_once('%').map_or((bar, false), |it| (it.0, true));
        let mut rows = self.play_words(start, once)?;
        while is_repeated && (1..BAR_ROWS).contains(&rows) {
            rows += self.play_words(start + rows, once)?;
        }
        ensure!(rows == BAR_ROWS, "the bar has {rows} semiquavers");
        Ok(())
    }

    /// Returns the rows that they take.
    fn play_words(&mut self, start: usize, words: &'a str) -> Result<usize> {
        let mut row = start;
        for mut word in words.split_whitespace() {
            if self.find(word).is_ok() {
                self.playing = word;
                continue;
            }
            if let Some((name, rows)) = word.split_once(':') {
                (word, self.rows) = (name, rows.parse()?);
            }
            if word != "r" {
                let (instrument, period) = self.pitch(word.trim_matches(['(', ')']))?;
                let percent = if word.starts_with('(') { SOFT_PERCENT } else { self.percent };
                self.notes.push(Note { row, rows: self.rows, instrument, period, percent });
            }
            row += self.rows;
        }
        Ok(row - start)
    }

    /// The instrument and period for a note, or for a chord, whose root is from F3 to E4.
    fn pitch(&self, name: &str) -> Result<(usize, u16)> {
        let (letter, rest) = name.split_at_checked(1).context("a note with no name")?;
        let Some(natural) = "c d ef g a b".find(&letter.to_lowercase()) else {
            bail!("{name} is no note");
        };
        let (class, rest) = match rest.split_at_checked(1) {
            Some(("#", rest)) => (natural as i32 + 1, rest),
            Some(("b", rest)) => (natural as i32 - 1, rest),
            _ => (natural as i32, rest),
        };
        let (instrument, octave) = if letter == letter.to_lowercase() {
            (self.find(self.playing)?, rest.parse()?)
        } else {
            (self.find(format!("{} {rest}", self.playing).trim())?, if class < 5 { 4 } else { 3 })
        };
        // At the lowest period, a cycle of 32 frames is C3.
        let shift = 12.0 * log2(self.instruments[instrument].sample.cycle as f64 / 32.0);
        let index = usize::try_from(12 * (octave - 3) + class + shift.round() as i32);
        let period = index.ok().and_then(|index| PERIODS.get(index));
        Ok((instrument, *period.with_context(|| format!("{name} is out of range"))?))
    }
}
