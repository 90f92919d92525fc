//! A scene's events in the order of time, checked against each other and against the sounds.

use super::action::{Action, Change, DOOR_ONLY_OPENS, PlayLine};
use super::fates::{Fates, NamedVoice};
use super::names::Names;
use super::progress::Pass;
use super::statement::Statement;
use super::{Fault, Scene, layout};
use crate::LineError;
use crate::acoustics::{DoorId, MAX_DOORS};
use crate::engine::Playable;
use crate::text::{self, Cause, Line};

pub(super) const MAX_EVENTS: usize = 4096;
pub(super) const MAX_SOUNDS: usize = 128;
pub(super) const MAX_NAMES: usize = 512;
pub(super) const MAX_GROUPS: usize = u32::BITS as usize;

/// A kernel updates the sequencer once for each buffer, and this is two of them. A scene that
/// would overflow the engine's queues in that time would be late there and not on the host.
const BUSY_FRAMES: u32 = 4096;
const MAX_BUSY_COMMANDS: usize = 440;
pub(super) const MAX_BUSY_SPATIAL_STARTS: usize = 64;

/// An event. Its line is parsed again when it is due, which keeps this small.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cue {
    pub frame: u32,
    pub offset: u32,
}

/// Says whether a `play` line can be played, with its sound if that was loaded.
type CheckPlay<'a, 't> = &'a dyn Fn(&PlayLine<'t>, Option<Playable>) -> Result<(), Cause<'t>>;

pub(super) struct Cues<'t> {
    /// Sorted. If the scene has an `end`, that is the last.
    pub list: heapless::Vec<Cue, MAX_EVENTS>,
    pub sounds: Names<'t, Playable, MAX_SOUNDS>,
    pub groups: Names<'t, (), MAX_GROUPS>,
    pub doors: Names<'t, DoorId, MAX_DOORS>,
    /// With those that have no name.
    door_count: u8,
    /// The check follows the names through the scene, and then playing it does.
    pub voices: Names<'t, NamedVoice, MAX_NAMES>,
    /// Before the end.
    pub chapters: usize,
    pub has_end: bool,
    pub is_endless: bool,
}

impl<'t> Cues<'t> {
    pub const fn new() -> Self {
        Self {
            list: heapless::Vec::new(),
            sounds: Names::new(),
            groups: Names::new(),
            doors: Names::new(),
            door_count: 0,
            voices: Names::new(),
            chapters: 0,
            has_end: false,
            is_endless: false,
        }
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.sounds.clear();
        self.groups.clear();
        self.doors.clear();
        (self.door_count, self.chapters) = (0, 0);
        (self.has_end, self.is_endless) = (false, false);
    }

