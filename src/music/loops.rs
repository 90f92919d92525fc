//! The inner loops: interpolate a run of a sample, and add it to the buses.
//!
//! A position's whole part is its top byte, and the window is an array that any byte can index. So
//! the loops need neither bounds checks nor `unsafe`.

use super::sample::Encoding;

pub(super) const WINDOW_FRAMES: usize = 256;
/// A gain in Q14 is one in Q10 times this.
pub(super) const RAMP_FRAMES: u8 = 16;

pub(super) struct Run {
    /// In the window.
    pub position_q24: u32,
    pub step_q24: u32,
    pub gains_q14: [i32; 2],
    /// What each frame adds to the gains.
    pub slopes_q14: [i32; 2],
}

/// How far a position is past its frame. More bits would slow a 486's multiply.
fn phase_q7(position_q24: u32) -> i32 {
    (position_q24 >> 17 & 127) as i32
}

fn blend_8_q14(this: i32, next: i32, position_q24: u32) -> i32 {
    (this << 7) + (next - this) * phase_q7(position_q24)
}

fn blend_16_q14(this: i32, next: i32, position_q24: u32) -> i32 {
    blend_8_q14(this, next, position_q24) >> 8
}

/// `window` must hold one frame more than [`WINDOW_FRAMES`].
#[inline(never)]
pub(super) fn mix(window: &[u8], encoding: Encoding, run: &Run, sums: &mut [[i32; 2]]) {
    let Some(bytes) = window.first_chunk::<{ WINDOW_FRAMES + 1 }>() else { return };
    let frame = |position_q24: u32| (position_q24 >> 24) as usize;
    match encoding {
        Encoding::Signed8 => mix_any(run, sums, |at| {
            let read = |frame: usize| i32::from(bytes[frame] as i8);
            blend_8_q14(read(frame(at)), read(frame(at) + 1), at)
        }),
        Encoding::Unsigned8 => mix_any(run, sums, |at| {
            blend_8_q14(bytes[frame(at)].into(), bytes[frame(at) + 1].into(), at) - (1 << 14)
        }),
        Encoding::Signed16 | Encoding::Unsigned16 => {
            let Some(words) = window.as_chunks().0.first_chunk::<{ WINDOW_FRAMES + 1 }>() else {
                return;
            };
            let sign = if encoding == Encoding::Signed16 { 0 } else { i16::MIN };
            mix_both(run, sums, |at| {
                let read = |frame: usize| i32::from(i16::from_le_bytes(words[frame]) ^ sign);
                blend_16_q14(read(frame(at)), read(frame(at) + 1), at)
            });
        }
    }
}

/// Mixes a run that lies between two frames, which need not be neighbours in the file.
#[inline(never)]
pub(super) fn mix_between([this, next]: [i16; 2], run: &Run, sums: &mut [[i32; 2]]) {
    mix_both(run, sums, |at| blend_16_q14(this.into(), next.into(), at));
}

fn mix_any(run: &Run, sums: &mut [[i32; 2]], value_q14: impl Fn(u32) -> i32) {
    match (run.gains_q14, run.slopes_q14) {
        ([gain_q14, 0], [0, 0]) => mix_one(run, sums, 0, gain_q14 >> 4, value_q14),
        ([0, gain_q14], [0, 0]) => mix_one(run, sums, 1, gain_q14 >> 4, value_q14),
        _ => mix_both(run, sums, value_q14),
    }
}

#[inline(never)]
fn mix_one(
    run: &Run,
    sums: &mut [[i32; 2]],
    bus: usize,
    gain_q10: i32,
    value_q14: impl Fn(u32) -> i32,
) {
    let mut position_q24 = run.position_q24;
    for sums in sums {
        sums[bus & 1] = sums[bus & 1].wrapping_add(value_q14(position_q24) * gain_q10);
        position_q24 = position_q24.wrapping_add(run.step_q24);
    }
}

#[inline(never)]
fn mix_both(run: &Run, sums: &mut [[i32; 2]], value_q14: impl Fn(u32) -> i32) {
    let Run { mut position_q24, mut gains_q14, .. } = *run;
    for sums in sums {
        let value_q14 = value_q14(position_q24);
        for bus in 0..2 {
            sums[bus] = sums[bus].wrapping_add(value_q14 * (gains_q14[bus] >> 4));
            gains_q14[bus] += run.slopes_q14[bus];
        }
        position_q24 = position_q24.wrapping_add(run.step_q24);
    }
}
