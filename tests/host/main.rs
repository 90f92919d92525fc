//! Tests of the library through its public API. They need no emulator.
