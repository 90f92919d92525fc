//! A binary range coder.

/// Chances are counted in 4,096ths.
pub const CERTAIN: u32 = 1 << 12;

pub struct Encoder {
    /// The start of the range, highest byte first.
    low: Vec<u8>,
    range: u32,
}

impl Encoder {
    pub fn new() -> Self {
        Self { low: Vec::new(), range: 1 }
    }

    pub fn bit(&mut self, bit: bool, chance_of_zero: u32) {
        self.refill();
        let bound = self.range / CERTAIN * chance_of_zero;
        if bit {
            self.raise(bound);
            self.range -= bound;
        } else {
            self.range = bound;
        }
    }

    /// The lowest `count` bits of `value`, highest first, at even odds.
    pub fn even_bits(&mut self, value: usize, count: u32) {
        for place in (0..count).rev() {
            self.refill();
            self.range /= 2;
            if value >> place & 1 == 1 {
                self.raise(self.range);
            }
        }
    }

    pub fn finish(self) -> Vec<u8> {
        self.low
    }

    fn refill(&mut self) {
        while self.range < 1 << 24 {
            self.range <<= 8;
            self.low.push(0);
        }
    }

    fn raise(&mut self, amount: u32) {
        let mut carry = u64::from(amount);
        for byte in self.low.iter_mut().rev() {
            carry += u64::from(*byte);
            *byte = carry as u8;
            carry >>= 8;
            if carry == 0 {
                break;
            }
        }
    }
}
