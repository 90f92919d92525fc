//! Joins the driver to the mixer, in the card's interrupt handler.

use sb16::Format;
use sb16::config::Config;
use sb16::driver::{DmaBuffer, DriverError, Recovery, Stream, X86Ports};
use sb16::mixer::{Command, MixerError, Quality};
use sb16::scene::{Memory, Mixer, Player, Queues};
use sb16::signal::BLOCK_FRAMES;
use sb16_boot::pace::Pace;

use crate::card::Card;
use crate::load;
use crate::pc::cpu::Cpu;
use crate::pc::{Lock, interrupts, isa, pic, pit};

/// 46 ms at 44.1 kHz. It is as much as a scene's player can stay ahead of.
pub const HALF_FRAMES: usize = isa::RING_BYTES / 2 / Format::CD.frame_bytes();

static MIXER: Lock<Mixer> = Lock::new(Mixer::new());
static MEMORY: Lock<Memory> = Lock::new(Memory::new());
#[expect(unsafe_code, reason = "the linker script zeroes this section too")]
#[unsafe(link_section = ".bss.low")]
static QUEUES: Lock<Queues> = Lock::new(Queues::new());
static OUTPUT: Lock<Option<Output>> = Lock::new(None);

struct Output {
    stream: Stream<X86Ports, pit::Delay>,
    cpu: Cpu,
}

/// How far the stream has come since it started.
#[derive(Clone, Copy)]
pub struct Progress {
    pub halves: u32,
    pub underruns: u32,
}

/// The main loop's hold on the card and the mixer. There can be only one.
pub struct Audio {
    pub player: Player,
    irq: u8,
}

impl Audio {
    pub fn new(card: Card, ring: DmaBuffer, cpu: Cpu, config: &Config) -> Self {
        let irq = card.resources().irq;
        let (queues, memory) =
            QUEUES.try_keep().zip(MEMORY.try_keep()).expect("there is one Audio");
        let player = MIXER.try_with(|mixer| {
            mixer.set_loops(cpu.loops());
            let mut player = Player::new(mixer, queues, memory);
            load::rehearse(mixer, &mut player, cpu);
            player
        });
        let mut stream = Stream::new(card, ring);
        stream.set_volume(config.volume);
        stream.set_swapped(config.swap);
        OUTPUT.try_with(|output| *output = Some(Output { stream, cpu }));
        interrupts::attach(irq, on_interrupt);
        Self { player: player.expect("the mixer is idle"), irq }
    }

    /// The format nearest to `wanted` that the card plays.
    pub fn grant(&mut self, wanted: Format) -> Format {
        with_output(self.irq, |output, _| output.stream.card().grant(wanted))
    }

    /// The rate and quality for the disk's own scenes and screens.
    pub fn pace(&mut self, config: &Config) -> Pace {
        with_output(self.irq, |_, mixer| {
            Pace::choose(config, |voices, rate_hz| mixer.affordable_quality(voices, rate_hz))
        })
    }

    /// Takes the mixer back to the scene's frame 0, and queues the first commands.
    pub fn rewind(&mut self, quality: Quality) -> Result<(), MixerError> {
        with_output(self.irq, |_, mixer| self.player.start(mixer))?;
        self.player.control().send(Command::Quality(quality))
    }

    /// Mixes both halves and starts the card, so that the mixer's frame 0 is the first to sound.
    pub fn start(&mut self) -> Result<(), DriverError> {
        with_output(self.irq, |Output { stream, cpu }, mixer| {
            let format = mixer.format();
            let fill = |half: &mut [u8]| {
                load::fill(mixer, *cpu, half);
                self.player.pump();
            };
            stream.start(format, HALF_FRAMES, fill).map(drop)
        })
    }

    pub fn stop(&mut self) -> Result<(), DriverError> {
        with_output(self.irq, |output, _| output.stream.stop())
    }

    /// Call this at every timer tick: it revives a card that has stopped, and after an underrun it
    /// is what lets the card interrupt again. An error means that the stream has stopped.
    pub fn watch(&mut self) -> Result<(), DriverError> {
        let now_ms = pit::ticks().wrapping_mul(1000 / pit::TICKS_PER_SECOND);
        let recovery = with_output(self.irq, |Output { stream, cpu }, mixer| {
            stream.watch(now_ms, |half| {
                load::fill(mixer, *cpu, half);
                self.player.pump();
            })
        })?;
        match recovery {
            None => {}
            Some(Recovery::LostIrq) => defmt::warn!("watchdog: made up for a lost IRQ"),
            Some(Recovery::ByteChannel) => defmt::warn!("watchdog: fell back to 8-bit DMA"),
            Some(_) => defmt::warn!("watchdog: restarted the card"),
        }
        Ok(())
    }

    pub fn progress(&mut self) -> Progress {
        with_output(self.irq, |Output { stream, .. }, _| Progress {
            halves: stream.halves(),
            underruns: stream.underruns(),
        })
    }
}

fn with_output<R>(irq: u8, work: impl FnOnce(&mut Output, &mut Mixer) -> R) -> R {
    pic::mask(irq);
    let result = try_with_output(work);
    pic::unmask(irq);
    result.expect("the handler never gives way to the main loop")
}

fn try_with_output<R>(work: impl FnOnce(&mut Output, &mut Mixer) -> R) -> Option<R> {
    OUTPUT.try_with(|output| MIXER.try_with(|mixer| Some(work(output.as_mut()?, mixer)))?)?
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
