//! The kernel's hardware-free parts, run on the host.

mod arena;
mod fat;
mod ui;
