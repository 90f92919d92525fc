//! Panics and processor exceptions. Each stops the sound at once, and then ends the program.

use core::fmt::Display;
use core::panic::PanicInfo;

use crate::{audio, pc};

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    let (file, line) = info.location().map_or(("?", 0), |place| (place.file(), place.line()));
    crash(&format_args!("SB16 panicked at {file}:{line}:\n{}", info.message()))
}

pub fn exception(vector: u32, eip: u32) -> ! {
    crash(&format_args!("SB16 met processor exception {vector} at EIP={eip:08X}"))
}

fn crash(cause: &dyn Display) -> ! {
    pc::crash(cause, &audio::OUTPUT, |output| {
        let _dma_is_masked_anyway = output.as_mut().map(|output| output.stream.stop());
    })
}
