//! Under DOS, the library plays through a card of its own.

#![allow(unsafe_code)]

mod claim;
mod clock;
mod output;
#[path = "../../../boot/kernel/pc/string.rs"]
mod string;

use core::ffi::{CStr, c_char};
use core::ops::Range;

use sb16::driver::{Blaster, BlasterError, Card, DriverError, Host, IRQS, Probe, Stream};
use sb16::driver::{PortDelay, X86Ports};
use sb16::engine::Engine;
use sb16_dos::interrupts;

use crate::error::{Error, SB16_ERROR_BUSY, SB16_ERROR_CARD, SB16_ERROR_MEMORY};
use crate::lock::Lock;
use crate::text::Text;
use claim::under_segment;
use output::Output;

pub use claim::is_held as is_open;
pub use output::underruns;

// SAFETY: a DPMI client may use any port, and only one card is open at a time.
const PORTS: X86Ports = unsafe { X86Ports::new() };

static NAME: Lock<Text> = Lock::new(Text::EMPTY);

/// Finds the card, and gives the engine the format that it grants. `block` is the engine's memory.
pub fn open(
    engine: &mut Engine,
    blaster: Option<&CStr>,
    half_frames: usize,
    block: Range<usize>,
) -> Result<(), Error> {
    let given = blaster.filter(|text| !text.to_bytes().trim_ascii().is_empty()).map(parse);
    let given = given.transpose().map_err(DriverError::from)?;
    let mut buffer = claim::take(block)?;
    let opened = under_segment(|| {
        let card = Card::find(PORTS, PortDelay::new(PORTS), given, &mut buffer, &mut Listener);
        interrupts::release_all();
        let card = card?;
        engine.set_format(card.grant(engine.format()))?;
        NAME.try_with(|name| name.set(&format_args!("{}, {}", card.name(), card.blaster())));
        output::install(Stream::new(card, buffer), half_frames)
    });
    opened.unwrap_or(Err(Error::CLOSED)).inspect_err(|_| close())
}

fn parse(text: &CStr) -> Result<Blaster, BlasterError> {
    text.to_str().map_err(|_| BlasterError::Syntax)?.parse()
}

pub fn close() {
    under_segment(output::remove);
    // SAFETY: the card has stopped, its stream is gone, and its line is DOS's again.
    unsafe { claim::give_back() };
    NAME.try_with(|name| *name = Text::EMPTY);
}

/// Starts the card, or watches over it. The engine is updated outside the segment, as it calls the
/// program's readers.
pub fn update(engine: &mut Engine) -> Result<(), Error> {
    let Some(frames) = output::with(|output| output.watch(engine)).transpose()?.flatten() else {
        return Ok(());
    };
    // Starting mixes both halves at once. If the queue is full, the rest waits for the next update.
    let _full = engine.update_until(engine.now() + frames);
    output::with(Output::start).transpose()?;
    engine.update();
    Ok(())
}

pub fn name() -> Option<*const c_char> {
    NAME.try_with(|name| name.as_ptr())
}

/// With no threads, a fill that is under way has been cut short by a signal, and will never end.
pub fn wait_for_fill() -> Result<(), Error> {
    Err(Error::Other(SB16_ERROR_BUSY, "a fill has not returned"))
}

/// Silences the card, and raises an exception for DJGPP to report and clean up after.
#[cfg(feature = "standalone")]
pub fn abort() -> ! {
    // The 8237s' registers that mask a channel, and what masks each that a card can use.
    for (port, masks) in [(0x0A, [4, 5, 7]), (0xD4, [5, 6, 7])] {
        masks.into_iter().for_each(|mask| sb16_dos::port::Port::new(port).write(mask));
    }
    interrupts::release_all();
    // SAFETY: it only raises the exception.
    unsafe { core::arch::asm!("ud2", options(noreturn)) }
}

/// Notes interrupts while the driver probes.
struct Listener;

impl Host for Listener {
    fn announce(&mut self, _: Probe) {}

    fn take_irqs(&mut self) -> u16 {
        let fired = interrupts::take_fired();
        // Each time, as a line that fires is masked. One that cannot be had just stays quiet.
        IRQS.iter().for_each(|&line| _ = interrupts::listen(line));
        fired
    }
}

impl From<sb16_dos::Error> for Error {
    fn from(error: sb16_dos::Error) -> Self {
        let is_memory = matches!(error, sb16_dos::Error::DosMemory | sb16_dos::Error::Lock);
        Self::Dos(if is_memory { SB16_ERROR_MEMORY } else { SB16_ERROR_CARD }, error)
    }
}
