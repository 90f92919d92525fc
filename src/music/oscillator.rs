//! The slow wave behind vibrato and tremolo.

/// A quarter of a sine of height 127.
const SINE: [i8; 17] = [0, 12, 25, 37, 49, 60, 71, 81, 90, 98, 106, 112, 117, 122, 125, 126, 127];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Oscillator {
    /// Speed and depth, a nibble each.
    parameter: u8,
    /// In 64ths of a turn.
    phase: u8,
    /// Sine, ramp, square or noise, plus 4 if a note leaves the phase alone.
    pub wave: u8,
}

impl Oscillator {
    /// A nibble of 0 keeps what it was.
    pub fn set(&mut self, parameter: u8) {
        for nibble in [0x0F, 0xF0] {
            if parameter & nibble != 0 {
                self.parameter = self.parameter & !nibble | parameter & nibble;
            }
        }
    }

    pub fn start_note(&mut self) {
        if self.wave & 4 == 0 {
            self.phase = 0;
        }
    }

    /// The wave times the depth, up to 127 times 15. Then moves on, if it should.
    #[inline(never)]
    pub fn swing(&mut self, moves: bool, is_s3m: bool) -> i32 {
        let phase = self.phase & 63;
        let sign = if phase < 32 { 1 } else { -1 };
        let height = match self.wave & 3 {
            0 => sign * i32::from(SINE[usize::from(16 - (phase & 31).abs_diff(16))]),
            // A MOD's ramp rises, and an S3M's falls.
            1 => i32::from((phase << 2) as i8) * if is_s3m { -1 } else { 1 },
            2 => sign * 127,
            // A hash, so that every playing is the same.
            _ => (u32::from(phase + 1).pow(2).wrapping_mul(0x9E37_79B9) as i32) >> 24,
        };
        if moves {
            self.phase = phase + (self.parameter >> 4);
        }
        height * i32::from(self.parameter & 15)
    }
}
