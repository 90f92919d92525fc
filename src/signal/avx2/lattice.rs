//! The lattice's steps in AVX2, which scale by halves as the MMX ones do.

use core::arch::x86_64::*;

use bytemuck::cast;

use crate::signal::GAIN_BITS;
use crate::signal::lattice::{SEND_LIMIT, Steps, TAP_BITS, TAP_LIMIT, halves, highest};
use crate::signal::sum::HALF_SAMPLE;

pub(super) const STEPS: Steps = Steps { feed, rotate, damp, tap };

fn vectors(samples: &mut [i32]) -> impl Iterator<Item = &mut [i32; 8]> {
    samples.as_chunks_mut().0.iter_mut()
}

#[target_feature(enable = "avx2")]
fn clamp(samples: __m256i, limit: i32) -> __m256i {
    let capped = _mm256_min_epi16(samples, _mm256_set1_epi32(highest(limit)));
    _mm256_max_epi16(capped, _mm256_set1_epi32(!highest(limit)))
}

#[target_feature(enable = "avx2")]
fn scale(samples: __m256i, gain_q16: i16) -> __m256i {
    let [low, high] = halves(gain_q16);
    let bottom = _mm256_madd_epi16(_mm256_srli_epi16::<1>(samples), _mm256_set1_epi32(low));
    let top = _mm256_madd_epi16(samples, _mm256_set1_epi32(high));
    _mm256_add_epi32(top, _mm256_srai_epi32::<15>(bottom))
}

#[target_feature(enable = "avx2")]
fn feed(line: &mut [i32], send: &[i32], gain_q16: i16) {
    for (line, &send) in vectors(line).zip(send.as_chunks::<8>().0) {
        let send = _mm256_sub_epi32(clamp(cast(send), SEND_LIMIT), _mm256_set1_epi32(HALF_SAMPLE));
        *line = cast(_mm256_add_epi32(cast(*line), scale(send, gain_q16)));
    }
}

#[target_feature(enable = "avx2")]
fn rotate(a: &mut [i32], b: &mut [i32]) {
    for (a, b) in vectors(a).zip(vectors(b)) {
        let (x, y) = (cast(*a), cast(*b));
        (*a, *b) = (cast(_mm256_add_epi32(x, y)), cast(_mm256_sub_epi32(y, x)));
    }
}

#[target_feature(enable = "avx2")]
fn damp(line: &mut [i32], loss_q16: i16) {
    for line in vectors(line) {
        *line = cast(_mm256_sub_epi32(cast(*line), scale(cast(*line), loss_q16)));
    }
}

#[target_feature(enable = "avx2")]
fn tap(line: &mut [i32], sum: &mut [i32], gain_q16: i16) {
    for (line, totals) in vectors(line).zip(vectors(sum)) {
        let samples = clamp(cast(*line), TAP_LIMIT);
        let widened = _mm256_slli_epi32::<{ (GAIN_BITS - TAP_BITS) as i32 }>(samples);
        *totals = cast(_mm256_add_epi32(cast(*totals), widened));
        *line = cast(scale(samples, gain_q16));
    }
}
