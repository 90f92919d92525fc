//! One channel: turns its cells into a pitch, a volume and a pan on each tick.

use super::cell::{Cell, Effect};
use super::module::Quirks;
use super::oscillator::Oscillator;
use super::period::{self, HIGHEST_AMIGA_NOTE, HIGHEST_NOTE, LOWEST_AMIGA_NOTE};
use super::voice::Voice;
use super::{FULL_VOLUME, Module};

/// What a channel is playing, for a display.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct ChannelState {
    /// The last instrument, from 1, or 0 if there has been none.
    pub instrument: u8,
    /// The last note in semitones, or 0 if there has been none. 60 plays a sample at its own rate:
    /// that is C-2 in ProTracker, and C-4 in Scream Tracker.
    pub note: u8,
    /// From 0 to 64, with tremolo and tremor.
    pub volume: u8,
    /// Whether a sample is playing, at a volume above 0.
    pub is_sounding: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Tick {
    /// Counts from 0 each time that the row plays.
    pub number: u16,
    /// Whether a row delay is playing the row again.
    pub is_repeat: bool,
}

/// Scream Tracker plays no shorter period.
const SHORTEST_S3M_PERIOD: i32 = 64;

#[derive(Clone, Copy, Default)]
pub(super) struct Channel {
    pub voice: Voice,
    pub cell: Cell,
    /// Without vibrato or arpeggio. 0 before the first note.
    period: u16,
    /// Where portamento is going, or 0.
    target: u16,
    tuning: u16,
    note: u8,
    instrument: u8,
    volume: u8,
    /// Where a note with no instrument starts, in 256s of frames.
    offset: u8,
    /// Ticks, for retrigger and tremor.
    count: u8,
    has_glissando: bool,
    /// A note whose pitch the next row may take up, or 0. In ProTracker it is one that was delayed
    /// past its row's end, and in Scream Tracker an arpeggio's last.
    left_over: u8,
    /// The last parameters of the effects that have a memory.
    memory: [u8; 7],
    vibrato: Oscillator,
    tremolo: Oscillator,
}

impl Channel {
    pub fn state(&self) -> ChannelState {
        ChannelState {
            instrument: self.instrument,
            note: self.note,
            volume: self.voice.volume_q8.div_ceil(4) as u8,
            is_sounding: self.voice.is_sounding(),
        }
    }

    #[inline(never)]
    pub fn tick(&mut self, module: &Module, tick: Tick) {
        let is_new_row = tick.number == 0 && !tick.is_repeat;
        // These two trackers give a delayed row a first tick each time that it plays.
        let is_first =
            is_new_row || tick.number == 0 && module.has(Quirks::PROTRACKER | Quirks::S3M);
        if is_new_row {
            self.recall(module);
            let is_slide = matches!(self.cell.effect, Effect::SlideUp | Effect::SlideDown);
            let note = core::mem::take(&mut self.left_over);
            if note != 0 && !self.cell.has_note() && (is_slide || !module.is_s3m()) {
                self.period = module.period(note, self.tuning);
            }
        }
        if self.cell.effect == Effect::NoteDelay {
            self.delay_note(module, tick);
        } else if is_new_row {
            self.take_cell(module);
        }
        if is_first {
            self.first_tick(module);
        }
        self.modulate(module, tick, is_first);
    }

