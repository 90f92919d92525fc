//! Floppy, hard disk and CD images: what goes on them, how they are written, and how they are read back.

pub(crate) mod contents;
pub(crate) mod fit;
pub mod floppy;
pub(crate) mod hard_disk;
pub(crate) mod iso;
pub(crate) mod medium;
pub(crate) mod read;
mod root;
pub(crate) mod usage;
mod volume;

pub use crate::host::file::File;

/// The scene that plays at boot.
pub(crate) const AUTORUN: &str = "AUTORUN.SCN";

/// The scene that plays when there is no [`AUTORUN`].
pub(crate) const DEMO: &str = "DEMO.SCN";
