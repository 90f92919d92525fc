//! A scene from above: its rooms, doors and walls, and where the listener and the sounds went.

use std::ops::Range;

use sb16::engine::{Engine, Gain, Point, VoiceId};

use super::canvas::{Canvas, Colour, LETTER_WIDTH};
use super::{COLUMNS, GRID, INK, KEY_COLUMNS, PANEL, round_numbers};
use crate::audio::wav::Header;

/// The rows that it adds to a plot.
pub const HEIGHT: usize = 560;

/// A track has no more points than this, however long the scene is.
const MOST_POINTS: u64 = 4000;

const FLOOR: Colour = [26, 30, 42];
const WALL: Colour = [214, 110, 110];
const OPEN_DOOR: Colour = [80, 220, 120];
const SHUT_DOOR: Colour = [200, 120, 240];
const LISTENER: Colour = [255, 255, 255];
const SOUNDS: [Colour; 3] = [[250, 220, 80], [70, 210, 220], [250, 150, 190]];

/// East and north, in metres.
type Spot = [f64; 2];

/// Each place where something was seen, with the frame.
type Track = Vec<(u64, Spot)>;

pub struct FloorPlan {
    header: Header,
    rooms: Vec<[Spot; 2]>,
    walls: Vec<[Spot; 2]>,
    /// With whether each was ever open.
    doors: Vec<([Spot; 2], bool)>,
    listener: Track,
    first_facing_degrees: i32,
    sounds: Vec<(VoiceId, Track)>,
}

impl FloorPlan {
    pub fn new(header: Header) -> Self {
        let (rooms, walls, doors, listener, sounds) = Default::default();
        Self { header, rooms, walls, doors, listener, first_facing_degrees: 0, sounds }
    }

    /// Notes where things are at `frame`, which has been planned.
    pub fn follow(&mut self, engine: &Engine, frame: u64) {
        let (world, listener) = (engine.world(), engine.listener_at(frame));
        if self.listener.is_empty() {
            self.rooms = world.rooms().map(|room| room.corners().map(spot)).collect();
            self.walls = world.walls().map(|wall| wall.ends().map(spot)).collect();
            self.doors = world.doors().map(|(_, corners)| (corners.map(spot), false)).collect();
            self.first_facing_degrees = listener.facing().degrees();
        }
        for ((door, _), (_, has_opened)) in world.doors().zip(&mut self.doors) {
            *has_opened |= world.openness(door, frame) != Some(Gain::ZERO);
        }
        let gap = self.header.frames / MOST_POINTS;
        let extend = |track: &mut Track, at: Point| {
            if track.last().is_none_or(|&(then, _)| frame >= then + gap) {
                // A rest takes two points, however long it is.
                if matches!(track[..], [.., (_, a), (_, b)] if a == b && b == spot(at)) {
                    track.pop();
                }
                track.push((frame, spot(at)));
            }
        };
        extend(&mut self.listener, listener.position());
        for (voice, at) in engine.sources_at(frame) {
            let index =
                self.sounds.iter().rposition(|sound| sound.0 == voice).unwrap_or_else(|| {
                    self.sounds.push((voice, Track::new()));
                    self.sounds.len() - 1
                });
            extend(&mut self.sounds[index].1, at);
        }
    }

    /// Whether no sound had a position.
    pub fn is_empty(&self) -> bool {
        self.sounds.is_empty()
    }

    pub fn draw(&self, canvas: &mut Canvas, top: usize) {
        let mut paper = Paper::fit(canvas, top..top + HEIGHT - 40, self.spots());
        for &[low, high] in &self.rooms {
            let [[left, bottom], [right, top]] = [low, high].map(|corner| paper.pixel(corner));
            paper.canvas.fill(left..right, top..bottom, FLOOR);
        }
        paper.grid();
        for &[low, high] in &self.rooms {
            for corner in [[low[0], high[1]], [high[0], low[1]]] {
                [low, high].into_iter().for_each(|end| paper.line([corner, end], 1, INK));
            }
        }
        self.walls.iter().for_each(|&wall| paper.line(wall, 1, WALL));
        for &(ends, has_opened) in &self.doors {
            paper.line(ends, 2, if has_opened { OPEN_DOOR } else { SHUT_DOOR });
        }
        let sounds = self.sounds.iter().map(|sound| &sound.1).zip(SOUNDS.into_iter().cycle());
        for (track, colour) in sounds.chain([(&self.listener, LISTENER)]) {
            for (index, &(_, at)) in track.iter().enumerate() {
                match index == 0 || is_jump(track, index) {
                    true => paper.line([at; 2], 3, colour),
                    false => paper.line([track[index - 1].1, at], 0, colour),
                }
            }
        }
        if let Some(&(_, head @ [x, y])) = self.listener.first() {
            let (east, north) = libm::sincos(f64::from(self.first_facing_degrees).to_radians());
            let length = 12.0 / paper.pixels_per_metre;
            paper.line([head, [x + length * east, y + length * north]], 1, LISTENER);
        }

        let key = [
            ("Listener", LISTENER),
            ("Sounds", SOUNDS[0]),
            ("Room", INK),
            ("Wall", WALL),
            ("Door", OPEN_DOOR),
            ("Shut door", SHUT_DOOR),
        ];
        for (row, (name, colour)) in (top + 8..).step_by(22).zip(key) {
            canvas.write(KEY_COLUMNS.start, row, name, colour);
        }
    }