    /// Runs the effects that act on every tick, and sets the voice's pitch and volume.
    fn modulate(&mut self, module: &Module, tick: Tick, is_first: bool) {
        let Cell { effect, parameter, .. } = self.cell;
        // ProTracker plays each row's first tick without vibrato, tremolo or glissando.
        let swings = !is_first || !module.has(Quirks::PROTRACKER);
        let moves = !is_first;
        let (mut bend, mut swell_q8) = (0, 0);
        match effect {
            Effect::Arpeggio => bend = self.arpeggio(module, tick),
            Effect::SlideUp => self.slide_pitch(module, -1, moves),
            Effect::SlideDown => self.slide_pitch(module, 1, moves),
            Effect::Portamento | Effect::PortamentoAndVolume => {
                self.portamento(module, moves);
                if self.has_glissando && swings {
                    let note = module.note(self.period, self.tuning);
                    bend = i32::from(module.period(note, self.tuning)) - i32::from(self.period);
                }
            }
            Effect::Vibrato | Effect::VibratoAndVolume if swings => {
                let shallowness = if module.has(Quirks::DEEP_VIBRATO) { 8 } else { 16 };
                bend = self.vibrato.swing(moves, module.is_s3m()) / shallowness;
            }
            Effect::FineVibrato => bend = self.vibrato.swing(moves, module.is_s3m()) / 64,
            Effect::Tremolo if swings => {
                let swing = self.tremolo.swing(moves, module.is_s3m());
                if self.volume != 0 {
                    swell_q8 = if module.is_s3m() { swing / 16 } else { swing / 8 };
                }
            }
            Effect::Tremor => {
                let (on, off) = ((parameter >> 4) + 1, (parameter & 15) + 1);
                self.count %= on + off;
                swell_q8 = if self.count < on { 0 } else { -256 };
                self.count += 1;
            }
            Effect::Retrigger => self.retrigger(module, tick),
            Effect::NoteCut if tick.number == parameter.into() => match module.is_s3m() {
                true if is_first => {}
                true => self.key_off(module),
                false => self.volume = 0,
            },
            _ => {}
        }
        if let Effect::VolumeSlide | Effect::VibratoAndVolume | Effect::PortamentoAndVolume = effect
        {
            self.slide_volume(module, moves);
        }
        self.voice.volume_q8 = (4 * i32::from(self.volume) + swell_q8).clamp(0, 256) as u16;
        self.voice.is_stale = true;
        self.tune(module, bend);
    }

    /// Replaces a parameter of 0 by the effect's last.
    fn recall(&mut self, module: &Module) {
        let slot = match self.cell.effect {
            Effect::Portamento => 0,
            Effect::Offset => 1,
            _ if !module.is_s3m() => return,
            Effect::VolumeSlide | Effect::VibratoAndVolume | Effect::PortamentoAndVolume => 2,
            Effect::SlideUp | Effect::SlideDown => 3,
            Effect::Arpeggio => 4,
            Effect::Retrigger => 5,
            Effect::Tremor => 6,
            _ => return,
        };
        if self.cell.parameter != 0 {
            self.memory[slot] = self.cell.parameter;
        }
        self.cell.parameter = self.memory[slot];
    }

    fn delay_note(&mut self, module: &Module, tick: Tick) {
        let Cell { parameter, .. } = self.cell;
        // In ProTracker only the note waits. If it never starts, the next row takes up its pitch.
        if tick.number == 0 && module.has(Quirks::PROTRACKER) {
            self.take_instrument(module);
            if self.cell.has_note() {
                self.left_over = self.written_note(module);
            }
        }
        let is_dropped = module.is_s3m() && (tick.is_repeat || parameter == 0);
        if tick.number == parameter.into() && !is_dropped {
            self.left_over = 0;
            self.take_cell(module);
        }
    }

    #[inline(never)]
    fn written_note(&self, module: &Module) -> u8 {
        let key = self.cell.key;
        // Trackers differ a little in their periods, so this allows a quarter tone.
        if module.is_s3m() { key as u8 } else { module.note(4 * key + key / 8, 0) }
    }

    #[inline(never)]
    fn take_instrument(&mut self, module: &Module) {
        let Cell { instrument, effect, .. } = self.cell;
        if instrument == 0 {
            return;
        }
        let sample = module.sample(instrument);
        if sample.frames != 0 || !module.is_s3m() {
            self.volume = sample.volume;
        }
        (self.instrument, self.offset) = (instrument, 0);
        if module.has(Quirks::PROTRACKER) && self.period != 0 {
            self.voice.swap(module, instrument);
            if effect.is_portamento() {
                self.tuning = sample.tuning;
            }
        }
    }

