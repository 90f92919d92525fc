//! WAV and VOC files, built byte by byte. The emulator tests play the same ones from the floppy.

use audio_codec_algorithms::decode_adpcm_ima_ms;

pub const SAMPLES: [i16; 6] = [0, 1, -1, 12_345, i16::MAX, i16::MIN];

pub fn sized_chunk(id: &str, size: u32, body: &[u8]) -> Vec<u8> {
    [id.as_bytes(), &size.to_le_bytes(), body].concat()
}

pub fn chunk(id: &str, body: &[u8]) -> Vec<u8> {
    [sized_chunk(id, body.len() as u32, body), vec![0; body.len() % 2]].concat()
}

pub fn file(chunks: &[Vec<u8>]) -> Vec<u8> {
    chunk("RIFF", &[b"WAVE".to_vec(), chunks.concat()].concat())
}

pub fn format_fields(tag: u16, channels: u16, bits: u16, slot_bytes: u16) -> Vec<u8> {
    let frame_bytes = channels * slot_bytes;
    let byte_rate = 96_000 * u32::from(frame_bytes);
    let rates = [96_000, byte_rate].map(u32::to_le_bytes).concat();
    let words = |pair: [u16; 2]| pair.map(u16::to_le_bytes).concat();
    [words([tag, channels]), rates, words([frame_bytes, bits])].concat()
}

pub fn pcm(channels: u16, bits: u16) -> Vec<u8> {
    chunk("fmt ", &format_fields(1, channels, bits, bits.div_ceil(8)))
}

pub fn extensible(tag: u16, channels: u16, bits: u16, valid_bits: u8, speakers: u32) -> Vec<u8> {
    let mut fields = format_fields(0xFFFE, channels, bits, bits / 8);
    fields.extend([22, 0, valid_bits, 0]);
    fields.extend(speakers.to_le_bytes());
    fields.extend(tag.to_le_bytes());
    fields.extend(b"\0\0\0\0\x10\0\x80\0\0\xAA\0\x38\x9B\x71");
    chunk("fmt ", &fields)
}

pub fn bytes_of(samples: &[i16]) -> Vec<u8> {
    samples.iter().flat_map(|sample| sample.to_le_bytes()).collect()
}

pub fn data(samples: &[i16]) -> Vec<u8> {
    chunk("data", &bytes_of(samples))
}

pub fn sampler(loops: u32, first: u32, last: u32) -> Vec<u8> {
    let fields = [0, 0, 0, 60, 0, 0, 0, loops, 0, 0, 0, first, last, 0, 0];
    chunk("smpl", &fields.map(u32::to_le_bytes).concat())
}

/// One loop of a `kind`: 1 is ping-pong, and 2 backward.
pub fn turning_sampler(kind: u8, first: u32, last: u32) -> Vec<u8> {
    let mut chunk = sampler(1, first, last);
    chunk[48] = kind;
    chunk
}

pub fn id3v2(body: &[u8]) -> Vec<u8> {
    let size = [21, 14, 7, 0].map(|shift| (body.len() >> shift) as u8 & 0x7F);
    [b"ID3\x03\0\0", &size[..], body].concat()
}

pub fn id3v1() -> Vec<u8> {
    format!("{:128}", "TAGA title").into()
}

pub fn voc(blocks: &[(u8, &[u8])]) -> Vec<u8> {
    let mut file = b"Creative Voice File\x1A\x1A\0\x14\x01\x1F\x11".to_vec();
    for &(kind, body) in blocks {
        file.extend((u32::from(kind) | (body.len() as u32) << 8).to_le_bytes());
        file.extend(body);
    }
    [file, vec![0]].concat()
}

/// The time constant of 8,000 Hz.
pub const KHZ_8: u8 = 131;

/// A file, and the sound that it holds.
pub struct Form {
    pub name: &'static str,
    pub file: Vec<u8>,
    pub rate_hz: u32,
    pub channels: usize,
    pub samples: Vec<i16>,
}

pub fn forms() -> Vec<Form> {
    [wav_forms(), adpcm_forms(), voc_forms()].into_iter().flatten().collect()
}

fn wav_form(name: &'static str, file: Vec<u8>, channels: usize, samples: &[i16]) -> Form {
    Form { name, file, rate_hz: 96_000, channels, samples: samples.into() }
}

