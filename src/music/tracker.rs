//! Plays a module: runs its ticks on their frames, and mixes the channels between them.

use super::buses::{Buses, MAX_FRAMES};
use super::cell::Cell;
use super::channel::{Channel, ChannelState, Tick};
use super::playhead::{Playhead, Row};
use super::{MAX_CHANNELS, Module};

/// The ticks by which one call may gain on a cursor. They take about as long as mixing would.
const CATCH_UP_TICKS: u32 = 24;
/// The frames of a tick at the fastest tempo.
const SHORTEST_TICK: u32 = 432;

/// Where a block of output lies in the song.
///
/// Output frame i is at song time `frame + (phase_q15 + i * step_q15) / 32768`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Cursor {
    /// Song time, in frames of [`RATE_HZ`](super::RATE_HZ).
    pub frame: usize,
    /// The fraction of a frame past that, below 1.
    pub phase_q15: u32,
    /// Song time for each output frame, from 1/64 to 256. It scales both tempo and pitch.
    pub step_q15: u32,
    /// Whether time wraps from [`Module::frames`] to [`Module::loop_start`].
    pub is_looped: bool,
}

/// Plays some or all of a module's channels.
#[derive(Clone)]
pub struct Tracker<'a> {
    module: &'a Module<'a>,
    /// A bit for each channel that is played.
    heard: u32,
    /// Those of them whose effect acts on every tick of this row.
    busy: u32,
    /// The song time that the samples have come to.
    frame: u32,
    /// The song time of the next tick.
    tick_at: u32,
    /// The song's volume when it was last mixed, and whether that was to two buses.
    mixed_at: (u8, bool),
    /// The last tick, and its row.
    tick: Tick,
    row: Row,
    playhead: Playhead,
    channels: [Channel; MAX_CHANNELS],
}

/// The numbers of the bits that are set.
fn each(mut mask: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let channel = (mask != 0).then(|| mask.trailing_zeros() as usize % MAX_CHANNELS);
        mask &= mask.wrapping_sub(1);
        channel
    })
}

impl<'a> Tracker<'a> {
    /// A tracker at the song's start. Bit n of `channels` lets channel n be heard.
    ///
    /// The others still steer the song, and cost next to nothing.
    #[inline(never)]
    pub fn new(module: &'a Module<'a>, channels: u32) -> Self {
        // The first call rewinds. To do it here would take the stack of a second tracker.
        Self {
            module,
            heard: channels & module.played,
            busy: 0,
            frame: 0,
            tick_at: 0,
            mixed_at: (0, false),
            tick: Tick { number: 0, is_repeat: false },
            row: Row::default(),
            playhead: Playhead::new(module),
            channels: [Channel::default(); MAX_CHANNELS],
        }
    }

    /// Goes to a frame, or to the song's end, without mixing. Notes that began before it sound on.
    ///
    /// Going back starts from the top, so it takes time in proportion to `frame`.
    #[inline(never)]
    pub fn seek(&mut self, frame: usize) {
        let frame = frame.min(self.module.frames()) as u32;
        for channel in each(self.heard) {
            self.channels[channel].voice.mute();
        }
        if frame < self.frame || !self.has_started() {
            self.rewind();
        }
        self.skip_to(frame, &mut { u32::MAX });
    }

    /// Writes up to 256 frames. With no right side, it writes the mean of the two.
    ///
    /// Past the end of a song that is not looped, it writes silence. If `at` is not where the last
    /// call or [`Tracker::seek`] ended, each call is silent, and does a bounded part of the seek,
    /// until the tracker has caught up.
    #[inline(never)]
    pub fn render(&mut self, at: Cursor, left: &mut [i16], right: Option<&mut [i16]>) {
        let module = self.module;
        let frames = left.len().min(right.as_ref().map_or(MAX_FRAMES, |r| r.len().min(MAX_FRAMES)));
        let step_q15 = at.step_q15.clamp(1, 256 << 15);
        let mut buses = Buses::new(module, step_q15, right.is_some());
        let start = at.frame.min(module.frames()) as u32;
        let ticks = CATCH_UP_TICKS + ((frames as u32 * step_q15) >> 15) / SHORTEST_TICK;
        let mut done = 0;
        if self.catch_up(start, at.is_looped, ticks) {
            done = self.play(&mut buses, frames, at.phase_q15 & 0x7FFF, at.is_looped);
        }
        if done < frames {
            self.release();
            for channel in each(self.heard) {
                self.channels[channel].voice.mix_tails(&mut buses, done, frames);
            }
        }
        buses.write(left, right);
    }

    /// An estimate of the i386 instructions that the next 256 frames take.
    pub fn cost(&self) -> u32 {
        let mut frame = if self.has_started() { 30 } else { 30 + 14 * self.heard.count_ones() };
        for channel in each(self.heard) {
            frame += self.channels[channel].voice.cost();
        }
        MAX_FRAMES as u32 * frame
    }

    /// The place in the song's list of patterns, from 0.
    pub fn order(&self) -> usize {
        self.row.order.into()
    }

    /// The row of the pattern, from 0 to 63.
    pub fn row(&self) -> usize {
        self.row.row.into()
    }

    /// The ticks of a row.
    pub fn speed(&self) -> u8 {
        self.playhead.speed
    }

    /// Beats a minute, where a beat is 24 ticks.
    pub fn tempo(&self) -> u8 {
        self.playhead.tempo
    }

    /// What a channel is playing. One that is not heard, or does not exist, plays nothing.
    pub fn channel(&self, channel: usize) -> ChannelState {
        self.channels.get(channel).map(Channel::state).unwrap_or_default()
    }

