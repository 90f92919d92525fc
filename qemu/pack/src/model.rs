//! Learns the odds of each bit, exactly as `decode.s` does.
//!
//! A bit has a weight in each of up to four contexts: none, the last byte, the one before it, and
//! both. Their sum is the logarithm of its odds, and all of them move by the error. So a new
//! context starts from what the others know, and mixing them takes no multiply.

use std::sync::LazyLock;

use crate::range::{CERTAIN, Encoder};

/// A page is the 256 weights of one tree of bits.
const PAGES: usize = 24;
/// The contexts share this many starts for their pages, and so overlap at random.
const CONTEXT_BITS: u32 = 17;
const WEIGHTS: usize = 2 * 256 * PAGES + (1 << CONTEXT_BITS);
/// What the weights take in the decoder.
pub const BYTES: usize = 2 * WEIGHTS;

/// The price of a bit at even odds.
pub const BIT: u32 = 64;

/// The chance of a zero, by the top 12 bits of a sum. Each step is 1/128 in the logarithm.
static CHANCES: LazyLock<[u32; 4096]> = LazyLock::new(|| {
    let (mut chances, mut lesser) = ([0; 4096], 0x7FC0_0000_u32);
    for step in 0..2048 {
        chances[step] = (lesser >> 20) + 1;
        chances[4095 - step] = CERTAIN - chances[step];
        lesser -= ((u64::from(lesser) * u64::from(!lesser)) >> 39) as u32;
    }
    chances
});

/// The price of a bit, by its chance.
static PRICES: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let bits = |chance| (f64::from(CERTAIN) / f64::from(chance)).log2();
    (0..CERTAIN).map(|chance| (f64::from(BIT) * bits(chance)).round() as u32).collect()
});

/// A number of up to 8 bits, and what predicts it.
#[derive(Clone, Copy)]
pub struct Symbol {
    pub page: usize,
    /// The two bytes before it, if they count.
    pub history: Option<[u8; 2]>,
    pub width: u32,
    pub value: u8,
}

impl Symbol {
    /// Calls `visit` with each bit, highest first, and the places of its weights.
    fn walk(self, mut visit: impl FnMut(bool, &[usize])) {
        let [older, last] = self.history.unwrap_or_default();
        let both = u32::from(u16::from_le_bytes([older, last])).wrapping_mul(0x9E37_79B1);
        let contexts = [
            0,
            256 * PAGES + (both >> (32 - CONTEXT_BITS)) as usize,
            256 * PAGES + 509 * usize::from(last) + 77,
            256 * PAGES + 499 * usize::from(older) + 3001,
        ];
        let count = if self.history.is_some() { contexts.len() } else { 1 };
        let mut node = 256 >> self.width;
        for place in (0..self.width).rev() {
            let bit = self.value >> place & 1 == 1;
            visit(bit, &contexts.map(|context| context + 256 * self.page + node)[..count]);
            node = 2 * node + usize::from(bit);
        }
    }
}

pub struct Model {
    weights: Vec<u16>,
}

impl Model {
    pub fn new() -> Self {
        Self { weights: vec![0; WEIGHTS] }
    }

    pub fn price(&self, symbol: Symbol) -> u32 {
        let mut price = 0;
        symbol.walk(|bit, places| {
            let chance = self.chance_of_zero(places);
            price += PRICES[if bit { CERTAIN - chance } else { chance } as usize];
        });
        price
    }

    /// Writes it, and learns from it.
    pub fn write(&mut self, symbol: Symbol, encoder: &mut Encoder) {
        let step = |error: u32| ((3 * error + 16) / 32) as u16;
        symbol.walk(|bit, places| {
            let chance = self.chance_of_zero(places);
            encoder.bit(bit, chance);
            let change = if bit { step(chance) } else { step(CERTAIN - chance).wrapping_neg() };
            for &place in places {
                self.weights[place] = self.weights[place].wrapping_add(change);
            }
        });
    }

    fn chance_of_zero(&self, places: &[usize]) -> u32 {
        let sum = places.iter().fold(0_u16, |sum, &place| sum.wrapping_add(self.weights[place]));
        CHANCES[usize::from(sum >> 4)]
    }
}
