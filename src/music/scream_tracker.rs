//! The S3M format, of Scream Tracker 3.

use super::cell::{Cell, Effect};
use super::module::Quirks;
use super::period::HIGHEST_NOTE;
use super::sample::{Encoding, Sample};
use super::{FULL_VOLUME, MAX_CHANNELS, Module, ModuleError};

const HEADER_BYTES: usize = 96;
/// Entries in the list of orders that are no patterns.
pub(super) const SKIP: u8 = 254;
pub(super) const END: u8 = 255;
/// An instrument's first byte. Higher ones are AdLib's.
const SAMPLED: u8 = 1;

/// No effect, and then `A` to `X`.
#[rustfmt::skip]
const EFFECTS: [Effect; 25] = {
    use Effect::*;
    [
        None, Speed, Jump, Break, VolumeSlide, SlideDown, SlideUp, Portamento, Vibrato, Tremor,
        Arpeggio, VibratoAndVolume, PortamentoAndVolume, None, None, Offset, None, Retrigger,
        Tremolo, Special, Tempo, FineVibrato, GlobalVolume, None, Pan,
    ]
};

/// The effects `S0x` to `SFx`.
#[rustfmt::skip]
pub(super) const SPECIAL: [Effect; 16] = {
    use Effect::*;
    [
        None, Glissando, Finetune, VibratoWave, TremoloWave, None, TickDelay, None, CoarsePan,
        None, None, Loop, NoteCut, NoteDelay, RowDelay, None,
    ]
};

pub(super) fn is_signed(bytes: &[u8]) -> bool {
    bytes.first_chunk::<48>().is_some_and(|start| start[29] == 16 && start.ends_with(b"SCRM"))
}

/// What lies past the file's end reads as 0.
#[inline(never)]
fn word(bytes: &[u8], at: usize) -> usize {
    bytes.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |&b| u16::from_le_bytes(b).into())
}

#[inline(never)]
pub(super) fn read_header(module: &mut Module) -> Result<(), ModuleError> {
    let bytes = module.bytes;
    let (header, rest) = bytes.split_first_chunk::<HEADER_BYTES>().ok_or(ModuleError::NoSong)?;
    let (orders, instruments, patterns) = (word(bytes, 32), word(bytes, 34), word(bytes, 36));
    let (flags, version) = (header[38], word(bytes, 40));
    module.orders = rest.get(..orders.min(256)).ok_or(ModuleError::NoSong)?;
    while let [before @ .., END] = module.orders {
        module.orders = before;
    }
    module.instruments = instruments.min(255) as u8;
    module.patterns = patterns.min(256) as u16;
    module.instruments_at = HEADER_BYTES + orders;
    module.patterns_at = module.instruments_at + 2 * instruments;
    let pans_at = module.patterns_at + 2 * patterns;
    let has_pans = header[53] == 252;

    // Other trackers sign as version 3.20, but leave these two fields empty.
    let is_imitation = version == 0x1320 && word(bytes, 62) == 0 && header[52] == 0;
    let is_original = version >> 12 == 1 && !is_imitation;
    module.quirks = Quirks::S3M | Quirks::PAN_7_BITS;
    module.quirks.set(Quirks::LONGEST_PERIOD, is_original);
    // Orpheus, Impulse Tracker and Schism Tracker go their own ways. OpenMPT follows the original.
    module.quirks.set(Quirks::SCREAM_TRACKER, !(2..=4).contains(&(version >> 12)) && !is_imitation);
    module.quirks.set(Quirks::DEEP_VIBRATO, flags & 1 != 0);
    module.quirks.set(Quirks::AMIGA_LIMITS, flags & 16 != 0);
    module.quirks.set(Quirks::FAST_SLIDES, flags & 64 != 0 || version == 0x1300);
    module.quirks.set(Quirks::UNSIGNED_SAMPLES, header[42] != 1);
    if header[48] != 0 || version >= 0x1320 {
        module.global_volume = header[48].min(FULL_VOLUME);
    }
    if !matches!(header[49], 0 | 255) {
        module.speed = header[49];
    }
    if header[50] > 32 {
        module.tempo = header[50];
    }

    let is_stereo = header[51] & 0x80 != 0;
    module.width_q5 = if is_stereo || has_pans { 19 } else { 0 };
    module.channels = 1;
    module.enabled = 0;
    for (channel, (pan, &setting)) in module.pans.iter_mut().zip(&header[64..]).enumerate() {
        if setting != 255 {
            module.channels = channel as u8 + 1;
        }
        module.enabled |= u32::from(setting & 0x80 == 0) << channel;
        *pan = match bytes.get(pans_at + channel) {
            Some(given) if has_pans && given & 0x20 != 0 => (given & 15) * 17,
            _ if !is_stereo => 128,
            _ if setting & 8 == 0 => 0x33,
            _ => 0xCC,
        };
    }

    let is_for_ultrasound = check_instruments(module)? && is_original;
    let amplification_q7 = match header[51] & 0x7F {
        // The Gravis Ultrasound's driver has no master volume.
        master if master == 0 || is_for_ultrasound => 48,
        master => u32::from(master.max(16)),
    };
    module.amplification_q7 =
        if is_stereo { amplification_q7 } else { (amplification_q7 * 8 + 5) / 11 } as u8;

    module.is_cut_off |= pans_at > bytes.len();
    for pattern in 0..usize::from(module.patterns) {
        let at = 16 * word(bytes, module.patterns_at + 2 * pattern);
        module.is_cut_off |= at != 0 && at + word(bytes, at).max(2) > bytes.len();
    }
    Ok(())
}

