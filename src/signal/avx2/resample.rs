//! Resampling at steps of up to 8/7. Neighbouring frames then come out of neighbouring samples, so a
//! whole register, or each half of one, is loaded at once.

use core::arch::x86_64::*;

use bytemuck::cast;

use crate::signal::loops::GROUP;
use crate::signal::{BLOCK_FRAMES, Block, PHASE_BITS, PHASE_ONE, sse2};

const LANES: u32 = 8;

/// The samples from a group's first that any of these loops may read.
const WINDOW: usize = 21;

const STEEPEST_Q15: u32 = PHASE_ONE + PHASE_ONE / 7;

/// Whether `source` holds the window of each group of `frames`.
fn has_windows(source: &[i16], phase_q15: u32, step_q15: u32, frames: usize) -> bool {
    let last_q15 = phase_q15 + step_q15 * (frames - GROUP) as u32;
    step_q15 <= STEEPEST_Q15 && (last_q15 >> PHASE_BITS) as usize + WINDOW <= source.len()
}

#[target_feature(enable = "avx2")]
pub(super) unsafe fn resample(source: &[i16], phase_q15: u32, step_q15: u32, out: &mut [i16]) {
    // SAFETY: `has_windows` has looked, or else the caller's promises are passed on.
    unsafe {
        match <&mut Block>::try_from(&mut *out) {
            // A length that is known makes for far less work before the loop.
            Ok(block) if has_windows(source, phase_q15, step_q15, BLOCK_FRAMES) => {
                by_windows(source.as_ptr(), phase_q15, step_q15, block);
            }
            _ => in_two_parts(source, phase_q15, step_q15, out),
        }
    }
}

/// Leaves to SSE2 the frames whose windows would overhang `source`.
#[inline(never)]
#[target_feature(enable = "avx2")]
unsafe fn in_two_parts(source: &[i16], phase_q15: u32, step_q15: u32, out: &mut [i16]) {
    let fits = |&frames: &usize| frames != 0 && has_windows(source, phase_q15, step_q15, frames);
    let frames = [out.len(), out.len() - GROUP].into_iter().find(fits).unwrap_or(0);
    let (near, rest) = out.split_at_mut(frames);
    // SAFETY: every window for `near` was just seen to lie in `source`, and `rest` is whole groups
    // of what the caller vouched for.
    unsafe {
        by_windows(source.as_ptr(), phase_q15, step_q15, near);
        if !rest.is_empty() {
            let position = phase_q15 + step_q15 * frames as u32;
            let source = &source[(position >> PHASE_BITS) as usize..];
            sse2::resample(source, position % PHASE_ONE, step_q15, rest);
        }
    }
}

#[target_feature(enable = "avx2")]
unsafe fn by_windows(
    source: *const i16,
    phase_q15: u32,
    step_q15: u32,
    out: &mut (impl AsMut<[i16]> + ?Sized),
) {
    let is_near = step_q15.abs_diff(PHASE_ONE) <= PHASE_ONE / GROUP as u32;
    // SAFETY: the caller vouches for every window.
    unsafe {
        match (is_near, step_q15 >= PHASE_ONE) {
            (true, false) => nearly_in_step::<false>(source, phase_q15, step_q15, out),
            (true, true) => nearly_in_step::<true>(source, phase_q15, step_q15, out),
            (false, false) => by_halves::<false>(source, phase_q15, step_q15, out),
            (false, true) => by_halves::<true>(source, phase_q15, step_q15, out),
        }
    }
}

#[target_feature(enable = "avx2")]
fn words(value: u32) -> __m256i {
    _mm256_set1_epi16(value as i16)
}

