//! When a stream's reader is called, and what it may do.

use std::cell::Cell;
use std::ffi::{c_int, c_void};

use sb16_capi::*;

use crate::support::{Library, mix};

/// Writes 1000s, and returns what its function makes of the count.
struct Reader {
    calls: Cell<u32>,
    answer: fn(c_int) -> c_int,
}

impl Reader {
    fn new(answer: fn(c_int) -> c_int) -> Self {
        Self { calls: Cell::new(0), answer }
    }

    fn load(&self, rate_hz: c_int) -> sb16_sound {
        unsafe extern "C" fn read(user: *mut c_void, samples: *mut i16, count: c_int) -> c_int {
            // SAFETY: each test's reader outlives its library, which gives room for `count`.
            let (reader, samples) = unsafe {
                (&*user.cast::<Reader>(), std::slice::from_raw_parts_mut(samples, count as usize))
            };
            samples.fill(1000);
            reader.calls.set(reader.calls.get() + 1);
            (reader.answer)(count)
        }
        // SAFETY: as in `read`.
        unsafe { sb16_load_stream(Some(read), (&raw const *self).cast_mut().cast(), rate_hz, 1) }
    }
}

#[test]
fn a_reader_is_called_until_its_stream_is_unloaded_and_never_after() {
    let (reader, _library) = (Reader::new(|count| count), Library::open());
    let stream = reader.load(22_050);
    sb16_play(stream);
    assert!((0..40).all(|_| mix(1024) == [[1000; 2]; 1024]));

    // The ring now has room, and the voice has yet to fade out.
    let calls = reader.calls.get();
    assert_eq!(sb16_unload(stream), SB16_OK);
    assert_eq!([mix(1024)[1023], mix(1024)[0]], [[0; 2]; 2]);
    assert_eq!(reader.calls.get(), calls);
}

#[test]
fn a_reader_that_fails_ends_its_stream_and_one_that_boasts_is_not_believed() {
    let (failing, boasting) = (Reader::new(|_| -1), Reader::new(|_| c_int::MAX));
    let _library = Library::open();
    let voices = [&failing, &boasting].map(|reader| sb16_play(reader.load(22_050)));
    assert_eq!(mix(2048), [[1000; 2]; 2048]);
    assert_eq!(voices.map(|voice| sb16_is_playing(voice)), [0, 1]);
    assert_eq!(failing.calls.get(), 1);
}

#[test]
fn a_reader_cannot_call_the_library() {
    let reader = Reader::new(|count| {
        sb16_close();
        if sb16_update() == SB16_ERROR_BUSY { count } else { 0 }
    });
    let _library = Library::open();
    sb16_play(reader.load(22_050));
    assert_eq!(mix(256), [[1000; 2]; 256]);
}

#[test]
fn sixteen_can_be_loaded_whatever_has_failed_or_gone_before() {
    let (reader, mut library) = (Reader::new(|count| count), Library::closed());
    for _ in 0..2 {
        library.open_with(SB16_CONFIG_DEFAULTS);
        assert_eq!(reader.load(1), SB16_ERROR_ARGUMENT);
        assert_eq!(sb16_unload(reader.load(8000)), SB16_OK);
        assert!((0..16).all(|_| reader.load(8000) > 0));
        assert_eq!(reader.load(8000), SB16_ERROR_FULL);
        sb16_close();
    }
}
