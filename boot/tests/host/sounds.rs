use std::ops::ControlFlow;

use sb16::engine::{Engine, Mixer, Playable};
use sb16::{Bits, Channels, Format};
use sb16_boot::disk::Streaming;
use sb16_boot::fat::Volume;
use sb16_boot::sounds::{self, LoadError, SoundInfo, Unrolling};

use crate::disk::{append, disk};
use crate::ui_rig::engine;

/// A mono WAV at 8 kHz.
fn wav(sample_bytes: u8, data: &[u8]) -> Vec<u8> {
    let size = |extra| u32::try_from(data.len() + extra).unwrap().to_le_bytes();
    let bytes_per_second = (8000 * u32::from(sample_bytes)).to_le_bytes();
    let layout = [sample_bytes, 0, 8 * sample_bytes, 0];
    let format = b"WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1F\0\0";
    [&b"RIFF"[..], &size(36), format, &bytes_per_second, &layout, b"data", &size(0), data].concat()
}

fn load(
    volume: &Volume<'static>,
    engine: &mut Engine,
    path: &str,
) -> Result<(Playable, SoundInfo), LoadError> {
    sounds::load(volume, engine, path, &mut Unrolling::Allowed, Streaming::Never, &mut |_, _| {
        ControlFlow::Continue(())
    })
}

/// All of a sound, played at its own rate.
fn heard(engine: &mut Engine, mixer: &mut Mixer, (sound, info): (Playable, SoundInfo)) -> Vec<i16> {
    engine.set_format(Format::new(info.rate_hz, Bits::Sixteen, Channels::Mono)).unwrap();
    engine.play(sound).unwrap();
    let mut samples = vec![0; info.frames];
    mixer.fill_i16(&mut samples);
    samples
}

#[test]
fn a_fragmented_16_bit_sound_needs_no_memory() {
    let samples: Vec<i16> = (-2000..2000).collect();
    let image = disk(512, |root| {
        for piece in wav(2, bytemuck::cast_slice(&samples)).chunks(512) {
            append(&root, "RAMP.WAV", piece);
            append(&root, "BETWEEN", piece);
        }
    });
    let (volume, _) = Volume::mount(image.leak()).unwrap();
    let (mut engine, mut mixer) = engine(0);
    let loaded = load(&volume, &mut engine, "ramp.wav").unwrap();
    assert_eq!((heard(&mut engine, &mut mixer, loaded), engine.used_bytes()), (samples, 0));
}

#[test]
fn a_24_bit_sound_is_decoded_at_once_while_there_is_room_and_then_as_it_plays() {
    let image = disk(512, |root| append(&root, "WIDE.WAV", &wav(3, &[0, 0x34, 0x12].repeat(1024))));
    let (volume, _) = Volume::mount(image.leak()).unwrap();
    let (mut engine, mut mixer) = engine(4000);
    let loaded = load(&volume, &mut engine, "WIDE.WAV").unwrap();
    assert_eq!(heard(&mut engine, &mut mixer, loaded), [0x1234; 1024]);
    assert_eq!(engine.used_bytes(), 2048);
    let loaded = load(&volume, &mut engine, "WIDE.WAV").unwrap();
    assert!(engine.used_bytes() < 2 * 2048);
    assert_eq!(heard(&mut engine, &mut mixer, loaded), [0x1234; 1024]);
}

#[test]
fn a_cut_off_sound_has_a_warning_and_a_converted_one_answers_to_its_old_name() {
    let whole = wav(1, &[1, 2, 3]);
    let image = disk(512, |root| {
        append(&root, "CUT.WAV", &whole[..whole.len() - 1]);
        append(&root, "SONG.WAV", &whole);
        append(&root, "RAW.MP3", b"ID3");
    });
    let (volume, _) = Volume::mount(image.leak()).unwrap();
    let (mut engine, mut mixer) = engine(0);
    let mut load = |path| load(&volume, &mut engine, path);
    let (cut, (_, song)) = (load("cut.wav").unwrap(), load("song.mp3").unwrap());
    assert!(cut.1.warning.unwrap().contains("cut off"));
    assert_eq!((song.frames, song.warning), (3, None));
    assert!(load("raw.mp3").unwrap_err().to_string().starts_with("MP3 audio must be converted"));
    assert_eq!(heard(&mut engine, &mut mixer, cut), [(1 - 0x80) << 8, (2 - 0x80) << 8]);
}
