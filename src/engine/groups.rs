//! Making groups, and giving them effects and meters.

use super::playbacks::Playback;
use super::{Effect, Engine, EngineError, State};
use crate::mixer::Gain;
use crate::mixer::control::order::{Attachment, Order};
use crate::mixer::control::status::SharedPeaks;
use crate::mixer::render::groups::{GroupIndex, LentEffect, MASTER, Submix};
use crate::signal::Sum;
use crate::spatial::Parameters;

/// Sounds that are changed as one. It lasts as long as its engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Group(pub(super) GroupIndex);

impl Group {
    /// Holds every sound, and every other group.
    pub const MASTER: Self = Self(MASTER);
}

/// A group's peak meter, to read with [`Engine::peaks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Meter(Group);

/// What the main loop knows of a group.
#[derive(Default)]
pub(super) struct GroupState {
    pub parameters: Parameters,
    has_submix: bool,
    peaks: Option<&'static SharedPeaks>,
}

/// Groups. These act at once, whatever frame [`at`](Self::at) gives.
///
/// A group costs no time until it has a meter or an effect. It is then mixed apart, in 8 KB of the
/// memory for sounds. Its members' reverb sends go straight to the buses.
impl Engine {
    /// A new group inside `parent`.
    pub fn add_group(&mut self, parent: Group) -> Result<Group, EngineError> {
        let state = &mut *self.state;
        state.group(parent)?;
        if state.group_count == state.groups.len() {
            return Err(EngineError::TooMany { what: "groups", most: state.groups.len() - 1 });
        }
        let group = Group(state.group_count as GroupIndex);
        state.attach(group, Attachment::Parent(parent.0))?;
        state.group_count += 1;
        Ok(group)
    }

    /// Gives `group` the gain, pan, pitch and low-pass of a new one, and resumes it. The master
    /// gain stays.
    pub fn reset_group(&mut self, group: Group) -> Result<(), EngineError> {
        self.state.group(group)?;
        self.state.attach(group, Attachment::Defaults)
    }

    /// Starts to measure what `group` plays, after its gain and its effect. The sound does not change.
    pub fn meter(&mut self, group: Group) -> Result<Meter, EngineError> {
        let state = &mut *self.state;
        if state.group(group)?.peaks.is_none() {
            state.give_submix(group)?;
            let (index, peaks) = state.storage.place(0, |_| Some(SharedPeaks::new()))?;
            state.storage.keep(index, None);
            state.attach(group, Attachment::Meter(peaks))?;
            state.group(group)?.peaks = Some(peaks);
        }
        Ok(Meter(group))
    }

    /// The loudest left and right samples since the last call, as shares of full scale. Over
    /// [`Gain::UNITY`] on the master, the output has clipped.
    pub fn peaks(&mut self, meter: Meter) -> [Gain; 2] {
        let peaks = self.state.group(meter.0).ok().and_then(|group| group.peaks);
        peaks.map_or([Gain::ZERO; 2], SharedPeaks::look)
    }

    /// Takes all that `group` plays through `effect`, in place of any that it had. That on
    /// [`Group::MASTER`] also gets the reverb, and comes before the master gain and the limiter.
    ///
    /// The old effect is dropped in a later [`update`](Self::update).
    pub fn set_effect(
        &mut self,
        group: Group,
        effect: impl Effect + 'static,
    ) -> Result<(), EngineError> {
        let state = &mut *self.state;
        state.give_submix(group)?;
        // It is never kept, so it is freed as soon as the mixer lets go of it.
        state.has_unwanted = true;
        let (index, effect) = state.storage.place(0, |_| Some(effect))?;
        let State { control, playbacks, .. } = state;
        let added = playbacks.add(|status| {
            let id = control.next_voice(false);
            status.claim(id, 0);
            let effect = Attachment::Effect(Some(LentEffect { effect, status, id }));
            control
                .order(None, Order::Attach(group.0, effect))
                .inspect_err(|_| status.release(id))?;
            Ok(Playback {
                id,
                entry: Some(index as u16),
                tracker: super::playbacks::NO_ENTRY,
                rate_hz: 0,
                is_stream: false,
                is_leaving: true,
            })
        });
        added.map(drop)
    }

    /// Takes away the effect that `group` has, if any.
    pub fn remove_effect(&mut self, group: Group) -> Result<(), EngineError> {
        self.state.group(group)?;
        self.state.attach(group, Attachment::Effect(None))
    }
}

impl State {
    pub(super) fn group(&mut self, group: Group) -> Result<&mut GroupState, EngineError> {
        self.groups[..self.group_count].get_mut(usize::from(group.0)).ok_or(EngineError::Unknown)
    }

    fn attach(&mut self, group: Group, attachment: Attachment) -> Result<(), EngineError> {
        Ok(self.control.order(None, Order::Attach(group.0, attachment))?)
    }

    /// Also makes sure that the queue has room for one more attachment.
    fn give_submix(&mut self, group: Group) -> Result<(), EngineError> {
        let needs_one = !self.group(group)?.has_submix && group != Group::MASTER;
        // Tidying may take room in the queue, so it goes first.
        self.tidy();
        self.control.check_room(None, 1 + usize::from(needs_one))?;
        if needs_one {
            let (index, mut memory) =
                self.storage.allocate(size_of::<Submix>(), align_of::<Submix>())?;
            self.storage.keep(index, None);
            let sums = memory.slice_with(4, || const { Sum::new() }).ok();
            if let Some(submix) = sums.and_then(|sums| sums.as_chunks_mut().0.first_chunk_mut()) {
                self.attach(group, Attachment::Submix(submix))?;
                self.group(group)?.has_submix = true;
            }
        }
        Ok(())
    }
}
