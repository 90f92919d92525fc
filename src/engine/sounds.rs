//! Loading and unloading sounds and streams.

use super::files::no_room;
use super::storage::Refill;
use super::{Engine, EngineError, State};
use crate::Channels;
use crate::mixer::control::feed::Ring;
use crate::mixer::control::order::{Change, Order};
use crate::mixer::control::play::Material;
use crate::mixer::{Feeder, check_rate};
use crate::sound::{Samples, Sound};
use crate::spatial::{Memory, PluginMemory};
use crate::sync::AtomicI16;

/// Names a sound or stream that an [`Engine`] has loaded. Once that is unloaded, it names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct SoundId {
    pub(super) index: u16,
    pub(super) serial: u32,
}

/// A stream's ring lasts at least a second over this.
const RINGS_PER_SECOND: u32 = 3;

/// Loading sounds. A `static` [`Sound`] needs none of this: [play](Self::play) it where it lies.
///
/// An engine on the heap keeps them there. One in a `static` keeps them in what is left of its
/// memory, and in any that is [added](Self::add_memory).
impl Engine {
    /// Keeps a copy of `sound`, whose loop plays forward.
    pub fn load(&mut self, sound: Sound) -> Result<SoundId, EngineError> {
        let (rate_hz, channels) = (sound.rate_hz(), sound.channels());
        let words = match sound.samples() {
            Samples::U8(bytes) => bytes.len().div_ceil(2),
            Samples::I16(words) => words.len(),
            #[cfg(feature = "music")]
            _ if sound.module().is_some() => return Err(crate::sound::SoundError::IsModule.into()),
            Samples::Encoded(_) => sound.frames().saturating_mul(channels.count()),
        };
        self.load_with(words, |words| {
            let copy = match sound.samples() {
                Samples::U8(bytes) => {
                    let copy = &mut bytemuck::cast_slice_mut(words)[..bytes.len()];
                    copy.copy_from_slice(bytes);
                    Sound::from_u8(copy, rate_hz, channels)
                }
                Samples::I16(samples) => {
                    words.copy_from_slice(samples);
                    Sound::from_i16(words, rate_hz, channels)
                }
                Samples::Encoded(samples) => {
                    samples.decode_all(words, channels.count());
                    Sound::from_i16(words, rate_hz, channels)
                }
            };
            Ok(copy.with_loop_points(sound.loop_points()))
        })
    }

    /// Gives `make` room for `samples`, all zero, to decode or synthesise a sound in.
    pub fn load_with<E: From<EngineError>>(
        &mut self,
        samples: usize,
        make: impl for<'s> FnOnce(&'s mut [i16]) -> Result<Sound<'s>, E>,
    ) -> Result<SoundId, E> {
        let state = &mut *self.state;
        let (index, mut memory) =
            state.allocate(samples.saturating_mul(size_of::<i16>()), align_of::<i16>())?;
        let sound = make(memory.slice(samples, 0).map_err(no_room)?)?;
        check_rate(sound.rate_hz()).map_err(EngineError::from)?;
        Ok(state.storage.keep(index, Some(Material::Whole(sound))))
    }

    /// Loads a sound that is decoded as it plays, such as music. `samples` are interleaved, and are
    /// drawn a third of a second or more ahead, in [`update`](Self::update).
    ///
    /// It plays once, on one voice at a time. To repeat it, `cycle` the iterator.
    pub fn load_stream(
        &mut self,
        rate_hz: u32,
        channels: Channels,
        samples: impl Iterator<Item = i16> + Send + 'static,
    ) -> Result<SoundId, EngineError> {
        check_rate(rate_hz)?;
        let state = &mut *self.state;
        state.tidy();
        let cells = (rate_hz / RINGS_PER_SECOND).next_power_of_two() as usize * channels.count();
        let ring_bytes = size_of::<Ring>() + align_of::<Ring>() + cells * size_of::<AtomicI16>();
        let mut material = None;
        state.has_unwanted = true;
        let (index, decoder) = state.storage.place(ring_bytes, |memory| {
            let ring = memory.place(Ring::new()).ok()?;
            let feeder =
                ring.open(memory.slice_with(cells, || AtomicI16::new(0)).ok()?, rate_hz, channels);
            material = Some(Material::Fed(feeder.0));
            Some(Decoder { samples, feeder: Some(feeder) })
        })?;
        decoder.refill();
        state
            .storage
            .entry(index)
            .into_iter()
            .zip([decoder])
            .for_each(|(entry, it)| entry.stream = Some(it));
        Ok(state.storage.keep(index, material))
    }

    /// A sound that is loaded, to ask about its length or its module. A stream is none.
    pub fn sound(&self, sound: SoundId) -> Option<Sound<'_>> {
        let Ok(Material::Whole(sound)) = self.state.storage.material(sound) else { return None };
        Some(sound)
    }

    /// Stops every voice that plays `sound`, and cancels those that have yet to. Its memory comes
    /// back in an [`update`](Self::update), once the mixer has let go of it.
    ///
    /// It cannot fail. To fade the sound out first, [stop](Self::stop) it with a fade and unload it
    /// [when it has ended](Self::unload_when_done).
    pub fn unload(&mut self, sound: SoundId) {
        self.state.unload(sound, false);
    }

    /// The same, but voices that have been told to play `sound` play on until they end, or until it is
    /// [unloaded](Self::unload) after all.
    pub fn unload_when_done(&mut self, sound: SoundId) {
        self.state.unload(sound, true);
    }

    /// [Unloads](Self::unload) every sound and stream.
    pub fn unload_all(&mut self) {
        let state = &mut *self.state;
        let sounds = state.storage.entries().filter(|(_, entry)| entry.material.is_some());
        sounds.for_each(|(_, entry)| (entry.is_unwanted, entry.may_finish) = (true, false));
        state.has_unwanted = true;
        state.tidy();
    }

    /// The output frames for which a stream has had nothing to play, as updates were too far apart.
    pub fn starved_frames(&self, stream: SoundId) -> u32 {
        match self.state.storage.material(stream) {
            Ok(Material::Fed(stream)) => stream.starved_frames(),
            _ => 0,
        }
    }

    /// Gives it more memory to load into, up to three times.
    pub fn add_memory(&mut self, memory: PluginMemory) -> Result<(), EngineError> {
        self.state.storage.add_region(memory)
    }

    /// The bytes that sounds, streams, effects and meters take, with those that wait to be freed.
    pub fn used_bytes(&self) -> usize {
        self.state.storage.used_bytes()
    }

    /// The bytes that are left to load into, not counting the heap.
    pub fn free_bytes(&self) -> usize {
        self.state.storage.free_bytes()
    }
}

