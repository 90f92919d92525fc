//! The AVX2 loops, for hosts.

#![allow(unsafe_code)]

mod lattice;

use core::arch::x86_64::*;

use bytemuck::{cast, cast_mut, cast_slice, cast_slice_mut};

use super::batch::{Batch, Quad};
use super::loops::{CpuPath, Effort, GROUP, Slope, Stage, StereoBytes, Table};
use super::sum::HALF_SAMPLE;
use super::{GAIN_BITS, PHASE_BITS, PHASE_ONE, Totals, sse2};

pub(super) static TABLE: Table = Table {
    path: CpuPath::Avx2,
    effort: Effort { steady_tap: 90, sloped_tap: 300, resample: 700, bus: 3_000, output: 400 },
    add_batch,
    interleave: None,
    add_sloped,
    resample,
    pack,
    lattice: lattice::STEPS,
};

/// `start`, `start + step` and so on.
#[target_feature(enable = "avx2")]
fn series(start: i32, step: i32, multiples: [i32; 8]) -> __m256i {
    let steps = _mm256_mullo_epi32(_mm256_set1_epi32(step), cast(multiples));
    _mm256_add_epi32(_mm256_set1_epi32(start), steps)
}

#[target_feature(enable = "avx2")]
fn add_batch(sum: &mut Totals, batch: &Batch, stage: Stage) {
    let mut quads = batch.quads();
    if !stage.is_started
        && let Some(quad) = quads.next()
    {
        add_quad::<false>(sum, quad);
    }
    quads.for_each(|quad| add_quad::<true>(sum, quad));
}

#[target_feature(enable = "avx2")]
fn add_quad<const STARTED: bool>(sum: &mut Totals, (blocks, &gains_q11): Quad) {
    let [a, b, c, d] = blocks.map(|block| block.as_chunks::<16>().0);
    let [gains_ab, gains_cd] = cast::<_, [i32; 2]>(gains_q11).map(|pair| _mm256_set1_epi32(pair));
    let totals: &mut [[[i32; 8]; 2]] = cast_slice_mut(&mut sum.0);
    for (i, totals) in totals.iter_mut().enumerate() {
        let [a, b, c, d] = [a[i], b[i], c[i], d[i]].map(cast);
        let low = _mm256_add_epi32(
            _mm256_madd_epi16(_mm256_unpacklo_epi16(a, b), gains_ab),
            _mm256_madd_epi16(_mm256_unpacklo_epi16(c, d), gains_cd),
        );
        let high = _mm256_add_epi32(
            _mm256_madd_epi16(_mm256_unpackhi_epi16(a, b), gains_ab),
            _mm256_madd_epi16(_mm256_unpackhi_epi16(c, d), gains_cd),
        );
        // Unpacking works within each half of a register, which leaves the frames out of order.
        let first = _mm256_permute2x128_si256::<0x20>(low, high);
        let second = _mm256_permute2x128_si256::<0x31>(low, high);
        for (totals, products) in totals.iter_mut().zip([first, second]) {
            let before = if STARTED { *totals } else { [HALF_SAMPLE; 8] };
            *totals = cast(_mm256_add_epi32(cast(before), products));
        }
    }
}

#[target_feature(enable = "avx2")]
fn add_sloped(sum: &mut [i32], samples: &[i16], slope: Slope) {
    let mut gains = [[0, 1, 2, 3, 4, 5, 6, 7], [8, 9, 10, 11, 12, 13, 14, 15]]
        .map(|frames| series(slope.start, slope.step, frames));
    let stride = _mm256_set1_epi32(slope.after(GROUP).start - slope.start);
    let extra_bits = _mm256_set1_epi32(slope.extra_bits as i32);
    let groups = sum.as_chunks_mut::<8>().0.as_chunks_mut::<2>().0;
    for (totals, samples) in groups.iter_mut().zip(samples.as_chunks::<8>().0.as_chunks::<2>().0) {
        for ((totals, &samples), gains) in totals.iter_mut().zip(samples).zip(&mut gains) {
            let samples = _mm256_slli_epi32::<16>(_mm256_cvtepu16_epi32(cast(samples)));
            let products = _mm256_srav_epi32(_mm256_madd_epi16(samples, *gains), extra_bits);
            *totals = cast(_mm256_add_epi32(cast(*totals), products));
            *gains = _mm256_add_epi32(*gains, stride);
        }
    }
}

