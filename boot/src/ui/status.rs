//! The band under the panel: the meters, the card, and how the mixer is coping.

use core::fmt::{self, Display};

use sb16::Channels;
use sb16::mixer::{Quality, Shed};

use super::{COLUMNS, PANEL_COLUMNS, PANEL_ROWS, Screen, Style, clipped};
use crate::context::Context;
use crate::display::frame::STATUS_ROW;
use crate::level::STEPS;

const RIGHT_COLUMN: usize = 34;
/// The step at which each of a meter's colours begins.
pub const ZONES: [(usize, Style); 3] =
    [(0, Style::MeterLow), (STEPS - 6, Style::MeterHigh), (STEPS - 2, Style::MeterTop)];

pub fn draw(screen: &mut Screen, context: &Context) {
    let levels = context.levels();
    let [top, middle, bottom] = [STATUS_ROW, STATUS_ROW + 1, STATUS_ROW + 2];
    meter(screen, top, "L", levels[0].into());
    meter(screen, middle, "R", levels[1].into());

    match &context.card {
        Some(card) => {
            let mut wiring = card.blaster;
            wiring.card_type = None;
            // A long name gives way to the wiring.
            let wiring = clipped::<24>(&format_args!(", {wiring}"));
            let room = COLUMNS - RIGHT_COLUMN - "Card   ".len() - wiring.len();
            let name = card.name.get(..room).unwrap_or(&card.name);
            field(screen, top, RIGHT_COLUMN, "Card  ", &format_args!("{name}{wiring}"));
        }
        None => alarm(screen, top, RIGHT_COLUMN, "Card  ", &"none found"),
    }
    field(screen, middle, 66, "Volume", &format_args!("{:3} dB", context.volume.db()));

    let (mut load_percent, mut voices) = (0, 0);
    if context.is_playing() {
        (load_percent, voices) = (context.stream.load_percent, context.status.voices);
        let (tracer_stride, _) = context.engine.tracing_lag();
        field(screen, middle, RIGHT_COLUMN, "Format", &context.format());
        let shed = ShedWork { shed: context.status.shed, tracer_stride };
        field(screen, bottom, RIGHT_COLUMN, "Shed  ", &shed);
        if context.status.late_commands > 0 {
            let late = format_args!(" Late commands {} ", context.status.late_commands);
            screen.print(PANEL_ROWS.start - 1, 56..PANEL_COLUMNS.end, Style::Alarm, &late);
        }
    } else {
        field(screen, middle, RIGHT_COLUMN, "Format", &"silent");
        field(screen, bottom, RIGHT_COLUMN, "Shed  ", &"nothing");
    }
    field(screen, bottom, 1, "CPU", &format_args!("{load_percent}%"));
    field(screen, bottom, 10, "Voices", &voices);
    match context.stream.underruns {
        0 => field(screen, bottom, 20, "Underruns", &0),
        underruns => alarm(screen, bottom, 20, "Underruns", &underruns.min(999)),
    }
}

/// What keeps a listener from hearing what the tour or the room shows.
pub fn caveat(context: &Context) -> &'static str {
    let Shed { quality, voices, .. } = context.status.shed;
    match quality {
        _ if !context.is_playing() => "",
        _ if context.format().channels == Channels::Mono => {
            "The sound is mono, so no direction can be heard"
        }
        _ if voices != 0 => "This PC is too slow for all the sounds: some are left out",
        Quality::NoReverb => "This PC is too slow for reflections, head filters and reverb",
        _ if quality >= Quality::NoInterpolation => {
            "This PC is too slow for reflections and head filters"
        }
        Quality::NoReflections => "This PC is too slow for reflections",
        _ => "",
    }
}

fn meter(screen: &mut Screen, row: usize, side: &str, lit: usize) {
    const START: usize = 3;
    screen.print(row, 1..START, Style::StatusLabel, &side);
    screen.fill(row, START..START + STEPS, Style::MeterOff, '·');
    for (from, style) in ZONES {
        screen.fill(row, START + from..START + lit, style, '■');
    }
}

fn field(screen: &mut Screen, row: usize, column: usize, label: &str, value: &dyn Display) {
    screen.field(row, column..COLUMNS, [Style::StatusLabel, Style::StatusValue], label, value);
}

fn alarm(screen: &mut Screen, row: usize, column: usize, label: &str, value: &dyn Display) {
    screen.field(row, column..COLUMNS, [Style::StatusLabel, Style::Alarm], label, value);
}

/// What is shed, as a list.
struct ShedWork {
    shed: Shed,
    /// The blocks from one tracing of a moving sound to the next.
    tracer_stride: u32,
}

impl Display for ShedWork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { shed: Shed { quality, voices, times, .. }, tracer_stride } = *self;
        let detail = match quality {
            Quality::Full if voices != 0 || tracer_stride > 1 => "",
            Quality::Full if times != 0 => "nothing now, but some earlier",
            Quality::Full => "nothing",
            Quality::FourReflections => "2 of 6 reflections",
            Quality::TwoReflections => "4 of 6 reflections",
            Quality::NoReflections => "reflections",
            Quality::NoInterpolation => "reflections, interpolation",
            Quality::OneBus => "reflections, interp., a bus",
            _ => "reflections, interp., reverb",
        };
        f.write_str(detail)?;
        let mut comma = if detail.is_empty() { "" } else { ", " };
        if voices != 0 {
            write!(f, "{comma}{voices} voice{}", if voices == 1 { "" } else { "s" })?;
            comma = ", ";
        }
        if tracer_stride > 1 {
            write!(f, "{comma}{} of {tracer_stride} traces", tracer_stride - 1)?;
        }
        Ok(())
    }
}