    #[inline(never)]
    fn rewind(&mut self) {
        for index in each(self.heard) {
            let channel = &mut self.channels[index];
            let voice = channel.voice.rewound(self.module.pans[index]);
            *channel = Channel::default();
            channel.voice = voice;
        }
        self.playhead = Playhead::new(self.module);
        self.start_lap(0);
    }

    fn wrap(&mut self) {
        self.playhead = self.module.loop_playhead.clone();
        self.start_lap(self.module.loop_start);
    }

    #[inline(never)]
    fn start_lap(&mut self, frame: u32) {
        (self.frame, self.tick_at, self.row) = (frame, frame, Row::default());
        self.run_tick();
    }

    #[inline(never)]
    fn release(&mut self) {
        for channel in each(self.heard) {
            self.channels[channel].voice.release(self.module);
        }
    }

    fn has_started(&self) -> bool {
        self.tick_at != 0
    }

    fn is_row_over(&self) -> bool {
        self.tick.number + 1 >= self.row.ticks && self.row.repeats == 0
    }

    #[inline(never)]
    fn run_tick(&mut self) {
        let mut channels = self.busy;
        let mut frames = self.row.tick_frames;
        if self.is_row_over() {
            self.read_row();
            self.tick = Tick { number: 0, is_repeat: false };
            (channels, frames) = (self.heard, self.row.first_tick_frames);
        } else if self.tick.number + 1 < self.row.ticks {
            self.tick.number += 1;
        } else {
            self.row.repeats -= 1;
            self.tick = Tick { number: 0, is_repeat: true };
            channels = self.heard;
        }
        self.tick_at += frames;
        for channel in each(channels) {
            self.channels[channel].tick(self.module, self.tick);
        }
    }

    fn read_row(&mut self) {
        for channel in each(self.heard) {
            self.channels[channel].cell = Cell::default();
        }
        self.busy = 0;
        self.row = self.playhead.play_row(self.module, &mut |channel, cell| {
            if self.heard >> channel & 1 != 0 {
                self.channels[channel % MAX_CHANNELS].cell = cell;
                self.busy |= u32::from(cell.effect.acts_on_every_tick()) << channel;
            }
        });
    }

    /// Moves on without mixing, by at most `ticks`. A tick on `frame` itself is run.
    #[inline(never)]
    fn skip_to(&mut self, frame: u32, ticks: &mut u32) {
        // Channels that are not busy move a row at a time.
        let mut idle_since = self.frame;
        loop {
            let reached = frame.min(self.tick_at);
            let is_last = reached < self.tick_at || reached == self.module.frames || *ticks == 0;
            self.skip_channels(self.busy, reached - self.frame);
            self.frame = reached;
            if is_last || self.tick.number + 1 >= self.row.ticks {
                self.skip_channels(self.heard & !self.busy, reached - idle_since);
                idle_since = reached;
            }
            if is_last {
                return;
            }
            *ticks -= 1;
            self.run_tick();
        }
    }

    #[inline(never)]
    fn skip_channels(&mut self, channels: u32, frames: u32) {
        for channel in each(channels) {
            self.channels[channel].voice.skip(self.module, frames);
        }
    }

    /// Returns whether the tracker is now at `frame`.
    #[inline(never)]
    fn catch_up(&mut self, frame: u32, is_looped: bool, mut ticks: u32) -> bool {
        if !self.has_started() {
            self.rewind();
        }
        let Module { frames, loop_start, .. } = *self.module;
        let frame = if is_looped && frame == frames { loop_start } else { frame };
        let may_wrap = is_looped && (loop_start..self.frame).contains(&frame);
        let distance = match may_wrap {
            true => frames - self.frame + (frame - loop_start),
            false => frame.wrapping_sub(self.frame),
        };
        // The caller's rounding may carry the cursor into the next frame.
        if distance <= 1 {
            if may_wrap {
                self.wrap();
            }
            self.frame = frame;
            return true;
        }
        self.release();
        // A frame behind the tracker is reached round the loop, unless the top is nearer.
        if may_wrap && distance <= frame.max(ticks * SHORTEST_TICK) {
            self.skip_to(frames, &mut ticks);
            if self.frame < frames {
                return false;
            }
            self.wrap();
        } else if frame < self.frame {
            self.rewind();
        }
        self.skip_to(frame, &mut ticks);
        self.frame == frame
    }

    /// Mixes `frames`, or up to the song's end. Returns how many that was.
    fn play(&mut self, buses: &mut Buses, frames: usize, mut phase_q15: u32, loops: bool) -> usize {
        let mut done = 0;
        loop {
            while self.frame >= self.tick_at {
                if self.tick_at < self.module.frames {
                    self.run_tick();
                } else if loops {
                    let excess = self.frame - self.tick_at;
                    self.wrap();
                    self.frame += excess;
                } else {
                    self.frame = self.tick_at;
                    return done;
                }
            }
            if done == frames {
                return done;
            }
            let to_tick_q15 = ((self.tick_at - self.frame) << 15) - phase_q15;
            let count = (to_tick_q15.div_ceil(buses.step_q15) as usize).min(frames - done);
            let volume = self.playhead.global_volume;
            buses.master_q13 = i32::from(volume) * i32::from(self.module.amplification_q7);
            buses.has_changed = self.mixed_at != (volume, buses.is_stereo());
            self.mixed_at = (volume, buses.is_stereo());
            for channel in each(self.heard) {
                self.channels[channel].voice.mix(self.module, buses, done, done + count);
            }
            phase_q15 += count as u32 * buses.step_q15;
            self.frame += phase_q15 >> 15;
            phase_q15 &= 0x7FFF;
            done += count;
        }
    }
}

impl core::fmt::Debug for Tracker<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Tracker").field("frame", &self.frame).finish_non_exhaustive()
    }
}
