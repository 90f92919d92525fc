//! Null pointers, stale handles, and arguments that are out of range.

use std::collections::HashSet;
use std::ffi::{CStr, c_int};
use std::ptr::{null, null_mut};

use sb16_capi::*;

use crate::support::{Library, fill, last_error, load, mix, play};

type Call = fn(c_int) -> c_int;

const ON_VOICES: [Call; 7] = [
    |voice| sb16_tell(voice),
    |voice| sb16_seek(voice, 0),
    |voice| sb16_leave_loop(voice),
    |voice| sb16_set_psd(voice, 0),
    |voice| sb16_move_source(voice, 0, 0, 0, 0),
    |voice| sb16_set_source(voice, 0, 0, 0),
    |voice| sb16_set_cone(voice, 0, 0, 0, 0),
];
const ON_TARGETS: [Call; 7] = [
    |target| sb16_stop(target, 0),
    |target| sb16_pause(target, 0),
    |target| sb16_resume(target, 0),
    |target| sb16_set_gain(target, 0, 0),
    |target| sb16_set_pan(target, 0, 0),
    |target| sb16_set_pitch(target, 0, 0),
    |target| sb16_set_low_pass(target, 0, 0),
];
const ON_SOUNDS: [Call; 3] =
    [|sound| sb16_play(sound), |sound| play(sound, |_| {}), |sound| sb16_unload(sound)];
const ON_GROUPS: [Call; 3] = [
    |group| sb16_add_group(group),
    |group| sb16_reset(group),
    |group| play(load(&[0]), |how| how.group = group),
];
const ON_DOORS: [Call; 1] = [|door| sb16_open_door(door, 0, 0)];

#[track_caller]
fn assert_all(calls: &[Call], handles: &[c_int], code: c_int) {
    for (index, call) in calls.iter().enumerate() {
        for &handle in handles {
            assert_eq!(call(handle), code, "call {index}, with {handle:#x}");
        }
    }
}

fn add_room() -> c_int {
    sb16_add_room(0, 0, 0, 4 * SB16_ONE, 4 * SB16_ONE, 3 * SB16_ONE, SB16_BRICK)
}

fn add_door() -> sb16_door {
    sb16_add_door(0, SB16_ONE, 0, 2 * SB16_ONE, 0, 0)
}

/// A sound, a voice, a group and a door.
fn one_of_each() -> [c_int; 4] {
    let sound = load(&[1000; 100]);
    add_room();
    let voice = play(sound, |how| how.flags = SB16_LOOP);
    let handles = [sound, voice, sb16_add_group(SB16_MASTER), add_door()];
    assert!(handles.iter().all(|&handle| handle > 0));
    handles
}

#[test]
fn a_null_pointer_is_an_error_that_names_it() {
    let mut library = Library::closed();
    let refused = |code, name: &str| {
        assert_eq!((code, last_error()), (SB16_ERROR_NULL, format!("{name} is null")));
    };
    // SAFETY: each pointer is null or a reference.
    unsafe {
        refused(sb16_open(null_mut(), 1 << 20, &SB16_CONFIG_DEFAULTS), "memory");
        refused(sb16_open([0_u8; 1].as_mut_ptr().cast(), 1, null()), "config");
        refused(sb16_bytes_needed(null()), "config");
        library.open_with(SB16_CONFIG_DEFAULTS);
        refused(sb16_load_file(null(), 44), "file");
        refused(sb16_load_pcm(null(), 0, 8000, 8, 1), "samples");
        refused(sb16_load_stream(None, null_mut(), 8000, 1), "read");
        refused(sb16_play_with(load(&[0]), null()), "options");
        assert_eq!(sb16_fill(null_mut(), 4), SB16_ERROR_NULL);
    }
}

