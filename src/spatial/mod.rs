//! Spatial audio: four plugin interfaces, the plugins that ship, and the world that they work in.
//!
//! ```text
//! main loop   World + Emitter -> SourceDataOverride -> Params, once a block
//! interrupt   source -> distance -> Reverb -+-> Occlusion -> Spatializer -> mix
//!                                           +-> sends -> three reverb buses -> mix
//! ```
//!
//! A [`Factory`] makes an instance of a plugin for each voice, in memory that the caller provides.
//! [`Plugins`] chooses the factories for a voice, a [`Director`](crate::mixer::Director) plays it,
//! and a [`Registry`] lets files choose by name. `examples/plugins.rs` implements all four.

mod params;
mod plugin;
mod registry;
mod stages;
mod tracer;
mod world;

pub use params::{MAX_REFLECTIONS, Params, Path, SPEED_OF_SOUND};
pub use plugin::{
    Context, Ear, Ears, Factory, Lines, Machine, Memory, Occlusion, OcclusionFactory, OutOfMemory,
    Outlook, OverrideFactory, PluginMemory, Reverb, ReverbFactory, Signal, Situation,
    SourceDataOverride, Spatializer, SpatializerFactory, Tap,
};
pub(crate) use plugin::{EarScratch, Home};
pub use registry::{PluginError, PluginKind, Plugins, Registry};
pub use stages::{LOW_PASS, PAN, PSD, ROOM, TAPS};
pub use tracer::RoomTracer;
pub use world::{
    Angle, Emitter, Listener, MAX_WALLS, Point, Room, TooManyWalls, Track, Wall, World,
};
