//! The band's instruments: each one's sample, its level in the mix, and how its notes are shaped.

use super::protracker::Effect::{self, Decay, Fade, Hold, Swell, Vibrato};
use super::{drums, tones};
use crate::demo::wave::Wave;

/// In semitones above the root.
const MINOR_SEVENTH: &[i32] = &[0, 3, 7, 10];
const MAJOR_SEVENTH: &[i32] = &[0, 4, 7, 11];
const SEVENTH: &[i32] = &[0, 4, 7, 10];
const OPEN_MINOR: &[i32] = &[0, 7, 12, 15];
const OPEN_MAJOR: &[i32] = &[0, 7, 12, 16];

pub struct Sample {
    pub wave: Wave,
    /// The frames at its end that repeat.
    pub looped: usize,
    /// The frames in a cycle of its lowest note, or 0 for a drum.
    pub cycle: usize,
}

/// Levels are shaped by effects, not in the sample, since a quiet sample of 8 bits hisses.
pub struct Instrument {
    /// That of a chord ends with the chord's kind.
    pub name: &'static str,
    pub sample: Sample,
    /// Of 64.
    pub volume: u8,
    /// For each row of a note. The last goes on.
    pub shape: &'static [Effect],
    /// For a note's last row, and the rest after it.
    pub release: Effect,
}

pub fn all() -> Vec<Instrument> {
    const SUNG: &[Effect] = &[Hold, Hold, Vibrato(7, 1)];
    const STRUCK: &[Effect] = &[Hold, Decay(3), Decay(2), Decay(2), Decay(1)];
    const BOWED: &[Effect] = &[Swell(1), Hold];

    let new =
        |name, sample, volume, shape, release| Instrument { name, sample, volume, shape, release };
    let keys = |name, chord| new(name, tones::electric_piano(chord), 36, STRUCK, Fade(3));
    let strings = |name, chord| new(name, tones::strings(chord), 16, BOWED, Fade(1));
    vec![
        new("kick", drums::kick(), 60, &[Hold], Hold),
        new("snare", drums::snare(), 64, &[Hold], Hold),
        new("hi-hat", drums::hi_hat(), 38, &[Hold], Hold),
        new("cymbal", drums::cymbal(), 28, &[Hold, Fade(1)], Fade(2)),
        new("bass", tones::bass(), 56, STRUCK, Fade(5)),
        keys("keys m7", MINOR_SEVENTH),
        keys("keys maj7", MAJOR_SEVENTH),
        keys("keys 7", SEVENTH),
        new("flute", tones::flute(), 30, SUNG, Fade(2)),
        new("brass", tones::brass(), 44, SUNG, Fade(4)),
        strings("strings m", OPEN_MINOR),
        strings("strings", OPEN_MAJOR),
        new("guitar", tones::guitar(), 30, STRUCK, Fade(2)),
    ]
}
