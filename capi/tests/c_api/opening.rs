//! Sizes, formats, memory and threads.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::thread;

use sb16::engine::{Gain, Material};
use sb16_capi::*;

use crate::support::{Library, fill, load, mix, play};

#[test]
fn the_bytes_needed_are_enough_at_any_alignment_and_one_fewer_is_not() {
    let mut library = Library::closed();
    for size in [SB16_SMALL, SB16_MEDIUM, SB16_LARGE] {
        let config = sb16_config { size, ..SB16_CONFIG_DEFAULTS };
        // SAFETY: the pointer is a reference.
        let needed = unsafe { sb16_bytes_needed(&config) } as usize;
        assert_eq!(library.open_in(0..needed - 1, config), SB16_ERROR_MEMORY);
        for start in 0..32 {
            assert_eq!(library.open_in(start..start + needed + 2000, config), SB16_OK);
            assert!(load(&[0; 1000]) > 0 && load(&[0; 1000]) == SB16_ERROR_MEMORY);
            sb16_close();
            assert_eq!(library.open_in(start..start + needed, config), SB16_OK);
            sb16_close();
        }
    }
}

#[test]
fn each_size_has_the_voices_and_the_delay_that_the_header_says() {
    let mut library = Library::closed();
    for (size, voices, delay) in
        [(SB16_SMALL, 16, 4095), (SB16_MEDIUM, 32, 8191), (SB16_LARGE, 64, 16_383)]
    {
        library.open_with(sb16_config { size, ..SB16_CONFIG_DEFAULTS });
        let sound = load(&[1; 10_000]);
        let delayed = |frames| play(sound, |how| (how.flags, how.psd_frames) = (SB16_PSD, frames));
        assert_eq!(delayed(delay + 1), SB16_ERROR_ARGUMENT);
        assert!((0..voices).all(|_| delayed(delay) > 0));
        assert_eq!(mix(1024)[1023], [voices as i16 / 2, 0]);
        assert!((0..voices).all(|_| sb16_play(sound) > 0));
        mix(1024);
        assert_eq!(sb16_query(SB16_VOICES), voices);
        sb16_close();
    }
}

#[test]
fn a_voice_of_high_priority_is_not_stolen() {
    let _library = Library::open();
    let sound = load(&[1; 10_000]);
    let [low, high] = [127, 129].map(|priority| play(sound, |how| how.priority = priority));
    assert!((0..40).all(|_| sb16_play(sound) > 0));
    mix(1024);
    assert_eq!([low, high].map(|voice| sb16_is_playing(voice)), [0, 1]);
}

#[test]
fn the_output_has_the_format_that_was_asked_for() {
    let mut library = Library::closed();
    library.open_with(sb16_config {
        rate_hz: 11_025,
        bits: 8,
        channels: 1,
        ..SB16_CONFIG_DEFAULTS
    });
    assert_eq!([SB16_RATE_HZ, SB16_BITS, SB16_CHANNELS].map(|it| sb16_query(it)), [11_025, 8, 1]);
    assert_eq!([SB16_UNDERRUNS, SB16_SHED].map(|it| sb16_query(it)), [0, 0]);
    sb16_play(load(&[0x1000; 4]));
    assert_eq!(mix(1)[0].map(i16::to_le_bytes), [[0x90; 2], [0x80; 2]]);
}

#[test]
fn the_lead_is_how_late_a_move_is_heard() {
    let mut library = Library::closed();
    library.open_with(sb16_config { lead_ms: 200, ..SB16_CONFIG_DEFAULTS });
    let voice = play(load(&[8000; 100]), |how| how.flags = SB16_LOOP | SB16_3D);
    mix(256);
    sb16_move_source(voice, 100 * SB16_ONE, 0, 0, 0);
    let heard: Vec<_> = (0..40).flat_map(|_| mix(256)).collect();
    let late_frames = heard.iter().position(|frame| frame[0] < 4000).unwrap();
    assert!(late_frames.abs_diff(22_050 / 5) < 512, "{late_frames}");
}

#[test]
fn unloading_gives_the_memory_back_and_samples_need_no_alignment() {
    let _library = Library::open();
    let (free, words) = (sb16_query(SB16_FREE_BYTES), [0x0100_u16, 0x0302, 0x0504]);
    // SAFETY: these are the last five of its six bytes.
    let sound = unsafe { sb16_load_pcm(words.as_ptr().byte_add(1).cast(), 5, 22_050, 16, 2) };
    sb16_play(sound);
    assert_eq!(mix(256)[..2], [[0x0201, 0x0403], [0; 2]]);
    assert_eq!(sb16_query(SB16_FREE_BYTES), free - 4);
    sb16_unload(sound);
    mix(256);
    assert_eq!(sb16_query(SB16_FREE_BYTES), free);
}

#[test]
fn the_materials_are_the_engines() {
    let ours = [
        SB16_CONCRETE,
        SB16_BRICK,
        SB16_TILE,
        SB16_PLASTER,
        SB16_WOOD,
        SB16_GLASS,
        SB16_CARPET,
        SB16_CURTAIN,
    ];
    let share = |percent| Gain::from_percent(percent as u16);
    let ours = ours.map(|it| Material::new(share(it / 256), share(it % 256)));
    assert!(ours.iter().eq(Material::NAMED.iter().map(|(_, material)| material)));
}

#[test]
fn an_audio_thread_may_fill_while_the_game_opens_plays_and_closes() {
    let mut library = Library::closed();
    let (is_done, loud_fills) = (AtomicBool::new(false), AtomicU32::new(0));
    thread::scope(|scope| {
        let audio = scope.spawn(|| {
            while !is_done.load(Relaxed) {
                let mut out = [[1; 2]; 256];
                fill(&mut out);
                assert!(out == [[0; 2]; 256] || out == [[1000; 2]; 256]);
                loud_fills.fetch_add(u32::from(out[0][0] != 0), Relaxed);
                thread::yield_now();
            }
        });
        let codes = [(); 50].map(|()| {
            let (before, opened) =
                (loud_fills.load(Relaxed), library.open_with(SB16_CONFIG_DEFAULTS));
            let voice = play(load(&[1000; 100]), |how| how.flags = SB16_LOOP);
            while voice > 0 && loud_fills.load(Relaxed) < before + 2 && !audio.is_finished() {
                sb16_update();
                thread::yield_now();
            }
            sb16_close();
            (opened, voice.signum())
        });
        is_done.store(true, Relaxed);
        assert_eq!(codes, [(SB16_OK, 1); 50]);
    });
}
