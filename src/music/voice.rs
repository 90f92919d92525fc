//! Plays one sample: its position, its loop, and the ramps that keep it from clicking.

use super::Module;
use super::buses::{Buses, MAX_FRAMES};
use super::loops::{self, RAMP_FRAMES, Run, WINDOW_FRAMES};
use super::module::Quirks;
use super::sample::{Encoding, Sample};

const ONE_Q24: u32 = 1 << 24;
/// Takes a bus's value to a tail's.
const TAIL_SHIFT: u32 = 10;

#[derive(Clone, Copy, Default)]
pub(super) struct Voice {
    /// Where the sample starts in the file.
    offset: u32,
    /// The frame that it loops or stops at. 0 once it has stopped.
    end: u32,
    /// 0 if it does not loop.
    loop_frames: u32,
    frame: u32,
    phase_q24: u32,
    /// Sample frames for each frame of song time.
    pub rate_q23: u32,
    pub volume_q8: u16,
    /// From 0, the left, to 255.
    pub pan: u8,
    encoding: Encoding,
    /// The instrument whose loop takes over at `end`, or 0.
    successor: u8,
    /// Whether the gains may no longer follow from the volume and pan.
    pub is_stale: bool,
    /// The frames of the ramp that are left.
    ramp: u16,
    /// For each bus, the gain that the ramp ends at, and how far from that it began.
    gains_q10: [i16; 2],
    gaps_q10: [i16; 2],
    /// For each bus, what is left of the last value of a sample that was cut.
    tails: [i16; 2],
}

impl Voice {
    pub fn is_sounding(&self) -> bool {
        self.end != 0 && self.volume_q8 != 0
    }

    /// The i386 instructions of an output frame.
    pub fn cost(&self) -> u32 {
        let is_on_one_bus = self.gains_q10[0] == 0 || self.gains_q10[1] == 0;
        match self.is_sounding() {
            true if is_on_one_bus && self.encoding.shift() == 0 => 14,
            true => 34,
            false => 1,
        }
    }

    #[inline(never)]
    pub fn start(&mut self, module: &Module, instrument: u8, frame: u32) {
        self.stop(module);
        let sample = module.sample(instrument);
        self.load(&sample);
        if sample.loop_end == 0 {
            self.end = sample.frames;
        } else if sample.loop_start == 0 && module.has(Quirks::ONE_SHOT_LOOPS) {
            (self.end, self.successor) = (sample.frames, instrument);
        }
        (self.frame, self.phase_q24) = (frame, 0);
        // An offset past the end wraps round an S3M's loop, and starts a MOD's from its top.
        if frame >= self.end && !module.is_s3m() {
            self.frame = self.end;
        }
        self.advance(module, 0);
    }

    /// The Amiga reads a new instrument's loop only when it comes to the end of the old one's.
    pub fn swap(&mut self, module: &Module, instrument: u8) {
        if self.end != 0 {
            self.successor = instrument;
        } else if module.sample(instrument).loop_end != 0 {
            self.start(module, instrument, 0);
        }
    }

    #[inline(never)]
    pub fn stop(&mut self, module: &Module) {
        self.release(module);
        (self.end, self.successor) = (0, 0);
    }

    /// Lets the present value die away. If the sample goes on, it ramps up from silence.
    #[inline(never)]
    pub fn release(&mut self, module: &Module) {
        let [this, next] = self.neighbours(module).map(i32::from);
        let value_q14 = loops::blend_16_q14(this, next, self.phase_q24);
        for bus in 0..2 {
            let held = (value_q14 * (self.gain_q14(bus) >> 4)) >> TAIL_SHIFT;
            self.tails[bus] = self.tails[bus].saturating_add(held as i16);
        }
        (self.gains_q10, self.ramp, self.is_stale) = ([0; 2], 0, true);
    }

    /// Forgets what was heard, so that nothing dies away.
    pub fn mute(&mut self) {
        (self.gains_q10, self.ramp, self.tails, self.is_stale) = ([0; 2], 0, [0; 2], true);
    }

    /// Goes back to before the first note. Only the tails are kept.
    pub fn rewound(&self, pan: u8) -> Self {
        Self { pan, tails: self.tails, ..Self::default() }
    }

    /// Moves on by frames of song time.
    pub fn skip(&mut self, module: &Module, frames: u32) {
        self.advance(module, u64::from(self.rate_q23 << 1) * u64::from(frames));
    }

    #[inline(never)]
    fn load(&mut self, sample: &Sample) {
        (self.offset, self.encoding) = (sample.offset, sample.encoding);
        (self.end, self.loop_frames) = (sample.loop_end, sample.loop_end - sample.loop_start);
    }

    fn advance(&mut self, module: &Module, distance_q24: u64) {
        if self.end != 0 {
            let moved_q24 = distance_q24 + u64::from(self.phase_q24);
            self.frame += (moved_q24 >> 24) as u32;
            self.phase_q24 = moved_q24 as u32 % ONE_Q24;
            if self.frame >= self.end {
                self.wrap(module);
            }
        }
    }

    #[inline(never)]
    fn wrap(&mut self, module: &Module) {
        let excess = self.frame - self.end;
        if self.successor != 0 {
            let sample = module.sample(core::mem::take(&mut self.successor));
            if sample.loop_end != 0 {
                self.load(&sample);
            } else if self.loop_frames != 0 && excess < sample.frames {
                self.load(&sample);
                (self.frame, self.end) = (excess, sample.frames);
                return;
            } else {
                return self.stop(module);
            }
        }
        match excess.checked_rem(self.loop_frames) {
            Some(excess) => self.frame = self.end - self.loop_frames + excess,
            None => self.stop(module),
        }
    }