    /// Acts on the cell's instrument, note and volume.
    #[inline(never)]
    fn take_cell(&mut self, module: &Module) {
        let Cell { key, volume, effect, parameter, .. } = self.cell;
        self.take_instrument(module);
        let adds_offsets = module.has(Quirks::PROTRACKER);
        if effect == Effect::Offset {
            self.offset = parameter.saturating_add(if adds_offsets { self.offset } else { 0 });
        }
        if key == Cell::KEY_OFF {
            self.key_off(module);
        } else if key != 0 {
            self.note = self.written_note(module);
            let glides = effect.is_portamento() && self.period != 0;
            if !glides {
                self.tuning = module.sample(self.instrument).tuning;
            }
            if effect == Effect::Finetune {
                self.set_finetune(module);
            }
            let period = module.period(self.note, self.tuning);
            if glides || module.is_s3m() {
                self.target = period;
            }
            if !glides {
                (self.period, self.count) = (period, 0);
                self.vibrato.start_note();
                self.tremolo.start_note();
                let keeps_offset = module.has(Quirks::PROTRACKER | Quirks::SCREAM_TRACKER);
                let offset = if keeps_offset || effect == Effect::Offset { self.offset } else { 0 };
                self.voice.start(module, self.instrument, u32::from(offset) << 8);
                // ProTracker moves the sample's start a second time, after the note has begun.
                if effect == Effect::Offset && adds_offsets {
                    self.offset = self.offset.saturating_add(parameter);
                }
            }
        }
        match volume.checked_sub(1) {
            Some(pan @ 128..=192) => self.voice.pan = (pan - 128).saturating_mul(4),
            Some(volume) => self.volume = volume.min(FULL_VOLUME),
            None => {}
        }
    }

    #[inline(never)]
    fn key_off(&mut self, module: &Module) {
        self.voice.stop(module);
        self.period = 0;
    }

    fn set_finetune(&mut self, module: &Module) {
        let nibble = self.cell.parameter & 15;
        self.tuning =
            if module.is_s3m() { period::FINETUNED_HZ[usize::from(nibble)] } else { nibble.into() };
    }

    fn first_tick(&mut self, module: &Module) {
        let parameter = self.cell.parameter;
        let amount = i32::from(parameter);
        match self.cell.effect {
            Effect::FineSlideUp => self.add_to_period(module, -4 * amount),
            Effect::FineSlideDown => self.add_to_period(module, 4 * amount),
            Effect::FineVolumeUp => self.add_to_volume(amount),
            Effect::FineVolumeDown => self.add_to_volume(-amount),
            Effect::Volume => self.volume = parameter.min(FULL_VOLUME),
            Effect::Pan | Effect::CoarsePan if module.has(Quirks::NO_PANNING) => {}
            Effect::Pan if !module.has(Quirks::PAN_7_BITS) => self.voice.pan = parameter,
            // Surround, which two speakers can only play in the middle.
            Effect::Pan if parameter == 0xA4 => self.voice.pan = 128,
            Effect::Pan if parameter <= 0x80 || !module.is_s3m() => {
                self.voice.pan = parameter.saturating_mul(2);
            }
            Effect::CoarsePan => self.voice.pan = parameter.wrapping_mul(17),
            Effect::Glissando => self.has_glissando = parameter != 0,
            Effect::Vibrato | Effect::FineVibrato => self.vibrato.set(parameter),
            Effect::Tremolo => self.tremolo.set(parameter),
            Effect::VibratoWave => self.vibrato.wave = parameter,
            Effect::TremoloWave => self.tremolo.wave = parameter,
            _ => {}
        }
    }

    #[inline(never)]
    fn add_to_volume(&mut self, amount: i32) {
        self.volume = (i32::from(self.volume) + amount).clamp(0, FULL_VOLUME.into()) as u8;
    }

    fn slide_volume(&mut self, module: &Module, moves: bool) {
        let (up, down) = (i32::from(self.cell.parameter >> 4), i32::from(self.cell.parameter & 15));
        let (amount, acts) = match (up, down) {
            _ if !module.is_s3m() => (if up != 0 { up } else { -down }, moves),
            (1.., 15) => (up, !moves),
            (15, 1..) => (-down, !moves),
            (0, 15) | (15, 0) => (up - down, true),
            _ => (if down != 0 { -down } else { up }, moves || module.has(Quirks::FAST_SLIDES)),
        };
        // Scream Tracker leaves its combined effects out of the first tick.
        let is_combined = self.cell.effect != Effect::VolumeSlide;
        if acts && (moves || !is_combined || !module.has(Quirks::SCREAM_TRACKER)) {
            self.add_to_volume(amount);
        }
    }

    #[inline(never)]
    fn add_to_period(&mut self, module: &Module, amount: i32) {
        if self.period == 0 {
            return;
        }
        let period = i32::from(self.period) + amount;
        if period <= 0 && module.is_s3m() && !module.has(Quirks::AMIGA_LIMITS) {
            return self.key_off(module);
        }
        self.period = self.limit(module, period);
    }

