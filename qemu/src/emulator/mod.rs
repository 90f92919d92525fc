//! Boots a floppy in QEMU, DOSBox or DOSBox-X, follows the kernel's log and records the card.
//!
//! A running emulator has a temporary folder of its own. Dropping it ends the one and removes the
//! other.
//!
//! ```no_run
//! use sb16_tool::emulator::{Cpu, Qemu};
//!
//! # let disk = Vec::new();
//! let mut pc = Qemu::new(&disk).cpu(Cpu::Mmx).boot()?;
//! pc.start_scene()?;
//! let playback = pc.guest.wait_for_scene()?;
//! println!("{} frames\n{}", playback.frames, pc.screen_text()?);
//! let recording = pc.finish()?;
//! # anyhow::Ok(())
//! ```

mod card;
mod dosbox;
mod guest;
mod process;
mod qemu;
mod qmp;

use std::time::Duration;

pub use crate::host::os::search_path;
pub use card::{Card, Model};
pub use dosbox::{Dosbox, RunningDosbox};
pub use guest::{Guest, Playback};
pub(crate) use qemu::QEMU;
pub use qemu::{Qemu, RunningQemu};

/// How long an emulator may run, in host time, unless it is given a limit of its own.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// How long an emulator may take to start, in host time. It needs a second or two.
pub const START_LIMIT: Duration = Duration::from_secs(30);

/// The emulated processor, which decides the kernel's mixing path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Cpu {
    /// Scalar mixing; not in QEMU.
    #[value(name = "386")]
    I386,
    /// Scalar mixing.
    #[value(name = "486")]
    I486,
    /// A Pentium MMX; not in DOSBox 0.74.
    Mmx,
    /// A processor with SSE2; QEMU only.
    Sse2,
}
