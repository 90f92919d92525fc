//! Drives a tracker as a mixer's voice does.

use sb16::music::{Cursor, Module, Tracker};

pub type Frame = [i16; 2];

pub const UNITY_Q15: u32 = 1 << 15;

pub struct Player<'a> {
    module: &'a Module<'a>,
    pub tracker: Tracker<'a>,
    pub at: Cursor,
    /// The frames of each call.
    pub block: usize,
}

impl<'a> Player<'a> {
    pub fn new(module: &'a Module<'a>, channels: u32) -> Self {
        let at = Cursor { frame: 0, phase_q15: 0, step_q15: UNITY_Q15, is_looped: false };
        Self { module, tracker: Tracker::new(module, channels), at, block: 256 }
    }

    pub fn play(&mut self, frames: usize) -> Vec<Frame> {
        let (mut left, mut right) = (vec![1; frames], vec![1; frames]);
        for (left, right) in left.chunks_mut(self.block).zip(right.chunks_mut(self.block)) {
            self.tracker.render(self.at, left, Some(right));
            self.move_on(left.len());
        }
        left.into_iter().zip(right).map(Frame::from).collect()
    }

    pub fn move_on(&mut self, frames: usize) {
        let moved_q15 = self.at.phase_q15 + frames as u32 * self.at.step_q15;
        self.at.frame += (moved_q15 >> 15) as usize;
        self.at.phase_q15 = moved_q15 % UNITY_Q15;
        while self.at.is_looped && self.at.frame >= self.module.frames() {
            self.at.frame -= self.module.frames() - self.module.loop_start();
        }
    }
}

/// The whole song, at 44.1 kHz.
pub fn whole(file: &[u8]) -> Vec<Frame> {
    let module = Module::parse(file).unwrap();
    Player::new(&module, u32::MAX).play(module.frames())
}

pub fn peak(frames: &[Frame]) -> u16 {
    frames.as_flattened().iter().map(|sample| sample.unsigned_abs()).max().unwrap()
}

/// The largest difference between two samples.
pub fn distance(these: &[Frame], those: &[Frame]) -> u16 {
    assert_eq!(these.len(), those.len());
    these
        .as_flattened()
        .iter()
        .zip(those.as_flattened())
        .map(|(a, b)| a.abs_diff(*b))
        .max()
        .unwrap()
}

/// The frequency of the left side's sine at 44.1 kHz, from its rising zero crossings.
pub fn pitch_hz(frames: &[Frame]) -> Option<f64> {
    let crossing = |(at, pair): (usize, &[Frame])| {
        let (before, after) = (f64::from(pair[0][0]), f64::from(pair[1][0]));
        (before < 0.0 && after >= 0.0).then(|| at as f64 + before / (before - after))
    };
    let crossings: Vec<_> = frames.windows(2).enumerate().filter_map(crossing).collect();
    let [first, .., last] = crossings[..] else { return None };
    Some(44_100.0 * (crossings.len() - 1) as f64 / (last - first))
}
