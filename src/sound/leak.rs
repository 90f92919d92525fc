//! Sounds that last for ever, for tools that have a heap and no engine to keep them.

use alloc::vec;

use super::{Sound, SoundError, SoundFile};

impl SoundFile<'static> {
    /// The sound with its loop unrolled, or the module, as [`scene::check`](crate::scene::check) wants it.
    ///
    /// What cannot play from the file goes on the heap, and is never freed. That is at most
    /// [`decoded_samples`](Self::decoded_samples) and [`unrolled_samples`](Self::unrolled_samples):
    /// check them first, if the file is not your own.
    pub fn leak(&self) -> Result<Sound<'static>, SoundError> {
        #[cfg(feature = "music")]
        if let Some(module) = self.module() {
            return Ok(Sound::from_module(alloc::boxed::Box::leak(module.into())));
        }
        let memory = |samples| vec![0; samples].leak();
        let decode = || self.decode(memory(self.decoded_samples()));
        self.unroll(self.in_place().map_or_else(decode, Ok)?, memory(self.unrolled_samples()))
    }
}