    /// A group is there from the start, whichever line first gives it a member.
    pub fn note_group(&mut self, group: Option<&'t str>) -> Result<(), Cause<'t>> {
        group.map_or(Ok(()), |name| self.groups.set(name, (), "groups").map(drop))
    }

    /// Doors are numbered in the order of their lines, as the world numbers them.
    #[inline(never)]
    pub fn note_door(&mut self, line: Line<'t>) -> Result<(), Cause<'t>> {
        let id = DoorId(self.door_count);
        self.door_count = self.door_count.saturating_add(1);
        let Ok((_, Some(name))) = layout::door(line) else { return Ok(()) };
        self.doors.set(name, id, "doors")?.map_or(Ok(()), |_| Err(Cause::DoorTwice(name)))
    }

    /// Lists and sorts the events, and loads their sounds. Returns the first `end`.
    #[inline(never)]
    pub fn gather<E>(
        &mut self,
        scene: &Scene<'t>,
        load: &mut dyn FnMut(&'t str) -> Result<Playable, E>,
        mut pass: Pass,
    ) -> Result<Option<Cue>, LineError<E>> {
        let mut end = None;
        for (offset, line) in text::lines(scene.text) {
            // An error is large, so it is made only on the way out.
            let noted = pass.reach(offset).and_then(|()| self.note(scene, offset, line, &mut end));
            let cause = match noted {
                Ok(None) => continue,
                Ok(Some(file)) => match load(file) {
                    Ok(sound) => self.sounds.set(file, sound, "sounds").err(),
                    Err(error) => return Err(LineError::sound(scene.text, offset, file, error)),
                },
                Err(cause) => Some(cause),
            };
            if let Some(cause) = cause {
                return Err(LineError::new(scene.text, offset, cause));
            }
        }
        self.list.sort_unstable();
        Ok(end)
    }

    /// Lists a line's event, if it has one. Returns the file that it plays, if that is new.
    #[inline(always)]
    fn note(
        &mut self,
        scene: &Scene<'t>,
        offset: usize,
        line: &'t [u8],
        end: &mut Option<Cue>,
    ) -> Result<Option<&'t str>, Cause<'t>> {
        let statement = &mut Statement::Blank;
        let (seconds, action) = match (statement.read(line), statement) {
            (Ok(()), Statement::Event(seconds, action)) => (seconds, action),
            (Ok(()), Statement::Header("door", line)) => {
                return self.note_door(line.clone()).map(|()| None);
            }
            _ => return Ok(None),
        };
        let cue = Cue { frame: scene.frames(*seconds), offset: offset as u32 };
        self.list.push(cue).map_err(|_| Cause::TooMany { what: "events", most: MAX_EVENTS })?;
        match *action {
            Action::Play(PlayLine { file, group, .. }) => {
                self.note_group(group)?;
                return Ok(self.sounds.get(file).is_none().then_some(file));
            }
            Action::End => *end = Some(end.map_or(cue, |end| end.min(cue))),
            _ => {}
        }
        Ok(None)
    }

    /// Drops the events that come too late to happen.
    pub fn cut_at(&mut self, end: Cue) {
        self.list.retain(|&cue| cue.frame < end.frame || cue == end);
        (self.has_end, self.is_endless) = (true, false);
    }

    /// Follows the sorted list. Each fault goes to `report`, which gives it back to stop there.
    #[inline(never)]
    pub fn check(
        &mut self,
        scene: &Scene<'t>,
        check_play: CheckPlay<'_, 't>,
        mut pass: Pass,
        report: &mut dyn FnMut(Fault<'t>) -> Result<(), Fault<'t>>,
    ) -> Result<(), Fault<'t>> {
        let mut fates = Fates::new(&mut self.voices, &self.groups);
        let place = &mut Statement::Blank;
        let (mut oldest, mut commands, mut spatial_starts) = (0, 0, 0);
        let mut has_ended = false;
        for (index, &cue) in self.list.iter().enumerate() {
            let action = scene.action_at(cue.offset as usize, place).unwrap_or(&Action::End);
            let mut fail = |cause| report((cue.offset as usize, cause));
            pass.reach(index).or_else(&mut fail)?;
            follow(action, &mut fates, &mut self.sounds, &self.doors, check_play)
                .or_else(&mut fail)?;
            has_ended |= matches!(action, Action::End);
            self.chapters += usize::from(!has_ended && matches!(action, Action::Chapter(_)));

            let (more_commands, more_starts) = queue_use(action);
            (commands, spatial_starts) = (commands + more_commands, spatial_starts + more_starts);
            while cue.frame - self.list[oldest].frame >= BUSY_FRAMES {
                let passed = scene.action_at(self.list[oldest].offset as usize, place);
                let (fewer_commands, fewer_starts) = queue_use(passed.unwrap_or(&Action::End));
                (commands, spatial_starts, oldest) =
                    (commands - fewer_commands, spatial_starts - fewer_starts, oldest + 1);
            }
            // Each group takes a command as the scene starts.
            let setting_up = if cue.frame < BUSY_FRAMES { self.groups.len() } else { 0 };
            for (count, most, what) in [
                (commands + setting_up, MAX_BUSY_COMMANDS, "starts and changes within 4096 frames"),
                (
                    spatial_starts,
                    MAX_BUSY_SPATIAL_STARTS,
                    "starts with a position, sends or plugins within 4096 frames",
                ),
            ] {
                if count > most {
                    fail(Cause::TooMany { what, most })?;
                }
            }
        }
        self.is_endless = fates.is_endless();
        Ok(())
    }
}

/// Checks an action against those before it.
#[inline(never)] // So that its stack is free again when the next line is read.
fn follow<'t>(
    action: &Action<'t>,
    fates: &mut Fates<'_, 't>,
    sounds: &mut Names<'t, Playable, MAX_SOUNDS>,
    doors: &Names<'t, DoorId, MAX_DOORS>,
    check_play: CheckPlay<'_, 't>,
) -> Result<(), Cause<'t>> {
    match *action {
        Action::Play(ref line) => {
            fates.play(line)?;
            check_play(line, sounds.get(line.file).copied())
        }
        Action::Change(name, change, _) => match fates.change(name, change) {
            Err(Cause::NoSuchVoice(_)) if doors.index(name).is_some() => Err(DOOR_ONLY_OPENS),
            followed => followed,
        },
        Action::Open(name, ..) if doors.index(name).is_none() => Err(Cause::NoSuchDoor(name)),
        _ => Ok(()),
    }
}

/// The commands that an action takes, and how many of those start a sound with plugins.
fn queue_use(action: &Action) -> (usize, usize) {
    match action {
        Action::Play(line) => (1, line.is_spatial().into()),
        Action::Change(_, Change::Set(tuning), _) => (tuning.commands(), 0),
        Action::Change(_, Change::Move(_) | Change::Face(_), _)
        | Action::Open(..)
        | Action::MoveListener { .. }
        | Action::Say(_)
        | Action::Chapter(_) => (0, 0),
        _ => (1, 0),
    }
}
