//! Where the listener is and which way they face, over time.

use crate::spatial::{Angle, Listener, Point, Track};

pub(super) struct Pose {
    pub track: Track,
    /// The turn in progress: headings in Q16 degrees, and frames.
    from_q16: i64,
    to_q16: i64,
    start: u64,
    frames: u64,
}

impl Pose {
    pub const AT_ORIGIN: Self =
        Self { track: Track::new(Point::ORIGIN), from_q16: 0, to_q16: 0, start: 0, frames: 0 };

    pub fn turn_to(&mut self, degrees_q16: i64, start: u64, frames: u64) {
        self.from_q16 = self.degrees_q16(start);
        (self.to_q16, self.start, self.frames) = (degrees_q16, start, frames);
    }

    fn degrees_q16(&self, frame: u64) -> i64 {
        let passed = frame.saturating_sub(self.start);
        if passed >= self.frames {
            return self.to_q16;
        }
        let turn = self.to_q16.saturating_sub(self.from_q16);
        self.from_q16.saturating_add(turn.saturating_mul(passed as i64) / self.frames as i64)
    }

    pub fn rests_from(&self) -> u64 {
        self.track.rests_from().max(self.start.saturating_add(self.frames))
    }

    pub fn at(&self, frame: u64) -> Listener {
        Listener::new(self.track.at(frame), Angle::from_degrees_q16(self.degrees_q16(frame)))
    }
}
