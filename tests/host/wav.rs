//! The WAV reader, on files built here byte by byte.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sb16::Channels;
use sb16::sound::{Samples, SoundError, SoundFile};

const SAMPLES: [i16; 6] = [0, 1, -1, 12_345, i16::MAX, i16::MIN];

fn sized_chunk(id: &str, size: u32, body: &[u8]) -> Vec<u8> {
    [id.as_bytes(), &size.to_le_bytes(), body].concat()
}

fn chunk(id: &str, body: &[u8]) -> Vec<u8> {
    [sized_chunk(id, body.len() as u32, body), vec![0; body.len() % 2]].concat()
}

fn file(chunks: &[Vec<u8>]) -> Vec<u8> {
    chunk("RIFF", &[b"WAVE".to_vec(), chunks.concat()].concat())
}

fn format_fields(tag: u16, channels: u16, bits: u16, slot_bytes: u16) -> Vec<u8> {
    let frame_bytes = channels * slot_bytes;
    let byte_rate = 96_000 * u32::from(frame_bytes);
    let rates = [96_000, byte_rate].map(u32::to_le_bytes).concat();
    let words = |pair: [u16; 2]| pair.map(u16::to_le_bytes).concat();
    [words([tag, channels]), rates, words([frame_bytes, bits])].concat()
}

fn pcm(channels: u16, bits: u16) -> Vec<u8> {
    chunk("fmt ", &format_fields(1, channels, bits, bits.div_ceil(8)))
}

fn extensible(tag: u16, channels: u16, bits: u16, valid_bits: u8, speakers: u32) -> Vec<u8> {
    let mut fields = format_fields(0xFFFE, channels, bits, bits / 8);
    fields.extend([22, 0, valid_bits, 0]);
    fields.extend(speakers.to_le_bytes());
    fields.extend(tag.to_le_bytes());
    fields.extend(b"\0\0\0\0\x10\0\x80\0\0\xAA\0\x38\x9B\x71");
    chunk("fmt ", &fields)
}

fn bytes_of(samples: &[i16]) -> Vec<u8> {
    samples.iter().flat_map(|sample| sample.to_le_bytes()).collect()
}

fn data(samples: &[i16]) -> Vec<u8> {
    chunk("data", &bytes_of(samples))
}

fn sampler(loops: u32, first: u32, last: u32) -> Vec<u8> {
    let fields = [0, 0, 0, 60, 0, 0, 0, loops, 0, 0, 0, first, last, 0, 0];
    chunk("smpl", &fields.map(u32::to_le_bytes).concat())
}

fn decode(file: &[u8]) -> Vec<i16> {
    let wav = SoundFile::parse(file).unwrap();
    let mut memory = vec![0x5555; wav.decoded_samples()];
    assert_eq!(wav.decode(&mut memory).unwrap().frames(), wav.frames());
    memory
}

#[test]
fn every_width_comes_to_16_bits() {
    let cases: [(Vec<u8>, &[u8], &[i16]); 7] = [
        (pcm(1, 8), &[0x00, 0x80, 0xFF], &[-32_768, 0, 32_512]),
        (pcm(1, 12), &[0xF0, 0x7F, 0x00, 0x80], &[32_752, -32_768]),
        (pcm(1, 24), &[0x7F, 1, 0, 0x80, 1, 0, 0xFF, 0xFF, 0x7F], &[1, 2, 32_767]),
        (pcm(1, 24), &[0xFF, 0xFF, 0xFF, 0, 0, 0x80], &[0, -32_768]),
        (pcm(1, 32), &[0xFF, 0x7F, 0x34, 0x12, 0, 0, 0, 0x80], &[0x1234, -32_768]),
        (chunk("fmt ", &format_fields(1, 1, 24, 4)), &[0, 0x34, 0x12, 0], &[0x1234]),
        (extensible(1, 1, 32, 24, 4), &[0, 0, 0x34, 0x12], &[0x1234]),
    ];
    for (format, bytes, expected) in cases {
        assert_eq!(decode(&file(&[format, chunk("data", bytes)])), expected);
    }
}

