//! Finds the card: the screen and the 8259s, as the driver's probes need them.

use sb16::driver::{self, Blaster, DmaBuffer, DriverError, Host, IRQS, Probe, X86Ports};

use crate::pc::{interrupts, pic, pit};

pub type Card = driver::Card<X86Ports, pit::Delay>;

/// Finds the card, taking what is `given` on trust. `announce` hears of each probe beforehand.
pub fn find(
    ports: X86Ports,
    ring: &mut DmaBuffer,
    given: Option<Blaster>,
    announce: &mut dyn FnMut(Probe),
) -> Result<Card, DriverError> {
    Card::find(ports, pit::Delay, given, ring, &mut Listener(announce))
}

/// Listens on every line that a card can have, and masks them all again when dropped.
struct Listener<'a>(&'a mut dyn FnMut(Probe));

impl Host for Listener<'_> {
    fn announce(&mut self, probe: Probe) {
        self.0(probe);
    }

    fn take_irqs(&mut self) -> u16 {
        let fired = interrupts::take_fired();
        // A line with no handler is masked each time that it fires.
        IRQS.into_iter().for_each(pic::unmask);
        fired
    }
}

impl Drop for Listener<'_> {
    fn drop(&mut self) {
        IRQS.into_iter().for_each(pic::mask);
    }
}
