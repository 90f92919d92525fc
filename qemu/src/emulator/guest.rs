//! The kernel as the host sees it, whatever the emulator: a log to wait on.

use std::str::FromStr;

use anyhow::{Context, Result, bail};
use defmt_parser::Level;
use sb16::{Bits, Channels, Format};

use super::log::Log;
use super::process::Process;

/// The kernel's account of a scene that it has played.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Playback {
    /// `scalar`, `mmx` or `sse2`.
    pub mixing_path: String,
    /// What the card was given.
    pub format: Format,
    /// The scene's length.
    pub frames: usize,
    /// Half buffers that were not mixed in time.
    pub underruns: u32,
    /// Commands that reached the mixer after their frame.
    pub late: u32,
}

/// A running kernel.
pub struct Guest {
    pub(super) process: Process,
    pub(super) log: Log,
}

impl Guest {
    /// The rest of the first log line that starts with `prefix`, once there is one.
    /// If the kernel logs an error first, that is the error.
    pub fn wait_for(&mut self, prefix: &str) -> Result<String> {
        self.wait_for_or(prefix, || false).map(Option::unwrap_or_default)
    }

    /// As [`wait_for`](Self::wait_for), but gives `None` as soon as `enough` returns true.
    pub fn wait_for_or(
        &mut self,
        prefix: &str,
        mut enough: impl FnMut() -> bool,
    ) -> Result<Option<String>> {
        self.process.poll(&format!("the kernel to log `{prefix}`"), || {
            self.log.update()?;
            for line in &self.log.lines {
                if let Some(rest) = line.message.strip_prefix(prefix) {
                    return Ok(Some(Some(rest.trim().to_owned())));
                }
                if line.level == Level::Error {
                    bail!("the kernel reports: {}", line.message);
                }
            }
            Ok(enough().then_some(None))
        })
    }

    /// Waits until the first scene has played and its stream has stopped.
    pub fn wait_for_scene(&mut self) -> Result<Playback> {
        let started = self.wait_for("scene started:")?;
        let ended = self.wait_for("scene ended:")?;
        let bits = if field::<u8>(&started, "bits")? == 8 { Bits::Eight } else { Bits::Sixteen };
        let mono = field::<u8>(&started, "channels")? == 1;
        let channels = if mono { Channels::Mono } else { Channels::Stereo };
        Ok(Playback {
            mixing_path: self.wait_for("mixing path:")?,
            format: Format::new(field(&started, "rate")?, bits, channels),
            frames: field(&ended, "frames")?,
            underruns: field(&ended, "underruns")?,
            late: field(&ended, "late")?,
        })
    }

    /// Follows the log until the emulator is closed.
    pub fn wait_for_exit(&mut self) -> Result<()> {
        self.process.wait(|| self.log.update())
    }
}

/// The value of the last `name=value` in `line`; a file name may come before it.
fn field<T: FromStr>(line: &str, name: &str) -> Result<T> {
    line.rsplit(' ')
        .find_map(|word| word.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
        .with_context(|| format!("the kernel's log has no {name} in `{line}`"))
}
