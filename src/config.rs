//! `SB16.CFG`: the settings of a disk, one `key=value` to a line.
//!
//! ```
//! use sb16::{config::Config, spatial::Registry};
//!
//! let config = Config::parse(b"# For a slow machine\r\nSpatializer = pan\r\n", &Registry::BUILT_IN)?;
//! assert_eq!(config.plugins.spatializer.map(|plugin| plugin.name()), Some("pan"));
//! # Ok::<(), sb16::LineError>(())
//! ```

use crate::LineError;
use crate::spatial::{Plugins, Registry};
use crate::text::{self, Cause, Line, PluginNames};

/// The file's name, in the root of the disk.
pub const FILE_NAME: &str = "SB16.CFG";

/// The longest file.
pub const MAX_BYTES: usize = 16 * 1024;

/// What the file says, with defaults for the rest. A later line replaces an earlier one.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The plugins for a sound with a position, unless its scene names others.
    pub plugins: Plugins,
}

impl Default for Config {
    fn default() -> Self {
        Self { plugins: Plugins::SPATIAL }
    }
}

impl Config {
    /// Reads the file. It may name any plugin in `registry`.
    pub fn parse<'t>(file: &'t [u8], registry: &'static Registry) -> Result<Self, LineError<'t>> {
        let text = text::body(file);
        let mut config = Self::default();
        for (offset, line) in text::lines(text) {
            let read = text::check_size(offset, line, MAX_BYTES)
                .and_then(|()| config.read(line, registry));
            read.map_err(|cause| LineError::new(text, offset, cause))?;
        }
        Ok(config)
    }

    fn read<'t>(&mut self, line: &'t [u8], registry: &'static Registry) -> Result<(), Cause<'t>> {
        let names = PluginNames(Line::new(line).settings(PluginNames::KEYS)?);
        self.plugins = names.choose(registry, self.plugins)?;
        Ok(())
    }
}
