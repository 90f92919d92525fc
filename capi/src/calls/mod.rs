//! The functions that C calls. Each checks its arguments, and passes them to the engine.

#![allow(unsafe_code)]

pub(crate) mod opening;
pub(crate) mod sounds;
pub(crate) mod voices;

pub(crate) mod space;
pub(crate) mod world;

mod pointers;
