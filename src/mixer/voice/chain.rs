//! A voice's plugin stages in the interrupt: distance, reverb, sends, occlusion, spatializer.

use super::course::Course;
use super::demand::Demand;
use crate::Channels;
use crate::mixer::Quality;
use crate::mixer::control::command::Change;
use crate::mixer::outputs::Outputs;
use crate::signal::{BLOCK_FRAMES, Block, Gain, History, Line, LineState, PHASE_BITS, Pan, Slide};
use crate::spatial::{
    Context, Ears, Factory, Lines, Machine, Memory, Occlusion, OutOfMemory, Params, Plugins,
    Reverb, Signal, Spatializer,
};

/// Sends follow the direct sound's delay to within this, so that a tail never comes before it.
const SEND_DELAY_SLACK_FRAMES: usize = BLOCK_FRAMES;

/// An instance, and what its factory says of it.
struct Stage<P: ?Sized + 'static> {
    instance: &'static mut P,
    inputs: Channels,
    outputs: Channels,
    is_external_send: bool,
}

impl<P: ?Sized> Stage<P> {
    fn new<M: Copy>(
        factory: Option<&Factory<M>>,
        make: impl FnOnce(M) -> Result<&'static mut P, OutOfMemory>,
    ) -> Result<Option<Self>, OutOfMemory> {
        let Some(factory) = factory else { return Ok(None) };
        Ok(Some(Self {
            instance: make(factory.make)?,
            inputs: factory.inputs(),
            outputs: factory.outputs(),
            is_external_send: factory.is_external_send(),
        }))
    }

    #[inline]
    fn run(
        &mut self,
        signal: &mut Signal,
        outputs: Channels,
        spare: &mut [Block; 2],
        process: impl FnOnce(&mut P, &mut Signal),
    ) {
        if self.is_external_send {
            let mut copy = signal.copy_to(spare);
            copy.shape(self.inputs, outputs);
            process(self.instance, &mut copy);
        } else {
            signal.shape(self.inputs, outputs);
            process(self.instance, signal);
        }
    }
}

/// How the voice's line memory is used.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LineUse {
    Unused,
    Whole,
    /// The whole line, for the sound as occlusion left it.
    Direct,
    /// Reflections need the sound as it was before occlusion, so each version gets half.
    Halves,
    /// The first half alone, for as long as occlusion has changed nothing.
    FirstHalf,
}

pub(crate) struct Chain {
    reverb: Option<Stage<dyn Reverb>>,
    occlusion: Option<Stage<dyn Occlusion>>,
    spatializer: Option<Stage<dyn Spatializer>>,
    plugins: Plugins,
    course: Course,
    line_use: LineUse,
    line_states: [LineState; 2],
    send_delay: usize,
}

impl Chain {
    pub fn new(
        plugins: &Plugins,
        memory: &mut Memory<'static>,
        machine: &Machine,
        line_frames: usize,
    ) -> Result<Self, OutOfMemory> {
        let changes_direct = plugins.occlusion.is_some_and(|plugin| !plugin.is_external_send());
        let line_use = match plugins.spatializer {
            Some(plugin) if plugin.reflects => {
                let can_halve = Line::is_enough(line_frames / 2);
                if changes_direct && can_halve { LineUse::FirstHalf } else { LineUse::Whole }
            }
            Some(plugin) if plugin.has_lines() => LineUse::Direct,
            _ => LineUse::Unused,
        };
        Ok(Self {
            reverb: Stage::new(plugins.reverb, |make| make(memory, machine))?,
            occlusion: Stage::new(plugins.occlusion, |make| make(memory, machine))?,
            spatializer: Stage::new(plugins.spatializer, |make| make(memory, machine))?,
            plugins: *plugins,
            course: Course::new(),
            line_use,
            line_states: Default::default(),
            send_delay: 0,
        })
    }

