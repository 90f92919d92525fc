//! One block, from its commands to its bytes.

mod desk;
pub(super) mod master;
mod output;
mod voices;

use crate::Format;
use crate::mixer::control::command::{Change, Order};
use crate::mixer::control::link::Link;
use crate::mixer::governor::Governor;
use crate::mixer::governor::capacity::Load;
use crate::mixer::governor::workload::Workload;
use crate::mixer::outputs::{Shared, Sums};
use crate::mixer::voice::memory::VoiceMemory;
use crate::reverb::{Buses, ReverbTimes};
use crate::signal::{BLOCK_FRAMES, Loops};
use crate::slot::Slot;
use crate::spatial::Machine;
use desk::Desk;
use master::Master;
use voices::Voices;

/// All of a mixer but its delay lines.
pub(crate) struct Engine<const VOICES: usize> {
    pub voices: Voices<VOICES>,
    /// For the even blocks and the odd. A stolen voice fades into the next block.
    pub sums: [Sums; 2],
    work: Shared,
    pub reverb: Slot<(&'static mut Buses, ReverbTimes)>,
    pub settings: Slot<Settings>,
    pub master: Slot<Master>,
    pub link: Slot<Link>,
    pub governor: Governor,
    /// The first frame of the next block.
    pub frame: u64,
    pub spare_bytes: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub machine: Machine,
    pub loops: Loops,
    pub block_bytes: usize,
}

impl Settings {
    fn new(format: Format, loops: Loops) -> Self {
        let machine = Machine { format, cpu: loops.path() };
        Self { machine, loops, block_bytes: format.frame_bytes() * BLOCK_FRAMES }
    }

    pub fn set_format(&mut self, format: Format) {
        *self = Self::new(format, self.loops);
    }

    pub fn set_loops(&mut self, loops: Loops) {
        *self = Self::new(self.machine.format, loops);
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Format::CD, Loops::detect())
    }
}

impl<const VOICES: usize> Engine<VOICES> {
    pub const fn new() -> Self {
        Self {
            voices: Voices::new(),
            sums: [Sums::EMPTY; 2],
            work: Shared::EMPTY,
            reverb: Slot::Empty,
            settings: Slot::Empty,
            master: Slot::Empty,
            link: Slot::Empty,
            governor: Governor::new(),
            frame: 0,
            spare_bytes: 0,
        }
    }

    #[inline(never)]
    pub fn mix_block<const PSDMAX: usize>(
        &mut self,
        memory: &mut [VoiceMemory<PSDMAX>; VOICES],
        out: &mut [u8],
    ) {
        let is_quiet = self.link.get().is_some_and(|link| link.is_quiet(self.frame));
        let halt = if is_quiet { None } else { self.obey(memory) };
        let Some(Parts { mut desk, voices, master, reverb, .. }) = self.parts(memory) else {
            return out.fill(self.settings.get_or_default().machine.format.bits.silence());
        };

        let (mut outputs, memory, link) = desk.outputs(false);
        voices.mix(&mut outputs, memory, link);
        if let Some((buses, _)) = reverb.get_mut()
            && (buses.is_ringing() || outputs.has_sends())
        {
            let [left, right] = &mut outputs.sides;
            buses.process(
                outputs.sends,
                [left.sum(), right.sum()],
                outputs.quality.tails(),
                outputs.loops,
            );
            if buses.is_ringing() {
                voices.sound_until(outputs.frame + 2 * BLOCK_FRAMES as u64);
            }
        }
        output::write(&mut outputs, master, out);
        desk.sums.clear();

        if let Some(offset) = halt {
            let format = desk.machine.format;
            out[offset * format.frame_bytes()..].fill(format.bits.silence());
            voices.halt(&mut desk, offset);
            reverb.get_mut().into_iter().for_each(|(buses, _)| buses.reset());
        }
        let frame = desk.frame + BLOCK_FRAMES as u64;
        desk.link.publish(frame, voices.count(), voices.sounding_until(frame));
        self.frame = frame;
    }

