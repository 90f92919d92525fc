//! Plays a scene's events on an engine, a little ahead of the mixer.

use core::ops::ControlFlow;
use core::ptr;

use super::Scene;
use super::action::{Action, Change, PlayLine, Tuning, Way};
use super::cues::{Cue, Cues, MAX_GROUPS};
use super::fates::NamedVoice;
use super::header::Header;
use super::progress::{self, Pass};
use super::statement::Statement;
use crate::LineError;
use crate::engine::{Engine, EngineError, Gain, Group, Play, Playable, Target, Time};
use crate::mixer::MixerError;
use crate::signal::BLOCK_FRAMES;
use crate::slot::Slot;
use crate::spatial::{LOW_PASS, Plugins, ROOM, Registry};
use crate::text::{Cause, Decimal};

/// Moving sounds are traced on a grid of two blocks. A scene that starts on it always sounds the same.
const GRID_FRAMES: u64 = 2 * BLOCK_FRAMES as u64;

/// Plays one [`Scene`] after another on one [`Engine`], from the main loop.
///
/// The game can go on using the engine, and so add to the scene. A scene's `master`, `mixer` and `end`
/// act on all that the engine plays. The master gain, limiter and voice limit that it sets outlast the
/// scene and a reset, and its sounds stay loaded until the game unloads them.
///
/// It takes some 60 KB, all zeros, so keep it in a `static` or a box.
pub struct Sequencer<'t> {
    cues: Cues<'t>,
    /// The engine's groups that scenes have used. Each scene takes them in order.
    groups: heapless::Vec<Group, MAX_GROUPS>,
    state: Slot<State<'t>>,
}

struct State<'t> {
    registry: &'static Registry,
    default_plugins: Plugins,
    scene: Scene<'t>,
    header: Header<'t>,
    /// For this scene's sounds that have a position.
    plugins: Plugins,
    /// The engine's frame at which the scene starts.
    origin: u64,
    /// The first cue that has not been sent, and how many of its commands have been.
    next_cue: usize,
    sent_of_cue: usize,
    unmixed_cue: usize,
    /// The cues before this one come before the chapter that the scene starts at.
    first_cue: usize,
    caption: &'t str,
    chapter: (usize, &'t str),
}

impl Default for State<'_> {
    #[inline(always)]
    fn default() -> Self {
        const {
            Self {
                registry: &Registry::BUILT_IN,
                default_plugins: Plugins::SPATIAL,
                scene: Scene::EMPTY,
                header: Header::new(),
                plugins: Plugins::SPATIAL,
                origin: 0,
                next_cue: 0,
                sent_of_cue: 0,
                unmixed_cue: 0,
                first_cue: 0,
                caption: "",
                chapter: (0, ""),
            }
        }
    }
}

impl<'t> Sequencer<'t> {
    /// With an empty scene.
    pub const fn new() -> Self {
        Self { cues: Cues::new(), groups: heapless::Vec::new(), state: Slot::Empty }
    }

    /// Forgets the scene and the groups that it has made, to go on with another engine.
    pub fn forget_engine(&mut self) {
        self.cues.clear();
        self.groups.clear();
        let state = self.state.get_or_default();
        let State { registry, default_plugins, .. } = *state;
        *state = State { registry, default_plugins, ..State::default() };
    }

    /// For scenes loaded from now on: the plugins that they can name, and those that a sound with a
    /// position gets if they name none.
    pub fn set_plugins(&mut self, registry: &'static Registry, defaults: Plugins) {
        let state = self.state.get_or_default();
        (state.registry, state.default_plugins) = (registry, defaults);
    }