    /// Whether no stage would see more of a stereo sound than its fold.
    pub fn folds_to_mono(&self) -> bool {
        let stages = [
            self.reverb.as_ref().map(|stage| (stage.inputs, stage.is_external_send)),
            self.occlusion.as_ref().map(|stage| (stage.inputs, stage.is_external_send)),
            self.spatializer.as_ref().map(|stage| (stage.inputs, stage.is_external_send)),
        ];
        stages.into_iter().flatten().next() == Some((Channels::Mono, false))
    }

    /// What another chain needs to take this one's place.
    pub fn recipe(&self) -> (Plugins, Params) {
        (self.plugins, self.course.goal)
    }

    pub fn place(&mut self, params: &Params, blocks: u32, is_late: bool) {
        self.course.place(params, blocks, is_late);
    }

    pub fn change(&mut self, change: Change) {
        self.course.change(change);
    }

    pub fn direct_level(&self) -> Gain {
        let goal = &self.course.goal;
        goal.gain * goal.direct.gain * goal.transmission
    }

    /// What the next blocks ask for, if the plugins are like those that ship.
    pub fn demand(&self, quality: Quality) -> Demand {
        let goal = &self.course.goal;
        if goal.gain == Gain::ZERO {
            return Demand::MUTED;
        }
        let reflections = goal.reflections.iter().filter(|path| path.gain != Gain::ZERO);
        Demand {
            buses: quality.buses(&goal.sends),
            ears: 2,
            is_filtered: self.occlusion.is_some() && goal.transmission != Gain::UNITY,
            reflections: (!matches!(self.line_use, LineUse::Unused | LineUse::Direct))
                .then(|| reflections.count()),
        }
    }

    /// How long the voice must live after its sound has run out.
    pub fn tail_frames(&self) -> usize {
        let heard = self.spatializer.as_ref().filter(|stage| !stage.is_external_send);
        let sending = self.course.after.sends != [Gain::ZERO; 3];
        let send_delay = if sending { self.send_delay } else { 0 };
        heard.map_or(0, |stage| stage.instance.tail_frames()).max(send_delay)
    }

