//! Beside the map, the sources and what is heard of one of them. Below it, the switches.

use core::fmt::Display;
use core::ops::Range;

use sb16::engine::{Engine, Gain};
use sb16::spatial::Params;

use super::{RoomPage, SWITCHES, Switch};
use super::{house, picture};
use crate::ui::{PANEL_COLUMNS, PANEL_ROWS, Screen, Style, Thousandths, map, walker};

const TOP: usize = PANEL_ROWS.start;
const LEFT: usize = PANEL_COLUMNS.start + map::WIDTH + 2;
const RIGHT: usize = PANEL_COLUMNS.end;

const PATH_ROW: usize = TOP + 5;
/// Each column is a metre of path, and each half of a row is 6 dB.
const ARRIVAL_ROWS: Range<usize> = TOP + 6..TOP + 9;
const RT60_ROW: usize = TOP + 11;
/// A send lights one for each 5 dB, up to 0 dB.
const GAUGE_CELLS: usize = 9;
const FIELD: [Style; 2] = [Style::Label, Style::Value];

pub fn draw(screen: &mut Screen, page: &RoomPage, engine: &Engine, params: Option<&Params>) {
    sources(screen, page);
    screen.print(ARRIVAL_ROWS.end, LEFT..RIGHT, Style::Frame, &"0─────20─────40─────ms─");
    if let Some(params) = params {
        let decimetres = (params.direct.distance_q16 * 10 + (1 << 15)) >> 16;
        let distance = format_args!("{}.{} m", decimetres / 10, decimetres % 10);
        screen.print(PATH_ROW, LEFT..RIGHT, Style::Value, &distance);
        screen.print(PATH_ROW, LEFT + 10..RIGHT, Style::Label, &"Walls");
        level(screen, PATH_ROW, params.transmission);
        arrivals(screen, params);
    }

    let listener = engine.listener();
    let facing = format_args!("{}°", listener.facing().degrees());
    screen.field(PATH_ROW - 1, LEFT..RIGHT, FIELD, "Facing", &facing);
    let room = engine.world().room_at(listener.position());
    let seconds = Thousandths(room.map_or(0, |room| room.rt60_ms()));
    screen.field(RT60_ROW, LEFT..RIGHT, FIELD, "RT60  ", &format_args!("{seconds} s"));
    let sends = params.map_or([Gain::ZERO; 3], |params| params.sends);
    for ((row, bus), send) in (RT60_ROW + 1..).zip(["Short", "Medium", "Long"]).zip(sends) {
        let start = LEFT + 7;
        let filled = decibels(send).map_or(0, |db| (db / 5 + GAUGE_CELLS as i32).max(0));
        screen.print(row, LEFT..RIGHT, Style::Label, &bus);
        screen.gauge(row, start..start + GAUGE_CELLS, filled as usize);
        level(screen, row, send);
    }
    switches(screen, page, engine);
}

fn sources(screen: &mut Screen, page: &RoomPage) {
    for (index, source) in page.sources.iter().enumerate() {
        let (row, is_selected) = (TOP + index, index == page.selected);
        let style = match (is_selected, source.is_on) {
            (true, _) => Style::Selected,
            (false, true) => Style::Value,
            (false, false) => Style::Label,
        };
        let name = page.user_sound.as_deref().filter(|_| index == 0).unwrap_or(source.spec.name);
        let state = match source.sound {
            None => "no sound",
            Some(_) => on_or_off(source.is_on),
        };
        screen.fill(row, LEFT..RIGHT, style, ' ');
        let name = core::fmt::from_fn(|f| match source.channels {
            None => f.write_str(name),
            Some(mask) => {
                let mut numbers = (1..=32).filter(|number| mask >> (number - 1) & 1 == 1);
                f.write_str("Ch.")
                    .and_then(|()| numbers.try_for_each(|number| write!(f, " {number}")))
            }
        });
        let entry = format_args!("{} {} {name}", index + 1, source.spec.symbol);
        screen.print(row, LEFT..RIGHT - 4, style, &entry);
        screen.print(row, RIGHT - state.len()..RIGHT, style, &state);
    }
}

/// A bar for each path: when it arrives, and how loud it is.
fn arrivals(screen: &mut Screen, params: &Params) {
    let Params { direct, transmission, reflections, .. } = params;
    let direct_style = picture::direct_style(params);
    let echoes = reflections.iter().map(|path| (path.distance_q16, path.gain, Style::Echo));
    for (distance_q16, gain, style) in
        echoes.chain([(direct.distance_q16, *transmission, direct_style)])
    {
        const FLOOR_Q16: u32 = 1 << 9;
        let column = (LEFT + (distance_q16 >> 16) as usize).min(RIGHT - 1);
        let loudness = (direct.gain * gain).q16() / FLOOR_Q16;
        let halves = loudness.checked_ilog2().unwrap_or(0).max((gain != Gain::ZERO).into());
        for (row, below) in ARRIVAL_ROWS.rev().zip((0..halves).step_by(2)) {
            let block = if halves - below == 1 { '▄' } else { '█' };
            screen.fill(row, column..column + 1, style, block);
        }
    }
}

fn switches(screen: &mut Screen, page: &RoomPage, engine: &Engine) {
    const COLUMNS: [usize; 4] = [0, 18, 38, 58];
    for (index, (key, label, switch)) in SWITCHES.into_iter().enumerate() {
        let value = match switch {
            Switch::Plugin(interface) => page.chain.name(interface),
            Switch::Reflections => on_or_off(page.chain.has_reflections),
            Switch::Reverb => on_or_off(page.chain.has_sends),
            Switch::Headphones => on_or_off(page.chain.is_for_headphones()),
            Switch::Lining => page.house.lining(house::room_of_listener(engine)),
            Switch::Door if walker::nearest_door(engine).is_some_and(|door| door.1) => "open",
            Switch::Door => "shut",
        };
        let (row, column) = (
            picture::ROWS.end + index / COLUMNS.len(),
            PANEL_COLUMNS.start + COLUMNS[index % COLUMNS.len()],
        );
        screen.fill(row, column..column + 1, Style::Accent, key.to_ascii_uppercase());
        screen.field(row, column + 2..RIGHT, FIELD, label, &value);
    }
}

/// A gain at the end of a row.
fn level(screen: &mut Screen, row: usize, gain: Gain) {
    let text: &dyn Display = match decibels(gain) {
        None => &"   off",
        Some(db) => &format_args!("{:3} dB", { db }),
    };
    screen.print(row, RIGHT - 6..RIGHT, Style::Value, text);
}

/// To the nearest decibel, up to 18. `None` for silence.
fn decibels(gain: Gain) -> Option<i32> {
    const DB_17_AND_A_HALF_Q24: u32 = 125_811_400;
    let edges_q24 =
        core::iter::successors(Some(DB_17_AND_A_HALF_Q24), |edge| Some(edge / 469 * 418));
    let above = edges_q24.take_while(|&edge| edge >> 8 >= gain.q16());
    (gain != Gain::ZERO).then(|| 18 - above.count() as i32)
}

fn on_or_off(is_on: bool) -> &'static str {
    if is_on { "on" } else { "off" }
}
