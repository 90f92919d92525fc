//! The spectrum of a few milliseconds of finished sound.

use sb16::{Bits, Format};

use crate::level::lit_steps;

/// What one spectrum is made from.
pub const FRAMES: usize = 512;
/// Each is a sixth wider than the last, once that is more than a bin.
pub const BANDS: usize = 30;

/// Holds that many frames of any format.
pub type Snapshot = heapless::Vec<u8, { 4 * FRAMES }>;

/// The steps of the meters that each band lights, from the lowest.
pub fn bands(pcm: &[u8], format: Format) -> [u8; BANDS] {
    let turns = turns_q14();
    let mut points = [[0; 2]; FRAMES];
    for (index, frame) in pcm.chunks_exact(format.frame_bytes()).take(FRAMES).enumerate() {
        let last = frame.len() - 1;
        let both = match format.bits {
            Bits::Eight => (i32::from(frame[0]) + i32::from(frame[last]) - 0x100) << 8,
            Bits::Sixteen => [0, last - 1]
                .map(|at| i32::from(i16::from_le_bytes([frame[at], frame[at + 1]])))
                .iter()
                .sum(),
        };
        let hann_q15 =
            (1 << 14) - i32::from(turns[index.min(FRAMES - index).min(FRAMES / 2 - 1)][0]);
        points[reversed(index)][0] = ((both / 2) * hann_q15) >> 15;
    }
    transform(&mut points, &turns);

    let mut bin = 1;
    core::array::from_fn(|band| {
        let end =
            if band + 1 == BANDS { FRAMES / 2 } else { (bin + 1).max(bin * 7 / 6 + band / 12) };
        let bins = points.get(core::mem::replace(&mut bin, end)..end).unwrap_or_default();
        // Within 1 dB of the length of the vector.
        let size = |point: &[i32; 2]| {
            point[0].abs().max(point[1].abs()) + point[0].abs().min(point[1].abs()) * 3 / 8
        };
        // A tone's two bins and the window have each halved it.
        lit_steps((4 * bins.iter().map(size).max().unwrap_or(0)).min(i16::MAX.into()) as u16)
    })
}

/// Cosines and sines round half a circle.
fn turns_q14() -> [[i16; 2]; FRAMES / 2] {
    /// Of 1 / `FRAMES` of a turn.
    const COSINE_Q30: i64 = 1_073_660_973;
    const SINE_Q30: i64 = 13_176_464;
    let (mut cosine, mut sine) = (1_i32 << 30, 0_i32);
    core::array::from_fn(|_| {
        let (x, y) = (i64::from(cosine), i64::from(sine));
        cosine = ((x * COSINE_Q30 - y * SINE_Q30) >> 30) as i32;
        sine = ((y * COSINE_Q30 + x * SINE_Q30) >> 30) as i32;
        [(x >> 16) as i16, (y >> 16) as i16]
    })
}

/// `reverse_bits` would take an instruction that a 386 lacks.
fn reversed(index: usize) -> usize {
    (0..FRAMES.ilog2()).fold(0, |reversed, bit| reversed << 1 | index >> bit & 1)
}

/// A fast Fourier transform of points in bit-reversed order. Each pass halves them, so none grows.
fn transform(points: &mut [[i32; 2]; FRAMES], turns: &[[i16; 2]; FRAMES / 2]) {
    for pass in 0..FRAMES.ilog2() {
        let half = 1 << pass;
        for low in (0..FRAMES).filter(|index| index & half == 0) {
            let [cosine, sine] = turns[(low & (half - 1)) * ((FRAMES / 2) >> pass)].map(i32::from);
            let ([a, b], [c, d]) = (points[low], points[low + half]);
            let (c, d) = ((c * cosine + d * sine) >> 14, (d * cosine - c * sine) >> 14);
            (points[low], points[low + half]) =
                ([(a + c) >> 1, (b + d) >> 1], [(a - c) >> 1, (b - d) >> 1]);
        }
    }
}
