//! The boot disk as the screens see it.

use sb16::engine::Engine;

use super::Volume;
use crate::disk::{Disk, Error, Kind, Listed, Request};
use crate::sounds::{self, LoadError, Loaded};

/// How a `._` file of macOS starts, even after DOS has dropped its long name.
const APPLE_DOUBLE: &[u8] = b"\0\x05\x16\x07";

impl Disk for Volume<'static> {
    fn browse(&self, folder: &str, visit: &mut dyn FnMut(Listed)) -> Result<(), Error> {
        for kind in Kind::ALL {
            for entry in self.entries(folder)? {
                let (name, dos_name, bytes) = (entry.name(), entry.dos_name(), entry.size);
                if Kind::of(name, entry.is_folder()) == Some(kind)
                    && !self.contents(&entry).starts_with(APPLE_DOUBLE)
                {
                    visit(Listed { kind, name, dos_name, bytes });
                }
            }
        }
        Ok(())
    }

    fn has(&self, path: &str) -> bool {
        self.read(path) != Err(Error::NotFound)
    }

    fn notice(&self) -> &str {
        &self.notice
    }

    fn read_text(&self, path: &str) -> Result<&'static [u8], Error> {
        self.read(path)
    }

    fn load(&self, engine: &mut Engine, path: &str, request: Request) -> Result<Loaded, LoadError> {
        sounds::load_bytes(self.read(path)?, engine, request)
    }
}
