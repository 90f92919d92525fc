//! A module, as one more kind of sound file.

use super::encoding::Encoding;
use super::file::Body;
use super::{LoopDirection, SoundError, SoundFile};
use crate::music::{self, Module, ModuleError};

/// `refusal` is why the bytes are no other kind of sound. A module starts with its title, which may
/// look like the start of any.
#[inline(never)]
pub(super) fn parse(bytes: &[u8], refusal: SoundError) -> Result<SoundFile<'_>, SoundError> {
    if refusal != SoundError::UnknownKind && !Module::is_module(bytes) {
        return Err(refusal);
    }
    let module = Module::parse(bytes).map_err(|error| match error {
        ModuleError::UnknownKind => refusal,
        _ => SoundError::Module(error),
    })?;
    Ok(SoundFile {
        body: Body::Module(bytes),
        encoding: Encoding::Module(module.kind_name()),
        rate_hz: music::RATE_HZ,
        channels: 2,
        speakers: 0,
        frames: module.frames(),
        loop_frames: module.loop_start()..module.frames(),
        loop_direction: LoopDirection::Forward,
        is_cut_off: module.is_cut_off(),
    })
}

impl<'a> SoundFile<'a> {
    /// Whether it is a MOD or S3M file. Those are played, with [`Sound::from_module`](super::Sound::from_module).
    pub fn is_module(&self) -> bool {
        matches!(self.body, Body::Module(_))
    }

    /// The module, if it is one.
    pub fn module(&self) -> Option<Module<'a>> {
        let Body::Module(bytes) = self.body else { return None };
        Module::parse(bytes).ok()
    }
}
