//! The four settings that choose plugins, which scenes and `SB16.CFG` share.

use super::{Cause, Setting};
use crate::spatial::{Plugins, Registry};

/// The settings for [`Self::KEYS`], any of which may be absent.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PluginNames<'t>(pub [Setting<'t>; 4]);

impl<'t> PluginNames<'t> {
    pub const KEYS: &'static [&'static str; 4] =
        &["override", "reverb", "occlusion", "spatializer"];

    pub fn is_empty(&self) -> bool {
        !self.0.iter().any(|setting| setting.is_given())
    }

    /// The plugins named, and those of `otherwise` for the rest.
    pub fn choose(
        &self,
        registry: &'static Registry,
        otherwise: Plugins,
    ) -> Result<Plugins, Cause<'t>> {
        let [source_override, reverb, occlusion, spatializer] = self.0;
        Ok(Plugins {
            source_override: source_override
                .plugin(|name| registry.source_override(name))?
                .unwrap_or(otherwise.source_override),
            reverb: reverb.plugin(|name| registry.reverb(name))?.unwrap_or(otherwise.reverb),
            occlusion: occlusion
                .plugin(|name| registry.occlusion(name))?
                .unwrap_or(otherwise.occlusion),
            spatializer: spatializer
                .plugin(|name| registry.spatializer(name))?
                .unwrap_or(otherwise.spatializer),
        })
    }
}
