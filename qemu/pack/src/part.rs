//! The format of a part: which symbols stand for its literals and matches.

use crate::model::{BIT, Model, Symbol};
use crate::range::Encoder;

// The model's pages. The first three are by the byte's place in its unit.
const WHOLE_BYTE: usize = 0;
const IS_WHOLE: usize = 4;
const SHORT_BYTE: usize = 8;
const IS_MATCH: usize = 12;
const DISTANCE: usize = 13;
/// By the distance's slot.
const LENGTH: usize = 14;

pub const LONGEST_MATCH: usize = 256;

/// Bytes that are packed as units of one to four. Positions, lengths and distances count units.
pub struct Part<'a> {
    pub bytes: &'a [u8],
    /// For each byte of a unit, a width that it often fits in, or 8. Unpacking takes its time by
    /// the bit, so one that fits is written as a flag and only those bits.
    pub short_bits: &'a [u32],
}

#[derive(Clone, Copy)]
pub enum Token {
    Literal,
    /// A distance of zero stands for that of the last match.
    Match {
        distance: usize,
        length: usize,
    },
}

impl Token {
    pub fn is_match(self) -> bool {
        matches!(self, Self::Match { .. })
    }

    pub fn length(self) -> usize {
        match self {
            Self::Literal => 1,
            Self::Match { length, .. } => length,
        }
    }
}

impl Part<'_> {
    pub fn unit(&self) -> usize {
        self.short_bits.len()
    }

    pub fn units(&self) -> usize {
        self.bytes.len() / self.unit()
    }

    /// Its start, its end, its unit, and the first node of each byte's short tree.
    pub fn header(&self, address: usize) -> Vec<u8> {
        let words = [address, address + self.bytes.len(), self.unit()];
        let mut header = words.map(|word| (word as u32).to_le_bytes()).concat();
        header.extend(self.short_bits.iter().map(|bits| (256 >> bits) as u8));
        header.resize(16, 0);
        header
    }

    pub fn write(&self, tokens: &[Token], encoder: &mut Encoder) {
        self.write_watched(tokens, encoder, |_, _| ());
    }

    /// Shows `watch` each position, with the model as it is there. Returns what that has learned.
    pub fn write_watched(
        &self,
        tokens: &[Token],
        encoder: &mut Encoder,
        mut watch: impl FnMut(usize, &Model),
    ) -> Model {
        let (mut model, mut position) = (Model::new(), 0);
        for &token in tokens {
            (position..position + token.length()).for_each(|position| watch(position, &model));
            model.write(self.flag(position, token.is_match()), encoder);
            match token {
                Token::Literal => self.literal(position, |symbol| model.write(symbol, encoder)),
                Token::Match { distance, length } => {
                    let distance = Number::distance(distance);
                    for number in [distance, Number::length(length, distance.slot())] {
                        model.write(number.slot, encoder);
                        encoder.even_bits(number.value, number.low_bits);
                    }
                }
            }
            position += token.length();
        }
        model
    }

    /// What opens a token.
    pub fn flag(&self, position: usize, is_match: bool) -> Symbol {
        self.symbol(position * self.unit(), IS_MATCH, 1, is_match.into())
    }

    pub fn literal(&self, position: usize, mut visit: impl FnMut(Symbol)) {
        for (place, &short_bits) in self.short_bits.iter().enumerate() {
            let index = position * self.unit() + place;
            let byte = self.bytes[index];
            let is_whole = short_bits == 8 || byte >> short_bits != 0;
            if short_bits < 8 {
                visit(self.symbol(index, IS_WHOLE + place, 1, is_whole.into()));
            }
            let (page, width) = if is_whole { (WHOLE_BYTE, 8) } else { (SHORT_BYTE, short_bits) };
            visit(self.symbol(index, page + place, width, byte));
        }
    }

    fn symbol(&self, index: usize, page: usize, width: u32, value: u8) -> Symbol {
        let history = [2, 1].map(|back| index.checked_sub(back).map_or(0, |at| self.bytes[at]));
        Symbol { page, history: Some(history), width, value }
    }
}

/// A slot gives a number's top two bits, and the count of those below, which have even odds.
#[derive(Clone, Copy)]
pub struct Number {
    slot: Symbol,
    value: usize,
    low_bits: u32,
}

impl Number {
    pub fn distance(distance: usize) -> Self {
        Self::new(distance, DISTANCE, 6)
    }

    pub fn length(length: usize, distance_slot: usize) -> Self {
        Self::new(length - 1, LENGTH + distance_slot.div_ceil(8), 4)
    }

    fn new(value: usize, page: usize, width: u32) -> Self {
        let low_bits = (value | 2).ilog2() - 1;
        let slot = (2 * low_bits as usize + (value >> low_bits)) as u8;
        Self { slot: Symbol { page, history: None, width, value: slot }, value, low_bits }
    }

    pub fn slot(self) -> usize {
        self.slot.value.into()
    }

    pub fn price(self, model: &Model) -> u32 {
        model.price(self.slot) + BIT * self.low_bits
    }
}
