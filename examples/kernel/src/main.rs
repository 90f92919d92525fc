//! Plays a triangle wave on each side, for ever. All of the sound code is in this file.

#![no_std]
#![no_main]

mod pc;

use sb16::Format;
use sb16::driver::{Card, DriverError, PortDelay, StaticDmaBuffer, Stream, X86Ports};
use spin::mutex::SpinMutex;

/// 23 ms. The card plays one half of the ring while we fill the other.
const HALF_FRAMES: usize = 1024;
const RING_BYTES: usize = 2 * HALF_FRAMES * Format::CD.frame_bytes();

/// `kernel.ld` keeps this section below 16 MB.
#[unsafe(link_section = ".bss.dma")]
static RING: StaticDmaBuffer<RING_BYTES> = StaticDmaBuffer::new();

/// Lock it only with interrupts off, or the handler could wait for ever.
static SOUND: SpinMutex<Option<(Stream<X86Ports>, Tones)>> = SpinMutex::new(None);

/// Called once, with interrupts off.
fn main() -> Result<(), DriverError> {
    // SAFETY: this is ring 0 without paging, and nothing else uses the card or the ring.
    let (ports, ring) = unsafe { (X86Ports::new(), RING.claim(|address| address)?) };
    let card =
        Card::scan(ports, PortDelay::new(ports), |at| pc::show(format_args!("Trying {at}")))?;
    let (mut stream, mut tones) = (Stream::new(card, ring), Tones { frame: 0 });
    let format = stream.start(Format::CD, HALF_FRAMES, |bytes| tones.render(bytes))?;

    pc::show(format_args!("Playing {format} on a {}", stream.card().model()));
    pc::unmask_irq(stream.card().resources().irq);
    *SOUND.lock() = Some((stream, tones));
    Ok(())
}

/// Called for each IRQ, with interrupts off.
fn on_irq() {
    if let Some((stream, tones)) = &mut *SOUND.lock()
        && let Some(half) = stream.acknowledge()
    {
        half.fill(|bytes| tones.render(bytes));
    }
}

/// Put your own sound here.
struct Tones {
    frame: u32,
}

impl Tones {
    /// In frames: 441 Hz on the left and 294 Hz on the right.
    const PERIODS: [u32; 2] = [100, 150];
    const PEAK: u32 = 8000;

    fn render(&mut self, bytes: &mut [u8]) {
        for frame in bytes.chunks_exact_mut(Format::CD.frame_bytes()) {
            for (sample, period) in frame.chunks_exact_mut(2).zip(Self::PERIODS) {
                let height = (self.frame % period).abs_diff(period / 2) * 4 * Self::PEAK / period;
                sample.copy_from_slice(&(height as i16 - Self::PEAK as i16).to_le_bytes());
            }
            self.frame = (self.frame + 1) % (Self::PERIODS[0] * Self::PERIODS[1]);
        }
    }
}
