//! Opening and closing, the two calls that keep the sound going, and asking how it is.

use core::ffi::{CStr, c_char, c_int, c_void};
use core::mem::MaybeUninit;

use sb16::engine::Time;

use super::pointers;
use crate::config::{SB16_LIMITER, SB16_NO_CARD, sb16_config};
use crate::error::{self, Error, SB16_ERROR_BUSY, SB16_ERROR_STATE, SB16_OK};
use crate::session::{self, MIXER, Session, ask, enter, tell};
use crate::{card, stream, units};

/// For `sb16_query`: the output's rate.
pub const SB16_RATE_HZ: c_int = 1;
/// For `sb16_query`: the output's bits.
pub const SB16_BITS: c_int = 2;
/// For `sb16_query`: the output's channels.
pub const SB16_CHANNELS: c_int = 3;
/// For `sb16_query`: what is left of the block, for sounds.
pub const SB16_FREE_BYTES: c_int = 4;
/// For `sb16_query`: the voices in use.
pub const SB16_VOICES: c_int = 5;
/// For `sb16_query`: how often the card has played what was not mixed in time.
pub const SB16_UNDERRUNS: c_int = 6;
/// For `sb16_query`: how often work has been left out for lack of time.
pub const SB16_SHED: c_int = 7;

/// The least memory that `sb16_open` takes. Add what the sounds need.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sb16_bytes_needed(config: *const sb16_config) -> c_int {
    enter(|_| {
        // SAFETY: the caller vouches for the pointer.
        let config = unsafe { pointers::structure(config, "config") }?;
        Session::bytes(&config).map(units::saturated)
    })
}

/// Opens the library in a block of memory, which is its own until `sb16_close`.
/// Under DOS it also finds the card, locks the library and the block, and hooks the card's IRQ.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sb16_open(
    memory: *mut c_void,
    bytes: usize,
    config: *const sb16_config,
) -> c_int {
    enter(|open| {
        if open.is_some() {
            return Err(Error::Other(SB16_ERROR_STATE, "the library is open already"));
        }
        // SAFETY: the caller vouches for the pointer.
        let config = unsafe { pointers::structure(config, "config") }?;
        // SAFETY: the block is ours until `sb16_close`, which forgets all that points into it.
        let block = unsafe { pointers::block(memory, bytes, "memory") }?;
        // SAFETY: the caller vouches for the string.
        let blaster =
            (!config.blaster.is_null()).then(|| unsafe { CStr::from_ptr(config.blaster) });
        let has = units::flags(config.flags, SB16_LIMITER | SB16_NO_CARD)?;
        let (lead_ms, half_frames) =
            (units::optional(config.lead_ms, "lead_ms")?, config.half_frames()?);

        let (mut session, mixer) = Session::build_in(block, &config)?;
        let engine = &mut session.engine;
        if has(SB16_LIMITER) {
            engine.set_limiter(true)?;
        }
        if !has(SB16_NO_CARD) {
            card::open(engine, blaster, half_frames, memory.addr()..memory.addr() + bytes)?;
        }
        engine.set_lead(lead_ms.map(Time::millis));
        session::set_mixer(Some(mixer)).inspect_err(|_| card::close())?;
        *open = Some(session);
        Ok(SB16_OK)
    })
}

/// Undoes `sb16_open`, if it is open. A card first plays out what has been mixed.
/// It suits `atexit`. Within another call, as from a stream's reader, it only stops the card.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_close() {
    // Even if a signal has cut another call short, DOS must get its interrupt back.
    card::close();
    enter(|open| {
        session::set_mixer(None)?;
        stream::forget(|_| true);
        *open = None;
        Ok(SB16_OK)
    });
}

/// Plans moves, reads streams and frees what was unloaded. Call it once a video frame.
/// Under DOS the first call starts the card, and the later ones watch over it.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_update() -> c_int {
    tell(|session| {
        session.engine.update();
        card::update(&mut session.engine)
    })
}

/// Mixes the next bytes of the output, where no card does. On an error it writes zeros.
/// It never waits, and it alone may be called from an audio thread, at any time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sb16_fill(out: *mut c_void, bytes: usize) -> c_int {
    // SAFETY: the caller vouches for the buffer.
    let out = match unsafe { pointers::block(out, bytes, "out") } {
        Ok(out) => out,
        Err(error) => return error.code(),
    };
    out.fill(MaybeUninit::new(0));
    // SAFETY: every byte has just been written.
    let out = unsafe { out.assume_init_mut() };
    if card::is_open() {
        return SB16_ERROR_STATE;
    }
    match MIXER.try_with(|mixer| mixer.as_mut().map(|mixer| mixer.fill(out))) {
        Some(Some(())) => SB16_OK,
        Some(None) => SB16_ERROR_STATE,
        None => SB16_ERROR_BUSY,
    }
}

/// A number, such as `SB16_RATE_HZ` or `SB16_FREE_BYTES`.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_query(what: c_int) -> c_int {
    ask(|Session { engine, .. }| {
        Ok(match what {
            SB16_RATE_HZ => units::saturated(engine.format().rate_hz),
            SB16_BITS => engine.format().bits.count().into(),
            SB16_CHANNELS => units::saturated(engine.format().channels.count()),
            SB16_FREE_BYTES => units::saturated(engine.free_bytes()),
            SB16_VOICES => units::saturated(engine.status().voices),
            SB16_UNDERRUNS => units::saturated(card::underruns()),
            SB16_SHED => {
                units::saturated(engine.status().shed.times.saturating_add(engine.tracing_lag().1))
            }
            _ => return Err(Error::Range("what")),
        })
    })
}

/// The card's name and `BLASTER` settings, to show. With no card it is empty.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_card_name() -> *const c_char {
    card::name().unwrap_or(c"".as_ptr())
}

/// What a code means, in a few words. It is never null.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_error_text(code: c_int) -> *const c_char {
    error::text_of(code).as_ptr()
}

/// The particulars of the last error, but for those of `sb16_fill` and `SB16_ERROR_BUSY`.
/// It is never null. The next error overwrites it.
#[unsafe(no_mangle)]
pub extern "C" fn sb16_last_error() -> *const c_char {
    session::last_error().unwrap_or(error::text_of(SB16_ERROR_BUSY).as_ptr())
}
