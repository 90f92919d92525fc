//! Double-buffered playback: the card plays one half while the caller fills the other.

use core::sync::atomic::{Ordering, compiler_fence};

use embedded_hal::delay::DelayNs;

use super::dma::Channel;
use super::ring::{Ring, Which};
use super::spec::dsp::FIFO_SAMPLES;
use super::{Card, DmaBuffer, DriverError, Ports, Volume};
use crate::Format;

/// What a [`Stream`] is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum State {
    /// The DSP is idle and the DMA channel is free.
    Stopped,
    /// The card is going round the ring.
    Playing,
    /// The card holds its place in the ring.
    Paused,
}

/// A card and the memory that it plays from. See the [module](super) for the interrupt rules.
#[derive(Debug)]
pub struct Stream<P, D> {
    card: Card<P, D>,
    buffer: DmaBuffer,
    transfer: Option<Transfer>,
    /// The half that the next IRQ should free. Being wrong about it is how an underrun shows.
    due: Which,
    halves: u32,
    underruns: u32,
}

#[derive(Clone, Copy, Debug)]
struct Transfer {
    ring: Ring,
    channel: Channel,
    paused: bool,
}

impl<P: Ports, D: DelayNs> Stream<P, D> {
    /// Makes a stopped stream.
    pub fn new(card: Card<P, D>, buffer: DmaBuffer) -> Self {
        Self { card, buffer, transfer: None, due: Which::First, halves: 0, underruns: 0 }
    }

    /// Starts playing in the format that [`Card::grant`] gives for `wanted`, and returns it.
    ///
    /// `fill` is first given each half in turn, holding silence, so the first frame that it writes
    /// is the first that is played. A running stream is stopped first: that is how the format is
    /// changed. If `half_frames` is refused, it plays on.
    ///
    /// A half must be at least 64 frames and a multiple of 4 bytes. QEMU needs 1,024 frames.
    pub fn start(
        &mut self,
        wanted: Format,
        half_frames: usize,
        mut fill: impl FnMut(&mut [u8]),
    ) -> Result<Format, DriverError> {
        let format = self.card.grant(wanted);
        let ring = Ring::new(format, half_frames, self.buffer.capacity())?;
        self.stop()?;

        self.buffer.fill(format.bits.silence());
        for half in [Which::First, Which::Second] {
            fill(self.buffer.lend(ring.range_of(half)));
        }
        publish_samples();

        let channel = Channel::new(self.card.resources().dma_for(format.bits));
        let dsp = &mut self.card.dsp;
        dsp.set_rate(format.rate_hz as u16)?;
        channel.start(&mut dsp.ports, self.buffer.physical_address(), ring.bytes());
        dsp.play(format, half_frames).inspect_err(|_| channel.mask(&mut dsp.ports))?;

        self.transfer = Some(Transfer { ring, channel, paused: false });
        (self.due, self.halves, self.underruns) = (Which::First, 0, 0);
        Ok(format)
    }

    /// Stops at once, dropping what is in the ring. The DMA channel is freed even on an error.
    pub fn stop(&mut self) -> Result<(), DriverError> {
        // A DSP that is only paused misbehaves on later commands; one that is reset never does.
        let dsp = &mut self.card.dsp;
        let reset = dsp.reset();
        if let Some(transfer) = self.transfer.take() {
            transfer.channel.mask(&mut dsp.ports);
        }
        // An IRQ line left high would never make another edge.
        dsp.acknowledge();
        reset
    }

    /// Holds the card where it is. Pausing twice is harmless.
    pub fn pause(&mut self) -> Result<(), DriverError> {
        self.set_paused(true)
    }

    /// Goes on from where the card was paused, with no sample lost.
    pub fn resume(&mut self) -> Result<(), DriverError> {
        self.set_paused(false)
    }

    fn set_paused(&mut self, paused: bool) -> Result<(), DriverError> {
        let transfer = self.transfer.as_mut().ok_or(DriverError::NotStarted)?;
        if transfer.paused != paused {
            self.card.dsp.set_paused(transfer.ring.format.bits, paused)?;
            transfer.paused = paused;
        }
        Ok(())
    }