fn wav_forms() -> Vec<Form> {
    let same = |name, file| wav_form(name, file, 2, &SAMPLES);
    let with = |format, bytes: &[u8]| file(&[format, chunk("data", bytes)]);
    let tagged = |tag, bits| chunk("fmt ", &format_fields(tag, 2, bits, bits / 8));
    let floats = SAMPLES.map(|sample| f32::from(sample) / 32_768.0);
    let singles = floats.map(f32::to_le_bytes).concat();
    let doubles = floats.map(|float| f64::from(float).to_le_bytes()).concat();
    let wide = SAMPLES.map(|sample| [0, sample as u8, (sample >> 8) as u8]).concat();
    let long_format = chunk("fmt ", &[format_fields(3, 2, 32, 4), vec![0; 24]].concat());
    let piped = |size| file(&[pcm(2, 16), sized_chunk("data", size, &bytes_of(&SAMPLES))]);
    let list = || chunk("LIST", b"INFOmore");

    let rifx = |tag: u8, bits: u8, bytes: &[u8]| {
        let format = [0, tag, 0, 2, 0, 1, 0x77, 0, 0, 0, 0, 0, 0, bits / 4, 0, bits];
        let size = (bytes.len() as u32).to_be_bytes();
        [b"RIFX\0\0\x01\0WAVEfmt \0\0\0\x10", &format[..], b"data", &size, bytes, b"more"].concat()
    };
    let rf64 = [
        b"RF64\xFF\xFF\xFF\xFFWAVE".to_vec(),
        chunk("ds64", &[100, 12, 3].map(u64::to_le_bytes).concat()),
        pcm(2, 16),
        sized_chunk("data", u32::MAX, &bytes_of(&SAMPLES)),
        list(),
    ];
    vec![
        same("odd chunk", file(&[pcm(2, 16), chunk("JUNK", b"odd"), data(&SAMPLES)])),
        same("piped by ffmpeg", piped(u32::MAX)),
        same("piped by sox", piped(0x7FFF_F000)),
        same("list after data", file(&[pcm(2, 16), data(&SAMPLES), list()])),
        same("24-bit", with(pcm(2, 24), &wide)),
        same("float", with(tagged(3, 32), &singles)),
        same("float in a long fmt", with(long_format, &singles)),
        same("extensible double", with(extensible(3, 2, 64, 64, 3), &doubles)),
        same("RIFX", rifx(1, 16, &SAMPLES.map(i16::to_be_bytes).concat())),
        same("RIFX float", rifx(3, 32, &floats.map(f32::to_be_bytes).concat())),
        same("RF64", rf64.concat()),
        // The least and greatest values of G.711.
        wav_form("A-law", with(tagged(6, 8), b"\xD5\x55\xAA\x2A"), 2, &[8, -8, 32_256, -32_256]),
        wav_form("mu-law", with(tagged(7, 8), b"\xFE\x7E\x80\0"), 2, &[8, -8, 32_124, -32_124]),
        wav_form("quad", file(&[pcm(4, 16), data(&[900, -900, 900, -900])]), 2, &[900, -900]),
    ]
}

fn adpcm(tag: u16, channels: u16, block_bytes: u16, extra: &[i16]) -> Vec<u8> {
    let fields = format_fields(tag, channels, 4, block_bytes / channels);
    chunk("fmt ", &[fields, bytes_of(&[2 * extra.len() as i16]), bytes_of(extra)].concat())
}

fn adpcm_forms() -> Vec<Form> {
    // The reference decodes whole blocks, with code of its own for their layout.
    let ima = |name, channels: u16, bytes: usize, fact: u32, frames: usize| {
        let codes: Vec<u8> = (0..bytes).map(|index| (index * index / 3) as u8 & 0xBB).collect();
        let mut samples = Vec::new();
        for block in codes.chunks(256 * usize::from(channels)) {
            let mut decoded = vec![0; 2 * block.len() - 7 * usize::from(channels)];
            decode_adpcm_ima_ms(block, channels == 2, &mut decoded).unwrap();
            samples.extend(decoded);
        }
        let format = adpcm(0x11, channels, 256 * channels, &[505]);
        let file = file(&[format, chunk("fact", &fact.to_le_bytes()), chunk("data", &codes)]);
        wav_form(name, file, channels.into(), &samples[..frames * usize::from(channels)])
    };
    // Worked out on paper: the left side extrapolates a line, and the right side holds its level.
    let table = [6, 7, 256, 0, 512, -256, 0, 0, 192, 64, 240, 0, 460, -208, 392, -232];
    let block = [vec![1, 0], bytes_of(&[16, 20, 100, -7, 50, -9]), vec![0x71, 0x80, 0xF0, 0x12]];
    let microsoft = file(&[adpcm(2, 2, 18, &table), chunk("data", &block.concat().repeat(2))]);
    let frames = [50, -9, 100, -7, 262, 13, 120, 13, -136, 13, -290, 45].repeat(2);
    vec![
        ima("IMA with padding", 1, 512, 600, 600),
        ima("IMA with a wrong fact", 1, 512, 7, 1010),
        ima("stereo IMA with a short block", 2, 512 + 24, 0, 505 + 17),
        wav_form("MS ADPCM", microsoft, 2, &frames),
    ]
}

