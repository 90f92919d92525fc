//! One playing sound, from its samples to the sums.
//!
//! ```text
//! reader -> low-pass -> envelope -> plugins -> Phase Shift Delay -> gain and pan -> sums
//!                                      +--> a spatializer's own ears ------------> sums
//! ```
//!
//! Each step that would change nothing is passed over, and samples that nothing changes are added
//! from where they lie.

pub(crate) mod chain;
pub(crate) mod controls;
pub(super) mod cost;
mod delay;
mod doppler;
mod fast_path;
pub(crate) mod memory;
mod mix;
mod reader;
pub(super) mod smoother;
mod transport;

use crate::Channels;
use crate::mixer::control::order::{Change, Start};
use crate::mixer::control::status::SoundStatus;
use crate::mixer::render::groups::{GroupIndex, Groups};
use crate::mixer::{Gain, Pan, Pitch, Play, Quality, VoiceId};
use crate::signal::{BLOCK_FRAMES, LoopCosts, RAMP_FRAMES, Ramp};
use crate::spatial::Params;
use chain::Chain;
use controls::{Controls, Values};
use delay::{Delay, Verbatim};
use fast_path::FastPath;
#[cfg(feature = "music")]
pub(crate) use reader::LentTracker;
use transport::Transport;

/// A voice that is shed or stolen fades out. It may then be virtual: it only keeps its place in the sound.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Presence {
    Heard,
    Leaving,
    Virtual,
}

#[derive(Clone)]
pub(crate) struct Voice {
    pub id: VoiceId,
    pub status: Option<&'static SoundStatus>,
    pub started: u64,
    pub priority: u8,
    is_managed: bool,
    pub group: GroupIndex,
    /// The group whose sums it is added to, if not the mixer's.
    pub submix: Option<GroupIndex>,
    /// Its place in the [`LinePool`](memory::LinePool).
    pub line: Option<usize>,

    /// The voice is the one owner of these. An override's pitch is only a factor.
    controls: Controls,
    psd: usize,
    pitch_factor: Pitch,
    /// Another factor, for the [Doppler](doppler) that its line cannot make.
    doppler: Pitch,
    /// The controls with those of its groups: where they are heading in this block, the highest
    /// gain that they have or will have, and the frame from which they rest.
    values: Values,
    highest_gain: Gain,
    steady_from: u64,

    pub transport: Transport,
    /// With plugins, the channels that they take.
    plugin_input: Option<Channels>,
    delay: Option<Delay>,
    /// Without plugins, gain times pan for each side: Q11, in the top half.
    levels: [Ramp; 2],
    /// The frames of the present block that are mixed. A command in mid-block splits it.
    mixed: usize,
    pub fast_path: FastPath,
    presence: Presence,
}

impl Voice {
    /// It has no line yet, and has yet to [follow](Self::follow) its controls.
    #[inline(never)]
    pub fn new(start: &Start, frame: u64, groups: &Groups, rate_hz: u32) -> Self {
        let play @ &Play { gain, pan, pitch, cutoff, group, psd, .. } = &start.play;
        let values = Values { gain, pan, pitch, cutoff };
        let mut transport = Transport::new(play, rate_hz);
        transport.set_paused(groups.is_paused(group), 0);
        let plugins = start.plugins.map(|(plugins, _)| plugins);
        let delay = match plugins {
            None => psd.map(|frames| Delay::new(frames, transport.reader.verbatim())),
            Some(plugins) => chain::leaves_line_to_delay(&plugins, psd.is_some())
                .then(|| Delay::new(0, Verbatim::SILENCE)),
        };
        Self {
            id: start.id,
            status: start.status,
            started: frame,
            priority: play.priority,
            is_managed: play.is_managed,
            group,
            submix: None,
            line: None,
            controls: Controls::new(values),
            psd: psd.unwrap_or(0),
            pitch_factor: Pitch::NORMAL,
            doppler: Pitch::NORMAL,
            values,
            highest_gain: gain,
            steady_from: 0,
            transport,
            plugin_input: plugins.map(|plugins| chain::input(&plugins, play.sound().channels())),
            delay,
            levels: [Ramp::steady(0); 2],
            mixed: frame as usize % BLOCK_FRAMES,
            fast_path: FastPath::off(),
            presence: Presence::Heard,
        }
    }

    pub fn needs_line(&self) -> bool {
        self.plugin_input.is_some() || self.delay.is_some()
    }