    /// Takes one block of the voice's source through to the sums.
    pub fn mix(
        &mut self,
        blocks: &mut [Block; 2],
        channels: Channels,
        line: &mut [i16],
        is_leaving: bool,
        outputs: &mut Outputs,
    ) {
        let qualities = [self.course.begin_block(outputs.quality, is_leaving), outputs.quality];
        let has_begun = core::mem::replace(&mut self.course.has_begun, true);
        let line = line.as_chunks_mut::<2>().0.as_flattened_mut();
        let halved_at = match self.line_use {
            LineUse::Whole => line.len(),
            LineUse::Halves | LineUse::FirstHalf => line.len() / 2,
            LineUse::Direct | LineUse::Unused => 0,
        };
        let (open_memory, direct_memory) = line.split_at_mut(halved_at);
        if !has_begun {
            if self.line_use == LineUse::Direct { &mut *direct_memory } else { &mut *open_memory }
                .fill(0);
        }
        let Course { before, after, .. } = &self.course;
        let context = Context { before, after, machine: outputs.machine };
        let spare = &mut outputs.work.spare;
        let gain = Slide { from: before.gain, to: after.gain };
        let attenuated = gain * Slide { from: before.direct.gain, to: after.direct.gain };
        let mut signal = Signal::new(blocks, channels, attenuated);

        if let Some(stage) = &mut self.reverb {
            stage.run(&mut signal, stage.outputs, spare, |reverb, signal| {
                reverb.process(&context, signal)
            });
        }
        let open_level = signal.level();
        let [open_state, direct_state] = &mut self.line_states;
        let state_before = *open_state;
        let open = (halved_at != 0)
            .then(|| Line::new(open_memory, open_state).push(|out| signal.fold_into(out)));

        if before.sends != [Gain::ZERO; 3] || after.sends != [Gain::ZERO; 3] {
            let level = without_distance(open_level, attenuated, gain);
            let is_delayed = self.spatializer.as_ref().is_some_and(|stage| !stage.is_external_send);
            let mut send = |samples: &Block, level: Slide| {
                for (sum, (&from, &to)) in
                    outputs.sends.iter_mut().zip(before.sends.iter().zip(&after.sends))
                {
                    if (from, to) != (Gain::ZERO, Gain::ZERO) {
                        sum.add_sliding(samples, level * Slide { from, to }, outputs.loops);
                    }
                }
            };
            match open.filter(|_| is_delayed) {
                Some(open) => {
                    let delay =
                        (context.delay_q15(after.direct.distance_q16) >> PHASE_BITS) as usize;
                    send_delayed(&open, &mut self.send_delay, delay, has_begun, level, send);
                }
                None => {
                    signal.fold_into(&mut spare[0]);
                    send(&spare[0], level);
                }
            }
        }

        signal.was_lent = false;
        if let Some(stage) = &mut self.occlusion {
            stage.run(&mut signal, stage.outputs, spare, |occlusion, signal| {
                occlusion.process(&context, signal)
            });
        }
        if let (LineUse::FirstHalf, true, Some(open)) = (self.line_use, signal.was_lent, open) {
            open.copy_into(direct_memory);
            (*direct_state, self.line_use) = (state_before, LineUse::Halves);
        }
        let direct = matches!(self.line_use, LineUse::Halves | LineUse::Direct)
            .then(|| Line::new(direct_memory, direct_state).push(|out| signal.fold_into(out)));
        let lines = direct.or(open).map(|direct| Lines {
            direct,
            direct_level: signal.level(),
            open: open.unwrap_or(direct),
            open_level,
        });

        let [left, right] = &mut outputs.sides;
        let mut sums = [left.sum(), right.sum()];
        match &mut self.spatializer {
            Some(stage) if !stage.is_external_send => {
                let is_mono = stage.outputs == Channels::Mono;
                let mut ears = Ears::new(&mut sums, is_mono, &mut outputs.work.taps, outputs.loops);
                ears.round_delays(qualities.map(|quality| !quality.interpolates()));
                signal.shape(stage.inputs, stage.inputs);
                stage.instance.process(&context, &mut signal, lines.as_ref(), &mut ears);
            }
            spatializer => {
                if let Some(stage) = spatializer {
                    let mut unheard =
                        Ears::new(&mut [], false, &mut outputs.work.taps, outputs.loops);
                    stage.run(&mut signal, stage.inputs, spare, |spatializer, signal| {
                        spatializer.process(&context, signal, lines.as_ref(), &mut unheard);
                    });
                }
                let levels = Pan::slides(before.pan, after.pan, signal.level());
                for (sum, (samples, level)) in
                    sums.into_iter().zip(signal.sides().into_iter().zip(levels))
                {
                    sum.add_sliding(samples, level, outputs.loops);
                }
            }
        }
    }
}

/// `level` with the distance attenuation taken back out: a room's tail is as loud everywhere.
fn without_distance(level: Slide, attenuated: Slide, gain: Slide) -> Slide {
    if level == attenuated {
        return gain;
    }
    let undo = |level: Gain, attenuated: Gain, gain: Gain| {
        let q16 =
            (u64::from(level.q16()) * u64::from(gain.q16())).checked_div(attenuated.q16().into());
        Gain::from_q16(q16.unwrap_or(0).min(u32::MAX.into()) as u32)
    };
    Slide {
        from: undo(level.from, attenuated.from, gain.from),
        to: undo(level.to, attenuated.to, gain.to),
    }
}

/// Sends from the line at `delay`, which cross-fades to `wanted` once it has strayed from it.
fn send_delayed(
    line: &History,
    delay: &mut usize,
    wanted: usize,
    has_begun: bool,
    level: Slide,
    mut send: impl FnMut(&Block, Slide),
) {
    let wanted = wanted.min(line.reach());
    if !has_begun {
        *delay = wanted;
    }
    if delay.abs_diff(wanted) <= SEND_DELAY_SLACK_FRAMES {
        return send(line.block(*delay), level);
    }
    let [out, back_in] = level.cross_fade();
    send(line.block(core::mem::replace(delay, wanted)), out);
    send(line.block(wanted), back_in);
}