    fn spots(&self) -> impl Iterator<Item = Spot> + Clone {
        let tracks = self.sounds.iter().flat_map(|sound| &sound.1).chain(&self.listener);
        self.rooms.iter().chain(&self.walls).flatten().copied().chain(tracks.map(|point| point.1))
    }
}

/// Whether the leg that ends at `index` is far longer than those on either side of it.
fn is_jump(track: &Track, index: usize) -> bool {
    let metres = |index: usize| match track.get(index.wrapping_sub(1)).zip(track.get(index)) {
        Some(((_, from), (_, to))) => libm::hypot(to[0] - from[0], to[1] - from[1]),
        None => 0.0,
    };
    metres(index) > 0.5 + 4.0 * metres(index - 1).max(metres(index + 1))
}

fn spot(point: Point) -> Spot {
    [point.x, point.y].map(|metres_q16| f64::from(metres_q16) / 65_536.0)
}

/// A part of the canvas, with the same scale both ways.
struct Paper<'a> {
    canvas: &'a mut Canvas,
    rows: Range<usize>,
    middle: Spot,
    pixels_per_metre: f64,
}

impl<'a> Paper<'a> {
    fn fit(
        canvas: &'a mut Canvas,
        rows: Range<usize>,
        spots: impl Iterator<Item = Spot> + Clone,
    ) -> Self {
        const LEAST_METRES: f64 = 2.0;
        const MARGIN: usize = 20;
        let [(x, wide), (y, tall)] = [(0, COLUMNS.len()), (1, rows.len())].map(|(axis, pixels)| {
            let metres = spots.clone().map(|spot| spot[axis]);
            let (low, high) =
                (metres.clone().fold(f64::MAX, f64::min), metres.fold(f64::MIN, f64::max));
            (low.midpoint(high), (pixels - 2 * MARGIN) as f64 / (high - low).max(LEAST_METRES))
        });
        canvas.fill(COLUMNS, rows.clone(), PANEL);
        Self { canvas, rows, middle: [x, y], pixels_per_metre: wide.min(tall) }
    }

    fn pixel(&self, [x, y]: Spot) -> [usize; 2] {
        let offsets = [(&COLUMNS, x - self.middle[0]), (&self.rows, self.middle[1] - y)];
        offsets.map(|(span, metres)| {
            (span.start.midpoint(span.end) as f64 + metres * self.pixels_per_metre).round() as usize
        })
    }

    /// It reaches `radius` pixels to each side.
    fn line(&mut self, ends: [Spot; 2], radius: usize, colour: Colour) {
        let [from, to] = ends.map(|end| self.pixel(end));
        let steps = from[0].abs_diff(to[0]).max(from[1].abs_diff(to[1])).max(1);
        for step in 0..=steps {
            let [x, y] = [0, 1]
                .map(|axis| (from[axis] * (steps - step) + to[axis] * step + steps / 2) / steps);
            self.canvas.fill(x - radius..x + radius + 1, y - radius..y + radius + 1, colour);
        }
    }

    fn grid(&mut self) {
        const LEAST_PIXELS: f64 = 70.0;
        let is_wide = |metres: &f64| metres * self.pixels_per_metre >= LEAST_PIXELS;
        let Some(step) = round_numbers().find(is_wide) else { return };
        for (axis, pixels) in [COLUMNS.len(), self.rows.len()].into_iter().enumerate() {
            let reach = (pixels / 2 - 1) as f64 / self.pixels_per_metre;
            let [first, last] = [-reach, reach].map(|edge| (self.middle[axis] + edge) / step);
            for metres in
                (first.ceil() as i32..=last.floor() as i32).map(|tick| f64::from(tick) * step)
            {
                let (at, text) = (self.pixel([metres; 2])[axis], format!("{metres} m"));
                let width = LETTER_WIDTH * text.len();
                if axis == 0 {
                    self.canvas.fill(at..at + 1, self.rows.clone(), GRID);
                    self.canvas.write(at - width / 2, self.rows.end + 18, &text, INK);
                } else {
                    self.canvas.fill(COLUMNS, at..at + 1, GRID);
                    self.canvas.write(
                        COLUMNS.start.saturating_sub(width + LETTER_WIDTH),
                        at,
                        &text,
                        INK,
                    );
                }
            }
        }
    }
}