impl State {
    /// Until the entry is kept, or a playback uses it, the next tidying frees it.
    pub(super) fn allocate(
        &mut self,
        bytes: usize,
        align: usize,
    ) -> Result<(usize, Memory<'static>), EngineError> {
        self.tidy();
        self.storage.allocate(bytes, align).inspect(|_| self.has_unwanted = true)
    }

    fn unload(&mut self, sound: SoundId, may_finish: bool) {
        if let Some(entry) = self.storage.sound(sound) {
            // A second call can hurry the first, but not undo it.
            entry.may_finish = may_finish && (entry.may_finish || !entry.is_unwanted);
            (entry.is_unwanted, self.has_unwanted) = (true, true);
            self.tidy();
        }
    }

    /// Stops what plays an unwanted sound, and frees what the mixer has let go of. A stop that finds
    /// the queue full is sent the next time.
    pub(super) fn tidy(&mut self) {
        if !self.has_unwanted {
            return;
        }
        for playback in self.playbacks.held_mut().filter(|playback| !playback.is_leaving) {
            let entry = playback.entry.and_then(|index| self.storage.entry(index.into()));
            if entry.is_some_and(|entry| entry.is_unwanted && !entry.may_finish) {
                let stop = Order::Voice(playback.id, Change::Stop { fade: 0 });
                playback.is_leaving = self.control.order(None, stop).is_ok();
            }
        }
        self.has_unwanted = self.storage.free_unused(&self.playbacks);
    }

    pub(super) fn refill_streams(&mut self) {
        let streams = self.storage.entries().filter_map(|(_, entry)| entry.stream.as_mut());
        streams.for_each(|stream| stream.refill());
    }
}

struct Decoder<I> {
    samples: I,
    /// Dropping it lets the voice end.
    feeder: Option<Feeder>,
}

impl<I: Iterator<Item = i16> + Send> Refill for Decoder<I> {
    fn refill(&mut self) {
        let mut buffer = [0; 256];
        while let Some(feeder) = &mut self.feeder
            && feeder.room() != 0
        {
            // The room is whole frames, and so is the buffer.
            let wanted = feeder.room().min(buffer.len());
            let drawn = buffer[..wanted]
                .iter_mut()
                .zip(&mut self.samples)
                .map(|(to, from)| *to = from)
                .count();
            let _always_fits = feeder.write(&buffer[..drawn]);
            self.feeder.take_if(|_| drawn < wanted);
        }
    }
}