fn voc_forms() -> Vec<Form> {
    let form = |name, blocks: &[(u8, &[u8])], rate_hz, channels, levels: &[i16]| {
        let samples = levels.iter().map(|level| level << 8).collect();
        Form { name, file: voc(blocks), rate_hz, channels, samples }
    };
    let mono = |name, blocks: &[(u8, &[u8])], levels: &[i16]| form(name, blocks, 8000, 1, levels);
    let first = (1, &[KHZ_8, 0, 0x81, 0x82][..]);
    let words = [&22_050_u32.to_le_bytes()[..], &[16, 2, 4, 0, 0, 0, 0, 0, 0, 1, 0, 2]].concat();
    vec![
        mono("VOC", &[(5, b"A title\0"), first, (4, &[1, 0])], &[1, 2]),
        mono("VOC continued", &[first, (2, &[0x83])], &[1, 2, 3]),
        mono("VOC of two sounds", &[first, (1, &[KHZ_8, 0, 0x7F])], &[1, 2, -1]),
        // One frame at 4,000 Hz.
        mono("VOC with silence", &[(3, &[0, 0, 6]), first], &[0, 0, 1, 2]),
        mono(
            "VOC repeated",
            &[(6, &[2, 0]), first, (7, &[]), (2, &[0x83])],
            &[1, 2, 1, 2, 1, 2, 3],
        ),
        // 65,536 - 256,000,000 / (2 x 20,000) is 0xE700.
        form("VOC extended", &[(8, &[0, 0xE7, 0, 1]), first], 20_000, 2, &[1, 2]),
        form("VOC 16-bit", &[(9, &words), (2, &[0, 3, 0, 4])], 22_050, 2, &[1, 2, 3, 4]),
        mono("VOC 4-bit", &[(1, &[KHZ_8, 1, 0x80, 0x77]), (2, &[0xA0])], &[0, 7, 22, 12, 14]),
        // By the DSP's firmware, a code moves the level by (magnitude + 1/2) steps. These are
        // +3 +3 +1 at steps of 1, 2 and 4; then +3 -3 -1 at 4, 8 and 16; then +3 -0 +0 at 16, 16, 8.
        mono(
            "VOC 2.6-bit",
            &[(1, &[KHZ_8, 2, 0x80, 0x6D, 0x7F, 0x70])],
            &[0, 3, 10, 16, 30, 2, -22, 34, 26, 30],
        ),
        mono("VOC 2-bit", &[(1, &[KHZ_8, 3, 0x80, 0x5C])], &[0, 1, 4, -2, 2]),
    ]
}

/// A MOD of one pattern, which lasts 7.68 s. On every eighth row, each of its four channels starts
/// a fading square wave of its own pitch.
pub fn module() -> Vec<u8> {
    const PERIODS: [u16; 4] = [428, 339, 285, 214];
    const FADE: [u8; 2] = [0x0A, 0x01];
    let mut file = vec![0; 1080];
    file[..4].copy_from_slice(b"Test");
    // The first sample has 16 words at full volume, all looped.
    file[42..50].copy_from_slice(&[0, 16, 0, 64, 0, 0, 0, 16]);
    file[950] = 1;
    file.extend(b"M.K.");
    for row in 0..64 {
        for period in PERIODS {
            let note = [period.to_be_bytes(), [0x10, 0]].concat();
            file.extend(if row % 8 == 0 { note } else { [[0, 0], FADE].concat() });
        }
    }
    file.extend([[60; 16], [-60_i8 as u8; 16]].concat());
    file
}