#[test]
fn files_as_programs_write_them_equal_a_clean_one() {
    let (format, samples) = (pcm(2, 16), bytes_of(&SAMPLES));
    let around = |extra: Vec<u8>| file(&[format.clone(), extra, data(&SAMPLES)]);
    let streamed = |riff_size, data_size| {
        let body = [b"WAVE", &format[..], &sized_chunk("data", data_size, &samples)].concat();
        sized_chunk("RIFF", riff_size, &body)
    };
    let files = [
        around(vec![]),
        around(chunk("JUNK", b"odd")),
        around(sized_chunk("JUNK", 3, b"oddX")),
        around(sized_chunk("JUNK", 3, b"odd")),
        around(chunk("JUNK", b"")),
        file(&[data(&SAMPLES), format.clone()]),
        file(&[format.clone(), data(&SAMPLES), chunk("LIST", b"INFOmore")]),
        file(&[extensible(1, 2, 16, 16, 3), data(&SAMPLES)]),
        file(&[chunk("fmt ", &format_fields(1, 2, 16, 0)), data(&SAMPLES)]),
        file(&[format.clone(), chunk("data", &[&samples[..], &[1, 2, 3]].concat())]),
        [around(vec![]), b"TAG and a title".to_vec()].concat(),
        streamed(u32::MAX, u32::MAX),
        streamed(0x7FFF_F024, 0x7FFF_F000),
        streamed(0, 0),
        streamed(36, 0),
        streamed(1, 12),
    ];
    for (index, file) in files.iter().enumerate() {
        let wav = SoundFile::parse(file).unwrap();
        assert_eq!(decode(file), SAMPLES, "file {index}");
        assert_eq!((wav.rate_hz(), wav.channels()), (96_000, Channels::Stereo));
        assert!(!wav.is_cut_off(), "file {index}");
    }
}

#[test]
fn what_follows_an_empty_data_chunk_is_not_played() {
    assert_eq!(decode(&file(&[pcm(1, 16), data(&[]), chunk("LIST", b"INFO")])), []);
}

#[test]
fn a_cut_off_file_plays_its_whole_frames() {
    let whole = file(&[pcm(2, 16), data(&SAMPLES)]);
    for length in 0..whole.len() {
        let Some(data_bytes) = length.checked_sub(44) else {
            assert!(SoundFile::parse(&whole[..length]).is_err());
            continue;
        };
        assert!(SoundFile::parse(&whole[..length]).unwrap().is_cut_off());
        assert_eq!(decode(&whole[..length]), SAMPLES[..data_bytes / 4 * 2]);
    }
}

#[test]
fn only_bytes_and_aligned_words_play_in_place() {
    let words = file(&[pcm(2, 16), data(&SAMPLES)]);
    let mut memory = [0_u16; 64];
    let memory: &mut [u8] = bytemuck::cast_slice_mut(&mut memory);
    for (offset, expected) in [(0, Some(Samples::I16(&SAMPLES))), (1, None)] {
        let placed = &mut memory[offset..][..words.len()];
        placed.copy_from_slice(&words);
        assert_eq!(
            SoundFile::parse(placed).unwrap().in_place().map(|sound| sound.samples()),
            expected
        );
        assert_eq!(decode(placed), SAMPLES);
    }

    for (format, expected) in
        [(pcm(2, 8), Some(Samples::U8(&[1, 2]))), (pcm(3, 8), None), (pcm(1, 24), None)]
    {
        let file = file(&[format, chunk("data", &[1, 2, 3])]);
        assert_eq!(
            SoundFile::parse(&file).unwrap().in_place().map(|sound| sound.samples()),
            expected
        );
    }
}

#[test]
fn a_loop_includes_its_last_frame_and_keeps_within_the_sound() {
    for (sampler, expected) in [
        (sampler(1, 2, 4), 2..5),
        (sampler(2, 3, 3), 3..4),
        (sampler(1, 2, u32::MAX), 2..6),
        (sampler(1, 6, 9), 0..6),
        (sampler(1, 4, 2), 0..6),
        (sampler(0, 2, 4), 0..6),
    ] {
        let file = file(&[pcm(1, 8), chunk("data", &[0x80; 6]), sampler]);
        let wav = SoundFile::parse(&file).unwrap();
        assert_eq!(wav.in_place().unwrap().loop_points(), expected);
        assert_eq!(wav.decode(&mut [0; 8]).unwrap().loop_points(), expected);
    }
}

