//! A module, as one more kind of sound file.

use super::encoding::Encoding;
use super::file::Body;
use super::{LoopDirection, SoundError, SoundFile};
use crate::music::{self, Module};

#[inline(never)]
pub(super) fn parse(bytes: &[u8]) -> Result<SoundFile<'_>, SoundError> {
    let module = Module::parse(bytes).map_err(SoundError::Module)?;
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
