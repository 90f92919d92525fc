//! What a sound driver needs of DOS, as a 32-bit DPMI client. `SB16.EXE` and the C library share it.
//!
//! Make a `Segment` first. All else runs under it, where DOS's memory is in reach.

#![no_std]
#![cfg(all(target_arch = "x86", target_os = "none"))]
#![allow(unsafe_code)]

pub mod dpmi;
pub mod interrupts;
#[path = "../../boot/kernel/pc/pic.rs"]
pub mod pic;
#[path = "../../boot/kernel/pc/port.rs"]
pub mod port;
mod ring;
mod segment;

pub use ring::{RING_BYTES, Ring};
pub use segment::{Segment, bios_ticks, near};

/// What DOS or its DPMI host would not give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// As under Windows NT, 2000 and XP.
    #[error("this system keeps DOS programs from the hardware; start the PC in plain DOS")]
    Protected,
    /// There is too little under 640 KB.
    #[error("too little conventional memory is free; unload a resident program")]
    DosMemory,
    /// Virtual memory could not be locked.
    #[error("too little memory is free to lock the mixer in it; close other programs")]
    Lock,
    /// The function of interrupt 31h with this number has failed.
    #[error("the DPMI host refused function {0:04X}h; start DOS without it")]
    Refused(u16),
}
