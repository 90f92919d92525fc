//! Joins the driver to the mixer, in the card's interrupt handler. `SB16.EXE` shares this file.

use core::mem::MaybeUninit;

use sb16::driver::{DriverError, Recovery};
use sb16::engine::{Engine, Mixer};
use sb16::scene::Sequencer;
use sb16::signal::BLOCK_FRAMES;
use sb16_boot::engine_size::COMPACT;
use sb16_boot::hardware::{LogLine, Stream, StreamStatus};

use crate::load;
use crate::pc::cpu::Cpu;
use crate::pc::{Lock, interrupts, log, pic, pit};

static SEQUENCER: Lock<Sequencer> = Lock::new(Sequencer::new());
static MIXER: Lock<Option<Mixer>> = Lock::new(None);
pub static OUTPUT: Lock<Option<Output>> = Lock::new(None);

pub struct Output {
    pub stream: Stream,
    cpu: Cpu,
}

/// The main loop's hold on the card and the mixer. There can be only one.
pub struct Audio {
    cpu: Cpu,
    /// The card's line, while it plays.
    irq: Option<u8>,
}

impl Audio {
    /// With no card yet. The engine, and the sounds that it decodes, take all of `memory`.
    pub fn new(
        cpu: Cpu,
        memory: &'static mut [MaybeUninit<u8>],
    ) -> (Self, Engine, &'static mut Sequencer<'static>) {
        let sequencer = SEQUENCER.try_keep().expect("there is one Audio");
        let built = COMPACT.build_in(memory).ok();
        let (mut engine, mut mixer) = built.expect("a PC with less memory has been refused");
        mixer.set_loops(cpu.loops());
        load::calibrate(&mut engine, &mut mixer, sequencer, cpu);
        MIXER.try_with(|shared| *shared = Some(mixer));
        (Self { cpu, irq: None }, engine, sequencer)
    }

    /// Gives back the stream that there was.
    pub fn replace_stream(&mut self, stream: Option<Stream>) -> Option<Stream> {
        self.detach();
        let new = stream.map(|stream| Output { stream, cpu: self.cpu });
        Some(OUTPUT.try_with(|output| core::mem::replace(output, new))??.stream)
    }

    /// Gives `None` if there is no card.
    pub fn with_stream<R>(&mut self, work: impl FnOnce(&mut Stream) -> R) -> Option<R> {
        self.with_irq_masked(|| {
            OUTPUT.try_with(|output| Some(work(&mut output.as_mut()?.stream)))?
        })
    }

    pub fn with_mixer(&mut self, work: &mut dyn FnMut(&mut Mixer)) {
        self.with_irq_masked(|| MIXER.try_with(|mixer| mixer.as_mut().map(work)));
    }

    pub fn start(
        &mut self,
        half_frames: usize,
        update: &mut dyn FnMut(),
    ) -> Result<(), DriverError> {
        self.detach();
        let irq = try_with_output(|Output { stream, cpu }, mixer| {
            let format = mixer.format();
            stream.start(format, half_frames, filler(mixer, *cpu, update))?;
            Ok::<_, DriverError>(stream.card().resources().irq)
        });
        interrupts::attach(*self.irq.insert(irq.ok_or(DriverError::NotStarted)??), on_interrupt);
        Ok(())
    }

    pub fn stop(&mut self) -> Result<(), DriverError> {
        self.detach();
        self.with_stream(Stream::stop).unwrap_or(Ok(()))
    }

    pub fn watch(&mut self, update: &mut dyn FnMut()) -> Result<StreamStatus, DriverError> {
        let now_ms = pit::now_ms();
        let watched = self.with_irq_masked(|| {
            try_with_output(|Output { stream, cpu }, mixer| {
                let recovery = stream.watch(now_ms, filler(mixer, *cpu, update))?;
                Ok((recovery, stream.halves(), stream.underruns()))
            })
        });
        let (recovery, halves, underruns) =
            watched.unwrap_or(Err(DriverError::NotStarted)).inspect_err(|_| self.detach())?;
        if let Some(recovery) = recovery {
            log::write(LogLine::Warning(match recovery {
                Recovery::LostIrq => "watchdog: made up for a lost IRQ",
                Recovery::ByteChannel => "watchdog: fell back to 8-bit DMA",
                _ => "watchdog: restarted the card",
            }));
        }
        Ok(StreamStatus { halves, underruns, load_percent: load::percent(), peaks: load::peaks() })
    }

    /// Runs `work` with the card's interrupt masked.
    fn with_irq_masked<R>(&mut self, work: impl FnOnce() -> R) -> R {
        self.irq.inspect(|&irq| pic::mask(irq));
        let result = work();
        self.irq.inspect(|&irq| pic::unmask(irq));
        result
    }

    fn detach(&mut self) {
        self.irq.take().into_iter().for_each(interrupts::detach);
    }
}

/// Fills halves outside the interrupt, where the sequencer can be updated between them.
fn filler(mixer: &mut Mixer, cpu: Cpu, update: &mut dyn FnMut()) -> impl FnMut(&mut [u8]) {
    move |half| {
        load::fill(mixer, cpu, half);
        update();
    }
}

fn try_with_output<R>(work: impl FnOnce(&mut Output, &mut Mixer) -> R) -> Option<R> {
    OUTPUT.try_with(|output| {
        MIXER.try_with(|mixer| Some(work(output.as_mut()?, mixer.as_mut()?)))?
    })?
}

fn on_interrupt() {
    try_with_output(|Output { stream, cpu }, mixer| {
        let (irq, underruns_before) = (stream.card().resources().irq, stream.underruns());
        let Some(half) = stream.acknowledge() else { return };

        // The timer and the keyboard may interrupt the mixer; the card may not.
        pic::mask(irq);
        interrupts::enable();
        load::fill_blocks(mixer, *cpu, |mix| half.fill_in_pieces(BLOCK_FRAMES, mix));
        interrupts::disable();

        // A mixer that cannot keep up would be called again at once, for ever. Leaving the line
        // masked gives the main loop a turn.
        if stream.underruns() == underruns_before {
            pic::unmask(irq);
        }
    });
}