/// Refuses instruments that cannot be played. Returns whether they lay in an Ultrasound's memory.
fn check_instruments(module: &mut Module) -> Result<bool, ModuleError> {
    let (mut has_samples, mut has_adlib, mut addresses) = (false, false, 0);
    for index in 0..module.instruments.into() {
        match instrument(module, index) {
            Some(header) if header[0] == SAMPLED && header[16..20] != [0; 4] => {
                if header[30] == 4 {
                    return Err(ModuleError::Unsupported("packed S3M"));
                }
                has_samples = true;
                addresses |= word(header, 40);
            }
            Some(header) => has_adlib |= header[0] > SAMPLED,
            None => module.is_cut_off = true,
        }
    }
    if has_adlib && !has_samples {
        return Err(ModuleError::Unsupported("AdLib S3M"));
    }
    Ok(addresses > 1)
}

fn instrument<'a>(module: &Module<'a>, index: usize) -> Option<&'a [u8; 48]> {
    module.bytes.get(16 * word(module.bytes, module.instruments_at + 2 * index)..)?.first_chunk()
}

pub(super) fn sample(module: &Module, index: usize) -> Option<Sample> {
    let header = instrument(module, index).filter(|header| header[0] == SAMPLED)?;
    let long = |at: usize| {
        u32::from_le_bytes([header[at], header[at + 1], header[at + 2], header[at + 3]])
    };
    let flags = header[31];
    // Sums of positions must not overflow.
    let frames = long(16).min(1 << 30);
    let paragraph = u32::from_le_bytes([header[14], header[15], header[13], 0]);
    Some(Sample {
        offset: if frames == 0 { 0 } else { 16 * paragraph },
        frames,
        loop_start: long(20),
        loop_end: if flags & 1 != 0 { long(24) } else { 0 },
        tuning: if long(32) == 0 { 8363 } else { long(32).clamp(1024, 65_535) as u16 },
        volume: header[28].min(FULL_VOLUME),
        encoding: match (flags & 4 != 0, module.has(Quirks::UNSIGNED_SAMPLES)) {
            (false, false) => Encoding::Signed8,
            (false, true) => Encoding::Unsigned8,
            (true, false) => Encoding::Signed16,
            (true, true) => Encoding::Unsigned16,
        },
    })
}

/// Rows are packed, so without `next` this reads all those above as well.
pub(super) fn read_row(
    module: &Module,
    pattern: usize,
    row: u8,
    next: &mut usize,
    take: &mut dyn FnMut(usize, Cell),
) -> u32 {
    let mut rows_above = 0;
    if *next == 0 {
        let at = 16 * word(module.bytes, module.patterns_at + 2 * pattern);
        if pattern >= module.patterns.into() || at == 0 {
            return 0;
        }
        (*next, rows_above) = (at + 2, row);
    }
    let mut bytes = module.bytes.get(*next..).unwrap_or_default().iter();
    let mut byte = || bytes.next().copied().unwrap_or(0);
    let mut cells = 0;
    for rows_above in (0..=rows_above).rev() {
        // A damaged row may have no end.
        for _ in 0..=MAX_CHANNELS {
            let contents = byte();
            if contents == 0 {
                break;
            }
            let cell = cell(contents, &mut byte);
            let channel = usize::from(contents & 31);
            if rows_above == 0 && module.enabled >> channel & 1 != 0 {
                take(channel, cell);
            }
            cells += 1;
        }
        cells += 1;
    }
    *next = module.bytes.len() - bytes.len();
    cells
}

fn cell(contents: u8, byte: &mut impl FnMut() -> u8) -> Cell {
    let mut cell = Cell::default();
    if contents & 0x20 != 0 {
        cell.key = match byte() {
            254 => Cell::KEY_OFF,
            0xF0.. => 0,
            note => (12 + 12 * (note >> 4) + (note & 15)).min(HIGHEST_NOTE).into(),
        };
        cell.instrument = byte();
    }
    if contents & 0x40 != 0 {
        cell.volume = byte().saturating_add(1);
    }
    if contents & 0x80 != 0 {
        cell.effect = EFFECTS.get(usize::from(byte())).copied().unwrap_or_default();
        cell.parameter = byte();
    }
    cell
}
