//! What may follow `at` and a time.

use core::ptr;

use super::units;
use crate::acoustics::{Angle, Cone, Point, Range};
use crate::engine::{Gain, Pan, Pitch, Play, Playable, Resample, Time};
use crate::spatial::{HRTF, PAN, Plugins, Registry, TAPS};
use crate::text::{Cause, Decimal, Line, PluginNames, Setting};

/// The name that `move` knows the listener by.
const LISTENER: &str = "listener";

const NAME: &str = "the voice's name";

pub(super) const PAN_WITH_POSITION: Cause =
    Cause::Rule("a sound with a position cannot have psd or pan");

pub(super) const FACING_WITHOUT_CONE: Cause =
    Cause::Rule("only the listener and a sound with a cone have a facing");

pub(super) const DOOR_ONLY_OPENS: Cause =
    Cause::Rule("a door takes only set with open and over, and only a door takes open");

#[derive(Clone, Copy)]
#[allow(clippy::large_enum_variant, reason = "one exists at a time, and there is no heap")]
pub(super) enum Action<'t> {
    Play(PlayLine<'t>),
    /// Something done to the voice or group of this name, over so many seconds.
    Change(&'t str, Change, Decimal),
    MoveListener {
        way: Option<Way>,
        facing_q16: Option<i64>,
        seconds: Decimal,
    },
    /// A door swings until this share of it is open.
    Open(&'t str, Gain, Decimal),
    Master(Gain, Decimal),
    Say(&'t str),
    Chapter(&'t str),
    End,
}

#[derive(Clone, Copy)]
pub(super) enum Change {
    Set(Tuning),
    Move(Way),
    /// A sound's cone turns at once.
    Face(Angle),
    Pause,
    Resume,
    Stop,
}

#[derive(Clone, Copy)]
pub(super) enum Way {
    To(Point),
    Around { centre: Point, turns_q16: i32 },
}

impl<'t> Action<'t> {
    /// Becomes what `line` says.
    #[inline(always)]
    pub fn read(&mut self, mut line: Line<'t>) -> Result<(), Cause<'t>> {
        let known =
            &["play", "set", "move", "pause", "resume", "stop", "master", "say", "chapter", "end"];
        match line.keyword(known)? {
            "play" => {
                *self = const { Self::Play(PlayLine::BLANK) };
                if let Self::Play(play) = self { play.read(line) } else { Ok(()) }
            }
            "set" => self.read_set(&mut line),
            keyword => self.read_other(keyword, line),
        }
    }

    #[inline(never)]
    fn read_other(&mut self, keyword: &str, mut line: Line<'t>) -> Result<(), Cause<'t>> {
        let parsed = match keyword {
            "move" => Self::parse_move(line.word(NAME)?, line),
            _ => Self::parse_plain(keyword, line),
        };
        parsed.map(|action| *self = action)
    }

    #[inline(never)]
    fn parse_plain(keyword: &str, mut line: Line<'t>) -> Result<Self, Cause<'t>> {
        let change = match keyword {
            "master" => {
                let [gain, over] = line.settings(&["gain", "over"])?;
                let gain = units::gain(gain, units::GAIN)?.ok_or(Cause::Missing("gain"))?;
                return Ok(Self::Master(gain, units::seconds(over)?));
            }
            "say" | "chapter" => {
                let text = line.word("the caption, in quotation marks,")?;
                let action = if keyword == "say" { Self::Say(text) } else { Self::Chapter(text) };
                return line.settings(&[]).map(|[]| action);
            }
            "end" => return line.settings(&[]).map(|[]| Self::End),
            "pause" => Change::Pause,
            "resume" => Change::Resume,
            _ => Change::Stop,
        };
        let name = line.word(NAME)?;
        let [over] = line.settings(&["over"])?;
        Ok(Self::Change(name, change, units::seconds(over)?))
    }

    #[inline(never)]
    fn read_set(&mut self, line: &mut Line<'t>) -> Result<(), Cause<'t>> {
        let (name, mut settings) = (line.word(NAME)?, [Setting::ABSENT; 7]);
        line.read_settings(
            &["gain", "pan", "pitch", "psd", "lowpass", "open", "over"],
            &mut settings,
        )?;
        let [tuning @ .., open, over] = &settings;
        let is_tuned = tuning.iter().any(|setting| setting.is_given());
        *self = match (is_tuned, units::factor(*open, units::SHARE)?) {
            (false, None) => return Err(Cause::Missing("gain, pan, pitch, psd, lowpass or open")),
            (true, Some(_)) => return Err(DOOR_ONLY_OPENS),
            (false, Some(open)) => Self::Open(name, open, units::seconds(*over)?),
            (true, None) => {
                Self::Change(name, Change::Set(Tuning::read(tuning)?), units::seconds(*over)?)
            }
        };
        Ok(())
    }

    #[inline(never)]
    fn parse_move(name: &'t str, line: Line<'t>) -> Result<Self, Cause<'t>> {
        let [to, over, facing, around, turns] =
            line.settings(&["to", "over", "facing", "around", "turns"])?;
        let (to, facing_q16) = (units::point(to, units::PLACE)?, units::degrees_q16(facing)?);
        let way = match (to, units::floor_point(around)?, turns.number(units::TURNS)?) {
            (Some(_), Some(_), _) => return Err(Cause::Rule("a move has to or around, not both")),
            (_, None, Some(_)) => return Err(Cause::Missing("around")),
            (_, Some(centre), turns) => {
                Some(Way::Around { centre, turns_q16: turns.map_or(1 << 16, Decimal::q16) })
            }
            (to, ..) => to.map(Way::To),
        };
        let seconds = units::seconds(over)?;
        match (name.eq_ignore_ascii_case(LISTENER), way, facing_q16) {
            (true, None, None) => Err(Cause::Missing("to or facing")),
            (true, ..) => Ok(Self::MoveListener { way, facing_q16, seconds }),
            (false, None, Some(facing_q16)) if seconds == Decimal::ZERO => {
                Ok(Self::Change(name, Change::Face(Angle::from_degrees_q16(facing_q16)), seconds))
            }
            (false, _, Some(_)) => Err(Cause::Rule(
                "a sound turns at once: give facing a move of its own, without over",
            )),
            (false, None, _) => Err(Cause::Missing("to")),
            (false, Some(way), _) => Ok(Self::Change(name, Change::Move(way), seconds)),
        }
    }
}

/// What `play` may give and `set` may change.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    pub gain: Option<Gain>,
    pub pan: Option<Pan>,
    pub pitch: Option<Pitch>,
    pub psd: Option<usize>,
    /// `Some(None)` opens it.
    pub low_pass_hz: Option<Option<u32>>,
}

impl Tuning {
    fn read<'t>(&[gain, pan, pitch, psd, low_pass]: &[Setting<'t>; 5]) -> Result<Self, Cause<'t>> {
        Ok(Self {
            gain: units::gain(gain, units::GAIN)?,
            pan: units::pan(pan)?,
            pitch: units::pitch(pitch)?,
            psd: psd.count(units::PSD)?,
            low_pass_hz: units::low_pass_hz(low_pass)?,
        })
    }

    /// The commands that setting it takes.
    pub fn commands(&self) -> usize {
        let Self { gain, pan, pitch, psd, low_pass_hz } = self;
        let given =
            [gain.is_some(), pan.is_some(), pitch.is_some(), psd.is_some(), low_pass_hz.is_some()];
        given.into_iter().map(usize::from).sum()
    }

    /// Whether it sets what a position would decide. A centred pan decides nothing.
    pub fn sets_direction(&self) -> bool {
        self.psd.is_some() || self.pan.is_some_and(|pan| pan != Pan::CENTER)
    }
}

#[derive(Clone, Copy)]
pub(super) struct PlayLine<'t> {
    pub file: &'t str,
    /// What later lines call the voice: `as`, or else the file's name.
    pub name: &'t str,
    pub group: Option<&'t str>,
    pub tuning: Tuning,
    pub looped: bool,
    pub position: Option<Point>,
    range: Option<Range>,
    pub cone: Option<Cone>,
    priority: Option<u8>,
    pub resample: Option<Resample>,
    offset_seconds: Decimal,
    fade_seconds: Decimal,
    loop_points: Option<[usize; 2]>,
    channels: Option<u32>,
    rt60_ms: Option<u32>,
    send: Option<Gain>,
    plugins: PluginNames<'t>,
}

impl<'t> PlayLine<'t> {
    const BLANK: Self = Self {
        file: "",
        name: "",
        group: None,
        tuning: Tuning { gain: None, pan: None, pitch: None, psd: None, low_pass_hz: None },
        looped: false,
        position: None,
        range: None,
        cone: None,
        priority: None,
        resample: None,
        offset_seconds: Decimal::ZERO,
        fade_seconds: Decimal::ZERO,
        loop_points: None,
        channels: None,
        rt60_ms: None,
        send: None,
        plugins: PluginNames([Setting::ABSENT; _]),
    };

    #[inline(never)]
    fn read(&mut self, mut line: Line<'t>) -> Result<(), Cause<'t>> {
        self.file = line.word("the sound's file name")?;
        #[rustfmt::skip]
        let keys = &[
            "gain", "pan", "pitch", "psd", "lowpass", "as", "group", "loop", "offset", "fade",
            "priority", "position", "range", "cone", "facing", "rt60", "send", "resample", "channels",
            "override", "reverb", "occlusion", "spatializer",
        ];
        let mut settings = [Setting::ABSENT; 23];
        line.read_settings(keys, &mut settings)?;
        #[rustfmt::skip]
        let [
            tuning @ .., name, group, repeat, offset, fade,
            priority, position, range, cone, facing, rt60, send, resample, channels,
            source_override, reverb, occlusion, spatializer,
        ] = &settings;
        self.plugins = PluginNames([*source_override, *reverb, *occlusion, *spatializer]);
        let loop_points = if repeat.is_bare() { None } else { repeat.numbers(units::LOOP)? };
        self.loop_points = loop_points.map(|points| points.map(|frame| frame.times(1) as usize));
        self.name = name.name()?.unwrap_or(self.file);
        self.group = group.name()?;
        self.offset_seconds = units::seconds(*offset)?;
        self.fade_seconds = units::seconds(*fade)?;
        self.tuning = Tuning::read(tuning)?;
        self.looped = repeat.is_given();
        self.position = units::point(*position, units::PLACE)?;
        self.read_reach(range, cone, facing)?;
        self.priority = priority.count(units::PRIORITY)?.map(|priority| priority as u8);
        self.resample = units::resample(*resample)?;
        self.channels = units::channels(*channels)?;
        self.rt60_ms = units::milliseconds(*rt60, units::RT60)?;
        self.send = units::gain(*send, units::SEND)?;
        if self.name.eq_ignore_ascii_case(LISTENER) {
            return Err(Cause::Rule("a sound cannot be called \"listener\""));
        }
        if self.group.is_some_and(|group| group.eq_ignore_ascii_case(LISTENER)) {
            return Err(Cause::Rule("a group cannot be called \"listener\""));
        }
        if self.position.is_some() && self.tuning.sets_direction() {
            return Err(PAN_WITH_POSITION);
        }
        Ok(())
    }

    /// How far the sound carries, and which way.
    #[inline(never)]
    fn read_reach(
        &mut self,
        &range: &Setting<'t>,
        &cone: &Setting<'t>,
        &facing: &Setting<'t>,
    ) -> Result<(), Cause<'t>> {
        self.range = units::range(range)?;
        self.cone = units::cone(cone)?;
        if let Some(facing_q16) = units::degrees_q16(facing)? {
            self.cone = Some(
                self.cone.ok_or(FACING_WITHOUT_CONE)?.facing(Angle::from_degrees_q16(facing_q16)),
            );
        }
        if self.position.is_none() && (range.is_given() || cone.is_given()) {
            return Err(Cause::Rule("only a sound with a position can have a range or a cone"));
        }
        Ok(())
    }

    /// What it asks of the engine, less its group, its resampling and its plugins.
    #[inline(never)]
    pub fn play(&self, sound: Playable) -> Play {
        let mut play =
            Play::new(sound).offset(time(self.offset_seconds)).fade_in(time(self.fade_seconds));
        let Tuning { gain, pan, pitch, psd, low_pass_hz } = self.tuning;
        play = play.gain(gain.unwrap_or(Gain::UNITY)).pan(pan.unwrap_or(Pan::CENTER));
        play = play.pitch(pitch.unwrap_or(Pitch::NORMAL));
        play = psd.map_or(play, |frames| play.psd(frames));
        play = low_pass_hz.flatten().map_or(play, |hz| play.low_pass(hz));
        play = self.channels.map_or(play, |mask| play.channels(mask));
        play = self.priority.map_or(play, |priority| play.priority(priority));
        play = self.position.map_or(play, |position| play.position(position));
        play = play.range(self.range.unwrap_or_default()).cone(self.cone.unwrap_or_default());
        if self.is_spatial() {
            play = self.rt60_ms.map_or(play, |ms| play.rt60(Time::millis(ms)));
            play = self.send.map_or(play, |send| play.send(send));
        }
        match self.loop_points {
            Some([start, end]) => play.looped_over(start..end),
            None if self.looped => play.looped(),
            None => play,
        }
    }

    /// Whether the sound needs plugins.
    pub fn is_spatial(&self) -> bool {
        self.position.is_some() || self.has_sends() || !self.plugins.is_empty()
    }

    fn has_sends(&self) -> bool {
        self.send.map_or(self.rt60_ms.is_some(), |send| send != Gain::ZERO)
    }

    /// Its plugins, given those for a sound with a position.
    pub fn plugins(
        &self,
        registry: &'static Registry,
        spatial: Plugins,
    ) -> Result<Plugins, Cause<'t>> {
        let otherwise = match (self.position, self.has_sends()) {
            (Some(_), _) => spatial,
            (None, true) => Plugins { source_override: spatial.source_override, ..Plugins::NONE },
            (None, false) => Plugins::NONE,
        };
        let plugins = self.plugins.choose(registry, otherwise)?;
        let ignores_direction =
            |plugin: &_| [&TAPS, &PAN, &HRTF].into_iter().any(|it| ptr::eq(it, plugin));
        if self.tuning.sets_direction() && plugins.spatializer.is_some_and(ignores_direction) {
            return Err(Cause::Rule(
                "this spatializer places a sound by its position, not psd or pan",
            ));
        }
        Ok(plugins)
    }
}

/// To the microsecond.
fn time(seconds: Decimal) -> Time {
    core::time::Duration::from_micros(seconds.times(1_000_000) as u64).into()
}
