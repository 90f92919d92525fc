//! Chooses the literals and matches that cost least, by the prices of the choice before.

use std::collections::HashMap;

use crate::model::{BIT, Model};
use crate::part::{LONGEST_MATCH, Number, Part, Token};
use crate::range::Encoder;

const ROUNDS: usize = 3;
/// How many earlier places are tried for a match.
const CANDIDATES: usize = 256;
/// Added to the price of each bit that the model decodes for a literal, as unpacking spends its
/// time there.
const TOLL: u32 = BIT / 32;

pub fn cheapest(part: &Part) -> Vec<Token> {
    let matches = matches(part);
    let mut tokens = vec![Token::Literal; part.units()];
    for round in 0..ROUNDS {
        let mut prices = Vec::new();
        let mut model = part.write_watched(&tokens, &mut Encoder::new(), |position, model| {
            prices.push(Prices::at(part, position, model));
        });
        if round == 0 {
            // Having seen no match, the model would never try one.
            prices.iter_mut().for_each(|prices| prices.flags = [BIT / 2, 2 * BIT]);
            model = Model::new();
        }
        tokens = cheapest_path(part, &matches, &prices, &model);
    }
    tokens
}

/// Those that depend on the position.
struct Prices {
    /// Of a literal, and of a match.
    flags: [u32; 2],
    literal: u32,
}

impl Prices {
    fn at(part: &Part, position: usize, model: &Model) -> Self {
        let flags = [false, true].map(|is_match| model.price(part.flag(position, is_match)));
        let mut literal = 0;
        part.literal(position, |symbol| literal += model.price(symbol) + TOLL * symbol.width);
        Self { flags, literal }
    }
}

/// The cheapest way found to a position.
#[derive(Clone, Copy)]
struct Arrival {
    price: u32,
    token: Token,
    last_distance: usize,
}

fn cheapest_path(
    part: &Part,
    matches: &[Vec<(usize, usize)>],
    prices: &[Prices],
    model: &Model,
) -> Vec<Token> {
    let length_prices = Vec::from_iter((0..=Number::distance(part.units()).slot()).map(|slot| {
        Vec::from_iter((1..=LONGEST_MATCH).map(|length| Number::length(length, slot).price(model)))
    }));
    let unreached = Arrival { price: u32::MAX, token: Token::Literal, last_distance: 0 };
    let mut arrivals = vec![unreached; part.units() + 1];
    arrivals[0].price = 0;

    for (position, prices) in prices.iter().enumerate() {
        let here = arrivals[position];
        let mut offer = |token: Token, price, last_distance| {
            let price = here.price + prices.flags[usize::from(token.is_match())] + price;
            let best = &mut arrivals[position + token.length()];
            if price < best.price {
                *best = Arrival { price, token, last_distance };
            }
        };
        offer(Token::Literal, prices.literal, here.last_distance);

        let mut offer_lengths = |distance, shortest, longest| {
            let number = Number::distance(distance);
            let (price, lengths) = (number.price(model), &length_prices[number.slot()]);
            let last_distance = if distance == 0 { here.last_distance } else { distance };
            for length in shortest..=longest {
                let token = Token::Match { distance, length };
                offer(token, price + lengths[length - 1], last_distance);
            }
        };
        if here.last_distance != 0 {
            offer_lengths(0, 1, match_length(part, position, here.last_distance));
        }
        let mut shortest = 1;
        for &(distance, length) in &matches[position] {
            offer_lengths(distance, shortest, length);
            shortest = length + 1;
        }
    }

    let (mut tokens, mut position) = (Vec::new(), part.units());
    while position > 0 {
        tokens.push(arrivals[position].token);
        position -= arrivals[position].token.length();
    }
    tokens.reverse();
    tokens
}

/// For each position, the distance and length of each match that is longer than all nearer ones.
fn matches(part: &Part) -> Vec<Vec<(usize, usize)>> {
    let mut places = HashMap::<_, Vec<usize>>::new();
    let key_bytes = (2 * part.unit()).min(4);
    let at = |position| {
        let rest = &part.bytes[position * part.unit()..];
        let earlier = places.entry(rest.get(..key_bytes)).or_default();
        let (mut found, mut longest) = (Vec::new(), 0);
        for place in earlier.iter().rev().take(CANDIDATES) {
            let length = match_length(part, position, position - place);
            if length > longest {
                found.push((position - place, length));
                longest = length;
            }
            if longest == LONGEST_MATCH {
                break;
            }
        }
        earlier.push(position);
        found
    };
    (0..part.units()).map(at).collect()
}

fn match_length(part: &Part, position: usize, distance: usize) -> usize {
    let from = |position| &part.bytes[position * part.unit()..];
    let pairs = from(position).iter().zip(from(position - distance));
    pairs.take(LONGEST_MATCH * part.unit()).take_while(|(new, old)| new == old).count()
        / part.unit()
}
