//! DOS's drives, as the screens see them. Their paths start as `C:/` does.

use core::cell::Cell;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use sb16::engine::{Engine, SoundId};
use sb16::scene;
use sb16_boot::disk::reading::{self, BUFFER_WORDS};
use sb16_boot::disk::saving::{self, Output, Receipt, Saving, Writable};
use sb16_boot::disk::{Disk, Error, Kind, Listed, Request};
use sb16_boot::hardware::Hardware;
use sb16_boot::sounds::{LoadError, Loaded};
use sb16_boot::text::clipped;

use crate::pc::dos::{self, File, Path};
use crate::pc::low::{self, Words};

const SEPARATORS: [char; 2] = ['/', '\\'];

/// A stream has no way to report an error but to end.
static HAS_READ_FAILED: AtomicBool = AtomicBool::new(false);

pub struct Drives {
    /// The folder of `SB16.EXE`.
    home: Path,
    current: Path,
    /// The last sound that was streamed, until a warning has been given about it.
    stream: Cell<Option<SoundId>>,
}

impl Drives {
    pub fn new(program: &str) -> Self {
        let mut home = absolute(program);
        home.truncate(home.rfind('/').map_or(0, |slash| slash + 1));
        Self { home, current: absolute(""), stream: Cell::new(None) }
    }

    /// A path with no drive starts in the home folder.
    pub fn in_home(&self, path: &str) -> Path {
        let home = if path.contains(':') { "" } else { &self.home };
        clipped(&format_args!("{home}{}", path.trim_start_matches(SEPARATORS)))
    }
}

/// A path as it is typed at the prompt, from its drive on and in capitals.
pub fn absolute(typed: &str) -> Path {
    let (drive, rest) = match *typed.as_bytes() {
        [letter, b':', ..] => (letter.to_ascii_uppercase(), &typed[2..]),
        _ => (dos::current_drive(), typed),
    };
    let current =
        if rest.starts_with(SEPARATORS) { Path::new() } else { dos::current_folder(drive) };
    let mut path: Path = clipped(&format_args!("{}:", char::from(drive)));
    for name in current.split(SEPARATORS).chain(rest.split(SEPARATORS)) {
        match name {
            "" | "." => {}
            ".." => path.truncate(path.rfind('/').unwrap_or(path.len())),
            _ => path = clipped(&format_args!("{path}/{name}")),
        }
    }
    if rest.is_empty() {
        let _is_refused_if_too_long = path.push('/');
    }
    path.make_ascii_uppercase();
    path
}

impl Disk for Drives {
    fn browse(&self, folder: &str, visit: &mut dyn FnMut(Listed)) -> Result<(), Error> {
        if folder.is_empty() {
            for letter in (b'A'..=b'Z').filter(|&letter| dos::has_drive(letter)) {
                let name = &clipped::<2>(&format_args!("{}:", char::from(letter)));
                visit(Listed { kind: Kind::Folder, name, dos_name: name, bytes: 0 });
            }
            return Ok(());
        }
        let folder = self.in_home(folder.trim_start_matches("./"));
        Kind::ALL.into_iter().try_for_each(|kind| {
            dos::list(&folder, &mut |name, is_folder, bytes| {
                if Kind::of(name, is_folder) == Some(kind) {
                    visit(Listed { kind, name, dos_name: name, bytes });
                }
            })
        })
    }

    fn has(&self, path: &str) -> bool {
        dos::is_folder(&self.in_home(path)).is_ok()
    }

    fn read_text(&self, path: &str) -> Result<&'static [u8], Error> {
        let mut file = File::open(&self.in_home(path))?;
        // Of a longer one, this is enough for the parser to refuse it.
        let bytes = file.bytes().min(scene::MAX_BYTES + 16);
        low::replace_text(bytes, |text| file.read_at(0, text))
    }

    fn load(&self, engine: &mut Engine, path: &str, request: Request) -> Result<Loaded, LoadError> {
        let loaded = reading::load(File::open(&self.in_home(path))?, engine, request);
        HAS_READ_FAILED.store(false, Relaxed);
        let (id, info) = loaded?;
        if info.is_streamed {
            self.stream.set(Some(id));
        }
        Ok((id.into(), info))
    }

    fn first_folder(&self) -> &str {
        &self.current
    }

    fn take_warning(&self, engine: &Engine) -> Option<&'static str> {
        let stream = self.stream.get()?;
        let warning = if HAS_READ_FAILED.load(Relaxed) {
            "the rest of the sound cannot be read from the disk"
        } else if engine.starved_frames(stream) > 0 {
            "the sound had a gap, as the disk was busy or too slow"
        } else {
            return None;
        };
        self.stream.set(None);
        Some(warning)
    }

    fn save(&self, what: Saving, hardware: &mut dyn Hardware) -> Receipt {
        saving::save(self, what, hardware)
    }
}

impl Writable for Drives {
    fn write(
        &self,
        path: &str,
        fill: &mut dyn FnMut(Output) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let path = self.in_home(path);
        let stem = path.rsplit_once('.').map_or(&path[..], |(stem, _)| stem);
        let draft: Path = clipped(&format_args!("{stem}.$$$"));
        let filled = File::create(&draft).and_then(|mut file| {
            fill(&mut |bytes| file.write(bytes))?;
            file.close()
        });
        let made_way = filled.and_then(|()| match dos::delete(&path) {
            Err(Error::NotFound) => Ok(()),
            deleted => deleted,
        });
        made_way.inspect_err(|_| _ = dos::delete(&draft))?;
        dos::rename(&draft, &path)
    }
}

impl reading::File for File {
    type Buffer = Words;

    fn buffer() -> Option<Words> {
        Words::allocate(BUFFER_WORDS)
    }

    fn bytes(&self) -> usize {
        self.bytes()
    }

    fn read_at(&mut self, offset: usize, into: &mut [u8]) -> Result<(), Error> {
        self.read_at(offset, into).inspect_err(|_| HAS_READ_FAILED.store(true, Relaxed))
    }
}
