//! Rooms, doors, walls and air.

use core::ffi::c_int;

use sb16::engine::{Door, Gain, Material, Point, Room, Wall};

use crate::error::Error;
use crate::handles::{SB16_NONE, sb16_door, sb16_group};
use crate::session::{Session, ask, tell};
use crate::units;

/// A material: `SB16_MATERIAL(2, 5)`.
pub const SB16_CONCRETE: c_int = 2 * 256 + 5;
/// A material: `SB16_MATERIAL(3, 7)`.
pub const SB16_BRICK: c_int = 3 * 256 + 7;
/// A material: `SB16_MATERIAL(1, 2)`.
pub const SB16_TILE: c_int = 256 + 2;
/// A material: `SB16_MATERIAL(6, 3)`.
pub const SB16_PLASTER: c_int = 6 * 256 + 3;
/// A material: `SB16_MATERIAL(17, 11)`.
pub const SB16_WOOD: c_int = 17 * 256 + 11;
/// A material: `SB16_MATERIAL(18, 4)`.
pub const SB16_GLASS: c_int = 18 * 256 + 4;
/// A material: `SB16_MATERIAL(14, 65)`.
pub const SB16_CARPET: c_int = 14 * 256 + 65;
/// A material: `SB16_MATERIAL(55, 65)`.
pub const SB16_CURTAIN: c_int = 55 * 256 + 65;

fn lining(material: c_int) -> Result<Material, Error> {
    let percents = units::narrow::<u16>(material, "material")?.to_be_bytes();
    let [middle, treble] = percents.map(|percent| Gain::from_percent(percent.into()));
    Ok(Material::new(middle, treble))
}

/// Adds a box-shaped room, of up to 16, from its lowest corner and its size in metres.
/// Rooms that touch are sealed from each other, except at doors.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_add_room(
    x_q16: c_int,
    y_q16: c_int,
    z_q16: c_int,
    width_q16: c_int,
    depth_q16: c_int,
    height_q16: c_int,
    material: c_int,
) -> c_int {
    tell(|Session { engine, .. }| {
        let room =
            Room::lined(Point::from_q16(width_q16, depth_q16, height_q16), lining(material)?);
        let room = room.ok_or(Error::Range("the room's size or material"))?;
        let origin = Point::from_q16(x_q16, y_q16, z_q16);
        engine.world_mut().add_room(room.at(origin)).map_err(Error::World)
    })
}

/// Adds an open door, of up to 32, along a room's side. Add the rooms on both its sides first.
/// With a height of 0 it reaches the ceiling. When it is shut it takes `loss_db_q16`.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_add_door(
    x1_q16: c_int,
    y1_q16: c_int,
    x2_q16: c_int,
    y2_q16: c_int,
    height_q16: c_int,
    loss_db_q16: c_int,
) -> sb16_door {
    ask(|Session { engine, doors, .. }| {
        let door =
            Door::new(Point::from_q16(x1_q16, y1_q16, 0), Point::from_q16(x2_q16, y2_q16, 0))
                .height_q16(units::optional(height_q16, "height_q16")?.unwrap_or(u32::MAX))
                .loss_db_q16(units::unsigned(loss_db_q16, "loss_db_q16")?);
        let handle = doors.next(|_| false)?;
        Ok(doors.put(handle, engine.world_mut().add_door(door).map_err(Error::World)?))
    })
}

/// Swings a door evenly, until a share of it from 0 to 1 is open.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_open_door(door: sb16_door, open_q16: c_int, over_ms: c_int) -> c_int {
    tell(|Session { engine, doors, .. }| {
        let (door, open_q16) = (doors.get(door)?, units::unsigned(open_q16, "open_q16")?);
        Ok(engine.open_door(door, Gain::from_q16(open_q16), units::time(over_ms)?)?)
    })
}

/// Adds an upright wall, of up to 64. Sound bends round it, or loses `loss_db_q16` through it.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_add_wall(
    x1_q16: c_int,
    y1_q16: c_int,
    x2_q16: c_int,
    y2_q16: c_int,
    loss_db_q16: c_int,
) -> c_int {
    let (from, to) = (Point::from_q16(x1_q16, y1_q16, 0), Point::from_q16(x2_q16, y2_q16, 0));
    tell(|Session { engine, .. }| {
        let wall = Wall::new(from, to, units::unsigned(loss_db_q16, "loss_db_q16")?);
        engine.world_mut().add_wall(wall).map_err(Error::Walls)
    })
}

/// How much distance dulls sounds: 1 is air at 20 C and 50% humidity. It starts at 0.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_set_air(absorption_q16: c_int) -> c_int {
    tell(|Session { engine, .. }| {
        engine.world_mut().air = Gain::from_q16(units::unsigned(absorption_q16, "absorption_q16")?);
        Ok(())
    })
}

/// For a new level: empties the world, puts the listener back, resumes every group, and ends every
/// voice outside `spared`, which may be `SB16_NONE`. Sounds, groups and their gains stay.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_reset(spared: sb16_group) -> c_int {
    tell(|session| {
        match spared {
            SB16_NONE => session.engine.reset()?,
            _ => session.engine.reset_except(session.group(spared)?)?,
        }
        session.doors.clear();
        Ok(())
    })
}
