//! A voice's plugin stages in the interrupt: distance, reverb, sends, occlusion, spatializer.

use super::command::Change;
use super::desk::Outputs;
use crate::Channels;
use crate::signal::{BLOCK_FRAMES, Block, Gain, History, Line, LineState, PHASE_BITS, Pan, Slide};
use crate::spatial::{
    Context, Ears, Factory, Lines, Machine, Memory, Occlusion, OutOfMemory, Params, Path, Plugins,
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
    /// Reflections need the sound as it was before occlusion, so each version gets half.
    Halves,
}

pub(super) struct Chain {
    reverb: Option<Stage<dyn Reverb>>,
    occlusion: Option<Stage<dyn Occlusion>>,
    spatializer: Option<Stage<dyn Spatializer>>,
    before: Params,
    after: Params,
    /// Whether the first parameters have come, and whether a block has been mixed.
    is_placed: bool,
    has_begun: bool,
    line_use: LineUse,
    line_states: [LineState; 2],
    send_delay: usize,
}

impl Chain {
    pub fn new(
        plugins: &Plugins,
        memory: &mut Memory<'static>,
        machine: &Machine,
        line: &mut [i16],
    ) -> Result<Self, OutOfMemory> {
        let changes_direct = plugins.occlusion.is_some_and(|plugin| !plugin.is_external_send());
        let line_use = match plugins.spatializer {
            Some(plugin) if plugin.has_lines() => {
                line.fill(0);
                let can_halve = Line::is_enough(line.len() / 2);
                if changes_direct && can_halve { LineUse::Halves } else { LineUse::Whole }
            }
            _ => LineUse::Unused,
        };
        let unheard = Params { direct: Path::NONE, ..Params::default() };
        Ok(Self {
            reverb: Stage::new(plugins.reverb, |make| make(memory, machine))?,
            occlusion: Stage::new(plugins.occlusion, |make| make(memory, machine))?,
            spatializer: Stage::new(plugins.spatializer, |make| make(memory, machine))?,
            before: unheard,
            after: unheard,
            is_placed: false,
            has_begun: false,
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

    /// Sets the parameters for the end of the block in hand. The first are also its start's.
    pub fn place(&mut self, params: &Params) {
        let jumped = self.after.jumped || params.jumped;
        self.after = Params { jumped, ..*params };
        if !self.is_placed && !self.has_begun {
            self.before = *params;
        }
        self.is_placed = true;
    }

    /// A command that did not come through the director lasts until its next parameters.
    pub fn change(&mut self, change: Change) {
        match change {
            Change::Gain(gain) => self.after.gain = gain,
            Change::Pan(pan) => self.after.pan = pan,
            Change::Psd(frames) => self.after.psd = frames,
            _ => {}
        }
    }

    /// How long the voice must live after its sound has run out.
    pub fn tail_frames(&self) -> usize {
        let heard = self.spatializer.as_ref().filter(|stage| !stage.is_external_send);
        let sending = self.after.sends != [Gain::ZERO; 3];
        let send_delay = if sending { self.send_delay } else { 0 };
        heard.map_or(0, |stage| stage.instance.tail_frames()).max(send_delay)
    }

    /// Takes one block of the voice's source through to the sums.
    pub fn mix(
        &mut self,
        blocks: &mut [Block; 2],
        channels: Channels,
        line: &mut [i16],
        outputs: &mut Outputs,
    ) {
        let Self { before, after, .. } = self;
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
        let halved_at = if self.line_use == LineUse::Halves { line.len() / 2 } else { line.len() };
        let (open_memory, direct_memory) = line.split_at_mut(halved_at);
        let [open_state, direct_state] = &mut self.line_states;
        let open = (self.line_use != LineUse::Unused)
            .then(|| Line::new(open_memory, open_state).push(|out| signal.fold_into(out)));

        if before.sends != [Gain::ZERO; 3] || after.sends != [Gain::ZERO; 3] {
            let level = without_distance(open_level, attenuated, gain);
            let is_delayed = self.spatializer.as_ref().is_some_and(|stage| !stage.is_external_send);
            let mut send = |samples: &Block, level: Slide| {
                for (sum, (&from, &to)) in
                    outputs.sends.iter_mut().zip(before.sends.iter().zip(&after.sends))
                {
                    sum.add_sliding(samples, level * Slide { from, to }, outputs.loops);
                }
            };
            match open.filter(|_| is_delayed) {
                Some(open) => {
                    let delay =
                        (context.delay_q15(after.direct.distance_q16) >> PHASE_BITS) as usize;
                    send_delayed(&open, &mut self.send_delay, delay, self.has_begun, level, send);
                }
                None => {
                    signal.fold_into(&mut spare[0]);
                    send(&spare[0], level);
                }
            }
        }

        if let Some(stage) = &mut self.occlusion {
            stage.run(&mut signal, stage.outputs, spare, |occlusion, signal| {
                occlusion.process(&context, signal)
            });
        }
        let lines = open.map(|open| {
            let direct = match self.line_use {
                LineUse::Halves => {
                    Line::new(direct_memory, direct_state).push(|out| signal.fold_into(out))
                }
                _ => open,
            };
            Lines { direct, direct_level: signal.level(), open, open_level }
        });

        let [left, right] = &mut outputs.sides;
        let mut sums = [left.sum(), right.sum()];
        match &mut self.spatializer {
            Some(stage) if !stage.is_external_send => {
                let is_mono = stage.outputs == Channels::Mono;
                let mut ears = Ears::new(&mut sums, is_mono, &mut outputs.work.taps, outputs.loops);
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

        after.jumped = false;
        *before = *after;
        self.has_begun = true;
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
