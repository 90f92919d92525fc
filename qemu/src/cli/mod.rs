//! Each command's arguments, and what it prints.

pub mod capture;
pub mod disk;
pub mod image;
pub mod log;
pub mod render;
pub mod run;
