//! Three shared reverb buses.
//!
//! Each turns a mono send into a stereo tail that decays at the same rate at every frequency. On
//! each side, the tail's energy is the send's times RT60 / 0.5 s.

mod bus;
#[cfg(test)]
mod tests;
mod times;
mod tuning;

use core::fmt;

use bus::Bus;
pub use times::ReverbTimes;
use tuning::{Design, Tuning};

use crate::signal::{Loops, Sum};

const DESIGNS: [Design; 3] = [
    Design {
        capacity: 4_608,
        longest_ms: 125,
        onset_ms: 10,
        gaps: [1009, 541, 263, 149, 67, 41, 17],
    },
    Design {
        capacity: 9_472,
        longest_ms: 260,
        onset_ms: 12,
        gaps: [967, 557, 283, 131, 73, 31, 19],
    },
    Design {
        capacity: 14_848,
        longest_ms: 380,
        onset_ms: 15,
        gaps: [1031, 499, 277, 139, 79, 37, 23],
    },
];

const MEMORY_WORDS: usize = DESIGNS[0].capacity + DESIGNS[1].capacity + DESIGNS[2].capacity;

/// What becomes of a bus's tail once nothing feeds it.
#[derive(Clone, Copy)]
pub(crate) enum Tails {
    Whole,
    UntilAnotherIsFed,
    Cut,
}

impl Tails {
    /// Those of the `ringing` buses, a bit each, that play on while the `fed` ones are fed.
    pub(crate) fn spared(self, ringing: u8, fed: u8) -> u8 {
        match self {
            Self::Whole => ringing,
            Self::UntilAnotherIsFed if fed == 0 => ringing,
            _ => ringing & fed,
        }
    }
}

/// The memory of the short, medium and long bus: 119 KB, so keep it off a small stack.
pub struct Buses {
    buses: [Bus; 3],
    memory: [i32; MEMORY_WORDS],
}

impl Buses {
    /// Silent buses. They are all zero bytes, so a `static` adds nothing to a program's file.
    pub const fn new() -> Self {
        Self { buses: [const { Bus::new() }; 3], memory: [0; MEMORY_WORDS] }
    }

    /// Cuts off every tail. The times stay as they are.
    pub(crate) fn reset(&mut self) {
        self.each(|_, bus, memory| bus.silence(memory));
    }

    /// Buses make no sound until this is called. One that is ringing, and has to change its delays,
    /// fades its tail out over the next block.
    pub(crate) fn configure(&mut self, times: ReverbTimes, rate_hz: u32) {
        for ((bus, design), rt60_ms) in self.buses.iter_mut().zip(&DESIGNS).zip(times.ms()) {
            bus.tune(Tuning::new(design, rt60_ms, rate_hz));
        }
    }

    /// Whether any tail has yet to die.
    #[inline]
    pub(crate) fn is_ringing(&self) -> bool {
        let [short, medium, long] = &self.buses;
        short.is_ringing() | medium.is_ringing() | long.is_ringing()
    }

    /// A bit for each bus whose tail has yet to die.
    pub(crate) fn ringing(&self) -> u8 {
        bits(self.buses.each_ref().map(Bus::is_ringing))
    }

    /// Takes one block of each send, and adds the tails to `out`. The sends are then spent.
    #[inline(never)]
    pub(crate) fn process(
        &mut self,
        sends: &mut [Sum; 3],
        mut out: [&mut Sum; 2],
        tails: Tails,
        loops: Loops,
    ) {
        let sends = sends.each_mut().map(Sum::sound);
        let ringing = self.ringing();
        let cut = ringing & !tails.spared(ringing, bits(sends.map(|send| send.is_some())));
        self.each(|index, bus, memory| {
            bus.process(memory, sends[index], cut >> index & 1 == 1, &mut out, loops)
        });
    }

    fn each(&mut self, mut visit: impl FnMut(usize, &mut Bus, &mut [i32])) {
        let mut rest = &mut self.memory[..];
        for (index, (bus, design)) in self.buses.iter_mut().zip(&DESIGNS).enumerate() {
            let memory;
            (memory, rest) = rest.split_at_mut(design.capacity);
            visit(index, bus, memory);
        }
    }
}

fn bits([short, medium, long]: [bool; 3]) -> u8 {
    u8::from(short) | u8::from(medium) << 1 | u8::from(long) << 2
}

impl Default for Buses {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Buses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buses").field("is_ringing", &self.is_ringing()).finish_non_exhaustive()
    }
}