    /// How audible it is, given its last update if it has plugins.
    pub fn level(&self, update: Option<&Params>) -> Gain {
        if self.transport.is_falling_silent() {
            return Gain::ZERO;
        }
        update.map_or(self.highest_gain, |update| self.highest_gain * update.direct_level())
    }

    /// Among voices that are about as loud, the one with the least of this is the first to go.
    pub fn seniority(&self) -> (bool, bool, u64, u32) {
        (
            !self.transport.is_ending(),
            self.transport.reader.is_endless(),
            self.started,
            self.id.serial,
        )
    }

    /// Whether it is worth keeping as a virtual voice.
    pub fn outlives_its_voice(&self) -> bool {
        let is_lasting = self.transport.reader.is_endless() || self.transport.is_paused();
        self.is_managed && is_lasting && !self.transport.is_ending()
    }

    /// Acts on a change to the voice itself. It must then [follow](Self::follow) its controls.
    pub fn change(&mut self, change: Change, frame: u64) {
        self.controls.change(change, frame);
        let is_unheard = frame == self.started;
        match change {
            Change::Psd(frames) => {
                self.psd = frames;
                let own_delay = self.delay.as_mut().filter(|_| self.plugin_input.is_none());
                own_delay.into_iter().for_each(|delay| delay.set(frames, is_unheard));
                return;
            }
            Change::Seek(index) => self.transport.seek(index, is_unheard),
            Change::LeaveLoop => self.transport.reader.set_looped(false),
            _ => return,
        }
        self.delay.iter_mut().for_each(Delay::use_line);
    }

    /// Stops, pauses or resumes, after such a `change` to the voice or to one of its groups.
    pub fn change_transport(&mut self, change: Change, frame: u64, groups: &Groups) {
        let (Change::Stop { fade } | Change::Pause { fade } | Change::Resume { fade }) = change
        else {
            return;
        };
        let fade = if fade == 0 && frame != self.started { RAMP_FRAMES } else { fade as usize };
        let is_paused = self.controls.is_paused || groups.is_paused(self.group);
        match change {
            Change::Stop { .. } => self.transport.stop(fade),
            Change::Resume { .. } if is_paused => {}
            _ => self.transport.set_paused(is_paused, fade),
        }
    }

    /// Whether it must follow its controls again, in the block that starts at `frame`.
    pub fn is_fading(&self, frame: u64) -> bool {
        self.steady_from > frame
    }

    /// Heads for where its controls and its groups' will be a ramp after `frame`.
    #[inline(never)]
    pub fn follow(&mut self, frame: u64, groups: &Groups, chain: Option<&mut Chain>, rate_hz: u32) {
        (self.fast_path, self.submix) = (FastPath::off(), groups.submix_of(self.group));
        let is_unheard = frame == self.started;
        if self.plugin_input.is_some() && !is_unheard && !frame.is_multiple_of(BLOCK_FRAMES as u64)
        {
            // Plugins get whole blocks, so the change waits for the next.
            self.steady_from = self.steady_from.max(frame + BLOCK_FRAMES as u64);
            return;
        }
        self.steady_from = self.controls.steady_from().max(groups.steady_from(self.group));
        let at = |frame| groups.apply(self.group, self.controls.at(frame), frame);
        let now = at(frame);
        let [next, last] = [frame + RAMP_FRAMES as u64, u64::MAX]
            .map(|then| if self.is_fading(frame) { at(then) } else { now });
        (self.values, self.highest_gain) = (next, next.gain.max(last.gain));

        if is_unheard {
            self.levels = levels(now).map(Ramp::steady);
            self.transport.low_pass.set(now.cutoff, rate_hz);
            self.transport.low_pass.skip(usize::MAX);
        }
        let targets = if self.is_shed() { [0; 2] } else { levels(next) };
        self.levels.iter_mut().zip(targets).for_each(|(level, target)| level.aim(target));
        self.transport.low_pass.set(next.cutoff, rate_hz);
        self.tune(rate_hz);
        if let Some(chain) = chain {
            chain.smoother.start_from((now, self.psd));
            chain.smoother.set_own((next, self.psd));
        }
    }

    /// Takes its override's factor on its pitch.
    #[inline]
    pub fn scale_pitch(&mut self, factor: Pitch, rate_hz: u32) {
        if factor != self.pitch_factor {
            self.pitch_factor = factor;
            self.tune(rate_hz);
        }
    }