/// Up to a step of 2, four frames come out of eight neighbouring samples: one load and a shuffle.
#[target_feature(enable = "avx2")]
unsafe fn resample(source: &[i16], phase_q15: u32, step_q15: u32, out: &mut [i16]) {
    let mut position = phase_q15;
    let mut done = 0;
    let window_at = |position: u32| source.get((position >> PHASE_BITS) as usize..)?.first_chunk();
    // Ordered so that packing the two vectors puts the frames in order.
    let mut first = series(phase_q15 as i32, step_q15 as i32, [0, 1, 2, 3, 8, 9, 10, 11]);
    let stride = _mm256_set1_epi32(4 * step_q15 as i32);
    while step_q15 <= 2 * PHASE_ONE && done < out.len() {
        let [Some(a), Some(b), Some(c), Some(d)] =
            [0, 4, 8, 12].map(|frame| window_at(position + frame * step_q15))
        else {
            break;
        };
        let second = _mm256_add_epi32(first, stride);
        let frames =
            _mm256_packs_epi32(interpolate([*a, *c], first), interpolate([*b, *d], second));
        out[done..][..GROUP].copy_from_slice(&cast::<_, [i16; GROUP]>(frames));
        first = _mm256_add_epi32(first, _mm256_slli_epi32::<2>(stride));
        position += GROUP as u32 * step_q15;
        done += GROUP;
    }
    if done < out.len() {
        let rest = &source[(position >> PHASE_BITS) as usize..];
        // SAFETY: these are whole groups of what the caller vouched for.
        unsafe { sse2::resample(rest, position % PHASE_ONE, step_q15, &mut out[done..]) }
    }
}

/// Four frames from each window, which starts at the sample before its first position.
#[target_feature(enable = "avx2")]
fn interpolate(windows: [[i16; 8]; 2], positions_q15: __m256i) -> __m256i {
    let indices = _mm256_srli_epi32::<{ PHASE_BITS as i32 }>(positions_q15);
    let offsets = _mm256_sub_epi32(indices, _mm256_shuffle_epi32::<0>(indices));
    let bytes = pair_bytes(offsets);
    let pairs = _mm256_shuffle_epi8(cast(windows), bytes);
    // Negated weights, as in the MMX loop: (phase - 1, -phase).
    let phases = _mm256_and_si256(positions_q15, _mm256_set1_epi32(PHASE_ONE as i32 - 1));
    let weights = _mm256_sub_epi32(
        _mm256_or_si256(phases, _mm256_set1_epi32(0x8000)),
        _mm256_slli_epi32::<16>(phases),
    );
    let mixed = _mm256_sub_epi32(_mm256_setzero_si256(), _mm256_madd_epi16(pairs, weights));
    _mm256_srai_epi32::<{ PHASE_BITS as i32 }>(mixed)
}

/// For each sample offset, the four byte offsets of the pair that starts there.
#[target_feature(enable = "avx2")]
fn pair_bytes(offsets: __m256i) -> __m256i {
    let doubled = _mm256_mullo_epi32(offsets, _mm256_set1_epi32(0x0202_0202));
    _mm256_add_epi32(doubled, _mm256_set1_epi32(0x0302_0100))
}

#[target_feature(enable = "avx2")]
fn pack(left: &Totals, right: &Totals, out: &mut StereoBytes) {
    let interleave: [u8; 16] = [0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15];
    let [left, right]: [&[[i32; 8]]; 2] = [cast_slice(&left.0), cast_slice(&right.0)];
    let out: &mut [[u8; 32]; 32] = cast_mut(out);
    for (out, (&left, &right)) in out.iter_mut().zip(left.iter().zip(right)) {
        let words = _mm256_packs_epi32(
            _mm256_srai_epi32::<{ GAIN_BITS as i32 }>(cast(left)),
            _mm256_srai_epi32::<{ GAIN_BITS as i32 }>(cast(right)),
        );
        *out = cast(_mm256_shuffle_epi8(words, cast([interleave; 2])));
    }
}