    #[inline(never)]
    fn limit(&self, module: &Module, period: i32) -> u16 {
        let longest = if module.has(Quirks::LONGEST_PERIOD) { period::LONGEST } else { u16::MAX };
        let period = period.clamp(1, longest.into()) as u16;
        // Most periods are well within the limits, which move with a MOD's finetune.
        if !module.has(Quirks::AMIGA_LIMITS) || (4 * 120..4 * 808).contains(&period) {
            return period;
        }
        let finetune = if module.is_s3m() { 0 } else { self.tuning };
        let shortest = period::amiga(HIGHEST_AMIGA_NOTE, finetune).max(4 * 113);
        period.max(shortest).min(period::amiga(LOWEST_AMIGA_NOTE, finetune))
    }

    #[inline(never)]
    fn slide_pitch(&mut self, module: &Module, sign: i32, moves: bool) {
        let parameter = i32::from(self.cell.parameter);
        let (amount, acts) = match parameter >> 4 {
            15 if module.is_s3m() => (4 * (parameter & 15), !moves),
            14 if module.is_s3m() => (parameter & 15, !moves),
            _ => (4 * parameter, moves),
        };
        if acts {
            self.add_to_period(module, sign * amount);
        }
    }

    fn portamento(&mut self, module: &Module, moves: bool) {
        if moves && self.period != 0 && self.target != 0 {
            let speed = 4 * u16::from(self.memory[0]);
            let (lowest, highest) =
                (self.period.saturating_sub(speed), self.period.saturating_add(speed));
            self.period = self.target.max(lowest).min(highest);
            if self.period == self.target && !module.is_s3m() {
                self.target = 0;
            }
        }
    }

    /// Returns how far it bends the period.
    fn arpeggio(&mut self, module: &Module, tick: Tick) -> i32 {
        let semitones = match tick.number % 3 {
            0 => 0,
            1 => self.cell.parameter >> 4,
            _ => self.cell.parameter & 15,
        };
        if self.period == 0 || semitones == 0 && !module.is_s3m() {
            return 0;
        }
        let is_on_note = module.is_s3m() || module.period(self.note, self.tuning) == self.period;
        let base = if is_on_note { self.note } else { module.note(self.period, self.tuning) };
        let mut note = (base + semitones).min(HIGHEST_NOTE);
        // ProTracker reads on past its table: a period of 0, and then the lowest notes.
        if module.has(Quirks::PROTRACKER) && note > HIGHEST_AMIGA_NOTE {
            if note == HIGHEST_AMIGA_NOTE + 1 {
                return -i32::from(self.period);
            }
            note -= 37;
        }
        let period = module.period(note, self.tuning);
        if module.has(Quirks::SCREAM_TRACKER) {
            self.left_over = note;
        }
        i32::from(period) - i32::from(self.period)
    }

    fn retrigger(&mut self, module: &Module, tick: Tick) {
        let (change, interval) = (self.cell.parameter >> 4, self.cell.parameter & 15);
        let is_due = if module.is_s3m() {
            let is_due = self.count != 0 && self.count.is_multiple_of(interval.max(1));
            // Counts on from a multiple of the interval before it would overflow.
            self.count = if is_due && self.count > 200 { 1 } else { self.count.wrapping_add(1) };
            is_due
        } else {
            let has_just_started = tick.number == 0 && self.cell.has_note();
            interval != 0 && tick.number.is_multiple_of(interval.into()) && !has_just_started
        };
        if !is_due || self.period == 0 {
            return;
        }
        let volume = i32::from(self.volume);
        self.add_to_volume(match change {
            1..=5 => -(1 << (change - 1)),
            6 => volume * 5 / 8 - volume,
            7 => volume / 2 - volume,
            9..=13 => 1 << (change - 9),
            14 => volume / 2,
            15 => volume,
            _ => 0,
        });
        let offset = if module.has(Quirks::PROTRACKER) { self.offset } else { 0 };
        self.voice.start(module, self.instrument, u32::from(offset) << 8);
    }

    fn tune(&mut self, module: &Module, bend: i32) {
        let period = i32::from(self.period) + bend;
        if self.period == 0 || period == 0 && self.cell.effect == Effect::Arpeggio {
            self.voice.rate_q23 = 0;
            return;
        }
        let (clock_q23, shortest) = match module.is_s3m() {
            true => (period::SCREAM_CLOCK_Q23, SHORTEST_S3M_PERIOD),
            false => (period::AMIGA_CLOCK_Q23, 4 * 14),
        };
        self.voice.rate_q23 =
            clock_q23 / u32::from(self.limit(module, period.max(shortest)).max(1));
    }
}
