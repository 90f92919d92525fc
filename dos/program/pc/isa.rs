//! What the sound driver needs of the ISA bus: its ports, and memory that DMA can reach.

use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

use embedded_hal::delay::DelayNs;
use sb16::driver::opl::Opl;
use sb16::driver::{DmaBuffer, Ports, X86Ports};
use sb16_boot::hardware::Bus;
use sb16_dos::{Error, Ring};

use super::{Lock, pit};

/// The 8237s' registers that mask or unmask one channel, and the bit in them that masks.
const MASK_PORTS: [u16; 2] = [0x0A, 0xD4];
const MASK: u8 = 0x04;

// SAFETY: DOS lets a program use every port. Only the driver gets the bus.
static PORTS: X86Ports = unsafe { X86Ports::new() };
static BUS: Bus =
    Bus { read: |port| { PORTS }.read(port), write, delay_ns: |ns| pit::Delay.delay_ns(ns) };
static RING: Lock<Option<Ring>> = Lock::new(None);
/// A bit for each DMA channel that the driver has unmasked. The others may be a disk's.
static USED_CHANNELS: AtomicU8 = AtomicU8::new(0);

fn write(port: u16, value: u8) {
    if let Some(controller) = MASK_PORTS.iter().position(|&mask_port| port == mask_port)
        && value & MASK == 0
    {
        let channel = 4 * controller as u8 + value % 4;
        USED_CHANNELS.store(USED_CHANNELS.load(Relaxed) | 1 << channel, Relaxed);
    }
    { PORTS }.write(port, value);
}

/// Gives the bus and a ring. Call it once.
pub fn claim() -> Result<(&'static Bus, DmaBuffer), Error> {
    // SAFETY: all of the program runs under the segment.
    let (ring, buffer) = unsafe { Ring::new() }?;
    RING.try_with(|kept| *kept = Some(ring));
    Ok((&BUS, buffer))
}

/// Stops all DMA that the driver has started, for when it cannot be asked to.
pub(super) fn mask_channels() {
    const CASCADE: u8 = 4;
    let is_used =
        |channel: &u8| *channel != CASCADE && USED_CHANNELS.load(Relaxed) >> channel & 1 == 1;
    for channel in (0..8).filter(is_used) {
        write(MASK_PORTS[usize::from(channel / 4)], MASK | (channel % 4));
    }
}

/// Ends the FM chip's notes, as finding it does.
pub(super) fn silence_fm() {
    Opl::find(&BUS, &BUS, None);
}

/// Gives the ring back. The driver must never run again.
pub(super) fn release() {
    mask_channels();
    // SAFETY: DMA has stopped, and the program is ending.
    RING.try_with(|ring| ring.take().map(|ring| unsafe { ring.free() }));
}