    /// The frames that the position lies between. Past the sample's end, it holds the last.
    #[inline(never)]
    fn neighbours(&self, module: &Module) -> [i16; 2] {
        if self.end == 0 {
            return [0; 2];
        }
        let this = self.frame.min(self.end - 1);
        let next = if this + 1 < self.end { this + 1 } else { self.end - self.loop_frames.max(1) };
        [self.read(module, this), self.read(module, next)]
    }

    /// A frame of the sample, as 16 bits.
    #[inline(never)]
    fn read(&self, module: &Module, frame: u32) -> i16 {
        let at = self.offset as usize + ((frame as usize) << self.encoding.shift());
        let byte = |at: usize| module.bytes.get(at).copied().unwrap_or(0);
        match self.encoding {
            Encoding::Signed8 => i16::from_le_bytes([0, byte(at)]),
            Encoding::Unsigned8 => i16::from_le_bytes([0, byte(at) ^ 0x80]),
            Encoding::Signed16 => i16::from_le_bytes([byte(at), byte(at + 1)]),
            Encoding::Unsigned16 => i16::from_le_bytes([byte(at), byte(at + 1) ^ 0x80]),
        }
    }

    fn gain_q14(&self, bus: usize) -> i32 {
        i32::from(self.gains_q10[bus]) * i32::from(RAMP_FRAMES)
            + i32::from(self.gaps_q10[bus]) * i32::from(self.ramp)
    }

    /// Starts a ramp, if the gains should be other than they are.
    #[inline(never)]
    fn aim(&mut self, buses: &Buses) {
        let gains_q10 = buses.gains_q10(self.volume_q8, self.pan);
        if gains_q10 != self.gains_q10 {
            self.gaps_q10 = [0, 1].map(|bus| (self.gain_q14(bus) >> 4) as i16 - gains_q10[bus]);
            (self.gains_q10, self.ramp) = (gains_q10, RAMP_FRAMES);
        }
        self.is_stale = false;
    }

    /// Adds the buses' frames from `from` up to `to`.
    #[inline(never)]
    pub fn mix(&mut self, module: &Module, buses: &mut Buses, mut from: usize, to: usize) {
        let to = to.min(MAX_FRAMES);
        if self.is_stale || buses.has_changed {
            self.aim(buses);
        }
        let step_q24 = (u64::from(self.rate_q23) * u64::from(buses.step_q15)) >> 14;
        let step_q24 = step_q24.min(u32::MAX.into()) as u32;
        while from < to {
            let mut frames = to - from;
            if self.end != 0 && (self.ramp != 0 || self.gains_q10 != [0; 2]) {
                frames = self.mix_run(module, buses, from, frames, step_q24);
            }
            if self.tails != [0; 2] {
                self.mix_tails(buses, from, from + frames);
            }
            self.advance(module, u64::from(step_q24) * frames as u64);
            from += frames;
        }
    }

    /// Mixes at least one frame, and stops where the ramp, sample or window ends. Returns how many.
    fn mix_run(
        &mut self,
        module: &Module,
        buses: &mut Buses,
        from: usize,
        mut frames: usize,
        step_q24: u32,
    ) -> usize {
        let shift = self.encoding.shift();
        let at = self.offset as usize + ((self.frame as usize) << shift);
        // Each frame is blended with the one after it, so the last needs other treatment.
        let plain = (self.end - self.frame - 1) as usize;
        // Near the file's end, the window must start before the position.
        let held = module.bytes.len().saturating_sub(at) >> shift;
        let early = (WINDOW_FRAMES + 1).saturating_sub(held);
        // The i386's loop reads one frame further.
        let reach = plain.min(held.saturating_sub(2)).min(WINDOW_FRAMES) as u32;
        let window = module.bytes.get(at.wrapping_sub(early << shift)..).filter(|_| reach != 0);
        let reach = if window.is_some() { reach } else { 1 };
        let room_q24 = (reach << 24).wrapping_sub(self.phase_q24 + 1);
        frames = (frames - 1).min((room_q24 / step_q24.max(1)) as usize) + 1;

        let mut run = Run {
            position_q24: self.phase_q24,
            step_q24,
            gains_q14: [self.gain_q14(0), self.gain_q14(1)],
            slopes_q14: [0; 2],
        };
        if self.ramp != 0 {
            frames = frames.min(self.ramp.into());
            self.ramp -= frames as u16;
            run.slopes_q14 = self.gaps_q10.map(|gap| -i32::from(gap));
        }
        let sums = buses.sums.get_mut(from..from + frames).unwrap_or_default();
        if let Some(window) = window {
            run.position_q24 += (early as u32) << 24;
            loops::mix(window, self.encoding, &run, sums);
        } else {
            loops::mix_between(self.neighbours(module), &run, sums);
        }
        frames
    }

    #[inline(never)]
    pub fn mix_tails(&mut self, buses: &mut Buses, from: usize, to: usize) {
        for (bus, tail) in self.tails.iter_mut().enumerate() {
            let mut value = i32::from(*tail);
            for sums in buses.sums.get_mut(from..to).unwrap_or_default() {
                if value == 0 {
                    break;
                }
                sums[bus] = sums[bus].wrapping_add(value << TAIL_SHIFT);
                // Loses a sixteenth, and at least 1.
                value -= (value >> 4) | 1;
            }
            *tail = value as i16;
        }
    }
}
