//! The sounds in the house, and their routes.

use sb16::engine::{Engine, Gain, Play, Playable, Time, VoiceId};
use sb16::spatial::Track;

use super::chain::Chain;
use crate::sounds::SoundInfo;
use crate::ui::map::{Spot, point};

/// What a source plays, and where it goes.
pub struct SourceSpec {
    pub name: &'static str,
    pub file: &'static str,
    pub symbol: char,
    gain: Gain,
    height_cm: i32,
    cm_per_second: u32,
    /// It goes from each to the next, and round again.
    route: &'static [Spot],
}

pub const SOURCES: [SourceSpec; 4] = [
    SourceSpec {
        name: "Guitar",
        file: "TUNE.WAV",
        symbol: '♫',
        gain: Gain::from_percent(50),
        height_cm: 120,
        cm_per_second: 50,
        route: &[[1100, 600], [850, 600], [850, 500], [1100, 500]],
    },
    SourceSpec {
        name: "Steps",
        file: "WALK.WAV",
        symbol: '☺',
        gain: Gain::from_percent(70),
        height_cm: 10,
        cm_per_second: 130,
        route: &[[100, 300], [100, 600], [575, 600], [575, 300]],
    },
    SourceSpec {
        name: "Bell",
        file: "BELL.WAV",
        symbol: 'Ω',
        gain: Gain::from_percent(40),
        height_cm: 300,
        cm_per_second: 1,
        route: &[[675, 650]],
    },
    SourceSpec {
        name: "Engine",
        file: "ENGINE.WAV",
        symbol: '☼',
        gain: Gain::from_percent(15),
        height_cm: 20,
        cm_per_second: 250,
        route: &[[1125, 50], [825, 50], [825, 300], [1125, 300]],
    },
];

/// Where a module's channels stand: round the hall, and one part in the room next door.
const BAND: [SourceSpec; 4] = {
    const fn part(route: &'static [Spot]) -> SourceSpec {
        let gain = Gain::from_percent(200);
        SourceSpec {
            name: "",
            file: "",
            symbol: '♪',
            gain,
            height_cm: 150,
            cm_per_second: 1,
            route,
        }
    }
    [part(&[[250, 100]]), part(&[[350, 375]]), part(&[[650, 400]]), part(&[[850, 150]])]
};

pub struct Source {
    pub spec: &'static SourceSpec,
    pub sound: Option<Playable>,
    pub is_on: bool,
    /// Of a module, those that it plays.
    pub channels: Option<u32>,
    pub track: Track,
    /// The corner of its route that it is heading for.
    corner: usize,
    voice: Option<VoiceId>,
    /// If it does not loop, it plays once a second.
    loops: bool,
    /// The frame of its next start, if so.
    again_at: u64,
}

impl Source {
    pub fn new(spec: &'static SourceSpec, sound: Option<Playable>) -> Self {
        let track = Track::new(point(spec.route[0], spec.height_cm));
        Self {
            spec,
            sound,
            is_on: sound.is_some(),
            channels: None,
            track,
            corner: 0,
            voice: None,
            loops: true,
            again_at: 0,
        }
    }

    /// A user's sound, in place of the first. Looped, a knock or a clap would be a rattle.
    pub fn user_sound(sound: Playable, info: SoundInfo) -> Self {
        let is_brief = info.frames < info.rate_hz as usize / 2;
        Self { loops: !is_brief || info.has_loop_points, ..Self::new(&SOURCES[0], Some(sound)) }
    }

    /// Part `index` of a module whose channels are dealt out to so many `parts`.
    pub fn part(sound: Playable, info: SoundInfo, index: usize, parts: usize) -> Self {
        let used = (0..32).filter(|channel| info.module_channels >> channel & 1 == 1);
        let mask = used.skip(index).step_by(parts).fold(0, |mask, channel| mask | 1 << channel);
        let sound = Some(sound).filter(|_| index < parts && mask != 0);
        Self { channels: Some(mask), ..Self::new(&BAND[index], sound) }
    }

    /// A part of a module only falls silent, so that it stays in step with the others.
    pub fn toggle(&mut self, engine: &mut Engine) {
        self.is_on ^= true;
        match self.voice.filter(|_| self.channels.is_some()) {
            Some(voice) => _ = engine.set_gain(voice, self.gain(), Time::ZERO),
            None => self.stop(engine),
        }
    }

    fn gain(&self) -> Gain {
        if self.is_on { self.spec.gain } else { Gain::ZERO }
    }

    /// Adds the next leg of its route to its track, a little before the last one ends.
    pub fn follow_route(&mut self, engine: &mut Engine, chain: &Chain) {
        let &SourceSpec { route, height_cm, cm_per_second, .. } = self.spec;
        let (frame, rate_hz) = (engine.planned_until(), engine.format().rate_hz);
        let start = self.track.rests_from().max(frame);
        if route.len() == 1 || start > frame + u64::from(rate_hz / 4) {
            return;
        }
        let [from_x, from_y] = route[self.corner];
        self.corner = (self.corner + 1) % route.len();
        let to @ [x, y] = route[self.corner];
        // Every leg runs along an axis.
        let frames = (x.abs_diff(from_x) + y.abs_diff(from_y)) * rate_hz / cm_per_second;
        self.track.move_to(point(to, height_cm), start, frames.into());
        self.update_emitter(engine, chain);
    }

    /// Gives its voice the track and the reverb send as they now are.
    pub fn update_emitter(&self, engine: &mut Engine, chain: &Chain) {
        if let Some(emitter) = self.voice.and_then(|voice| engine.emitter_mut(voice)) {
            *emitter = chain.emitter(&self.track);
        }
    }

    /// Starts it, if it should be playing and is not. One that cannot start is turned off.
    pub fn start(&mut self, engine: &mut Engine, chain: &Chain) {
        let frame = engine.planned_until();
        let is_due = self.voice.is_none() || (!self.loops && frame >= self.again_at);
        if (self.is_on || self.channels.is_some()) && is_due {
            self.voice = self.sound.and_then(|sound| {
                let once = Play::new(sound).gain(self.gain()).plugins(chain.plugins());
                let once = self.channels.map_or(once, |mask| once.channels(mask));
                engine.play(if self.loops { once.looped() } else { once }).ok()
            });
            self.update_emitter(engine, chain);
            self.is_on &= self.voice.is_some();
            self.again_at = frame + u64::from(engine.format().rate_hz);
        }
    }

    pub fn stop(&mut self, engine: &mut Engine) {
        // Only four voices send to the queue.
        let _always_fits = self.voice.take().map(|voice| engine.stop(voice, Time::ZERO));
    }
}
