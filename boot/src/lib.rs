//! The parts of the sb16 kernel that need no hardware, where host tests can reach them.

#![no_std]

pub mod arena;
pub mod fat;
pub mod hardware;
pub mod level;
pub mod pace;
pub mod sounds;
pub mod stage;
pub mod ui;
