//! The listener, who walks and turns in strides. Strides that follow on are one steady motion.

use sb16::mixer::Director;
use sb16::spatial::{Angle, Listener};

use super::hall::{self, Spot};

const START: Spot = [500, 150];
const EAR_HEIGHT_CM: i32 = 170;

const STRIDES_PER_SECOND: u32 = 7;
const STRIDE_CM: i32 = 25;
const STRIDE_DEGREES: i32 = 15;
/// The sine of each heading from 0 to 90 degrees, in Q8.
const SINES_Q8: [i16; 7] = [0, 66, 128, 181, 222, 247, 256];

/// How the sound is being played.
#[derive(Clone, Copy)]
pub struct Beat {
    pub rate_hz: u32,
    pub half_frames: u32,
}

/// Where the strides so far lead.
#[derive(Default)]
pub struct Walker {
    pub spot: Spot,
    /// Clockwise from north, with whole turns kept, as the director wants it.
    degrees: i32,
    walk: Gait,
    turn: Gait,
}

#[derive(Default)]
struct Gait {
    /// The way of a key press that has yet to be acted on: 1, -1, or 0 for none.
    tapped: i32,
    /// The way of a key that is still down, and has had its first stride.
    served: i32,
    rests_from: u64,
}

impl Gait {
    fn tap(&mut self, way: i32) {
        if way != 0 && way != self.served {
            self.tapped = way;
        }
    }

    /// The way of the next stride and the frames until it ends, if one is due. It is due if the
    /// last would end in the next half to be planned, so that there is no halt between them.
    fn stride(&mut self, held: i32, frame: u64, beat: Beat) -> Option<(i32, u64)> {
        let frames = u64::from(beat.rate_hz / STRIDES_PER_SECOND);
        let left = self.rests_from.saturating_sub(frame);
        if held != self.served {
            self.served = 0;
        }
        let way = if held == 0 { self.tapped } else { held };
        if way == 0 || left >= beat.half_frames.into() {
            return None;
        }
        (self.tapped, self.served, self.rests_from) = (0, held, frame + left + frames);
        Some((way, left + frames))
    }
}

impl Walker {
    /// Puts the listener of a director that has just been reset at the start.
    pub fn enter(director: &mut Director) -> Self {
        let walker = Self { spot: START, ..Self::default() };
        director.move_listener(0, walker.listener().position(), 0);
        walker
    }

    /// Asks for one stride: 1 is forward or clockwise.
    pub fn tap(&mut self, [forward, clockwise]: [i32; 2]) {
        self.walk.tap(forward);
        self.turn.tap(clockwise);
    }

    /// Takes the strides that were asked for, and more while keys are held.
    pub fn go(&mut self, [forward, clockwise]: [i32; 2], director: &mut Director, beat: Beat) {
        if let Some((way, frames)) = self.turn.stride(clockwise, director.frame(), beat) {
            self.degrees += way * STRIDE_DEGREES;
            director.turn_listener(0, i64::from(self.degrees) << 16, frames);
        }
        if let Some((way, frames)) = self.walk.stride(forward, director.frame(), beat) {
            let [east, north] = self.ahead_q8().map(|share| way * share * STRIDE_CM / 256);
            let [x, y] = self.spot;
            // Against a wall, slide along it.
            let tries = [[x + east, y + north], [x + east, y], [x, y + north]];
            self.spot = tries.into_iter().find(|&spot| hall::is_clear(spot)).unwrap_or(self.spot);
            director.move_listener(0, self.listener().position(), frames);
        }
    }

    /// From 0 to 359 degrees.
    pub fn facing(&self) -> i32 {
        self.degrees.rem_euclid(360)
    }

    /// The way that the nose points, east and north.
    pub fn ahead_q8(&self) -> [i32; 2] {
        [self.facing(), self.facing() + 90].map(|degrees| {
            let from_axis = (degrees % 180).min(180 - degrees % 180);
            let sine = i32::from(SINES_Q8[(from_axis / STRIDE_DEGREES) as usize]);
            if degrees % 360 < 180 { sine } else { -sine }
        })
    }

    pub fn listener(&self) -> Listener {
        Listener::new(hall::point(self.spot, EAR_HEIGHT_CM), Angle::from_degrees(self.degrees))
    }
}