    /// The first step of the IRQ handler: acknowledges the card, and returns the half to fill.
    ///
    /// `None` means that there is nothing to fill: the IRQ was spurious, another device's, or
    /// left over from a stream that has stopped. This can also be polled, with the IRQ masked.
    pub fn acknowledge(&mut self) -> Option<Half<'_, P, D>> {
        // First of all, because an SB16 halts if a block ends with the last IRQ still pending.
        if !self.card.dsp.acknowledge() {
            return None;
        }
        let transfer = self.transfer?;
        let mut playing = self.playing_half_at_irq(transfer);
        // A very late handler can see the next block end just now. Taking that IRQ too keeps it
        // from freeing the same half a second time.
        if self.card.dsp.acknowledge() {
            playing = self.playing_half_at_irq(transfer);
        }

        let missed = playing == self.due;
        self.underruns = self.underruns.saturating_add(missed.into());
        self.halves = self.halves.wrapping_add(1);
        self.due = playing;
        Some(Half { stream: self, transfer, which: playing.other() })
    }

    /// The count is usually past the boundary, and in QEMU by hundreds of frames. But the FIFO may
    /// put the IRQ a few samples ahead of it, and those must be fetched before they are replaced.
    fn playing_half_at_irq(&mut self, transfer: Transfer) -> Which {
        let ring = transfer.ring;
        for _ in 0..FIFO_SAMPLES {
            let offset = self.offset(transfer);
            if !ring.is_near_end_of(self.due, offset) {
                return ring.half_at(offset);
            }
            self.card.dsp.delay.delay_us(ring.sample_us());
        }
        self.due.other()
    }

    fn offset(&mut self, transfer: Transfer) -> usize {
        transfer.channel.position(&mut self.card.dsp.ports, transfer.ring.bytes())
    }

    /// The frame of the ring that the 8237 fetches next, unless stopped. It leads the sound by up
    /// to 32 samples, and moves even when the IRQ does not arrive.
    pub fn position(&mut self) -> Option<usize> {
        let transfer = self.transfer?;
        Some(self.offset(transfer) / transfer.ring.format.frame_bytes())
    }

    /// What the stream is doing.
    pub fn state(&self) -> State {
        match self.transfer {
            None => State::Stopped,
            Some(Transfer { paused: false, .. }) => State::Playing,
            Some(Transfer { paused: true, .. }) => State::Paused,
        }
    }

    /// The format that was granted, unless stopped.
    pub fn format(&self) -> Option<Format> {
        self.transfer.map(|transfer| transfer.ring.format)
    }

    /// The halves that [`acknowledge`](Self::acknowledge) has handed out since the start. Wraps.
    pub fn halves(&self) -> u32 {
        self.halves
    }

    /// The times since the start that the card was found to have reached a half before it was
    /// filled, through a lost or late IRQ or a slow fill.
    pub fn underruns(&self) -> u32 {
        self.underruns
    }

    /// The card.
    pub fn card(&self) -> &Card<P, D> {
        &self.card
    }

    /// Sets the analogue master volume, as [`Card::set_volume`] does.
    pub fn set_volume(&mut self, volume: Volume) {
        self.card.set_volume(volume);
    }

    /// Stops, and gives back the card and the buffer.
    pub fn release(mut self) -> (Card<P, D>, DmaBuffer) {
        // Even if the DSP is dead the channel is masked, so the memory is free.
        let _ = self.stop();
        (self.card, self.buffer)
    }
}

/// The half of the ring that the card has just left.
#[derive(Debug)]
#[must_use = "fill `bytes`, then call `finish`"]
pub struct Half<'s, P, D> {
    stream: &'s mut Stream<P, D>,
    transfer: Transfer,
    which: Which,
}

impl<P: Ports, D: DelayNs> Half<'_, P, D> {
    /// The memory to fill: whole frames, aligned to 4 bytes, still holding the last lap's samples.
    /// This touches no port, so interrupts may be on.
    pub fn bytes(&mut self) -> &mut [u8] {
        self.stream.buffer.lend(self.transfer.ring.range_of(self.which))
    }

    /// The format to fill it in.
    pub fn format(&self) -> Format {
        self.transfer.ring.format
    }

    /// The last step of the handler, with interrupts off again: counts an underrun if the card
    /// got to the half first.
    pub fn finish(self) {
        publish_samples();
        let Self { stream, transfer, which } = self;
        // The count cannot show a whole lap, but a pending IRQ does.
        let late = transfer.ring.half_at(stream.offset(transfer)) == which
            || !stream.card.dsp.pending_irqs().is_empty();
        stream.underruns = stream.underruns.saturating_add(late.into());
    }
}

/// Keeps the stores into a lent half ahead of the port accesses that follow. ISA DMA is coherent
/// with the CPU's caches, so only the compiler needs telling.
fn publish_samples() {
    compiler_fence(Ordering::SeqCst);
}
