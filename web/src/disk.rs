//! The page's disk image, with the files that have been dropped or edited laid over it.

use alloc::{format, string::String, vec, vec::Vec};
use core::cell::RefCell;

use sb16::engine::Engine;
use sb16_boot::context::split_path;
use sb16_boot::disk::{Disk, Error, Kind, Listed, Request};
use sb16_boot::fat::{self, Volume};
use sb16_boot::sounds::{self, LoadError, Loaded};

/// Any larger image is a hard disk.
const FLOPPY_BYTES: usize = 1440 * 1024;
const SECTOR_BYTES: usize = 512;
/// The largest FAT of a hard disk.
const FAT_BYTES: usize = 128 * 1024;
/// A longer path would crowd the screens' messages.
const LONGEST_PATH_BYTES: usize = 59;

pub struct PageDisk {
    volume: Volume<'static>,
    added: RefCell<Vec<File>>,
}

struct File {
    path: String,
    /// Stands in for a long name, as an 8.3 name does.
    short_name: String,
    /// Never freed, as a voice may still be playing them when they are replaced.
    bytes: &'static [u8],
}

impl PageDisk {
    pub fn mount(image: Vec<u8>) -> Result<Self, Error> {
        let (volume, _) = if image.len() <= FLOPPY_BYTES {
            Volume::mount(image.leak())?
        } else {
            let read = |sector: usize, into: &mut [u8]| {
                into.copy_from_slice(&image[sector * SECTOR_BYTES..][..into.len()]);
            };
            let memory = vec![0; image.len()].leak();
            Volume::of_loaded(fat::load(read, memory, &mut vec![0; FAT_BYTES])?, memory)
        };
        Ok(Self { volume, added: RefCell::default() })
    }

    /// It takes the place of any file at `path`.
    pub fn add(&self, path: &str, bytes: Vec<u8>) {
        let mut added = self.added.borrow_mut();
        let index = added.iter().position(|file| file.is_at(path)).unwrap_or(added.len());
        let extension = path.rsplit('.').next().unwrap_or_default();
        let short_name = format!("FILE~{}.{extension}", index + 1);
        let file = File { path: path.into(), short_name, bytes: bytes.leak() };
        match added.get_mut(index) {
            Some(old) => *old = file,
            None => added.push(file),
        }
    }

    pub fn read(&self, path: &str) -> Result<&'static [u8], Error> {
        let added = self.added.borrow().iter().find(|file| file.is_at(path)).map(|file| file.bytes);
        added.map_or_else(|| self.volume.read(path), Ok)
    }

    /// A path to the same file that the screens have room for.
    pub fn short_path(&self, path: &str) -> String {
        let added = self.added.borrow();
        let file = added.iter().find(|file| path.len() > LONGEST_PATH_BYTES && file.is_at(path));
        file.map_or(path.into(), |file| format!("{}{}", split_path(path).0, file.short_name))
    }

    /// Adds the paths of the scenes in `folder` and below it.
    pub fn list_scenes(&self, folder: &str, paths: &mut Vec<String>) {
        let _is_left_out = self.browse(folder, &mut |Listed { kind, name, .. }| match kind {
            Kind::Folder => self.list_scenes(&format!("{folder}{name}/"), paths),
            Kind::Scene => paths.push(format!("{folder}{name}")),
            Kind::Sound => {}
        });
    }
}

impl File {
    fn is_at(&self, path: &str) -> bool {
        let (folder, _) = split_path(&self.path);
        is_same(path, &self.path) || is_same(path, &format!("{folder}{}", self.short_name))
    }
}

fn is_same(one: &str, other: &str) -> bool {
    fn parts(path: &str) -> impl Iterator<Item = String> {
        path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).map(str::to_lowercase)
    }
    parts(one).eq(parts(other))
}

impl Disk for PageDisk {
    fn browse(&self, folder: &str, visit: &mut dyn FnMut(Listed)) -> Result<(), Error> {
        let added = self.added.borrow();
        for kind in Kind::ALL {
            self.volume.browse(folder, &mut |entry| {
                let path = format!("{folder}/{}", entry.name);
                if entry.kind == kind && !added.iter().any(|file| file.is_at(&path)) {
                    visit(entry);
                }
            })?;
            for File { path, short_name, bytes } in added.iter() {
                let (own_folder, name) = split_path(path);
                if is_same(own_folder, folder) && Kind::of(name, false) == Some(kind) {
                    visit(Listed { kind, name, dos_name: short_name, bytes: bytes.len() });
                }
            }
        }
        Ok(())
    }

    fn has(&self, path: &str) -> bool {
        self.read(path) != Err(Error::NotFound)
    }

    fn read_text(&self, path: &str) -> Result<&'static [u8], Error> {
        self.read(path)
    }

    fn load(&self, engine: &mut Engine, path: &str, request: Request) -> Result<Loaded, LoadError> {
        sounds::load_bytes(self.read(path)?, engine, request)
    }
}
