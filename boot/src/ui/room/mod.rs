//! Three rooms to walk through, among moving sounds.

mod chain;
mod house;
mod picture;
mod readings;
mod source;

use sb16::engine::{Engine, Quality, Time};

use super::walker::{self, Walker};
use super::{Key, Keys, Next, Page, Screen, SoundName, cycle};
use crate::context::{Context, Failed, Output, Path};
use chain::{Chain, Interface};
use house::House;
use source::{SOURCES, Source};

#[derive(Clone, Copy)]
enum Switch {
    Plugin(Interface),
    Headphones,
    Reflections,
    Reverb,
    Lining,
    Door,
}

/// Each switch's key and label, in the order of the screen.
const SWITCHES: [(char, &str, Switch); 8] = [
    ('o', "Override", Switch::Plugin(Interface::Override)),
    ('c', "Occlusion", Switch::Plugin(Interface::Occlusion)),
    ('s', "Spatializer", Switch::Plugin(Interface::Spatializer)),
    ('h', "Headphones", Switch::Headphones),
    ('e', "Reflections", Switch::Reflections),
    ('r', "Reverb", Switch::Reverb),
    ('l', "Lining", Switch::Lining),
    ('d', "Door", Switch::Door),
];

/// A voice's plugins are fixed, so a change of plugin starts every sound again. This pause lets the
/// old voices end first, which a slow PC needs.
const PAUSE_MS: u32 = 125;

#[derive(Default)]
pub struct RoomPage {
    /// The sound that is to take the first source's place on the next visit.
    next_sound: Option<(Path, SoundName)>,
    /// The name of the one that has taken it.
    user_sound: Option<SoundName>,
    sources: heapless::Vec<Source, { SOURCES.len() }>,
    /// The source whose paths are shown.
    selected: usize,
    walker: Walker,
    chain: Chain,
    house: House,
    /// No source starts before this frame.
    silent_until: u64,
}

impl RoomPage {
    /// Has the next `open` put the sound at `path` in the room.
    pub fn set_next_sound(&mut self, path: Path, name: SoundName) {
        self.next_sound = Some((path, name));
    }

    fn switch(&mut self, switch: Switch, engine: &mut Engine) {
        match switch {
            Switch::Plugin(interface) => self.chain.choose_next(interface),
            Switch::Headphones => self.chain.toggle_headphones(),
            Switch::Reflections => self.chain.has_reflections ^= true,
            Switch::Reverb => {
                self.chain.has_sends ^= true;
                return self.sources.iter().for_each(|it| it.update_emitter(engine, &self.chain));
            }
            Switch::Lining => return self.house.reline(engine),
            Switch::Door => return walker::swing_door(engine),
        }
        self.sources.iter_mut().for_each(|source| source.stop(engine));
        let pause = engine.format().rate_hz * PAUSE_MS / 1000;
        self.silent_until = engine.planned_until() + u64::from(pause);
    }
}

impl Page for RoomPage {
    fn title(&self) -> &str {
        "Room"
    }

    fn keys(&self, _: &Context) -> Keys {
        &[
            ("↑↓", "Walk"),
            ("←→", "Turn"),
            ("Tab", "Source"),
            ("1-4", "On/off"),
            ("D", "Door"),
            ("H", "Headphones"),
        ]
    }

    fn open(&mut self, context: &mut Context) -> Result<(), Failed> {
        let next_sound = self.next_sound.take();
        *self = Self { chain: Chain::new(context.config.plugins), ..Self::default() };
        let profile = context.profile();
        // The limiter takes time, and the direct sounds seldom need it.
        let has_limiter = profile.quality < Quality::NoReflections;
        let scene: &[u8] = if has_limiter { b"mixer limiter=on" } else { b"" };
        context.prepare(self.title(), scene, Output::Affordable)?;
        if let Some((path, name)) = next_sound {
            let (sound, info) = context.load(&path, &name)?;
            if info.module_channels == 0 {
                let _always_fits = self.sources.push(Source::user_sound(sound, info));
            } else {
                let part = |index| Source::part(sound, info, index, profile.voices as usize);
                self.sources.extend((0..SOURCES.len()).map(part));
            }
            self.user_sound = Some(name);
        }
        // A user's sound is heard alone at first.
        let mut to_start = if self.user_sound.is_some() { 0 } else { profile.voices };
        for spec in &SOURCES[self.sources.len()..] {
            let mut source = Source::new(spec, context.load_optional(spec.file)?);
            source.is_on &= to_start > 0;
            to_start -= u32::from(source.is_on);
            let _always_fits = self.sources.push(source);
        }

        self.house.build(context.engine.world_mut(), house::OPEN_AT_FIRST);
        context.engine.move_listener(house::START, Time::ZERO);
        self.tick(context)?;
        context.start()
    }

    fn press(&mut self, key: Key, context: &mut Context) -> Result<Next, Failed> {
        self.walker.press(key);
        if let Some(&(.., switch)) = SWITCHES.iter().find(|known| Key::Char(known.0) == key) {
            self.switch(switch, &mut context.engine);
        } else if let Key::Char(digit @ '1'..='4') = key {
            let index = digit as usize - '1' as usize;
            let source = &mut self.sources[index];
            source.toggle(&mut context.engine);
            if source.is_on {
                self.selected = index;
            }
        } else if key == Key::Tab {
            self.selected = cycle(self.selected, SOURCES.len(), true);
        }
        self.tick(context)
    }

    fn tick(&mut self, context: &mut Context) -> Result<Next, Failed> {
        self.walker.update(context);
        let engine = &mut context.engine;
        for source in &mut self.sources {
            source.follow_route(engine, &self.chain);
            if engine.planned_until() >= self.silent_until {
                source.start(engine, &self.chain);
            }
        }
        Ok(Next::Stay)
    }

    fn draw(&self, screen: &mut Screen, context: &Context) {
        let engine = &context.engine;
        let source = &self.sources[self.selected];
        let heard = source.is_on.then(|| {
            let mut heard = self.chain.heard(engine, &source.track);
            context.status.shed.quality.thin(&mut heard);
            heard
        });
        picture::draw(screen, self, engine, heard.as_ref());
        readings::draw(screen, self, engine, heard.as_ref());
    }
}
