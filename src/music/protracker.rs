//! The MOD format, of Soundtracker, ProTracker and their kin.

use super::cell::{Cell, Effect};
use super::module::Quirks;
use super::sample::Sample;
use super::{FULL_VOLUME, MAX_CHANNELS, Module, ModuleError, ROWS};

const TITLE_BYTES: usize = 20;
const INSTRUMENT_BYTES: usize = 30;
const MAX_ORDERS: usize = 128;
const SIGNATURE_AT: usize = 1080;
/// The bytes that each channel adds to a pattern.
const TRACK_BYTES: usize = 4 * ROWS as usize;
const AMIGA_PERIODS: core::ops::RangeInclusive<u16> = 113..=856;

#[rustfmt::skip]
const EFFECTS: [Effect; 16] = {
    use Effect::*;
    [
        Arpeggio, SlideUp, SlideDown, Portamento, Vibrato, PortamentoAndVolume, VibratoAndVolume,
        Tremolo, Pan, Offset, VolumeSlide, Jump, Volume, Break, Special, Speed,
    ]
};

/// The effects `E0x` to `EFx`.
#[rustfmt::skip]
const EXTENDED: [Effect; 16] = {
    use Effect::*;
    [
        None, FineSlideUp, FineSlideDown, Glissando, VibratoWave, Finetune, Loop, TremoloWave,
        CoarsePan, Retrigger, FineVolumeUp, FineVolumeDown, NoteCut, NoteDelay, RowDelay, None,
    ]
};

#[derive(Clone, Copy)]
pub(super) struct Layout {
    channels: u8,
    instruments: u8,
    /// Those that the signature allows.
    quirks: Quirks,
}

impl Layout {
    /// That of a file with 31 instruments, by its signature.
    pub fn signed(bytes: &[u8]) -> Option<Self> {
        let (channels, quirks) = match *bytes.get(SIGNATURE_AT..)?.first_chunk()? {
            [b'M', b'.', b'K', b'.'] | [b'M', b'!', b'K', b'!'] => (4, Quirks::PROTRACKER),
            [b'M', b'&', b'K', b'!'] | [b'N', b'.', b'T', b'.'] => (4, Quirks::empty()),
            [b'F', b'L', b'T', b'4'] => (4, Quirks::NO_TEMPO),
            [b'F', b'L', b'T', b'8'] => (8, Quirks::NO_TEMPO | Quirks::SPLIT_PATTERNS),
            [b'O', b'K' | b'C', b'T', b'A'] => (8, Quirks::empty()),
            [digit @ b'1'..=b'9', b'C', b'H', b'N']
            | [b'T', b'D', b'Z', digit @ b'1'..=b'9']
            | [b'C', b'D', digit @ (b'6' | b'8'), b'1'] => (digit - b'0', Quirks::empty()),
            [tens @ b'1'..=b'9', ones @ b'0'..=b'9', b'C', b'H' | b'N'] => {
                ((tens - b'0') * 10 + (ones - b'0'), Quirks::empty())
            }
            _ => return None,
        };
        // Four bytes of a recording may spell a signature by chance.
        let wild = instruments(bytes, 31).iter().filter(|header| !is_sane(header)).count();
        (wild < 16 && !is_recording(bytes)).then_some(Self { channels, instruments: 31, quirks })
    }

    /// That of a file with 15 instruments. It has no signature, so all of it must make sense.
    pub fn unsigned(bytes: &[u8]) -> Option<Self> {
        let (header, rest) = bytes.split_first_chunk::<600>()?;
        let mut sample_words = 0;
        for header in instruments(bytes, 15) {
            if !is_sane(header) || word(header, 22) > 0x8000 {
                return None;
            }
            sample_words |= word(header, 22);
        }
        let mut periods = 0;
        for cell in rest.first_chunk::<1024>()?.as_chunks::<4>().0 {
            // The top nibble would be that of an instrument past the 15th.
            let period = u16::from_be_bytes([cell[0], cell[1]]);
            if period != 0 && !AMIGA_PERIODS.contains(&period) {
                return None;
            }
            periods |= period;
        }
        let has_song =
            (1..=128).contains(&header[470]) && last_pattern(&header[472..], u8::MAX) < 64;
        (has_song && sample_words > 1 && periods != 0 && !is_recording(bytes)).then_some(Self {
            channels: 4,
            instruments: 15,
            quirks: Quirks::NO_TEMPO,
        })
    }
}

