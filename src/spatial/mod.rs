//! Spatial audio.

mod params;
mod tracer;
mod world;

pub use params::{MAX_REFLECTIONS, Params, Path, SPEED_OF_SOUND};
pub use tracer::RoomTracer;
pub use world::{
    Angle, Emitter, Listener, MAX_WALLS, Point, Room, TooManyWalls, Track, Wall, World,
};
