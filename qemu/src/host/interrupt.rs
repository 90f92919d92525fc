//! Turns Ctrl-C into an ordinary error, so that emulators and temporary files are cleaned up.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::os;

const POLL_INTERVAL: Duration = Duration::from_millis(20);

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on, the signals that end a program make [`check`] fail instead.
pub fn catch() -> Result<()> {
    os::catch_signals(INTERRUPTED.clone())
}

/// Fails once the program has been asked to end. Every long loop calls it.
pub fn check() -> Result<()> {
    ensure!(!INTERRUPTED.load(Ordering::Relaxed), "interrupted");
    Ok(())
}

/// Waits for a call that could block for good, as one on a pipe can, unless [`check`] fails first.
/// The standard library resumes a call that a signal breaks, so it is left behind on a thread.
pub fn during<T: Send + 'static>(call: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || drop(sender.send(call())))?;
    loop {
        match receiver.recv_timeout(POLL_INTERVAL) {
            Err(RecvTimeoutError::Timeout) => check()?,
            answer => return Ok(answer?),
        }
    }
}
