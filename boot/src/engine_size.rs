//! The two engines that scenes play on. Each scene gets a new one, in the same memory.

use sb16::Format;
use sb16::engine::{Engine, EngineError, Mixer, Settings};
use sb16::scene::{PSDMAX, SETTINGS, Scene};

/// The sounds that either engine mixes at once.
pub(crate) const VOICES: usize = 32;

/// The sounds that can have a position, a send or a delay at once on the compact engine.
pub const COMPACT_LINES: usize = 20;

/// Leaves the memory of twelve delay lines for decoded sounds.
pub const COMPACT: Settings<PSDMAX, VOICES, COMPACT_LINES> = SETTINGS.spatial_voices();

/// Which engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineSize {
    /// [`SETTINGS`], which plays any scene as the host does.
    Full,
    /// [`COMPACT`].
    Compact,
}

impl EngineSize {
    /// The smaller, if the scene starts too few sounds to tell the two apart.
    pub fn for_scene(scene: &Scene) -> Self {
        if scene.sounds().nth(COMPACT_LINES).is_some() { Self::Full } else { Self::Compact }
    }

    /// Replaces the engine and its mixer with new ones of this size, at frame 0.
    pub fn rebuild(
        self,
        engine: &mut Engine,
        mixer: &mut Mixer,
        format: Format,
    ) -> Result<(), EngineError> {
        match self {
            Self::Full => SETTINGS.rebuild(engine, mixer)?,
            Self::Compact => COMPACT.rebuild(engine, mixer)?,
        }
        engine.set_format(format)
    }
}
