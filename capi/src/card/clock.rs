//! Two clocks that leave the PC's timer to the game, which often sets its own rate.

use sb16::driver::Ports;

use super::PORTS;

/// Milliseconds, in the BIOS's steps of 55. It does not go back at midnight.
#[derive(Default)]
pub struct Bios {
    ticks: Option<u32>,
    ms: u32,
}

impl Bios {
    /// # Safety
    /// Call it under the segment.
    pub unsafe fn now_ms(&mut self) -> u32 {
        // SAFETY: the caller's promise.
        let ticks = unsafe { sb16_dos::bios_ticks() };
        let passed = ticks.saturating_sub(self.ticks.replace(ticks).unwrap_or(ticks));
        self.ms = self.ms.wrapping_add(passed.wrapping_mul(55));
        self.ms
    }
}

/// Times the mixer by the bytes that the card takes meanwhile.
pub struct Stopwatch {
    channel: u8,
    bytes_left: u32,
}

impl Stopwatch {
    /// Interrupts must be off, here and in [`stop`](Self::stop).
    pub fn start(channel: u8) -> Self {
        Self { channel, bytes_left: bytes_left(channel) }
    }

    /// Whole laps of the ring are lost.
    pub fn stop(self, ring_bytes: u32) -> u32 {
        let passed = self.bytes_left.wrapping_sub(bytes_left(self.channel)) as i32;
        passed.checked_rem_euclid(ring_bytes as i32).unwrap_or(0) as u32
    }
}

/// The 8237's count.
fn bytes_left(channel: u8) -> u32 {
    let (mut ports, number) = (PORTS, u16::from(channel % 4));
    let (flip_flop, count, unit) =
        if channel < 4 { (0x0C, 1 + 2 * number, 1) } else { (0xD8, 0xC2 + 4 * number, 2) };
    let mut read = || {
        ports.write(flip_flop, 0);
        u16::from_le_bytes([ports.read(count), ports.read(count)])
    };
    // A borrow between its two bytes makes a reading too low, and can spoil only one of two.
    u32::from(read().max(read())) * unit
}
