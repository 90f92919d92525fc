//! A parsed module: what its two formats have in common.

use super::cell::Cell;
use super::playhead::Playhead;
use super::sample::Sample;
use super::{FULL_VOLUME, MAX_CHANNELS, ModuleError, RATE_HZ};
use super::{foreign, length, period, protracker, scream_tracker};

bitflags::bitflags! {
    /// Where the trackers that wrote these files differ.
    #[derive(Clone, Copy)]
    pub(super) struct Quirks: u16 {
        const S3M = 1;
        /// A MOD that ProTracker could have written, so its oddities are followed.
        const PROTRACKER = 1 << 1;
        /// An S3M that is meant to play as in Scream Tracker, likewise.
        const SCREAM_TRACKER = 1 << 2;
        /// Pitch stays within ProTracker's three octaves.
        const AMIGA_LIMITS = 1 << 3;
        /// A loop from a sample's start begins only after the whole sample.
        const ONE_SHOT_LOOPS = 1 << 4;
        /// Pan effects are cues for a demo, not pans.
        const NO_PANNING = 1 << 5;
        /// `8xx` runs to 128.
        const PAN_7_BITS = 1 << 6;
        /// `Fxx` always sets the speed.
        const NO_TEMPO = 1 << 7;
        /// A pattern is two of four channels, one after the other.
        const SPLIT_PATTERNS = 1 << 8;
        /// Volume slides act on the first tick too.
        const FAST_SLIDES = 1 << 9;
        /// Vibrato is twice as deep.
        const DEEP_VIBRATO = 1 << 10;
        const UNSIGNED_SAMPLES = 1 << 11;
        /// Slides down end at Scream Tracker's longest period.
        const LONGEST_PERIOD = 1 << 12;
    }
}

/// A MOD or S3M file, read where it lies.
#[derive(Clone)]
pub struct Module<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) quirks: Quirks,
    /// The pattern of each order.
    pub(super) orders: &'a [u8],
    /// The order that follows the last.
    pub(super) restart: u8,
    pub(super) channels: u8,
    pub(super) instruments: u8,
    pub(super) patterns: u16,
    /// The offsets of a MOD's first pattern, or of an S3M's pointers to them.
    pub(super) patterns_at: usize,
    /// The offsets of a MOD's samples.
    pub(super) samples_at: [u32; 31],
    /// The offset of an S3M's pointers to its instruments.
    pub(super) instruments_at: usize,
    /// From 0, the left, to 255.
    pub(super) pans: [u8; MAX_CHANNELS],
    /// How far from the centre the format's default pans are. 1 is the very side.
    pub(super) width_q5: u8,
    pub(super) amplification_q7: u8,
    /// A bit for each channel that is not switched off.
    pub(super) enabled: u32,
    /// A bit for each channel that the song gives a note.
    pub(super) played: u32,
    pub(super) is_cut_off: bool,
    pub(super) speed: u8,
    pub(super) tempo: u8,
    pub(super) global_volume: u8,
    pub(super) frames: u32,
    pub(super) loop_start: u32,
    /// As it stood at `loop_start`, so that every lap has the same timing.
    pub(super) loop_playhead: Playhead,
}

impl<'a> Module<'a> {
    /// Reads the header, and goes through the song once to find its length.
    ///
    /// A file that is cut off plays what it has, and [`Module::is_cut_off`] says so.
    #[inline(never)]
    pub fn parse(bytes: &'a [u8]) -> Result<Self, ModuleError> {
        let mut module = Self {
            bytes,
            quirks: Quirks::empty(),
            orders: &[],
            restart: 0,
            channels: 0,
            instruments: 0,
            patterns: 0,
            patterns_at: 0,
            samples_at: [0; 31],
            instruments_at: 0,
            pans: [0; MAX_CHANNELS],
            width_q5: 0,
            amplification_q7: 0,
            enabled: u32::MAX,
            played: 0,
            is_cut_off: false,
            speed: 6,
            tempo: 125,
            global_volume: FULL_VOLUME,
            frames: 0,
            loop_start: 0,
            loop_playhead: Playhead::default(),
        };
        let mut may_lack_tempo = false;
        match Kind::of(bytes)? {
            Kind::S3m => scream_tracker::read_header(&mut module)?,
            Kind::Mod(layout) => may_lack_tempo = protracker::read_header(&mut module, layout)?,
        }
        for instrument in 1..=module.instruments {
            module.is_cut_off |= module.whole_sample(instrument).end() as usize > bytes.len();
        }
        let mut measured = length::measure(&mut module);
        // Before ProTracker, `F20` and up were long rows. Read as tempos, they make a song crawl.
        if may_lack_tempo && (measured.is_err() || module.frames >= 8 * 60 * RATE_HZ) {
            let crawling = measured.map_or(u32::MAX, |()| module.frames);
            module.quirks |= Quirks::NO_TEMPO;
            measured = length::measure(&mut module);
            if measured.is_err() || module.frames >= crawling {
                module.quirks -= Quirks::NO_TEMPO;
                measured = length::measure(&mut module);
            }
        }
        measured.map(|()| module)
    }

