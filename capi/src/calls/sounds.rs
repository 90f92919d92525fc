//! Loading and unloading.

use core::ffi::{c_int, c_void};

use sb16::Bits;
use sb16::engine::{Engine, SoundId};
use sb16::sound::Sound;

use super::pointers;
use crate::error::Error;
use crate::handles::sb16_sound;
use crate::session::{Session, ask, tell};
use crate::stream::{self, Samples, sb16_reader};
use crate::units;

fn load(load: impl FnOnce(&mut Engine, sb16_sound) -> Result<SoundId, Error>) -> sb16_sound {
    ask(|Session { engine, sounds, .. }| {
        let handle = sounds.next(|_| false)?;
        Ok(sounds.put(handle, load(engine, handle)?))
    })
}

/// Loads the bytes of a WAV, VOC, MOD or S3M file. They are not needed afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sb16_load_file(file: *const c_void, bytes: usize) -> sb16_sound {
    // SAFETY: the caller vouches for the bytes.
    load(|engine, _| Ok(engine.load_file(unsafe { pointers::bytes(file, bytes, "file") }?)?))
}

/// The same, but ADPCM and the like are kept as they are, and decoded as they play.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sb16_load_encoded(file: *const c_void, bytes: usize) -> sb16_sound {
    // SAFETY: the caller vouches for the bytes.
    load(|engine, _| Ok(engine.load_encoded(unsafe { pointers::bytes(file, bytes, "file") }?)?))
}

/// Loads a copy of interleaved samples: unsigned if they have 8 bits, and signed if 16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sb16_load_pcm(
    samples: *const c_void,
    bytes: usize,
    rate_hz: c_int,
    bits: c_int,
    channels: c_int,
) -> sb16_sound {
    load(|engine, _| {
        // SAFETY: the caller vouches for the samples.
        let bytes = unsafe { pointers::bytes(samples, bytes, "samples") }?;
        let (rate_hz, channels) =
            (units::unsigned(rate_hz, "rate_hz")?, units::channels(channels)?);
        match units::bits(bits)? {
            Bits::Eight => Ok(engine.load(Sound::from_u8(bytes, rate_hz, channels))?),
            // As bytes, since samples in a game's archive need not be aligned.
            Bits::Sixteen => engine.load_with(bytes.len() / 2, |words| {
                bytemuck::cast_slice_mut(words).copy_from_slice(&bytes[..bytes.len() & !1]);
                Ok(Sound::from_i16(words, rate_hz, channels))
            }),
        }
    })
}

/// Loads a sound that is read as it plays, such as music. It plays once, and cannot seek.
/// `read` is called from here and from `sb16_update`, never from an interrupt, until `sb16_unload`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sb16_load_stream(
    read: sb16_reader,
    user: *mut c_void,
    rate_hz: c_int,
    channels: c_int,
) -> sb16_sound {
    load(|engine, handle| {
        let (rate_hz, channels) =
            (units::unsigned(rate_hz, "rate_hz")?, units::channels(channels)?);
        // SAFETY: the caller vouches for the reader, which unloading and closing both forget.
        let samples = unsafe { Samples::new(handle, read, user) }?;
        let loaded = engine.load_stream(rate_hz, channels, samples);
        Ok(loaded.inspect_err(|_| stream::forget(|stream| stream == handle))?)
    })
}

/// Stops a sound's voices. Its memory comes back in an `sb16_update`, once they have faded out.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_unload(sound: sb16_sound) -> c_int {
    tell(|Session { engine, sounds, .. }| {
        engine.unload(sounds.take(sound)?);
        stream::forget(|stream| stream == sound);
        Ok(())
    })
}
