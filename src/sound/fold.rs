//! Folds more than two channels down to stereo.
//!
//! The front pair keeps its sides, the centre and surrounds come in at -3 dB, and the subwoofer is
//! dropped. The sum is scaled so that it cannot clip.

pub(super) const MAX_CHANNELS: usize = 32;

/// Left and right gains in Q8. 32 channels of 16-bit samples at unity need 29 bits.
type Gains = [i32; 2];

const UNITY: i32 = 256;
const MINUS_3_DB: i32 = 181;
const FRONT_LEFT: Gains = [UNITY, 0];
const FRONT_RIGHT: Gains = [0, UNITY];
const LEFT: Gains = [MINUS_3_DB, 0];
const RIGHT: Gains = [0, MINUS_3_DB];
const CENTRE: Gains = [MINUS_3_DB; 2];
const SUBWOOFER: Gains = [0; 2];

/// The loudspeakers, in the order of the bits of a WAV channel mask.
#[rustfmt::skip]
const SPEAKERS: [Gains; 18] = [
    FRONT_LEFT, FRONT_RIGHT, CENTRE, SUBWOOFER,
    LEFT, RIGHT,                 // back
    LEFT, RIGHT,                 // front, beside the centre
    CENTRE,                      // back
    LEFT, RIGHT,                 // side
    CENTRE,                      // overhead
    LEFT, CENTRE, RIGHT,         // top front
    LEFT, CENTRE, RIGHT,         // top back
];

/// The mask of a file that gives none.
fn usual_speakers(channels: usize) -> u32 {
    match channels {
        3 => 0x007, // left, right, centre
        4 => 0x033, // quadraphonic
        5 => 0x037, // 5.0
        6 => 0x03F, // 5.1
        7 => 0x70F, // 6.1
        _ => 0x63F, // 7.1
    }
}

/// Takes interleaved samples one at a time, and gives a stereo frame for each whole frame.
pub(super) struct Fold {
    gains: [Gains; MAX_CHANNELS],
    /// The larger side's total gain.
    full_scale: i32,
    channels: usize,
    next_channel: usize,
    sums: [i32; 2],
}

impl Fold {
    /// `channels` is from 3 to [`MAX_CHANNELS`]. Those that `speakers` leaves out are centred.
    pub fn new(channels: usize, speakers: u32) -> Self {
        let speakers = if speakers == 0 { usual_speakers(channels) } else { speakers };
        let mut named = (0..).zip(SPEAKERS).filter(|(bit, _)| speakers >> bit & 1 == 1);
        let gains: [Gains; MAX_CHANNELS] =
            core::array::from_fn(|_| named.next().map_or(CENTRE, |(_, gains)| gains));
        let total = |side: usize| gains.iter().take(channels).map(|gain| gain[side]).sum::<i32>();
        let full_scale = total(0).max(total(1));
        Self { gains, full_scale, channels, next_channel: 0, sums: [0; 2] }
    }

    pub fn push(&mut self, sample: i16) -> Option<[i16; 2]> {
        for (sum, gain) in self.sums.iter_mut().zip(self.gains[self.next_channel]) {
            *sum += i32::from(sample) * gain;
        }
        self.next_channel = (self.next_channel + 1) % self.channels;
        (self.next_channel == 0)
            .then(|| core::mem::take(&mut self.sums).map(|sum| (sum / self.full_scale) as i16))
    }
}
