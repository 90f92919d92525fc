//! The kernel's hardware-free parts, run on the host.

mod arena;
mod disk;
mod fat;
mod pace;
mod room;
mod sounds;
mod ui;
mod ui_rig;
