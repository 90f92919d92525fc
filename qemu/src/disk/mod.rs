//! Floppy and CD images: what goes on them, how they are written, and how they are read back.

pub(crate) mod contents;
pub(crate) mod fit;
pub mod floppy;
pub(crate) mod iso;
pub(crate) mod read;
mod usage;

use std::path::Path;

pub use crate::host::file::File;

/// The scene that plays at boot.
pub(crate) const AUTORUN: &str = "AUTORUN.SCN";

/// The scene that plays when there is no [`AUTORUN`].
pub(crate) const DEMO: &str = "DEMO.SCN";

/// Whether a file's name marks it as a scene.
pub(crate) fn is_scene(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("scn"))
}
