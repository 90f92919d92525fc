//! Gets runs of a sound's frames, in any format, as 16-bit samples of one side.

use super::{Input, Reader, Side};
use crate::Channels;
use crate::signal::{BLOCK_FRAMES, fold, widen};
use crate::sound::{Encoded, Run, Samples};

impl Reader {
    /// Source frames from `index` on: round the loop, or silence after the end.
    pub(super) fn gather(&mut self, mut index: usize, side: Side, mut out: &mut [i16]) {
        loop {
            let frames = self.end.saturating_sub(index).min(out.len());
            let (run, rest) = out.split_at_mut(frames);
            self.convert(index.min(self.end), side, run);
            match self.loop_start {
                Some(start) if !rest.is_empty() => (index, out) = (start, rest),
                _ => return rest.fill(0),
            }
        }
    }

    /// The format is tested here, once for each run.
    fn convert(&mut self, index: usize, side: Side, out: &mut [i16]) {
        if let Input::Feed(drain) = &self.input {
            return take_fed(drain.samples_from(index), self.sound.channels(), side, out);
        }
        match (self.sound.samples(), self.sound.channels()) {
            (Samples::I16(mono), Channels::Mono) => {
                out.copy_from_slice(&mono[index..][..out.len()])
            }
            (Samples::U8(mono), Channels::Mono) => map(&mono[index..], out, widen),
            (Samples::I16(stereo), Channels::Stereo) => {
                pick(&stereo[2 * index..], side, out, |s| s)
            }
            (Samples::U8(stereo), Channels::Stereo) => pick(&stereo[2 * index..], side, out, widen),
            (Samples::Encoded(samples), _) => self.decode(samples, index, side, out),
        }
    }

    #[inline(never)]
    fn decode(&mut self, samples: Encoded, first_frame: usize, side: Side, out: &mut [i16]) {
        // The next block reads the end of this one again, to interpolate.
        let (overlap, is_stereo) = (2 * usize::from(self.margin) + 8, self.is_stereo());
        let Input::Bookmarks(bookmarks) = &mut self.input else { return out.fill(0) };
        let mut decode = |channel: usize, first_frame, out: &mut [i16]| {
            let bookmark = &mut bookmarks[channel];
            samples.decode(Run { channel, first_frame, out, bookmark, overlap });
        };
        decode(usize::from(is_stereo && matches!(side, Side::Right)), first_frame, out);
        if is_stereo && matches!(side, Side::Folded) {
            for (frame, out) in
                (first_frame..).step_by(BLOCK_FRAMES).zip(out.chunks_mut(BLOCK_FRAMES))
            {
                let right = &mut [0; BLOCK_FRAMES][..out.len()];
                decode(1, frame, right);
                out.iter_mut().zip(right).for_each(|(left, right)| *left = fold(*left, *right));
            }
        }
    }
}

fn map<T: Copy>(frames: &[T], out: &mut [i16], sample_of: impl Fn(T) -> i16) {
    for (out, &frame) in out.iter_mut().zip(frames) {
        *out = sample_of(frame);
    }
}

fn pick<T: Copy>(stereo: &[T], side: Side, out: &mut [i16], widen: impl Fn(T) -> i16) {
    let frames = stereo.as_chunks::<2>().0;
    match side {
        Side::Left => map(frames, out, |[left, _]| widen(left)),
        Side::Right => map(frames, out, |[_, right]| widen(right)),
        Side::Folded => map(frames, out, |[left, right]| fold(widen(left), widen(right))),
    }
}

fn take_fed(
    mut samples: impl Iterator<Item = i16>,
    channels: Channels,
    side: Side,
    out: &mut [i16],
) {
    let mut next = || samples.next().unwrap_or_default();
    match (channels, side) {
        (Channels::Mono, _) => out.fill_with(next),
        (_, Side::Left) => out.fill_with(|| [next(), next()][0]),
        (_, Side::Right) => out.fill_with(|| [next(), next()][1]),
        (_, Side::Folded) => out.fill_with(|| fold(next(), next())),
    }
}
