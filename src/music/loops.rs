//! The inner loops: interpolate a run of a sample, and add it to the buses.
//!
//! A position's whole part is its top byte, and the window is an array that any byte can index. So
//! the loops need neither bounds checks nor `unsafe`.

use super::sample::Encoding;

pub(super) const WINDOW_FRAMES: usize = 256;
/// A gain in Q14 is one in Q10 times this.
pub(super) const RAMP_FRAMES: u16 = 16;

pub(super) struct Run {
    /// In the window.
    pub position_q24: u32,
    pub step_q24: u32,
    pub gains_q14: [i32; 2],
    /// What each frame adds to the gains.
    pub slopes_q14: [i32; 2],
}

fn frame(position_q24: u32) -> usize {
    (position_q24 >> 24) as usize
}

/// How far a position is past its frame. More bits would slow a 486's multiply.
fn phase_q7(position_q24: u32) -> i32 {
    (position_q24 >> 17 & 127) as i32
}

fn blend_8_q14(this: i32, next: i32, position_q24: u32) -> i32 {
    (this << 7) + (next - this) * phase_q7(position_q24)
}

pub(super) fn blend_16_q14(this: i32, next: i32, position_q24: u32) -> i32 {
    blend_8_q14(this, next, position_q24) >> 8
}

/// `window` must hold one frame more than [`WINDOW_FRAMES`].
pub(super) fn mix(window: &[u8], encoding: Encoding, run: &Run, sums: &mut [[i32; 2]]) {
    let only_bus = match (run.gains_q14, run.slopes_q14) {
        _ if encoding.shift() != 0 => return mix_words(window, encoding, run, sums),
        ([gain_q14, 0], [0, 0]) => Some((0, gain_q14 >> 4)),
        ([0, gain_q14], [0, 0]) => Some((1, gain_q14 >> 4)),
        _ => None,
    };
    let is_signed = encoding == Encoding::Signed8;
    #[cfg(all(feature = "x86", target_arch = "x86"))]
    if only_bus.is_some_and(|bus| super::i386::mix_one(window, is_signed, run, bus, sums)) {
        return;
    }
    let Some(bytes) = window.first_chunk::<{ WINDOW_FRAMES + 1 }>() else { return };
    let signed = |at| {
        let read = |frame: usize| i32::from(bytes[frame] as i8);
        blend_8_q14(read(frame(at)), read(frame(at) + 1), at)
    };
    let unsigned =
        |at| blend_8_q14(bytes[frame(at)].into(), bytes[frame(at) + 1].into(), at) - (1 << 14);
    match only_bus.filter(|_| !cfg!(all(feature = "x86", target_arch = "x86"))) {
        Some(bus) if is_signed => mix_one(run, bus, sums, signed),
        Some(bus) => mix_one(run, bus, sums, unsigned),
        None if is_signed => mix_both(run, sums, signed),
        None => mix_both(run, sums, unsigned),
    }
}

fn mix_words(window: &[u8], encoding: Encoding, run: &Run, sums: &mut [[i32; 2]]) {
    let Some(words) = window.as_chunks().0.first_chunk::<{ WINDOW_FRAMES + 1 }>() else { return };
    let sign = if encoding == Encoding::Signed16 { 0 } else { i16::MIN };
    mix_both(run, sums, |at| {
        let read = |frame: usize| i32::from(i16::from_le_bytes(words[frame]) ^ sign);
        blend_16_q14(read(frame(at)), read(frame(at) + 1), at)
    });
}

/// Mixes a run that lies between two frames, which need not be neighbours in the file.
pub(super) fn mix_between([this, next]: [i16; 2], run: &Run, sums: &mut [[i32; 2]]) {
    mix_both(run, sums, |at| blend_16_q14(this.into(), next.into(), at));
}

#[inline(never)]
fn mix_one(
    run: &Run,
    (bus, gain_q10): (usize, i32),
    sums: &mut [[i32; 2]],
    value_q14: impl Fn(u32) -> i32,
) {
    let mut position_q24 = run.position_q24;
    let mut add = |sums: &mut [i32; 2]| {
        sums[bus & 1] = sums[bus & 1].wrapping_add(value_q14(position_q24) * gain_q10);
        position_q24 = position_q24.wrapping_add(run.step_q24);
    };
    let (pairs, odd) = sums.as_chunks_mut();
    for [first, second] in pairs {
        add(first);
        add(second);
    }
    if let [last] = odd {
        add(last);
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