#[test]
fn a_handle_of_the_wrong_kind_is_an_error() {
    let _library = Library::open();
    let [sound, voice, group, door] = one_of_each();
    let junk = [2, -1, SB16_ERROR_FULL, c_int::MAX, c_int::MIN];
    for (calls, wrong) in [
        (&ON_VOICES[..], &[sound, group, door, SB16_MASTER, SB16_NONE][..]),
        (&[|voice| sb16_is_playing(voice)], &[sound, group, door, SB16_MASTER, SB16_NONE]),
        (&ON_TARGETS, &[sound, door, SB16_NONE]),
        (&ON_SOUNDS, &[voice, group, door, SB16_MASTER, SB16_NONE]),
        (&ON_GROUPS, &[sound, voice, door]),
        (&ON_DOORS, &[sound, voice, group, SB16_MASTER, SB16_NONE]),
    ] {
        assert_all(calls, &[wrong, &junk].concat(), SB16_ERROR_HANDLE);
    }
    assert_eq!(mix(256), [[1000; 2]; 256], "a refused call has changed the sound");
}

#[test]
fn a_stale_handle_never_names_what_has_taken_its_place() {
    let _library = Library::open();
    let old_sound = load(&[1; 10]);
    let old_voice = sb16_play(old_sound);
    mix(512);
    assert_eq!(sb16_unload(old_sound), SB16_OK);

    for _ in 0..1000 {
        let sound = load(&[1; 10]);
        let voice = sb16_play(sound);
        assert_all(&ON_SOUNDS, &[old_sound], SB16_ERROR_HANDLE);
        assert_all(&[&ON_VOICES[..], &ON_TARGETS].concat(), &[old_voice], SB16_ERROR_ENDED);
        assert_eq!((sb16_is_playing(old_voice), sb16_is_playing(voice)), (0, 1));
        mix(256);
        assert_eq!(sb16_unload(sound), SB16_OK);
    }
}

#[test]
fn a_voice_keeps_its_handle_however_many_others_come_and_go() {
    let _library = Library::open();
    let sound = load(&[1000; 10]);
    let hum = play(sound, |how| how.flags = SB16_LOOP);
    for _ in 0..1000 {
        assert!(sb16_play(sound) > 0);
        mix(256);
    }
    assert_eq!(sb16_set_pan(hum, SB16_ONE, 0), SB16_OK);
    assert_eq!(mix(512)[511], [0, 1000]);
}

#[test]
fn closing_makes_every_call_an_error_and_every_handle_stale() {
    let mut library = Library::open();
    let [sound, voice, group, door] = one_of_each();
    assert_eq!(library.open_with(SB16_CONFIG_DEFAULTS), SB16_ERROR_STATE);
    sb16_close();
    sb16_close();
    let all = [&ON_VOICES[..], &ON_TARGETS, &ON_SOUNDS, &ON_GROUPS, &ON_DOORS].concat();
    assert_all(&all, &[voice], SB16_ERROR_STATE);
    let mut out = [[1; 2]; 4];
    assert_eq!([sb16_update(), fill(&mut out)], [SB16_ERROR_STATE; 2]);
    assert_eq!(out, [[0; 2]; 4]);

    assert_eq!(library.open_with(SB16_CONFIG_DEFAULTS), SB16_OK);
    one_of_each();
    assert_all(&ON_SOUNDS, &[sound], SB16_ERROR_HANDLE);
    assert_all(&ON_VOICES, &[voice], SB16_ERROR_ENDED);
    assert_all(&ON_GROUPS, &[group], SB16_ERROR_HANDLE);
    assert_all(&ON_DOORS, &[door], SB16_ERROR_HANDLE);
}

#[test]
fn a_bad_setting_leaves_it_closed_and_is_named() {
    let mut library = Library::closed();
    let good = SB16_CONFIG_DEFAULTS;
    for (config, word) in [
        (sb16_config { version: 0, ..good }, "version"),
        (sb16_config { version: SB16_VERSION + 1, ..good }, "version"),
        (sb16_config { flags: 4, ..good }, "flags"),
        (sb16_config { rate_hz: 10, ..good }, "10 Hz"),
        (sb16_config { bits: 24, ..good }, "bits"),
        (sb16_config { channels: 0, ..good }, "channels"),
        (sb16_config { size: 0, ..good }, "size"),
        (sb16_config { sounds: 1 << 16, ..good }, "sounds"),
        (sb16_config { lead_ms: -1, ..good }, "lead_ms"),
        (sb16_config { buffer_frames: 1000, ..good }, "buffer_frames"),
    ] {
        assert_eq!(library.open_with(config), SB16_ERROR_ARGUMENT, "{word}");
        assert!(last_error().contains(word), "no `{word}` in: {}", last_error());
        assert_eq!(sb16_update(), SB16_ERROR_STATE);
    }
}

