//! A WAV and a scene, copied onto the floppy by another tool, against the WAV itself.

use std::iter::repeat_n;

use sb16::{Bits, Channels, Format};
use sb16_tool::audio::Audio;
use sb16_tool::emulator::{Cpu, Qemu};

use crate::support::{Desk, assert_close, noise};

const MONO: Format = Format::new(44_100, Bits::Sixteen, Channels::Mono);

/// Longer than the longest delay, and a prime, so it ends on no block's edge.
const FRAMES: usize = 20_011;

/// A disk with `sound` on it, which it plays at boot.
fn disk_playing(sound: &Audio, psd: usize) -> Vec<u8> {
    let desk = Desk::new();
    desk.write_wav("MINE.WAV", sound);
    desk.write("AUTORUN.SCN", format!("at 0 play MINE.WAV psd={psd}\n"));
    desk.run("sb16 image -o DISK.IMG");
    desk.run("mcopy -i DISK.IMG MINE.WAV AUTORUN.SCN ::");
    desk.read("DISK.IMG")
}

/// Checks a whole recording: `sound` on the left, `psd` frames later on the right, then silence.
fn assert_delayed(recording: &Audio, sound: &Audio, psd: usize) {
    let frames = recording.frames();
    assert!(frames >= FRAMES + psd, "only {frames} frames were recorded");
    let delayed = |by| repeat_n(0, by).chain(sound.channel(0)).chain(repeat_n(0, frames));
    let sides = delayed(0).zip(delayed(psd)).take(frames);
    let expected =
        Audio { format: Format::CD, samples: sides.flat_map(<[i16; 2]>::from).collect() };
    assert_close(recording, &expected, 0);
}

fn check(psd: usize) {
    let sound = noise(1, MONO, FRAMES);
    let mut pc = Qemu::new(&disk_playing(&sound, psd)).cpu(Cpu::I486).boot().unwrap();
    let playback = pc.guest.wait_for_scene().unwrap();
    assert_eq!((playback.underruns, playback.late), (0, 0));
    assert_eq!(playback.frames, FRAMES + psd, "the scene ends with the right side");
    assert_delayed(&pc.finish().unwrap(), &sound, psd);
}

#[test]
fn no_delay() {
    check(0);
}

#[test]
fn one_frame() {
    check(1);
}

#[test]
fn two_hundred_frames() {
    check(200);
}

#[test]
fn the_longest_delay() {
    check(16_383);
}

#[test]
fn plays_without_a_serial_port() {
    let sound = noise(2, MONO, FRAMES);
    let mut pc = Qemu::new(&disk_playing(&sound, 200)).without_serial().boot().unwrap();
    pc.wait_for_text("Card doctor").unwrap();
    assert_delayed(&pc.finish().unwrap(), &sound, 200);
}