#[test]
fn surround_channels_keep_their_sides() {
    let side = 0.5_f64.sqrt();
    let five_one = [[1.0, 0.0], [0.0, 1.0], [side, side], [0.0, 0.0], [side, 0.0], [0.0, side]];
    let quad = [[1.0, 0.0], [0.0, 1.0], [side, 0.0], [0.0, side]];
    let two_one = [[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]];
    for (format, gains) in [
        (pcm(6, 16), &five_one[..]),
        (extensible(1, 6, 16, 16, 0x60F), &five_one),
        (pcm(4, 16), &quad),
        (extensible(1, 3, 16, 16, 0x00B), &two_one),
    ] {
        let total: f64 = gains.iter().map(|[left, _]| left).sum();
        for (channel, expected) in gains.iter().enumerate() {
            let mut frame = vec![0; gains.len()];
            frame[channel] = 10_000;
            let stereo = decode(&file(&[format.clone(), data(&frame)]));
            assert_eq!(stereo.len(), 2);
            for (&sample, gain) in stereo.iter().zip(expected) {
                assert!((f64::from(sample) - 10_000.0 * gain / total).abs() < 2.0);
            }
        }
    }
}

#[test]
fn full_scale_on_every_channel_folds_to_full_scale() {
    for channels in 3..=32 {
        let frames = [i16::MAX, i16::MIN].map(|sample| vec![sample; channels.into()]).concat();
        let stereo = decode(&file(&[pcm(channels, 16), data(&frames)]));
        assert_eq!(stereo, [i16::MAX, i16::MAX, i16::MIN, i16::MIN]);
    }
}

#[test]
fn refusals_name_their_cause() {
    let with = |format| file(&[format, data(&SAMPLES)]);
    let tagged = |tag, bits| with(chunk("fmt ", &format_fields(tag, 1, bits, 1)));
    let mut no_rate = with(pcm(1, 16));
    no_rate[24..28].fill(0);
    for (file, error) in [
        (vec![], SoundError::Empty),
        (b"Dear diary, today".to_vec(), SoundError::UnknownKind),
        (chunk("RIFF", b"AVI "), SoundError::UnknownKind),
        (b"ID3\x04".to_vec(), SoundError::NeedsConverting("MP3")),
        (tagged(0x31, 0), SoundError::Unsupported("GSM 6.10")),
        (with(extensible(3, 1, 16, 16, 4)), SoundError::BadBits(16)),
        (tagged(0x1234, 16), SoundError::UnknownEncoding(0x1234)),
        (tagged(1, 0), SoundError::BadBits(0)),
        (tagged(1, 64), SoundError::BadBits(64)),
        (with(pcm(0, 16)), SoundError::BadChannels(0)),
        (with(pcm(33, 16)), SoundError::BadChannels(33)),
        (no_rate, SoundError::ZeroRate),
        (with(vec![]), SoundError::MissingChunk("fmt ")),
        (tagged(0xFFFE, 16), SoundError::MissingChunk("fmt ")),
        (file(&[pcm(1, 16)]), SoundError::MissingChunk("data")),
    ] {
        assert_eq!(SoundFile::parse(&file).err(), Some(error));
    }
}

#[test]
fn too_little_memory_is_refused_with_both_sizes() {
    let file = file(&[pcm(2, 16), data(&SAMPLES)]);
    let refusal = SoundFile::parse(&file).unwrap().decode(&mut [0; 5]).unwrap_err();
    assert_eq!(refusal, SoundError::TooBig { needed: 6, available: 5 });
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4_000,
        rng_seed: RngSeed::Fixed(16),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_is_refused_or_gives_a_playable_sound(
        channels in 1_u16..8,
        sample_bytes in 1_u16..=4,
        damage in prop::collection::vec((0_usize..184, prop_oneof![0_u8..40, any::<u8>()]), 0..6),
        length in 60_usize..300,
    ) {
        let format = extensible(1, channels, 8 * sample_bytes, 8, 0);
        let mut file = file(&[format, data(&SAMPLES.repeat(4)), sampler(1, 1, 3)]);
        for (offset, byte) in damage {
            file[offset] = byte;
        }
        file.truncate(length);

        if let Ok(wav) = SoundFile::parse(&file) {
            prop_assert!(wav.decoded_samples() <= file.len());
            let mut memory = vec![0; wav.decoded_samples()];
            for sound in wav.in_place().into_iter().chain([wav.decode(&mut memory).unwrap()]) {
                prop_assert_eq!(sound.frames(), wav.frames());
                prop_assert!(sound.rate_hz() > 0 && sound.loop_points().end <= sound.frames());
            }
        }
    }
}