    #[inline]
    fn set_doppler(&mut self, factor: Pitch, rate_hz: u32) {
        if factor != self.doppler {
            self.doppler = factor;
            self.tune(rate_hz);
        }
    }

    #[inline(never)]
    fn tune(&mut self, rate_hz: u32) {
        let pitch = self.values.pitch.times(self.pitch_factor).times(self.doppler);
        self.transport.reader.set_pitch(pitch, rate_hz);
    }

    /// Plays on at its own pitch and pace, when the output rate changes between two blocks.
    pub fn retime(&mut self, now: u64, rates_hz: [u32; 2]) {
        self.fast_path = FastPath::off();
        self.controls.retime(now, rates_hz);
        self.transport.retime(rates_hz);
        self.steady_from = now + 1;
    }

    /// Fades both sides, delay and all.
    pub fn fade_out(&mut self) {
        self.fast_path = FastPath::off();
        self.levels.iter_mut().for_each(|level| level.aim(0));
    }

    pub fn presence(&self) -> Presence {
        self.presence
    }

    pub fn is_shed(&self) -> bool {
        self.presence != Presence::Heard
    }

    /// `frame` is the start of the block in hand.
    pub fn shed(&mut self, frame: u64) {
        let is_unheard = self.started == frame + self.mixed as u64;
        self.presence = if is_unheard { Presence::Virtual } else { Presence::Leaving };
        self.fade_out();
    }

    /// Fades out over the next whole block.
    pub fn leave(&mut self) {
        self.presence = if self.is_shed() { Presence::Virtual } else { Presence::Leaving };
    }

    /// Makes this copy of a voice the virtual one that goes on in its place.
    pub fn make_virtual(&mut self) {
        (self.presence, self.line, self.fast_path) = (Presence::Virtual, None, FastPath::off());
        self.transport.reader.take_over();
    }

    /// Between two blocks, brings a virtual voice back from where its sound has got to.
    pub fn restore(&mut self, new_chain: Option<&mut Chain>) {
        self.presence = Presence::Heard;
        self.levels = levels(self.values).map(Ramp::steady);
        self.transport.fade_in();
        self.delay.iter_mut().for_each(Delay::forget);
        if let Some(chain) = new_chain {
            chain.smoother.start_from((self.values, self.psd));
            chain.smoother.set_own((self.values, self.psd));
        }
    }

    /// The cost of a block, leaving out its plugins.
    pub fn cost(&self, costs: &LoopCosts, quality: Quality) -> u32 {
        const FILTER: u32 = 30 * BLOCK_FRAMES as u32;
        let (reader, Values { gain, pan, .. }) = (&self.transport.reader, self.values);
        let filter = if self.transport.low_pass.is_open() { 0 } else { FILTER };
        let reading = self.channels().count() as u32 * (reader.cost(costs, quality) + filter);
        #[cfg(feature = "music")]
        let reading =
            reader.module_cost().map_or(reading, |cost| costs.of_instructions(cost) + 2 * filter);
        // A side that is silent is not added.
        let is_one_sided = pan == Pan::LEFT || pan == Pan::RIGHT || self.fast_path.is_left_only();
        let sides = match (self.plugin_input, gain.q11()) {
            (Some(_), _) | (_, 0) => 0,
            _ => 2 - u32::from(is_one_sided),
        };
        reading + sides * costs.steady_tap
    }

    /// The same for a plain voice that has yet to be played, with every channel of a module busy.
    pub fn cost_of(play: &Play, rate_hz: u32, costs: &LoopCosts) -> u32 {
        let sound = play.sound();
        let reading = reader::Reader::new(play, rate_hz).cost(costs, Quality::Full);
        let reading = sound.channels().count() as u32 * reading;
        #[cfg(feature = "music")]
        let reading = sound.module().map_or(reading, |module| {
            // Four channels mean an Amiga's song. Others may have 16 bits or their own pans, and cost double.
            let each = if module.channels() <= 4 { 18 } else { 34 };
            (30 + each * module.played_channels().count_ones()) * costs.instruction
        });
        reading + 2 * costs.steady_tap
    }

    /// What is read from its sound.
    fn channels(&self) -> Channels {
        let is_stereo = self.transport.reader.is_stereo() && self.delay.is_none();
        self.plugin_input.unwrap_or(if is_stereo { Channels::Stereo } else { Channels::Mono })
    }
}

fn levels(Values { gain, pan, .. }: Values) -> [i32; 2] {
    pan.gains().map(|side| i32::from((gain * side).q11()) << 16)
}
