//! What exists between `sb16_open` and `sb16_close`, and the way in for every call.

use core::ffi::{c_char, c_int};

use sb16::acoustics::MAX_DOORS;
use sb16::engine::{DoorId, Engine, EngineError, Group, Mixer, SoundId, Target, VoiceId};
use sb16::spatial::{Memory, OutOfMemory, Parameters, PluginMemory};

use crate::config::{GROUPS, Size, sb16_config};
use crate::error::{Error, SB16_ERROR_BUSY, SB16_OK};
use crate::handles::{Kind, SB16_MASTER, Slot, Table};
use crate::lock::Lock;
use crate::text::Text;

static SESSION: Lock<Option<Session>> = Lock::new(None);
static LAST_ERROR: Lock<Text> = Lock::new(Text::EMPTY);

/// Apart from the session, so that the game and the interrupt or audio thread never meet.
pub(crate) static MIXER: Lock<Option<Mixer>> = Lock::new(None);

pub(crate) struct Session {
    pub engine: Engine,
    pub sounds: Table<SoundId>,
    pub voices: Table<VoiceId>,
    pub groups: Table<Group>,
    pub doors: Table<DoorId>,
}

impl Session {
    /// For the tables, however the block is aligned.
    fn table_bytes(size: &dyn Size, sounds: u16) -> usize {
        fn bytes<T>(len: usize) -> usize {
            len * size_of::<Slot<T>>() + align_of::<Slot<T>>()
        }
        bytes::<SoundId>(sounds.into())
            + bytes::<VoiceId>(size.most_playing())
            + bytes::<Group>(GROUPS.into())
            + bytes::<DoorId>(MAX_DOORS)
    }

    pub fn bytes(config: &sb16_config) -> Result<usize, Error> {
        let sounds = config.sounds()?;
        config.with_size(|size| size.bytes() + Self::table_bytes(size, sounds))
    }

    pub fn build_in(block: PluginMemory, config: &sb16_config) -> Result<(Self, Mixer), Error> {
        let (sounds, needed, free) = (config.sounds()?, Self::bytes(config)?, block.len());
        let too_small = EngineError::OutOfMemory { needed, free };
        if free < needed {
            return Err(too_small.into());
        }
        config.with_size(|size| {
            let (tables, rest) = block.split_at_mut(Self::table_bytes(size, sounds));
            let (engine, mixer) = size.build_in(rest)?;
            let session = Self::with_tables(engine, tables, sounds, size.most_playing());
            Ok((session.map_err(|_| too_small)?, mixer))
        })?
    }

    fn with_tables(
        engine: Engine,
        memory: PluginMemory,
        sounds: u16,
        voices: usize,
    ) -> Result<Self, OutOfMemory> {
        let mut memory = Memory::new(memory, Parameters::NONE);
        Ok(Self {
            engine,
            sounds: Table::new(Kind::Sound, memory.slice(sounds.into(), None)?),
            voices: Table::new(Kind::Voice, memory.slice(voices, None)?),
            groups: Table::new(Kind::Group, memory.slice(GROUPS.into(), None)?),
            doors: Table::new(Kind::Door, memory.slice(MAX_DOORS, None)?),
        })
    }

    /// Only one that has not ended.
    pub fn voice(&self, handle: c_int) -> Result<VoiceId, Error> {
        match self.voices.get(handle) {
            Ok(voice) if self.engine.is_playing(voice) => Ok(voice),
            Err(wrong) if !Kind::Voice.has(handle) => Err(wrong),
            _ => Err(Error::ENDED),
        }
    }

    pub fn group(&self, handle: c_int) -> Result<Group, Error> {
        if handle == SB16_MASTER { Ok(Group::MASTER) } else { self.groups.get(handle) }
    }

    pub fn target(&self, handle: c_int) -> Result<Target, Error> {
        if Kind::Voice.has(handle) {
            return self.voice(handle).map(Target::from);
        }
        self.group(handle).map(Target::from).map_err(|_| Error::Handle("a voice or a group"))
    }
}

/// Once this has returned, no fill uses the old mixer.
pub(crate) fn set_mixer(mut mixer: Option<Mixer>) -> Result<(), Error> {
    while MIXER.try_with(|shared| *shared = mixer.take()).is_none() {
        crate::card::wait_for_fill()?;
    }
    Ok(())
}

/// Runs a call that may find the library closed, and keeps the message of its error.
pub(crate) fn enter(call: impl FnOnce(&mut Option<Session>) -> Result<c_int, Error>) -> c_int {
    SESSION.try_with(|session| call(session).unwrap_or_else(report)).unwrap_or(SB16_ERROR_BUSY)
}

/// Runs a call that returns a handle or a number.
pub(crate) fn ask(call: impl FnOnce(&mut Session) -> Result<c_int, Error>) -> c_int {
    enter(|session| call(session.as_mut().ok_or(Error::CLOSED)?))
}

/// Runs a call that returns nothing but success.
pub(crate) fn tell(call: impl FnOnce(&mut Session) -> Result<(), Error>) -> c_int {
    ask(|session| call(session).map(|()| SB16_OK))
}

#[inline(never)]
fn report(error: Error) -> c_int {
    LAST_ERROR.try_with(|text| text.set(&error));
    error.code()
}

pub(crate) fn last_error() -> Option<*const c_char> {
    LAST_ERROR.try_with(|text| text.as_ptr())
}
