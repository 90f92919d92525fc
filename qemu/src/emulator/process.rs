//! A child process that cannot be left behind, and bounded waits on it.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};

use crate::host::{interrupt, os, temporary};

const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// How often a wait makes sure that the temporary folder has room.
const ROOM_INTERVAL: Duration = Duration::from_millis(100);

/// How long a process has to clean up after itself before it is killed.
const GRACE: Duration = Duration::from_secs(2);

/// A program that we call, and where it comes from.
#[derive(Clone, Copy)]
pub struct Program {
    pub name: &'static str,
    pub apt_packages: &'static str,
    pub brew_package: &'static str,
}

impl Program {
    pub fn command(self) -> Command {
        let mut command = Command::new(self.name);
        command.env("PATH", os::search_path(self.name));
        command
    }

    /// Why the program did not start and, if it is missing, how to install it.
    pub fn cannot_start(self, error: io::Error) -> anyhow::Error {
        let name = self.name;
        if error.kind() == ErrorKind::NotFound {
            let command = os::install_command(self.apt_packages, self.brew_package);
            anyhow!("{name} is not installed. Install it with: {command}")
        } else {
            anyhow!(error).context(format!("cannot start {name}"))
        }
    }
}

/// Ends the process when dropped. On Linux it also ends with the thread that started it.
pub struct Process {
    name: &'static str,
    child: Child,
    stderr: Option<PathBuf>,
    started: Instant,
    timeout: Duration,
    room_checked: Cell<Instant>,
}

impl Process {
    /// Starts `command`. Given a `folder`, its stderr is kept there, to be quoted if it fails.
    /// Waits fail once it has run for `timeout`.
    pub fn spawn(
        program: Program,
        mut command: Command,
        folder: Option<&Path>,
        timeout: Duration,
    ) -> Result<Self> {
        let name = program.name;
        let stderr = folder.map(|folder| folder.join(format!("{name}.stderr")));
        temporary::check_room()?;
        if let Some(path) = &stderr {
            command.stderr(File::create(path)?);
        }
        os::end_with_parent(&mut command);
        let child = command.spawn().map_err(|error| program.cannot_start(error))?;
        let started = Instant::now();
        Ok(Self { name, child, stderr, started, timeout, room_checked: started.into() })
    }

    /// Makes waits fail once the process has run for `timeout`.
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.timeout = timeout;
    }

    /// Sends the signal on which an emulator closes its files and ends.
    pub fn ask_to_end(&mut self) {
        // An error means that it has already gone.
        if let Ok(None) = self.child.try_wait() {
            let _ = os::ask_to_end(&mut self.child);
        }
    }

    /// Calls `attempt` until it gives a value, for as long as the process lives.
    pub fn poll<T>(
        &mut self,
        awaited: &str,
        mut attempt: impl FnMut() -> Result<Option<T>>,
    ) -> Result<T> {
        loop {
            // Read first, so that the last attempt sees all that the process left.
            let exit = self.child.try_wait()?;
            // A full folder cuts short the log and the recording that attempts read.
            if let Some(value) = attempt().or_else(|e| temporary::check_room().and(Err(e)))? {
                return Ok(value);
            }
            self.pause(awaited)?;
            if let Some(status) = exit {
                return Err(self.ended(status));
            }
        }
    }

    /// Calls `meanwhile` until the process ends, which it must do without an error.
    pub fn wait(&mut self, mut meanwhile: impl FnMut() -> Result<()>) -> Result<()> {
        loop {
            let exit = self.child.try_wait()?;
            meanwhile()?;
            match exit {
                Some(status) if status.success() => return temporary::check_room(),
                Some(status) => return Err(self.ended(status)),
                None => self.pause("its exit")?,
            }
        }
    }

    /// The process's own account of `error`, if its end is what caused that.
    pub fn explain(&mut self, error: anyhow::Error) -> anyhow::Error {
        match self.exit_within(GRACE) {
            Some(status) => self.ended(status),
            None => error.context(format!("{} does not answer", self.name)),
        }
    }

    /// One step of a wait: sleeps a moment, or fails if it is time to give up.
    pub fn pause(&self, awaited: &str) -> Result<()> {
        interrupt::check()?;
        if self.room_checked.get().elapsed() > ROOM_INTERVAL {
            temporary::check_room()?;
            self.room_checked.set(Instant::now());
        }
        if self.started.elapsed() > self.timeout {
            bail!("{} timed out after {:?}, waiting for {awaited}", self.name, self.timeout);
        }
        std::thread::sleep(POLL_INTERVAL);
        Ok(())
    }

    fn exit_within(&mut self, limit: Duration) -> Option<ExitStatus> {
        let asked = Instant::now();
        while asked.elapsed() < limit {
            if let Some(status) = self.child.try_wait().ok()? {
                return Some(status);
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        None
    }

    fn ended(&self, status: ExitStatus) -> anyhow::Error {
        // Ctrl-C reaches the child too, and in a full folder it could not have said what failed.
        if let Err(cause) = interrupt::check().and_then(|()| temporary::check_room()) {
            return cause;
        }
        let stderr = self.stderr.as_ref().and_then(|path| fs::read(path).ok()).unwrap_or_default();
        let stderr = String::from_utf8_lossy(&stderr);
        anyhow!("{}", format!("{} ended early ({status})\n{stderr}", self.name).trim_end())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.ask_to_end();
        if self.exit_within(GRACE).is_none() {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}