    /// Acts on the block's orders and placings. Returns where in it the mixer was told to halt.
    #[inline(never)]
    fn obey<const PSDMAX: usize>(
        &mut self,
        memory: &mut [VoiceMemory<PSDMAX>; VOICES],
    ) -> Option<usize> {
        let Parts { mut desk, voices, master, reverb, governor } = self.parts(memory)?;
        let (frame, desk) = (desk.frame, &mut desk);
        let (mut halt, mut work_may_grow) = (None, false);
        desk.link.receive(frame);
        while let Some((offset, order)) = desk.link.next_due(frame) {
            match order {
                Order::Play(id, play, plugins) => {
                    voices.start(desk, offset, id, &play, plugins.as_ref());
                    work_may_grow = true;
                }
                Order::Voice(id, change) => {
                    voices.change(desk, offset, id, change);
                    work_may_grow |= matches!(change, Change::Resume);
                }
                Order::VoiceLimit(limit) => voices.limit(desk, offset, limit),
                Order::Master(gain) => {
                    voices.release_ended(desk, offset);
                    master.set_gain(offset, gain, voices.is_audible(frame + offset as u64));
                }
                Order::Limiter(on) => master.set_limiter(offset, on),
                Order::Reverb(wanted) => {
                    if let Some((buses, times)) = reverb.get_mut() {
                        *times = wanted;
                        buses.configure(wanted, desk.machine.format.rate_hz);
                    }
                }
                Order::Quality(best) => {
                    governor.set_best(best);
                    work_may_grow = true;
                }
                Order::Halt => halt = halt.or(Some(offset)),
            }
        }
        voices.place(desk);
        if work_may_grow {
            self.govern(memory, None);
        }
        halt
    }

    /// Lets the governor act, on a `load` that was measured or else on voices that start.
    #[inline(never)]
    pub fn govern<const PSDMAX: usize>(
        &mut self,
        memory: &mut [VoiceMemory<PSDMAX>; VOICES],
        load: Option<Load>,
    ) {
        let Some(Parts { desk, voices, reverb, governor, .. }) = self.parts(memory) else { return };
        let workload = Workload {
            slots: voices.slots(),
            memory: desk.memory,
            ringing: reverb.get().map(|(buses, _)| buses.ringing()),
            effort: desk.loops.effort(),
            machine: desk.machine,
            frame: desk.frame,
        };
        match load {
            Some(load) => governor.report(load, workload),
            None => governor.admit(workload),
        }
        desk.link.publish_shed(governor.shed());
    }

    /// `None` until the mixer is connected.
    #[inline(always)]
    fn parts<'a, const PSDMAX: usize>(
        &'a mut self,
        memory: &'a mut [VoiceMemory<PSDMAX>; VOICES],
    ) -> Option<Parts<'a, PSDMAX, VOICES>> {
        let Self {
            voices,
            sums: [even, odd],
            work,
            reverb,
            settings,
            master,
            link,
            governor,
            frame,
            ..
        } = self;
        let is_even = (*frame as usize / BLOCK_FRAMES).is_multiple_of(2);
        let (sums, next_sums) = if is_even { (even, odd) } else { (odd, even) };
        let Settings { machine, loops, .. } = settings.get()?;
        let desk = Desk {
            memory,
            sums,
            next_sums,
            work,
            link: link.get_mut()?,
            loops: *loops,
            machine,
            quality: governor.shed().quality,
            frame: *frame,
        };
        Some(Parts { desk, voices, master: master.get_mut()?, reverb, governor })
    }
}

/// An engine, taken apart so that its pieces can be borrowed at once.
struct Parts<'a, const PSDMAX: usize, const VOICES: usize> {
    desk: Desk<'a, PSDMAX>,
    voices: &'a mut Voices<VOICES>,
    master: &'a mut Master,
    reverb: &'a mut Slot<(&'static mut Buses, ReverbTimes)>,
    governor: &'a mut Governor,
}
