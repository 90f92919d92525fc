//! Loading sound files: decoded at once, or kept as they are.

use super::{Engine, EngineError, SoundId};
use crate::mixer::check_rate;
use crate::mixer::control::play::Material;
use crate::sound::{Sound, SoundError, SoundFile};
use crate::spatial::{Memory, OutOfMemory};

/// Loading files. What is decoded as it plays costs each voice some 40 instructions a sample.
impl Engine {
    /// Reads a WAV or VOC file, and decodes it. With the feature `music` it reads a MOD or S3M file
    /// too. Its bytes are not needed afterwards.
    pub fn load_file(&mut self, bytes: &[u8]) -> Result<SoundId, EngineError> {
        let file = SoundFile::parse(bytes)?;
        #[cfg(feature = "music")]
        if file.is_module() {
            return self.load_encoded(bytes);
        }
        match (file.in_place(), file.decoded_samples(), file.unrolled_samples()) {
            (Some(sound), _, 0) => self.load(sound),
            (_, decoded, unrolled) => self.load_with(decoded.saturating_add(unrolled), |samples| {
                let (samples, more) = samples.split_at_mut(decoded);
                Ok(file.unroll(file.decode(samples)?, more)?)
            }),
        }
    }

    /// Keeps a copy of a file, which is decoded as it plays: for music in ADPCM. It must be one that
    /// [can play where it lies](SoundFile::plays_where_it_lies), and it loops forward.
    pub fn load_encoded(&mut self, bytes: &[u8]) -> Result<SoundId, EngineError> {
        self.load_encoded_with(bytes.len(), |copy| {
            copy.copy_from_slice(bytes);
            Ok(SoundFile::parse(copy)?)
        })
    }

    /// The same, where `read` fills so many `bytes` with the file, and parses them.
    pub fn load_encoded_with<E: From<EngineError>>(
        &mut self,
        bytes: usize,
        read: impl for<'f> FnOnce(&'f mut [u8]) -> Result<SoundFile<'f>, E>,
    ) -> Result<SoundId, E> {
        let (index, mut memory) = self.room_for_file(bytes)?;
        let file = read(memory.slice(bytes, 0).map_err(no_room)?)?;
        Ok(self.keep_file(index, &mut memory, file)?)
    }

    /// The same with no copy, for a file that is always there.
    pub fn load_in_place(&mut self, file: SoundFile<'static>) -> Result<SoundId, EngineError> {
        let (index, mut memory) = self.room_for_file(0)?;
        self.keep_file(index, &mut memory, file)
    }

    fn room_for_file(&mut self, bytes: usize) -> Result<(usize, Memory<'static>), EngineError> {
        #[cfg(feature = "music")]
        type Largest = crate::music::Module<'static>;
        #[cfg(not(feature = "music"))]
        type Largest = SoundFile<'static>;
        const { assert!(size_of::<Largest>() >= size_of::<SoundFile>()) };
        // Its description follows it, and may need padding.
        let description = size_of::<Largest>() + align_of::<u64>();
        self.state.allocate(bytes.saturating_add(description), align_of::<i16>())
    }

    #[inline(never)]
    fn keep_file(
        &mut self,
        index: usize,
        memory: &mut Memory<'static>,
        file: SoundFile<'static>,
    ) -> Result<SoundId, EngineError> {
        let mut keep = |sound: Sound<'static>| {
            check_rate(sound.rate_hz())?;
            Ok(self.state.storage.keep(index, Some(Material::Whole(sound))))
        };
        #[cfg(feature = "music")]
        if let Some(module) = file.module() {
            return keep(Sound::from_module(memory.place(module).map_err(no_room)?));
        }
        let file = &*memory.place(file).map_err(no_room)?;
        keep(file.in_place().or(file.encoded()).ok_or(SoundError::MustBeDecoded)?)
    }
}

/// The room was measured, so this does not happen.
pub(super) fn no_room(_: OutOfMemory) -> EngineError {
    EngineError::OutOfMemory { needed: 0, free: 0 }
}