#[test]
fn what_the_engine_refuses_has_a_code_and_its_own_words() {
    let _library = Library::open();
    let [sound, voice, ..] = one_of_each();
    let refused = |code, expected, words: &str| {
        assert_eq!(code, expected, "{words}");
        assert!(last_error().contains(words), "no `{words}` in: {}", last_error());
    };
    // SAFETY: the first length is the string's, and the second is refused.
    unsafe {
        refused(sb16_load_file(c"a text file".as_ptr().cast(), 11), SB16_ERROR_FILE, "not a WAV");
        refused(sb16_load_file(c"".as_ptr().cast(), usize::MAX), SB16_ERROR_ARGUMENT, "bytes");
    }
    refused(load(&vec![0; 2 << 20]), SB16_ERROR_MEMORY, "4096 KB");
    refused(play(sound, |how| how.offset_ms = 1000), SB16_ERROR_ARGUMENT, "beyond the end");
    refused(play(sound, |how| how.priority = 256), SB16_ERROR_ARGUMENT, "priority");
    refused(play(sound, |how| how.flags = 32), SB16_ERROR_ARGUMENT, "flags");
    refused(sb16_set_psd(voice, 1), SB16_ERROR_ARGUMENT, "SB16_PSD");
    refused(sb16_set_source(voice, 0, 0, 0), SB16_ERROR_ARGUMENT, "position");
    refused(sb16_set_gain(voice, -1, 0), SB16_ERROR_ARGUMENT, "gain");
    refused(sb16_stop(voice, -1), SB16_ERROR_ARGUMENT, "time");
    refused(sb16_query(0), SB16_ERROR_ARGUMENT, "what");
    refused(add_room(), SB16_ERROR_ARGUMENT, "overlap");
    refused(sb16_add_door(9999, 99_999, 9999, 9999, 0, 0), SB16_ERROR_ARGUMENT, "side of a room");
}

#[test]
fn each_table_takes_what_the_header_says_and_is_then_full() {
    let _library = Library::open();
    let count = |add: &dyn Fn(c_int) -> c_int| {
        let (added, code) = (0..).map(|index| (index, add(index))).find(|it| it.1 < 0).unwrap();
        assert_eq!(code, SB16_ERROR_FULL, "{}", last_error());
        added
    };
    let side = 4 * SB16_ONE;
    assert_eq!(count(&|_| load(&[0])), 128);
    assert_eq!(count(&|_| sb16_add_group(SB16_MASTER)), 32);
    assert_eq!(count(&|index| sb16_add_room(index * side, 0, 0, side, side, side, 0)), 16);
    assert_eq!(count(&|_| add_door()), 32);
    assert_eq!(count(&|index| sb16_add_wall(index, 0, index, side, 0)), 64);
    count(&|_| sb16_pause(SB16_MASTER, 0));
    mix(256);
    assert_eq!(sb16_resume(SB16_MASTER, 0), SB16_OK);
}

#[test]
fn each_code_has_a_text_of_its_own() {
    // SAFETY: it is never null, and never changes.
    let text = |code| unsafe { CStr::from_ptr(sb16_error_text(code)) };
    let texts: HashSet<_> = (SB16_ERROR_CARD - 1..=SB16_OK).map(text).collect();
    assert_eq!(texts.len(), 13);
    assert_eq!((text(c_int::MAX), text(c_int::MIN)), (text(SB16_OK), text(SB16_ERROR_CARD - 1)));
}