/// A group slips by at most one sample, as it does with Doppler.
#[target_feature(enable = "avx2")]
unsafe fn nearly_in_step<const IS_FASTER: bool>(
    source: *const i16,
    phase_q15: u32,
    step_q15: u32,
    out: &mut (impl AsMut<[i16]> + ?Sized),
) {
    let lanes: [i16; GROUP] = core::array::from_fn(|lane| lane as i16);
    let drifts = _mm256_mullo_epi16(cast(lanes), words(step_q15.wrapping_sub(PHASE_ONE)));
    let mut first = words(phase_q15);
    let mut position_q15 = phase_q15 as usize;

    for out in out.as_mut().as_chunks_mut::<GROUP>().0 {
        let start = position_q15 >> PHASE_BITS;
        // SAFETY: the caller vouches for the window.
        let load = |skip: usize| unsafe { _mm256_loadu_si256(source.add(start + skip).cast()) };
        let phases = _mm256_add_epi16(_mm256_and_si256(first, words(PHASE_ONE - 1)), drifts);
        let slipped = _mm256_srai_epi16::<15>(phases);
        // The first lane never slips, so the sample before the window is not needed.
        let then = if IS_FASTER { [load(1), load(2)] } else { [shifted_up(load(0)), load(0)] };
        let [here, next] = [0, 1].map(|skip| _mm256_blendv_epi8(load(skip), then[skip], slipped));
        *out = cast(interpolate(here, next, _mm256_add_epi16(phases, phases)));
        first = _mm256_add_epi16(first, words(GROUP as u32 * step_q15));
        position_q15 += GROUP * step_q15 as usize;
    }
}

/// Each word, one lane higher.
#[target_feature(enable = "avx2")]
fn shifted_up(words: __m256i) -> __m256i {
    _mm256_alignr_epi8::<14>(words, _mm256_permute2x128_si256::<0x08>(words, words))
}

/// A frame's sample is a fixed distance into its window, or one more if its phase has carried.
#[target_feature(enable = "avx2")]
unsafe fn by_halves<const IS_FASTER: bool>(
    source: *const i16,
    phase_q15: u32,
    step_q15: u32,
    out: &mut (impl AsMut<[i16]> + ?Sized),
) {
    let lanes = _mm256_broadcastsi128_si256(cast([0_i16, 1, 2, 3, 4, 5, 6, 7]));
    let fractions =
        _mm256_and_si256(_mm256_mullo_epi16(lanes, words(step_q15)), words(PHASE_ONE - 1));
    let wholes = _mm256_mulhi_epu16(_mm256_add_epi16(lanes, lanes), words(step_q15));
    let bytes = _mm256_add_epi16(_mm256_mullo_epi16(wholes, words(0x0202)), words(0x0100));
    let mut firsts =
        _mm256_blend_epi32::<0xF0>(words(phase_q15), words(phase_q15 + LANES * step_q15));
    let mut position_q15 = phase_q15 as usize;

    for out in out.as_mut().as_chunks_mut::<GROUP>().0 {
        let starts =
            [position_q15, position_q15 + (LANES * step_q15) as usize].map(|at| at >> PHASE_BITS);
        // SAFETY: the caller vouches for both windows.
        let load = |skip: usize| unsafe {
            _mm256_loadu2_m128i(
                source.add(starts[1] + skip).cast(),
                source.add(starts[0] + skip).cast(),
            )
        };
        let phases = _mm256_add_epi16(_mm256_and_si256(firsts, words(PHASE_ONE - 1)), fractions);
        let carried = _mm256_srai_epi16::<15>(phases);
        let [here, next] = if IS_FASTER {
            [0, 1].map(|skip| _mm256_blendv_epi8(load(skip), load(skip + 1), carried))
        } else {
            let bytes = _mm256_add_epi16(bytes, _mm256_and_si256(carried, words(0x0202)));
            [0, 1].map(|skip| _mm256_shuffle_epi8(load(skip), bytes))
        };
        *out = cast(interpolate(here, next, _mm256_add_epi16(phases, phases)));
        firsts = _mm256_add_epi16(firsts, words(GROUP as u32 * step_q15));
        position_q15 += GROUP * step_q15 as usize;
    }
}

/// The rise has 17 bits. Taken as an unsigned word, a fall is 65,536 too large, which is made good.
#[target_feature(enable = "avx2")]
fn interpolate(here: __m256i, next: __m256i, phases_q16: __m256i) -> __m256i {
    let share = _mm256_mulhi_epu16(_mm256_sub_epi16(next, here), phases_q16);
    let excess = _mm256_and_si256(_mm256_cmpgt_epi16(here, next), phases_q16);
    _mm256_sub_epi16(_mm256_add_epi16(here, share), excess)
}
