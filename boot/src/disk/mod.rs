//! What the screens need of a disk: the floppy's copy in memory, or DOS's drives.

mod kind;
pub mod reading;
pub mod saving;

use core::ops::ControlFlow;

pub use kind::Kind;
use sb16::engine::Engine;

use crate::hardware::Hardware;
use crate::sounds::{LoadError, Loaded};

/// Files, by paths in which letter case is ignored and `/` or `\` ends a folder. A name with no
/// folder is in the home folder, which has the demo and `SB16.CFG`.
pub trait Disk {
    /// Shows `visit` the subfolders of `folder`, then its scenes, then its sounds, each in the order
    /// of the disk. The empty path is the top of all, and `./` is the home folder.
    fn browse(&self, folder: &str, visit: &mut dyn FnMut(Listed)) -> Result<(), Error>;

    /// Whether there is anything at `path`, even if it cannot be read.
    fn has(&self, path: &str) -> bool;

    /// A scene or settings. The text that it gave before must no longer be in use.
    fn read_text(&self, path: &str) -> Result<&'static [u8], Error>;

    /// Readies the sound at `path` to be played on `engine`.
    fn load(&self, engine: &mut Engine, path: &str, request: Request) -> Result<Loaded, LoadError>;

    /// The folder that Files opens first. It is empty, or ends in a slash.
    fn first_folder(&self) -> &str {
        ""
    }

    /// A line that names the files for which there was no memory at boot, or nothing.
    fn notice(&self) -> &str {
        ""
    }

    /// What has gone wrong with a sound that is read as it plays, once.
    fn take_warning(&self, _engine: &Engine) -> Option<&'static str> {
        None
    }

    /// Writes a file, asking before it replaces one, and says how that went. It is called only
    /// where the platform [has DOS](crate::display::Platform::has_dos).
    fn save(&self, _what: saving::Saving, _hardware: &mut dyn Hardware) -> saving::Receipt {
        saving::Receipt::new()
    }
}

/// An entry of a folder.
#[derive(Clone, Copy, Debug)]
pub struct Listed<'a> {
    /// What can be done with it.
    pub kind: Kind,
    /// The long name, if there is one.
    pub name: &'a str,
    /// The 8.3 name, which opens it too and keeps a path short.
    pub dos_name: &'a str,
    /// A file's length.
    pub bytes: usize,
}

/// How a sound is wanted.
pub struct Request<'a> {
    /// Whether it may take memory that it can do without: to be decoded at once, or for a ping-pong
    /// or backward loop to play as marked.
    pub unrolls: bool,
    /// When it may be read as it plays, if the disk is not in memory.
    pub streaming: Streaming,
    /// Is told how much is done, and of how much. It may stop the work.
    pub progress: &'a mut dyn FnMut(usize, usize) -> ControlFlow<()>,
}

/// A stream can only play once, from start to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Streaming {
    /// The sound is going to loop.
    Never,
    /// If it is long, and does not fit in memory.
    AsLastResort,
    /// If it is long, or does not fit in memory. It then starts near this frame.
    From(usize),
}

/// Why a disk or a file cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The first sector does not describe a FAT12 volume that fits the bytes given.
    #[error("the disk is not in FAT12 format")]
    NotFat12,
    /// A hard disk's first partition has been given another format.
    #[error("the disk is not in FAT16 format")]
    NotFat16,
    /// It is on the disk, but was not read at boot.
    #[error("no memory for it: make it smaller, or take other files off the disk")]
    LeftOut,
    /// No entry has that name.
    #[error("no such file on the disk")]
    NotFound,
    /// A folder was named where a file was wanted.
    #[error("it is a folder, not a file")]
    IsFolder,
    /// The file's clusters run out early or belong to another file too.
    #[error("the file is damaged: copy it to the disk again")]
    Damaged,
    /// DOS has refused, for this reason.
    #[error("{0}")]
    Dos(&'static str),
}
