//! Phase Shift Delay for a voice that has other plugins.

use crate::Channels;
use crate::signal::{PHASE_ONE, Pan};
use crate::spatial::{Context, Ear, Ears, Lines, Signal, Spatializer, SpatializerFactory, Tap};

/// `psd`: the left ear at once and the right [`psd`](crate::spatial::Params::psd) frames later.
pub static PSD: SpatializerFactory =
    SpatializerFactory::new("psd", "Phase Shift Delay", |memory, _| Ok(memory.place(Psd(0))?))
        .with_channels(Channels::Mono, Channels::Stereo)
        .with_direct_line();

/// The delay in frames.
struct Psd(usize);

impl Spatializer for Psd {
    fn process(
        &mut self,
        context: &Context,
        _: &mut Signal,
        lines: Option<&Lines>,
        ears: &mut Ears,
    ) {
        let Some(Lines { direct, direct_level, .. }) = lines else { return };
        let delays = [context.before.psd, context.after.psd].map(|psd| psd.min(direct.reach()));
        let [left, right] = Pan::slides(context.before.pan, context.after.pan, *direct_level);
        ears.add(Ear::Left, direct.block(0), left);
        ears.add_tap(
            Ear::Right,
            direct,
            Tap::jumping(delays.map(|psd| psd as u32 * PHASE_ONE), right),
        );
        self.0 = delays[0].max(delays[1]);
    }

    fn tail_frames(&self) -> usize {
        self.0
    }
}
