//! The kernel as the host sees it, whatever the emulator: a log to wait on.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use defmt_parser::Level;
use sb16::{Bits, Channels, Format};

use super::process::Process;
use crate::kernel::log::Log;

/// The kernel's account of a scene that it has played.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Playback {
    /// `scalar`, `mmx` or `sse2`.
    pub mixing_path: String,
    /// The card that it found, with its port, IRQ and DMA.
    pub card: String,
    /// What the card was given: the scene's format, or the nearest that the card has.
    pub format: Format,
    /// The scene's length, at that format's rate.
    pub frames: usize,
    /// Half buffers that were not mixed in time.
    pub underruns: u32,
    /// Commands that reached the mixer after their frame.
    pub late: u32,
    /// The times that work was shed.
    pub shed: u32,
}

/// A limit on emulated time, which is read from the size of a recording that never pauses.
pub(super) struct Allowance {
    pub recording: PathBuf,
    pub bytes_per_second: u64,
    pub seconds: u64,
}

impl Allowance {
    fn is_spent(&self) -> bool {
        let bytes = self.recording.metadata().map_or(0, |file| file.len());
        bytes / self.bytes_per_second >= self.seconds
    }
}

/// A running kernel.
pub struct Guest {
    pub(super) process: Process,
    pub(super) log: Log,
    allowance: Option<Allowance>,
}

impl Guest {
    pub(super) fn new(process: Process, log: Log) -> Self {
        Self { process, log, allowance: None }
    }

    pub(super) fn within(self, allowance: Allowance) -> Self {
        Self { allowance: Some(allowance), ..self }
    }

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
            // Read first, so that the log holds all that came in time.
            let spent = self.allowance.as_ref().filter(|allowance| allowance.is_spent());
            self.log.update()?;
            for line in &self.log.lines {
                if let Some(rest) = line.message.strip_prefix(prefix) {
                    return Ok(Some(Some(rest.trim().to_owned())));
                }
                if line.level == Level::Error {
                    bail!("the kernel reports: {}", line.message);
                }
            }
            if let Some(Allowance { seconds, .. }) = spent {
                let last = self.log.lines.last().map_or("nothing", |line| &line.message);
                bail!(
                    "the PC has hung: no `{prefix}` in {seconds} emulated seconds. \
                     The kernel last logged: {last}"
                );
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
            card: self.wait_for("card:")?,
            format: Format::new(field(&started, "rate")?, bits, channels),
            frames: field(&ended, "frames")?,
            underruns: field(&ended, "underruns")?,
            late: field(&ended, "late")?,
            shed: field(&ended, "shed")?,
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