#[inline(never)]
fn is_recording(bytes: &[u8]) -> bool {
    matches!(bytes, [b'R', _, _, _, _, _, _, _, b'W', b'A', b'V', b'E', ..])
        || bytes.starts_with(b"Creative Voice File\x1A")
}

/// Not inlined, so that loops over it are not unrolled.
#[inline(never)]
fn instruments(bytes: &[u8], count: u8) -> &[[u8; INSTRUMENT_BYTES]] {
    let headers = bytes.get(TITLE_BYTES..).unwrap_or_default().as_chunks().0;
    &headers[..headers.len().min(count.into())]
}

fn is_sane(header: &[u8; INSTRUMENT_BYTES]) -> bool {
    header[24] < 16 && header[25] <= FULL_VOLUME
}

fn word(header: &[u8; INSTRUMENT_BYTES], at: usize) -> u32 {
    u32::from(header[at]) << 8 | u32::from(header[at + 1])
}

/// Returns whether the song's tempos could be speeds, from before there were tempos.
#[inline(never)]
pub(super) fn read_header(module: &mut Module, layout: Layout) -> Result<bool, ModuleError> {
    let bytes = module.bytes;
    if usize::from(layout.channels) > MAX_CHANNELS {
        return Err(ModuleError::Unsupported("MOD of over 32 channels"));
    }
    let song_at = TITLE_BYTES + INSTRUMENT_BYTES * usize::from(layout.instruments);
    let song = bytes.get(song_at..).and_then(<[u8]>::first_chunk::<{ 2 + MAX_ORDERS }>);
    let [length, restart, orders @ ..] = song.ok_or(ModuleError::NoSong)?;
    let has_signature = layout.instruments == 31;
    module.quirks = layout.quirks;
    module.channels = layout.channels;
    module.instruments = layout.instruments;
    module.orders = &orders[..usize::from(*length).min(MAX_ORDERS)];
    module.patterns_at = song_at + 2 + MAX_ORDERS + if has_signature { 4 } else { 0 };
    // Soundtracker keeps its tempo here, and its heirs still write its default.
    if has_signature && restart < length && *restart != 0x78 {
        module.restart = *restart;
    }
    module.width_q5 = 16;
    module.amplification_q7 = (256 / u32::from(layout.channels.max(2))).max(32) as u8;
    for (channel, pan) in module.pans.iter_mut().take(layout.channels.into()).enumerate() {
        *pan = if (channel + 1) & 2 == 0 { 64 } else { 192 };
    }

    let mut sample_bytes = 0;
    for (at, header) in module.samples_at.iter_mut().zip(instruments(bytes, layout.instruments)) {
        *at = sample_bytes;
        sample_bytes += 2 * word(header, 22);
        // A loop of no length would hang ProTracker.
        if word(header, 22) != 0 && word(header, 28) == 0 {
            module.quirks -= Quirks::PROTRACKER;
        }
    }
    // Patterns that only the unused orders name are stored too, unless those orders are litter.
    module.patterns = count_patterns(module, orders);
    if patterns_end(module) + sample_bytes as usize > bytes.len() {
        let all = module.patterns;
        module.patterns = count_patterns(module, module.orders);
        if patterns_end(module) + sample_bytes as usize != bytes.len() {
            module.patterns = all;
        }
    }
    let samples_at = patterns_end(module);
    module.is_cut_off = samples_at > bytes.len();
    for at in module.samples_at.iter_mut().take(layout.instruments.into()) {
        *at += samples_at as u32;
        if bytes.get(*at as usize..).is_some_and(|sample| sample.starts_with(b"ADPCM")) {
            return Err(ModuleError::Unsupported("packed MOD"));
        }
    }
    Ok(guess_tracker(module, *restart))
}

#[inline(never)]
fn last_pattern(orders: &[u8], limit: u8) -> u8 {
    orders.iter().fold(0, |last, &pattern| if pattern <= limit { last.max(pattern) } else { last })
}

fn count_patterns(module: &Module, orders: &[u8]) -> u16 {
    u16::from(last_pattern(orders, 127) >> u8::from(module.has(Quirks::SPLIT_PATTERNS))) + 1
}

fn patterns_end(module: &Module) -> usize {
    module.patterns_at + usize::from(module.patterns) * module.channels() * TRACK_BYTES
}

