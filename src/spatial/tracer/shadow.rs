//! What walls take from each path, worked out on the floor plan.

use crate::signal::Gain;
use crate::spatial::world::{EDGE_Q16, End, Panel, Spot, TOUCH_Q16};
use crate::spatial::{Room, World};

/// A path from a source to the listener, seen from above.
#[derive(Clone, Copy)]
pub(super) struct Route {
    source: Spot,
    bounce: Option<Spot>,
}

impl Route {
    pub fn straight(source: Spot) -> Self {
        Self { source, bounce: None }
    }

    pub fn bent(source: Spot, bounce: Spot) -> Self {
        Self { source, bounce: Some(bounce) }
    }
}

/// Multiplies each of `through` by what every wall lets through of its route.
pub(super) fn cast(world: &World, routes: &[Route], through: &mut [Gain]) {
    for panel in world.panels().iter().filter(|panel| !panel.is_point()) {
        let screen = Screen::new(panel, world.room.as_ref());
        let ear = screen.place(Spot::below(world.listener.position()));
        for (route, through) in routes.iter().zip(&mut *through) {
            let source = screen.place(route.source);
            // A wall counts once, on the leg that it shades more.
            let depth_q16 = match route.bounce.map(|bounce| screen.place(bounce)) {
                None => screen.depth_q16(source, ear),
                Some(bounce) => match screen.depth_q16(source, bounce) {
                    EDGE_Q16 => EDGE_Q16,
                    first => first.max(screen.depth_q16(bounce, ear)),
                },
            };
            if depth_q16 == EDGE_Q16 {
                *through = dim(*through, panel.transmission);
            } else if depth_q16 > -EDGE_Q16 {
                *through = dim(*through, panel.wall.transmission(share_q15(depth_q16)));
            }
        }
    }
}

/// `gain` times `through`, which is usually 1.
#[inline]
pub(super) fn dim(gain: Gain, through: Gain) -> Gain {
    if through == Gain::UNITY { gain } else { gain * through }
}

/// The share of a wall's decibels that applies: an S-curve across the edge, 3t^2 - 2t^3.
fn share_q15(depth_q16: i32) -> u32 {
    const { assert!(2 * EDGE_Q16 == 1 << 15) };
    let across_q15 = (depth_q16 + EDGE_Q16).unsigned_abs();
    (((across_q15 * across_q15) >> 15) * ((3 << 15) - 2 * across_q15)) >> 15
}

/// A corner of a route, and which side of a wall's line it is on.
///
/// Being on a line always counts as being to its right, so a path through a joint or a bounce at
/// the foot of a wall crosses exactly once.
#[derive(Clone, Copy)]
struct Corner {
    at: Spot,
    left: bool,
}

/// A wall in its room.
struct Screen {
    ends: [End; 2],
    span: Spot,
}

impl Screen {
    #[inline]
    fn new(panel: &Panel, room: Option<&Room>) -> Self {
        let mut ends = panel.ends;
        for end in &mut ends {
            if end.free && room.is_some_and(|room| is_at_side(room, end.at)) {
                *end = end.sealed();
            }
        }
        Self { ends, span: ends[1].at.minus(ends[0].at) }
    }

    #[inline]
    fn place(&self, at: Spot) -> Corner {
        Corner { at, left: self.span.cross(at.minus(self.ends[0].at)) > 0 }
    }

    /// How far a leg is inside the wall's shadow: its distance from the nearest free edge,
    /// negative if it misses the wall, and at most [`EDGE_Q16`] either way.
    #[inline]
    fn depth_q16(&self, from: Corner, to: Corner) -> i32 {
        let leg = to.at.minus(from.at);
        let is_left = |end: &End| leg.cross(end.at.minus(from.at)) > 0;
        let crosses = from.left != to.left && is_left(&self.ends[0]) != is_left(&self.ends[1]);
        let mut clearance = EDGE_Q16.unsigned_abs();
        for end in &self.ends {
            if end.free && may_be_near(end.at, from.at, to.at) {
                clearance = clearance.min(end.at.distance_to(from.at, to.at));
            }
        }
        if crosses { clearance as i32 } else { -(clearance as i32) }
    }
}

/// Rules out most legs before a root and a division are spent on their distance from `edge`.
#[inline]
fn may_be_near(edge: Spot, from: Spot, to: Spot) -> bool {
    let (start, end) = (from.minus(edge), to.minus(edge));
    let spans = |start: i32, end: i32| start.min(end) < EDGE_Q16 && start.max(end) > -EDGE_Q16;
    spans(start.x, end.x) && spans(start.y, end.y) && {
        let (wide, deep) = (start.x.abs_diff(end.x), start.y.abs_diff(end.y));
        let over_length = wide.max(deep) + wide.min(deep) / 2;
        start.cross(end).unsigned_abs() <= u64::from(over_length) * EDGE_Q16 as u64
    }
}

/// Whether `spot` touches a side of the room, or sticks out too little to be clear of it.
#[inline]
fn is_at_side(room: &Room, spot: Spot) -> bool {
    let size = room.size();
    let inside = spot.x.min(spot.y).min(size.x - spot.x).min(size.y - spot.y);
    (-EDGE_Q16..=TOUCH_Q16).contains(&inside)
}
