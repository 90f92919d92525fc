//! A WAV file that is too long for memory.

use core::ops::Range;

use super::adpcm::Scheme;
use super::encoding::Encoding;
use super::file::Body;
use super::{SoundError, SoundFile, wav};

/// Microsoft's own seven pairs of weights take 28.
const MOST_PREDICTOR_BYTES: usize = 128;

/// What a WAV file's headers say, so that its samples can be read and decoded a piece at a time.
/// Its loop is ignored.
///
/// ```
/// use sb16::sound::LongWav;
///
/// let head = b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1F\0\0\x40\x1F\0\0\x01\0\x08\0data\0\0\0\x01";
/// let wav = LongWav::parse(head, 20_000_000)?;
/// assert_eq!((wav.data(), wav.frames()), (44..44 + (1 << 24), 1 << 24));
///
/// let mut samples = [0; 2];
/// wav.piece(&[0x80, 0xC0]).decode(&mut samples)?;
/// assert_eq!(samples, [0, 0x4000]);
/// # Ok::<(), sb16::sound::SoundError>(())
/// ```
#[derive(Clone, Debug)]
pub struct LongWav {
    /// With no samples, and no predictors.
    format: SoundFile<'static>,
    predictors: heapless::Vec<u8, MOST_PREDICTOR_BYTES>,
    data: Range<usize>,
}

impl LongWav {
    /// Reads the `head` of a file of `file_bytes`. If that stops short of the samples, the error is
    /// [`SoundError::MissingChunk`].
    pub fn parse(head: &[u8], file_bytes: usize) -> Result<Self, SoundError> {
        let wav = SoundFile::untagged(head, |bytes| {
            if SoundFile::is_wav(bytes) { Ok(bytes) } else { Err(SoundError::UnknownKind) }
        })?;
        let (file, chunk) = wav::parse_with_data(wav)?;
        let start = chunk.body.as_ptr().addr() - head.as_ptr().addr();
        let present = file_bytes.saturating_sub(start);
        let bytes = chunk.stated_bytes.unwrap_or(present);

        let mut predictors = heapless::Vec::new();
        let encoding = match file.encoding {
            Encoding::Plain(sample, order) => Encoding::Plain(sample, order),
            Encoding::Adpcm(adpcm) => Encoding::Adpcm(adpcm.with_scheme(match adpcm.scheme {
                Scheme::Ima => Scheme::Ima,
                Scheme::Microsoft(table) => {
                    let too_many = SoundError::Unsupported("MS ADPCM with over 32 predictors");
                    predictors = heapless::Vec::from_slice(table).map_err(|_| too_many)?;
                    Scheme::Microsoft(&[])
                }
            })),
            _ => return Err(SoundError::UnknownKind),
        };
        let SoundFile { rate_hz, channels, speakers, .. } = file;
        let format = SoundFile {
            body: Body::Whole(&[]),
            encoding,
            rate_hz,
            channels,
            speakers,
            frames: 0,
            loop_frames: 0..0,
            loop_direction: Default::default(),
            is_cut_off: bytes > present,
        };
        Ok(Self { format, predictors, data: start..start + bytes.min(present) })
    }

    /// Where the samples lie in the file.
    pub fn data(&self) -> Range<usize> {
        self.data.clone()
    }

    /// The frames that they make.
    pub fn frames(&self) -> usize {
        self.frames_in(self.data.len())
    }

    /// The frames that so many bytes of them make.
    pub fn frames_in(&self, bytes: usize) -> usize {
        self.format.encoding.samples_in(bytes) / self.format.channels
    }

    /// A piece must start at a multiple of this within the [data](Self::data).
    pub fn block_bytes(&self) -> usize {
        match self.format.encoding {
            Encoding::Plain(sample, _) => sample.bytes() * self.format.channels,
            Encoding::Adpcm(adpcm) => adpcm.block_bytes,
            _ => self.data.len(),
        }
    }

    /// Some of the data, as a file of its own. An empty piece tells the format.
    pub fn piece<'a>(&'a self, bytes: &'a [u8]) -> SoundFile<'a> {
        let mut file: SoundFile<'a> = self.format.clone();
        if let Encoding::Adpcm(adpcm) = &mut file.encoding
            && let Scheme::Microsoft(table) = &mut adpcm.scheme
        {
            *table = &self.predictors;
        }
        SoundFile { body: Body::Whole(bytes), frames: self.frames_in(bytes.len()), ..file }
    }
}