/// Many trackers sign as ProTracker, so the patterns must tell. The rules are OpenMPT's.
fn guess_tracker(module: &mut Module, restart: u8) -> bool {
    let end = patterns_end(module).min(module.bytes.len());
    let patterns = module.bytes.get(module.patterns_at..end).unwrap_or_default();
    let (mut widest_pan, mut pans_left, mut pans_past_128) = (0, false, false);
    let mut has_slow_tempo = false;
    for &[high, low, effect, parameter] in patterns.as_chunks().0 {
        let period = u16::from(high & 15) << 8 | u16::from(low);
        if period != 0 && !(110..=880).contains(&period) {
            module.quirks -= Quirks::PROTRACKER;
        }
        match effect & 15 {
            8 => {
                widest_pan = widest_pan.max(parameter);
                pans_left |= parameter < 0x80;
                pans_past_128 |= parameter > 0x8F && parameter != 0xA4;
            }
            14 if parameter >> 4 == 8 => widest_pan = widest_pan.max(parameter << 4),
            15 => has_slow_tempo |= (32..100).contains(&parameter),
            _ => {}
        }
    }
    let pans = widest_pan >= 0x30;
    module.quirks.set(Quirks::PAN_7_BITS, pans && pans_left && !pans_past_128);
    if module.has(Quirks::PROTRACKER) {
        module.quirks |= Quirks::AMIGA_LIMITS;
        module.quirks.set(Quirks::NO_PANNING, !pans);
        // Scream Tracker writes this restart.
        module.quirks.set(Quirks::ONE_SHOT_LOOPS, !pans && restart != 0x7F);
    }
    has_slow_tempo && module.has(Quirks::PROTRACKER)
}

pub(super) fn sample(module: &Module, index: usize) -> Option<Sample> {
    let header = module.bytes.get(TITLE_BYTES + INSTRUMENT_BYTES * index..)?.first_chunk()?;
    let [frames, mut loop_start, loop_frames] = [22, 26, 28].map(|at| 2 * word(header, at));
    // Soundtracker counts a loop's start in bytes.
    let fits_as_bytes = loop_start + loop_frames > frames && loop_start / 2 + loop_frames <= frames;
    if module.instruments == 15 || fits_as_bytes {
        loop_start /= 2;
    }
    let loop_end = loop_start + loop_frames;
    // On the Amiga, a sample that plays once ends in a tiny loop over its silent start.
    let is_idle_loop =
        loop_start == 0 && loop_end <= 8 && frames > loop_end && module.channels == 4;
    Some(Sample {
        offset: if frames > 2 { *module.samples_at.get(index)? } else { 0 },
        frames: if frames > 2 { frames } else { 0 },
        loop_start,
        loop_end: if loop_frames < 4 || is_idle_loop { 0 } else { loop_end },
        tuning: (header[24] & 15).into(),
        volume: header[25].min(FULL_VOLUME),
        ..Sample::default()
    })
}

pub(super) fn read_row(
    module: &Module,
    pattern: usize,
    row: usize,
    take: &mut dyn FnMut(usize, Cell),
) {
    let is_split = module.has(Quirks::SPLIT_PATTERNS);
    let width = if is_split { 4 } else { module.channels() };
    let mut at = module.patterns_at + (pattern * TRACK_BYTES + 4 * row) * width;
    for channel in 0..module.channels() {
        if channel == width {
            at += (TRACK_BYTES - 4) * width;
        }
        let Some(&bytes) = module.bytes.get(at..).and_then(<[u8]>::first_chunk) else { return };
        at += 4;
        if bytes != [0; 4] {
            take(channel, cell(module, bytes));
        }
    }
}

fn cell(module: &Module, [high, low, effect, mut parameter]: [u8; 4]) -> Cell {
    let instrument = high & 0x10 | effect >> 4;
    let mut effect = EFFECTS[usize::from(effect & 15)];
    match effect {
        Effect::Arpeggio if parameter == 0 => effect = Effect::None,
        Effect::Speed if parameter >= 32 && !module.has(Quirks::NO_TEMPO) => effect = Effect::Tempo,
        Effect::Special => {
            (effect, parameter) = (EXTENDED[usize::from(parameter >> 4)], parameter & 15);
        }
        _ => {}
    }
    let period = u16::from(high & 15) << 8 | u16::from(low);
    Cell { key: if period == 0xFFF { 0 } else { period }, instrument, volume: 0, effect, parameter }
}
