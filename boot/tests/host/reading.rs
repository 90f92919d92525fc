//! Sounds from a disk that is not in memory. Each must equal the file decoded whole.

use std::ops::ControlFlow;
use std::sync::Arc;

use sb16::sound::SoundFile;
use sb16::{Bits, Format};
use sb16_boot::disk::reading::{self, BUFFER_WORDS, File};
use sb16_boot::disk::{Error, Request, Streaming};
use sb16_boot::engine_size::EngineSize;
use sb16_boot::sounds::LoadError;

use crate::sound_files::{chunk, file, format_fields, forms, id3v2, pcm, sized_chunk};
use crate::ui_rig::engine;

/// More than a floppy holds.
const LONG_BYTES: usize = 1_500_000;
const SPARE_BYTES: usize = 400_000;

struct Bytes(Arc<[u8]>);

impl File for Bytes {
    type Buffer = Vec<i16>;

    fn buffer() -> Option<Vec<i16>> {
        Some(vec![0; BUFFER_WORDS])
    }

    fn bytes(&self) -> usize {
        self.0.len()
    }

    fn read_at(&mut self, offset: usize, into: &mut [u8]) -> Result<(), Error> {
        into.copy_from_slice(&self.0[offset..][..into.len()]);
        Ok(())
    }
}

fn request(streaming: Streaming) -> Request<'static> {
    let progress = Box::leak(Box::new(|_, _| ControlFlow::Continue(())));
    Request { unrolls: false, streaming, progress }
}

/// Asserts that it plays as it decodes, and says whether it was streamed.
#[track_caller]
fn is_streamed(name: &str, bytes: &[u8]) -> bool {
    let whole = SoundFile::parse(bytes).unwrap();
    let mut expected = vec![0; whole.decoded_samples()];
    whole.decode(&mut expected).unwrap();

    let (mut engine, mut mixer) = engine(SPARE_BYTES);
    let loaded = reading::load(Bytes(bytes.into()), &mut engine, request(Streaming::From(0)));
    let (sound, info) = loaded.unwrap_or_else(|error| panic!("{name}: {error}"));
    assert_eq!(
        (info.frames, info.warning.is_some()),
        (whole.frames(), whole.is_cut_off()),
        "{name}"
    );
    engine.set_format(Format::new(info.rate_hz, Bits::Sixteen, info.channels)).unwrap();
    engine.play(sound).unwrap();
    let mut heard = vec![0; expected.len()];
    for part in heard.chunks_mut(1024) {
        engine.update();
        mixer.fill_i16(part);
    }
    assert!(heard == expected, "{name}");
    info.is_streamed
}

fn noise(bytes: usize) -> Vec<u8> {
    (0..bytes as u32).map(|index| (index.wrapping_mul(0x9E37_79B9) >> 23) as u8).collect()
}

#[test]
fn a_short_file_of_any_form_is_read_whole() {
    for form in forms() {
        assert!(!is_streamed(form.name, &form.file));
    }
}

#[test]
fn a_long_wav_of_any_form_is_streamed() {
    let (samples, adpcm_header) = (noise(LONG_BYTES), [2, 0, 0, 0]);
    let data = || chunk("data", &samples);
    let weights = [256, 0, 512, -256, 0, 0, 192, 64, 240, 0, 460, -208, 392, -232_i16];
    let microsoft = [&[32, 0, 0, 0, 7, 0], bytemuck::cast_slice(&weights)].concat();
    let adpcm = |tag, more: &[u8]| chunk("fmt ", &[&format_fields(tag, 2, 4, 512), more].concat());
    let cases = [
        ("16-bit", file(&[pcm(2, 16), data()])),
        ("8-bit", file(&[pcm(1, 8), data()])),
        ("24-bit", file(&[pcm(2, 24), data()])),
        ("surround", file(&[pcm(6, 16), data()])),
        ("IMA ADPCM", file(&[adpcm(0x11, &adpcm_header), data()])),
        ("MS ADPCM", file(&[adpcm(0x02, &microsoft), data()])),
        ("a picture first", file(&[pcm(2, 16), chunk("id3 ", &noise(99_999)), data()])),
        ("a list last", file(&[pcm(2, 16), data(), chunk("LIST", &noise(5000))])),
        ("a tag first", [id3v2(&noise(101)), file(&[pcm(2, 16), data()])].concat()),
        ("from a pipe", file(&[pcm(2, 16), sized_chunk("data", u32::MAX, &samples)])),
        ("cut off", file(&[pcm(2, 16), sized_chunk("data", 9_000_000, &samples[1..])])),
    ];
    for (name, bytes) in cases {
        assert!(is_streamed(name, &bytes), "{name}");
    }
}

#[test]
fn a_sound_that_may_loop_is_streamed_only_as_a_last_resort() {
    let load = |bytes, streaming| {
        let wav = file(&[pcm(2, 16), chunk("data", &noise(bytes))]);
        reading::load(Bytes(wav.into()), &mut engine(SPARE_BYTES).0, request(streaming))
    };
    assert!(matches!(load(LONG_BYTES, Streaming::Never), Err(LoadError::Memory(_))));
    // A smaller engine may have room for this one.
    assert!(matches!(load(2 * SPARE_BYTES, Streaming::AsLastResort), Err(LoadError::Memory(_))));
    let (_, info) = load(LONG_BYTES, Streaming::AsLastResort).unwrap();
    assert!(info.is_streamed && info.warning.unwrap().contains("only once"));
}

#[test]
fn a_long_file_that_is_not_supported_is_named_without_being_loaded() {
    let flac = [b"fLaC", &noise(LONG_BYTES)[..]].concat();
    let refused =
        reading::load(Bytes(flac.into()), &mut engine(SPARE_BYTES).0, request(Streaming::From(0)));
    assert!(refused.unwrap_err().to_string().contains("FLAC"));
}

#[test]
fn a_new_engine_closes_the_file_that_the_last_was_streaming() {
    let wav: Arc<[u8]> = file(&[pcm(2, 16), chunk("data", &noise(LONG_BYTES))]).into();
    let (mut engine, mut mixer) = engine(SPARE_BYTES);
    let (sound, ..) =
        reading::load(Bytes(wav.clone()), &mut engine, request(Streaming::From(0))).unwrap();
    engine.play(sound).unwrap();
    mixer.fill_i16(&mut [0; 512]);
    assert_eq!(Arc::strong_count(&wav), 2);
    EngineSize::Compact.rebuild(&mut engine, &mut mixer, Format::CD).unwrap();
    assert_eq!(Arc::strong_count(&wav), 1);
}
