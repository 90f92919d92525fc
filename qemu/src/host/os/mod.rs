//! All that differs between operating systems. `unix.rs` says what each item is for.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

// The program.
pub use system::{arguments, catch_signals, require_unix, with_full_stack};
// Files.
pub use system::{
    TEMPORARY_VARIABLE, check_writable, draft, is_device, is_hidden, is_stdout, stdout,
};
// Emulators.
pub use system::{
    QEMU_AUDIO, QEMU_DISPLAY, ask_to_end, command_line, end_with_parent, has_display,
    install_command, search_path,
};
