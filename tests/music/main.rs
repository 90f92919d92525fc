//! The module player: its effects against openmpt123's, its time, and the files that it takes.

mod effects;
mod files;
mod play;
mod reference;
mod song;
mod time;
