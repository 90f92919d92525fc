//! The one library, opened for one test at a time.

use std::ffi::{CStr, c_int};
use std::sync::{Mutex, MutexGuard, PoisonError};

use sb16_capi::*;

/// Closes the library when it is dropped.
pub struct Library {
    memory: Vec<u8>,
    _turn: MutexGuard<'static, ()>,
}

impl Library {
    pub fn closed() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        Self { memory: vec![0xA5; 3 << 20], _turn }
    }

    pub fn open() -> Self {
        let mut library = Self::closed();
        assert_eq!(library.open_with(SB16_CONFIG_DEFAULTS), SB16_OK);
        library
    }

    pub fn open_with(&mut self, config: sb16_config) -> c_int {
        self.open_in(0..self.memory.len(), config)
    }

    pub fn open_in(&mut self, part: std::ops::Range<usize>, config: sb16_config) -> c_int {
        assert!(part.end <= self.memory.len());
        // SAFETY: the memory outlives the opening, and no reference to it is made.
        unsafe { sb16_open(self.memory.as_mut_ptr().add(part.start).cast(), part.len(), &config) }
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        sb16_close();
    }
}

/// Mono, at the default rate.
pub fn load(samples: &[i16]) -> sb16_sound {
    // SAFETY: the pointer and the length are a slice's.
    unsafe { sb16_load_pcm(samples.as_ptr().cast(), size_of_val(samples), 22_050, 16, 1) }
}

pub fn play(sound: sb16_sound, change: impl FnOnce(&mut sb16_options)) -> sb16_voice {
    let mut options = SB16_OPTIONS_DEFAULTS;
    change(&mut options);
    // SAFETY: the pointer is a reference.
    unsafe { sb16_play_with(sound, &options) }
}

pub fn fill(out: &mut [[i16; 2]]) -> c_int {
    // SAFETY: the pointer and the length are a slice's.
    unsafe { sb16_fill(out.as_mut_ptr().cast(), size_of_val(out)) }
}

/// Updates, and mixes so many frames.
pub fn mix(frames: usize) -> Vec<[i16; 2]> {
    let mut out = vec![[0; 2]; frames];
    assert_eq!((sb16_update(), fill(&mut out)), (SB16_OK, SB16_OK));
    out
}

pub fn last_error() -> String {
    // SAFETY: it is never null, and no other test is making calls.
    unsafe { CStr::from_ptr(sb16_last_error()) }.to_str().unwrap().to_owned()
}