    /// Whether the file starts as a MOD or S3M does. It looks at no more than 1,624 bytes.
    ///
    /// Music that [`Module::parse`] refuses by the name of another format is not claimed.
    pub fn is_module(bytes: &[u8]) -> bool {
        Kind::of(bytes).is_ok()
    }

    /// The song's name as the file has it, without padding. It may be empty, or not ASCII.
    pub fn title(&self) -> &'a [u8] {
        let field = self.bytes.get(..if self.is_s3m() { 28 } else { 20 }).unwrap_or_default();
        field.split(|&byte| byte == 0).next().unwrap_or_default().trim_ascii_end()
    }

    /// "MOD" or "S3M".
    pub fn kind_name(&self) -> &'static str {
        if self.is_s3m() { "S3M" } else { "MOD" }
    }

    /// How many channels the song has, from 1 to 32.
    pub fn channels(&self) -> usize {
        self.channels.into()
    }

    /// Has bit n set if the song ever plays a note on channel n.
    pub fn played_channels(&self) -> u32 {
        self.played
    }

    /// The song's length at [`RATE_HZ`], up to where it ends or first repeats. Never 0.
    pub const fn frames(&self) -> usize {
        self.frames as usize
    }

    /// The frame that the song goes back to. It is less than [`Module::frames`].
    pub fn loop_start(&self) -> usize {
        self.loop_start as usize
    }

    /// The length of the song's list of patterns.
    pub fn orders(&self) -> usize {
        self.orders.len()
    }

    /// Whether the file ends before its last pattern or sample does.
    pub fn is_cut_off(&self) -> bool {
        self.is_cut_off
    }

    pub(super) fn has(&self, quirk: Quirks) -> bool {
        self.quirks.intersects(quirk)
    }

    pub(super) fn is_s3m(&self) -> bool {
        self.has(Quirks::S3M)
    }

    /// As much of an instrument's sample as the file holds.
    #[inline(never)]
    pub(super) fn sample(&self, instrument: u8) -> Sample {
        let mut sample = self.whole_sample(instrument);
        sample.trim(self.bytes.len().try_into().unwrap_or(u32::MAX));
        sample
    }

    #[inline(never)]
    fn whole_sample(&self, instrument: u8) -> Sample {
        let sample = match instrument.checked_sub(1).filter(|&index| index < self.instruments) {
            Some(index) if self.is_s3m() => scream_tracker::sample(self, index.into()),
            Some(index) => protracker::sample(self, index.into()),
            None => None,
        };
        sample.unwrap_or_default()
    }

    /// Gives each cell of a row that is not empty to `take`, with its channel.
    ///
    /// `next` is 0, or what this left there after the row above. Returns how many cells it read.
    pub(super) fn read_row(
        &self,
        order: u8,
        row: u8,
        next: &mut usize,
        take: &mut dyn FnMut(usize, Cell),
    ) -> u32 {
        let pattern = self.orders.get(usize::from(order)).map_or(0, |&pattern| pattern.into());
        if self.is_s3m() {
            scream_tracker::read_row(self, pattern, row, next, take)
        } else {
            protracker::read_row(self, pattern, row.into(), take);
            self.channels.into()
        }
    }

    #[inline(never)]
    pub(super) fn period(&self, note: u8, tuning: u16) -> u16 {
        if self.is_s3m() { period::scream(note, tuning) } else { period::amiga(note, tuning) }
    }

    /// The lowest note that is at least as high as a period.
    #[inline(never)]
    pub(super) fn note(&self, period: u16, tuning: u16) -> u8 {
        let (mut low, mut high) = (if self.is_s3m() { 0 } else { 24 }, period::HIGHEST_NOTE);
        while low < high {
            let middle = (low + high) / 2;
            if self.period(middle, tuning) > period {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }
}

impl core::fmt::Debug for Module<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Module")
            .field("kind", &self.kind_name())
            .field("channels", &self.channels)
            .field("frames", &self.frames)
            .finish_non_exhaustive()
    }
}

enum Kind {
    Mod(protracker::Layout),
    S3m,
}

impl Kind {
    /// The surest signs come first, as a title may start like another format's signature.
    #[inline(never)]
    fn of(bytes: &[u8]) -> Result<Self, ModuleError> {
        if scream_tracker::is_signed(bytes) {
            Ok(Self::S3m)
        } else if let Some(layout) = protracker::Layout::signed(bytes) {
            Ok(Self::Mod(layout))
        } else if let Some(name) = foreign::name(bytes) {
            Err(ModuleError::Unsupported(name))
        } else {
            protracker::Layout::unsigned(bytes).map(Self::Mod).ok_or(ModuleError::UnknownKind)
        }
    }
}
