//! Notes and periods. A period is in quarters of the Amiga's, as in Scream Tracker.

use super::RATE_HZ;

/// Notes are semitones, and this one plays a sample at its own rate.
const MIDDLE_C: u8 = 60;
/// ProTracker's three octaves.
pub(super) const LOWEST_AMIGA_NOTE: u8 = MIDDLE_C - 12;
pub(super) const HIGHEST_AMIGA_NOTE: u8 = MIDDLE_C + 23;
pub(super) const HIGHEST_NOTE: u8 = 119;

/// Scream Tracker's slides end here.
pub(super) const LONGEST: u16 = 32_767;

const MIDDLE_C_HZ: u32 = 8363;

/// A clock over a period is a rate. These give sample frames for each frame of song time.
pub(super) const AMIGA_CLOCK_Q23: u32 = clock_q23(4 * 3_546_895);
pub(super) const SCREAM_CLOCK_Q23: u32 = clock_q23(1712 * MIDDLE_C_HZ as u64);

const fn clock_q23(hz: u64) -> u32 {
    ((hz << 23) / RATE_HZ as u64) as u32
}

/// Both trackers' lowest octave. It is not quite equal temperament.
const OCTAVE: [u16; 12] = [1712, 1616, 1524, 1440, 1356, 1280, 1208, 1140, 1076, 1016, 960, 907];

/// Amiga periods in eighths of a semitone, from a semitone below the lowest note.
const FINETUNED: [u16; 104] = {
    let (mut table, mut index, mut period) = ([0; 104], 0, 906.9004);
    while index < table.len() {
        table[index] = (period + 0.5) as u16;
        period *= 0.992_805_720_5;
        index += 1;
    }
    // ProTracker rounds these two the other way.
    (table[41], table[84]) = (674, 495);
    table
};

/// The period of a MOD's note.
#[inline(never)]
pub(super) fn amiga(note: u8, finetune: u16) -> u16 {
    let (octave, semitone) = (note.clamp(24, HIGHEST_NOTE) / 12, usize::from(note % 12));
    let eighths = usize::from(finetune & 15 ^ 8);
    if eighths != 8 {
        return (FINETUNED[semitone * 8 + eighths] << 6) >> octave;
    }
    // ProTracker rounds E, G and G sharp of its top octave up.
    let rounding = u16::from(matches!(note, 76 | 79 | 80));
    (((OCTAVE[semitone] << 3) >> octave) + rounding) << 2
}

/// The period of an S3M's note.
pub(super) fn scream(note: u8, middle_c_hz: u16) -> u16 {
    let scaled = MIDDLE_C_HZ * (u32::from(OCTAVE[usize::from(note % 12)]) << 5);
    let divisor = u32::from(middle_c_hz) << (note.min(HIGHEST_NOTE) / 12);
    (scaled / divisor.max(1)).clamp(1, LONGEST.into()) as u16
}

/// The rates for middle C that S3M's `S2x` sets.
pub(super) const FINETUNED_HZ: [u16; 16] = [
    7895, 7941, 7985, 8046, 8107, 8169, 8232, 8280, 8363, 8413, 8463, 8529, 8581, 8651, 8723, 8757,
];
