//! The table of what fills a disk.

use std::cmp::Reverse;
use std::fmt;

use sb16::sound::SoundFile;

use super::File;
use super::medium::Room;

/// What is to go into the room beside the kernel.
pub(super) struct Usage {
    room: Room,
    /// The bytes that something takes on the disk, and what it is.
    rows: Vec<(usize, String)>,
}

impl Usage {
    pub fn of(room: Room) -> Self {
        let label = if room.has_kernel { "SB16.SYS, the kernel" } else { "folders" };
        let taken = Some(room.total_bytes - room.free_bytes).filter(|&bytes| bytes > 0);
        Self { room, rows: Vec::from_iter(taken.map(|bytes| (bytes, label.into()))) }
    }

    /// Adds one row for files of these sizes, unless there are none.
    pub fn add(&mut self, label: String, sizes: impl IntoIterator<Item = usize>) {
        let taken = sizes.into_iter().map(|bytes| bytes.next_multiple_of(self.room.cluster_bytes));
        self.rows.extend(taken.reduce(|a, b| a + b).map(|bytes| (bytes, label)));
    }

    pub fn bytes(&self) -> usize {
        self.rows.iter().map(|(bytes, _)| bytes).sum()
    }

    /// By how many bytes the disk overflows.
    pub fn excess(&self) -> usize {
        self.bytes().saturating_sub(self.room.total_bytes)
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows: Vec<_> = self.rows.iter().collect();
        rows.sort_by_key(|(bytes, _)| Reverse(*bytes));
        for (bytes, label) in rows {
            writeln!(f, "{:>7} KB  {label}", bytes.div_ceil(1024))?;
        }
        let total = self.room.total_bytes / 1024;
        match self.room.total_bytes.checked_sub(self.bytes()).map(|free| free / 1024) {
            Some(free) => write!(f, "{} KB of {total} KB used, {free} KB free", total - free),
            None => write!(f, "{} KB needed, of {total} KB", total + self.excess().div_ceil(1024)),
        }
    }
}

/// A file's name and, for a sound, its length and format.
pub fn describe(file: &File, old_name: &str) -> String {
    let Ok(sound) = SoundFile::parse(&file.bytes) else { return file.name.clone() };
    let origin = if file.name == old_name { String::new() } else { format!(", from {old_name}") };
    format!("{:12}  {}{origin}", file.name, describe_sound(&sound))
}

/// A sound's length and format.
pub fn describe_sound(sound: &SoundFile) -> String {
    let (rate, encoding) = (sound.rate_hz(), sound.encoding_name());
    let seconds = sound.frames() as f64 / f64::from(rate);
    let channels = ["mono", "stereo"][sound.channels().count() - 1];
    format!("{seconds:.1} s, {rate} Hz {encoding} {channels}")
}
