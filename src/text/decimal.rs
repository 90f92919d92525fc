//! Numbers as typed. They stay decimal, because 0.005 s is exactly 220.5 frames and must round up.

const PLACES: usize = 9;
const ONE: i64 = 10_i64.pow(PLACES as u32);

/// A number in billionths. Digits beyond the ninth place are dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Decimal(i64);

impl Decimal {
    pub const ZERO: Self = Self(0);

    pub const fn whole(units: i32) -> Self {
        Self(units as i64 * ONE)
    }

    pub const fn millionths(millionths: i32) -> Self {
        Self(millionths as i64 * 1000)
    }

    /// Reads `12`, `-0.5`, `+.1` or `3.`. A number too big to hold becomes the biggest.
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (units, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let all_digits = units.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
        if !all_digits || units.len() + fraction.len() == 0 {
            return None;
        }
        let places = fraction.bytes().chain(core::iter::repeat(b'0')).take(PLACES);
        let size = units.bytes().chain(places).fold(0_i64, |size, digit| {
            size.saturating_mul(10).saturating_add(i64::from(digit - b'0'))
        });
        Some(Self(if text.starts_with('-') { -size } else { size }))
    }

    pub fn is_whole(self) -> bool {
        self.0 % ONE == 0
    }

    /// The number times `scale`, to the nearest whole number, with halves away from zero.
    pub fn times(self, scale: u32) -> i64 {
        let (size, scale) = (self.0.abs(), i64::from(scale));
        let scaled = (size / ONE).saturating_mul(scale);
        scaled.saturating_add((size % ONE * scale + ONE / 2) / ONE) * self.0.signum()
    }

    pub fn q16(self) -> i32 {
        self.times(1 << 16) as i32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_is_read() {
        for (text, thousandths) in
            [("1", 1000), (".1", 100), ("3.", 3000), ("+0.25", 250), ("-1.5", -1500), ("007", 7000)]
        {
            assert_eq!(Decimal::parse(text).map(|number| number.times(1000)), Some(thousandths));
        }
    }

    #[test]
    fn other_text_is_no_number() {
        for text in ["", ".", "-", "1,5", "1.2.3", "--1", "1s", "0x10", "1 "] {
            assert_eq!(Decimal::parse(text), None, "{text}");
        }
    }

    #[test]
    fn half_a_frame_rounds_up() {
        assert_eq!(Decimal::parse("0.005").map(|seconds| seconds.times(44_100)), Some(221));
    }
}
