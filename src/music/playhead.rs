//! The way through the song: orders, rows and ticks, and the effects that steer it.

use super::cell::{Cell, Effect};
use super::module::Quirks;
use super::scream_tracker::{END, SKIP, SPECIAL};
use super::{FULL_VOLUME, MAX_CHANNELS, Module, RATE_HZ, ROWS};

/// All that decides which rows follow.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Place {
    pub order: u8,
    pub row: u8,
    /// For each channel, the jumps back that its pattern loop has left.
    loop_counts: [u8; MAX_CHANNELS],
}

impl Place {
    pub fn is_in_loop(&self) -> bool {
        self.loop_counts != [0; MAX_CHANNELS]
    }
}

/// Stands between two rows.
#[derive(Clone, Default)]
pub(super) struct Playhead {
    /// The row to come.
    pub next: Place,
    /// Where that row lies in an S3M, or 0 if that is not known.
    next_at: usize,
    loop_rows: [u8; MAX_CHANNELS],
    /// Each channel's last parameter that was not 0. Most of Scream Tracker's effects share it.
    parameters: [u8; MAX_CHANNELS],
    pub speed: u8,
    pub tempo: u8,
    pub global_volume: u8,
}

/// A row's place and timing.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub order: u8,
    pub row: u8,
    /// The ticks of each time that it plays.
    pub ticks: u16,
    /// How many more times it plays.
    pub repeats: u8,
    pub first_tick_frames: u32,
    pub tick_frames: u32,
    /// The work that reading it took.
    pub cells: u32,
}

impl Row {
    pub fn frames(&self) -> u32 {
        let ticks = u32::from(self.ticks) * (u32::from(self.repeats) + 1);
        self.first_tick_frames + (ticks - 1) * self.tick_frames
    }
}

/// What a row's effects ask for, once all are read.
#[derive(Default)]
struct Steering {
    order: Option<u8>,
    row: Option<u8>,
    loop_row: Option<u8>,
    repeats: u8,
    extra_ticks: u16,
}

fn tick_frames(tempo: u8) -> u32 {
    RATE_HZ * 5 / 2 / u32::from(tempo.max(32))
}

impl Playhead {
    #[inline(never)]
    pub fn new(module: &Module) -> Self {
        let Module { speed, tempo, global_volume, .. } = *module;
        let mut playhead = Self { speed, tempo, global_volume, ..Self::default() };
        playhead.enter(module, 0);
        playhead
    }

    /// Whether the next order is a pattern. Only in a song that has none is it not.
    pub fn has_pattern(&self, module: &Module) -> bool {
        module.orders.get(usize::from(self.next.order)).is_some_and(|&pattern| pattern < SKIP)
    }

    /// Plays a row, and gives `take` each cell that is not empty, with its channel.
    #[inline(never)]
    pub fn play_row(&mut self, module: &Module, take: &mut dyn FnMut(usize, Cell)) -> Row {
        let Place { order, row, .. } = self.next;
        let (old_tempo, mut next_at) = (self.tempo, self.next_at);
        let mut steering = Steering::default();
        let cells = module.read_row(order, row, &mut next_at, &mut |channel, mut cell| {
            let channel = channel % MAX_CHANNELS;
            if module.is_s3m() {
                self.recall(module, channel, &mut cell);
            }
            self.steer(module, channel, cell, &mut steering);
            take(channel, cell);
        });
        self.next_at = next_at;
        self.move_on(module, &steering);
        let tick = tick_frames(self.tempo);
        // ProTracker's timer has been started by the time that it reads a tempo.
        let is_late = module.has(Quirks::PROTRACKER) && old_tempo != self.tempo;
        Row {
            order,
            row,
            ticks: u16::from(self.speed) + steering.extra_ticks,
            repeats: steering.repeats,
            first_tick_frames: if is_late { tick_frames(old_tempo) } else { tick },
            tick_frames: tick,
            cells,
        }
    }

    fn recall(&mut self, module: &Module, channel: usize, cell: &mut Cell) {
        use Effect::*;
        let is_shared = module.has(Quirks::SCREAM_TRACKER);
        let last = &mut self.parameters[channel];
        if cell.parameter != 0 && (is_shared || cell.effect == Special) {
            *last = cell.parameter;
        }
        match cell.effect {
            Special => {
                (cell.effect, cell.parameter) = (SPECIAL[usize::from(*last >> 4)], *last & 15)
            }
            VolumeSlide | VibratoAndVolume | PortamentoAndVolume | SlideDown | SlideUp | Tremor
            | Arpeggio | Retrigger | Tremolo
                if is_shared =>
            {
                cell.parameter = *last;
            }
            _ => {}
        }
    }

    fn steer(&mut self, module: &Module, channel: usize, cell: Cell, steering: &mut Steering) {
        let (parameter, is_s3m) = (cell.parameter, module.is_s3m());
        match cell.effect {
            Effect::Speed if parameter != 0 => self.speed = parameter,
            Effect::Tempo if parameter >= 32 + u8::from(is_s3m) => self.tempo = parameter,
            Effect::GlobalVolume if parameter <= FULL_VOLUME => self.global_volume = parameter,
            Effect::Jump => {
                steering.order = Some(parameter);
                if !is_s3m {
                    steering.row = None;
                }
            }
            Effect::Break => match 10 * (parameter >> 4) + (parameter & 15) {
                row @ ..ROWS => steering.row = Some(row),
                _ if is_s3m => {}
                _ => steering.row = Some(0),
            },
            Effect::RowDelay if !is_s3m || steering.repeats == 0 => steering.repeats = parameter,
            Effect::TickDelay => steering.extra_ticks += u16::from(parameter),
            Effect::Loop => {
                // Scream Tracker has one loop for all channels.
                let channel = if is_s3m { 0 } else { channel };
                let (start, count) =
                    (&mut self.loop_rows[channel], &mut self.next.loop_counts[channel]);
                if parameter == 0 {
                    *start = self.next.row;
                    return;
                }
                *count = count.checked_sub(1).unwrap_or(parameter);
                if *count != 0 {
                    steering.loop_row = Some(*start);
                } else if is_s3m {
                    *start = self.next.row + 1;
                }
            }
            _ => {}
        }
    }

    fn move_on(&mut self, module: &Module, steering: &Steering) {
        let following = usize::from(self.next.order) + 1;
        let is_steered = steering.order.or(steering.row).or(steering.loop_row).is_some();
        if let Some(row) = steering.loop_row {
            (self.next.row, self.next_at) = (row, 0);
        } else if is_steered {
            self.enter(module, steering.order.map_or(following, usize::from));
            self.next.row = steering.row.unwrap_or(0);
        }
        // ProTracker passes over the row that a delayed row jumps to.
        if !is_steered || steering.repeats != 0 && module.has(Quirks::PROTRACKER) {
            self.next.row += 1;
        }
        if self.next.row >= ROWS {
            self.enter(module, usize::from(self.next.order) + 1);
        }
    }

    /// Goes to the top of the first pattern from this order on, or else from the song's restart.
    #[inline(never)]
    fn enter(&mut self, module: &Module, order: usize) {
        (self.next.row, self.next_at) = (0, 0);
        if module.is_s3m() {
            self.loop_rows[0] = 0;
        }
        for mut order in [order, module.restart.into()] {
            while module.orders.get(order) == Some(&SKIP) {
                order += 1;
            }
            if module.orders.get(order).is_some_and(|&pattern| pattern != END) {
                self.next.order = order as u8;
                return;
            }
        }
    }
}
