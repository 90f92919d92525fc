//! From the sums to the card's bytes. Clipping happens here, and only here.

use super::Settings;
use super::master::Master;
use crate::signal::{Sum, saturate};
use crate::{Bits, Channels};

/// Writes one block in the settings' format.
#[inline]
pub(super) fn write(sums: &mut [Sum; 2], master: &mut Master, settings: Settings, out: &mut [u8]) {
    let [left, right] = sums;
    // Only 16-bit stereo has four bytes to a frame.
    if master.is_transparent()
        && let Ok(out) = out.try_into()
        && let (Some(left), Some(right)) = (left.narrow(), right.narrow())
    {
        return settings.loops.pack(left, right, out);
    }
    write_any(left, right, master, settings, out);
}

fn write_any(
    left: &mut Sum,
    right: &mut Sum,
    master: &mut Master,
    settings: Settings,
    out: &mut [u8],
) {
    let (left, right) = (left.samples(), right.samples());
    if !master.is_transparent() {
        master.apply(left, right);
    }
    let frames = left.0.iter().copied().zip(right.0.iter().copied());
    let word = |sample: i32| saturate(sample).to_le_bytes();
    let byte = |sample: i32| (saturate(sample.saturating_add(0x80)) >> 8) as u8 ^ 0x80;
    // (L + R) / 2, rounded down, with no overflow.
    let mean = |(left, right): (i32, i32)| (left & right) + ((left ^ right) >> 1);
    match (settings.format.bits, settings.format.channels) {
        (Bits::Eight, Channels::Mono) => store(out, frames.map(|frame| [byte(mean(frame))])),
        (Bits::Eight, Channels::Stereo) => store(out, frames.map(|(l, r)| [byte(l), byte(r)])),
        (Bits::Sixteen, Channels::Mono) => store(out, frames.map(|frame| word(mean(frame)))),
        (Bits::Sixteen, Channels::Stereo) => {
            store(out, frames.map(|(l, r)| bytemuck::cast::<_, [u8; 4]>([word(l), word(r)])));
        }
    }
}

fn store<const BYTES: usize>(out: &mut [u8], frames: impl Iterator<Item = [u8; BYTES]>) {
    for (out, frame) in out.as_chunks_mut().0.iter_mut().zip(frames) {
        *out = frame;
    }
}
