//! Dealings with the machine that `sb16` runs on: its files, its signals and its terminal.

pub mod file;
pub mod input;
pub mod interrupt;
pub mod os;
pub mod output;
pub mod progress;
pub mod temporary;
pub mod terminal;
