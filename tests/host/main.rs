//! Tests of the library through its public API. They need no emulator.

mod driver_card;
mod driver_fake;
mod driver_stream;
mod wav;
