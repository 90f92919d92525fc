//! 3D by level alone.

use super::head;
use crate::Channels;
use crate::signal::Slide;
use crate::spatial::{Context, Ear, Ears, Lines, Signal, Spatializer, SpatializerFactory};

/// `pan`: no delay, Doppler or reflections, at two multiplies a frame.
///
/// The far ear falls to an eighth (-18 dB).
pub static PAN: SpatializerFactory =
    SpatializerFactory::new("pan", "Level panner", |memory, _| Ok(memory.place(Panner)?))
        .with_channels(Channels::Mono, Channels::Stereo);

/// Deeper than a head's shadow, since level has to do the work of time as well.
const DEPTH_Q16: u32 = 7 * 65_536 / 8;

struct Panner;

impl Spatializer for Panner {
    fn process(
        &mut self,
        context: &Context,
        signal: &mut Signal,
        _: Option<&Lines>,
        ears: &mut Ears,
    ) {
        let from = head::shadow(signal.level().from, context.before.direct.lateral_q15, DEPTH_Q16);
        let to = head::shadow(signal.level().to, context.after.direct.lateral_q15, DEPTH_Q16);
        for (ear, (from, to)) in Ear::BOTH.into_iter().zip(from.into_iter().zip(to)) {
            ears.add(ear, &signal.peek()[0], Slide { from, to });
        }
    }
}