    /// Checks the scene as a whole, and calls `load` once for each sound that it names. Its times are
    /// counted at the engine's rate, so set that first. After an error it holds an empty scene.
    pub fn load<Samples: Into<Playable>, E>(
        &mut self,
        engine: &mut Engine,
        scene: Scene<'t>,
        mut load: impl FnMut(&mut Engine, &'t str) -> Result<Samples, E>,
    ) -> Result<(), LineError<E>> {
        let load = &mut |engine: &mut Engine, name| load(engine, name).map(Into::into);
        self.load_reporting(engine, scene, load, &mut progress::ignore)
    }

    /// Like [`load`](Self::load), and tells `report` the percentage of the scene's text that has been
    /// dealt with. If that breaks, the result is an error.
    #[inline(never)] // One copy of the code, however many closures a kernel loads with.
    pub fn load_reporting<E>(
        &mut self,
        engine: &mut Engine,
        scene: Scene<'t>,
        load: &mut dyn FnMut(&mut Engine, &'t str) -> Result<Playable, E>,
        report: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<(), LineError<E>> {
        let (cues, state) = (&mut self.cues, self.state.get_or_default());
        let (scene, bytes) = (scene.with_format(engine.format()), scene.text.len());
        let fail = |(offset, cause)| LineError::new(scene.text, offset, cause);
        cues.clear();
        state.first_cue = 0;
        state.read_header(scene, Pass::new(report, 0..25, bytes)).map_err(fail)?;

        let gathered =
            cues.gather(&scene, &mut |name| load(engine, name), Pass::new(report, 25..50, bytes));
        let checked = gathered.and_then(|end| {
            let check_play = |line: &PlayLine<'t>, sound: Option<Playable>| {
                let plugins = line.plugins(state.registry, state.plugins)?;
                Ok(sound
                    .map_or(Ok(()), |sound| engine.check(&line.play(sound).plugins(plugins)))?)
            };
            let pass = Pass::new(report, 50..100, cues.list.len());
            cues.check(&scene, &check_play, pass, &mut Err).map_err(fail)?;
            end.into_iter().for_each(|end| cues.cut_at(end));
            Ok(())
        });
        // Nothing is played until the start.
        (state.next_cue, state.unmixed_cue) = (usize::MAX, usize::MAX);
        checked.inspect_err(|_| cues.clear())
    }

    /// Gives the engine the scene's world and settings, and starts the scene at the
    /// [first frame](Self::start_frame) that has not been planned. What is playing plays on: for a
    /// clean start, [reset](Engine::reset) the engine first.
    pub fn start(&mut self, engine: &mut Engine) -> Result<(), EngineError> {
        let state = self.state.get_or_default();
        state.origin = engine.planned_until().max(engine.now()).next_multiple_of(GRID_FRAMES);
        engine.update_until(state.origin)?;
        state.header.set_world(state.scene.text, engine);
        for index in 0..self.cues.groups.len() {
            match self.groups.get(index) {
                Some(&group) => engine.reset_group(group)?,
                None => drop(self.groups.push(engine.add_group(Group::MASTER)?)),
            }
        }
        if state.header.limiter {
            engine.at(state.origin).set_limiter(true)?;
        }
        if let Some(voices) = state.header.voice_limit {
            engine.at(state.origin).set_voice_limit(voices)?;
        }
        if let Some(gain) = state.scene.gain {
            engine.at(state.origin).set_gain(Group::MASTER, gain, Time::ZERO)?;
        }
        (state.next_cue, state.sent_of_cue, state.unmixed_cue, state.caption) = (0, 0, 0, "");
        state.chapter = (0, "");
        self.cues.voices.clear();
        engine.update_until(state.origin)
    }

    /// Cuts off what comes before a chapter, until the next load, and returns its length in frames.
    /// Call it before the scene's first update. Chapters are numbered from 1, and any other number
    /// cuts nothing.
    ///
    /// Earlier sounds are left out, and the other earlier events happen at once.
    pub fn skip_to_chapter(&mut self, number: usize) -> u64 {
        let (state, list) = (self.state.get_or_default(), &mut self.cues.list);
        let place = &mut Statement::Blank;
        let mut chapters = list.iter().filter(|cue| {
            matches!(state.scene.action_at(cue.offset as usize, place), Some(Action::Chapter(_)))
        });
        let chapter = number.checked_sub(1).and_then(|index| chapters.nth(index));
        let skipped = chapter.map_or(0, |cue| cue.frame);
        for (count, cue) in (1..).zip(list) {
            if cue.frame < skipped {
                state.first_cue = count;
            }
            cue.frame = cue.frame.saturating_sub(skipped);
        }
        skipped.into()
    }

    /// How many chapters the scene has.
    pub fn chapters(&self) -> usize {
        self.cues.chapters
    }

    /// The number and title of the last `chapter` that the mixer has passed.
    pub fn chapter(&self) -> Option<(usize, &'t str)> {
        self.state.get().map(|state| state.chapter).filter(|&(number, _)| number != 0)
    }

    /// The engine's frame at which the scene's time is 0.
    pub fn start_frame(&self) -> u64 {
        self.state.get().map_or(0, |state| state.origin)
    }

    /// Whether the scene has no events.
    pub fn is_empty(&self) -> bool {
        self.cues.list.is_empty()
    }

    /// Whether the scene has no `end` and leaves a sound looping or paused.
    pub fn is_endless(&self) -> bool {
        self.cues.is_endless
    }

    /// The frames up to the scene's `end`, if it has one.
    pub fn end_frame(&self) -> Option<u64> {
        self.cues.list.last().filter(|_| self.cues.has_end).map(|end| end.frame.into())
    }

    /// The last `say` that the mixer has passed.
    pub fn caption(&self) -> &'t str {
        self.state.get().map_or("", |state| state.caption)
    }

    /// Sends what is coming, and updates the engine: call this in place of [`Engine::update`].
    ///
    /// Once the scene has reached its `end`, or its last event has passed and the engine has fallen
    /// silent, this returns its length in frames.
    #[inline(never)] // `sb16 bench` finds it by name.
    pub fn update(&mut self, engine: &mut Engine) -> Option<u64> {
        let horizon = engine.horizon();
        let now = engine.now().checked_sub(self.start_frame());
        // A full queue only means that the rest waits for the next update.
        let _full = self.send_until(engine, horizon);

        let (now, cues, state) = (now?, &self.cues, self.state.get_or_default());
        while let Some(cue) =
            cues.list.get(state.unmixed_cue).filter(|cue| u64::from(cue.frame) <= now)
        {
            state.follow_caption(*cue);
            state.unmixed_cue += 1;
        }

        let last_cue = cues.list.last().map_or(0, |cue| u64::from(cue.frame));
        if now < last_cue {
            return None;
        }
        if cues.has_end {
            return Some(last_cue);
        }
        let status = engine.status();
        let is_all_done = state.next_cue >= cues.list.len() && status.waiting_commands == 0;
        Some(status.idle_since.filter(|_| is_all_done)?.saturating_sub(state.origin).max(last_cue))
    }

    /// Each block is planned once all the cues in it have been sent.
    fn send_until(&mut self, engine: &mut Engine, mut horizon: u64) -> Result<(), EngineError> {
        let origin = self.start_frame();
        if let Some(end) = self.end_frame().filter(|end| engine.now() <= origin + end) {
            horizon = horizon.min(origin + end + BLOCK_FRAMES as u64);
        }
        loop {
            let next = self.cues.list.get(self.state.get_or_default().next_cue).copied();
            let Some(cue) = next.filter(|cue| origin + u64::from(cue.frame) < horizon) else {
                return engine.update_until(horizon);
            };
            let frame = origin + u64::from(cue.frame);
            engine.update_until(frame)?;
            match self.send(cue, &mut engine.at(frame)) {
                Err(error @ EngineError::Mixer(MixerError::QueueFull | MixerError::NoSeat)) => {
                    return Err(error);
                }
                // An override that does not fit its memory never will: its sound is left out.
                _ => {
                    let state = self.state.get_or_default();
                    (state.next_cue, state.sent_of_cue) = (state.next_cue + 1, 0);
                }
            }
        }
    }

    #[inline(never)]
    fn send(&mut self, cue: Cue, engine: &mut Engine) -> Result<(), EngineError> {
        let State { scene, next_cue, first_cue, .. } = *self.state.get_or_default();
        let is_skipped = next_cue < first_cue;
        let time = |seconds| scene.time(if is_skipped { Decimal::ZERO } else { seconds });
        let place = &mut Statement::Blank;
        match scene.action_at(cue.offset as usize, place) {
            Some(Action::Play(_)) if is_skipped => Ok(()),
            Some(Action::Play(line)) => self.play(line, engine),
            Some(&Action::Change(name, change, seconds)) => {
                self.change(name, change, time(seconds), engine)
            }
            Some(&Action::MoveListener { way, facing_q16, seconds }) => {
                let over = time(seconds);
                match way {
                    Some(Way::To(to)) => engine.move_listener(to, over),
                    Some(Way::Around { centre, turns_q16 }) => {
                        engine.circle_listener(centre, turns_q16, over)
                    }
                    None => {}
                }
                facing_q16.inspect(|&facing| engine.spin_listener(facing, over));
                Ok(())
            }
            Some(&Action::Open(name, open, seconds)) => {
                let door = self.cues.doors.get(name);
                door.map_or(Ok(()), |door| engine.open_door(*door, open, time(seconds)))
            }
            Some(&Action::Master(gain, seconds)) => {
                engine.set_gain(Group::MASTER, gain, time(seconds))
            }
            Some(&Action::End) => engine.halt(),
            Some(Action::Say(_) | Action::Chapter(_)) | None => Ok(()),
        }
    }

    fn group(&self, name: &str) -> Option<Group> {
        self.groups.get(self.cues.groups.index(name)?).copied()
    }

    #[inline(always)]
    fn play(&mut self, line: &PlayLine<'t>, engine: &mut Engine) -> Result<(), EngineError> {
        let Some(play) = &self.prepare(line) else { return Ok(()) };
        let id = engine.state_mut().play(play)?;
        let _room_was_checked = self.cues.voices.set(line.name, NamedVoice::playing(id), "");
        Ok(())
    }

    /// Apart, so that its copies have left the stack by the time that the sound is started.
    #[inline(never)]
    fn prepare(&mut self, line: &PlayLine<'t>) -> Option<Play> {
        let group = line.group.and_then(|name| self.group(name)).unwrap_or(Group::MASTER);
        let (sound, state) = (*self.cues.sounds.get(line.file)?, self.state.get_or_default());
        let resample = line.resample.unwrap_or(state.header.resample);
        let play = line.play(sound).group(group).resample(resample);
        let plugins =
            line.plugins(state.registry, state.plugins).ok().filter(|_| line.is_spatial());
        Some(plugins.map_or(play, |plugins| play.plugins(plugins)))
    }

    #[inline(never)]
    fn change(
        &mut self,
        name: &str,
        change: Change,
        over: Time,
        engine: &mut Engine,
    ) -> Result<(), EngineError> {
        let voice = self.cues.voices.get(name).and_then(|voice| voice.id);
        let Some(target) = self.group(name).map(Target::from).or(voice.map(Target::from)) else {
            return Ok(());
        };
        match (change, voice) {
            (Change::Pause, _) => engine.pause(target, over),
            (Change::Resume, _) => engine.resume(target, over),
            (Change::Stop, _) => engine.stop(target, over),
            (Change::Move(_) | Change::Face(_), None) => Ok(()),
            (Change::Face(facing), Some(voice)) => {
                if let Some(emitter) = engine.emitter_mut(voice) {
                    emitter.cone = emitter.cone.facing(facing);
                }
                Ok(())
            }
            (Change::Move(Way::To(to)), Some(voice)) => engine.move_source(voice, to, over),
            (Change::Move(Way::Around { centre, turns_q16 }), Some(voice)) => {
                engine.circle_source(voice, centre, turns_q16, over)
            }
            (Change::Set(Tuning { gain, pan, pitch, psd, low_pass_hz }), _) => {
                // If the queue fills, the next update goes on from there.
                let sent = &mut self.state.get_or_default().sent_of_cue;
                loop {
                    let result = match *sent {
                        0 => gain.map(|gain| engine.set_gain(target, gain, over)),
                        1 => pan.map(|pan| engine.set_pan(target, pan, over)),
                        2 => pitch.map(|pitch| engine.set_pitch(target, pitch, over)),
                        3 => low_pass_hz.map(|hz| engine.set_low_pass(target, hz, over)),
                        4 => psd.zip(voice).map(|(frames, voice)| engine.set_psd(voice, frames)),
                        _ => return Ok(()),
                    };
                    result.transpose()?;
                    *sent += 1;
                }
            }
        }
    }
}

impl<'t> State<'t> {
    #[inline(never)]
    fn follow_caption(&mut self, cue: Cue) {
        let place = &mut Statement::Blank;
        match self.scene.action_at(cue.offset as usize, place) {
            Some(Action::Say(caption)) => self.caption = caption,
            Some(Action::Chapter(title)) => self.chapter = (self.chapter.0 + 1, title),
            _ => {}
        }
    }

    #[inline(never)]
    fn read_header(&mut self, scene: Scene<'t>, pass: Pass) -> Result<(), (usize, Cause<'t>)> {
        self.scene = scene;
        self.header = const { Header::new() };
        self.header.read_text(scene.text, pass)?;
        let (offset, names) = self.header.plugins;
        self.plugins =
            names.choose(self.registry, self.default_plugins).map_err(|cause| (offset, cause))?;
        // Occlusion halves the delay line's reach, so leave it out where it could do nothing.
        let is_traced = self.plugins.source_override.is_some_and(|plugin| ptr::eq(plugin, &ROOM));
        if is_traced && !self.header.layout.has_obstacles() && self.header.air == Gain::ZERO {
            self.plugins.occlusion.take_if(|plugin| ptr::eq(*plugin, &LOW_PASS));
        }
        Ok(())
    }
}

impl Default for Sequencer<'_> {
    fn default() -> Self {
        Self::new()
    }
}
