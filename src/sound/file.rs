//! A sound file of any kind that is read, and the names of those that are not.

use core::ops::{ControlFlow, Range};

use super::encoding::Encoding;
use super::sample::Sample;
use super::sink::Sink;
use super::{LoopDirection, Sound, SoundError, tags, voc, wav};
use crate::Channels;

/// A WAV or Creative VOC file, or with the feature `music` a module, read where it lies. Its bytes
/// tell its kind, and its name does not.
///
/// ```
/// use sb16::sound::{Sound, SoundError, SoundFile};
///
/// /// Uses `spare` only for a file that the mixer cannot play as it is.
/// fn load<'a>(bytes: &'a [u8], spare: &'a mut [i16]) -> Result<Sound<'a>, SoundError> {
///     let file = SoundFile::parse(bytes)?;
///     file.in_place().map_or_else(|| file.decode(spare), Ok)
/// }
///
/// let refusal = load(b"MThd", &mut []).unwrap_err();
/// assert_eq!(refusal.to_string(), "MIDI audio is not supported; save it as a 16-bit PCM WAV");
/// ```
#[derive(Clone, Debug)]
pub struct SoundFile<'a> {
    pub(super) body: Body<'a>,
    /// That of the first block, if there are several.
    pub(super) encoding: Encoding<'a>,
    pub(super) rate_hz: u32,
    /// Before folding down: from 1 to [`MAX_CHANNELS`](super::fold::MAX_CHANNELS).
    pub(super) channels: usize,
    /// A bit for each channel's loudspeaker, or 0 if the file does not say.
    pub(super) speakers: u32,
    pub(super) frames: usize,
    /// Empty if there is no loop. It may reach past the end.
    pub(super) loop_frames: Range<usize>,
    pub(super) loop_direction: LoopDirection,
    pub(super) is_cut_off: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Body<'a> {
    /// All the samples in one piece.
    Whole(&'a [u8]),
    /// A VOC file whose blocks must be joined.
    Blocks(&'a [u8]),
    #[cfg(feature = "music")]
    Module(&'a [u8]),
}

impl<'a> SoundFile<'a> {
    /// Reads the headers. The time taken does not depend on the number of samples.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, SoundError> {
        let parsed = Self::untagged(bytes, Self::parse_untagged);
        #[cfg(feature = "music")]
        if let Err(error) = parsed {
            return super::module::parse(bytes, error);
        }
        parsed
    }

    /// What `parse` makes of the bytes, or of those after the tags that they start with.
    pub(super) fn untagged<T>(
        bytes: &'a [u8],
        parse: impl Fn(&'a [u8]) -> Result<T, SoundError>,
    ) -> Result<T, SoundError> {
        if bytes.is_empty() {
            return Err(SoundError::Empty);
        }
        let mut unknown = SoundError::UnknownKind;
        let mut rest = bytes;
        loop {
            match parse(rest) {
                Err(SoundError::UnknownKind) => {}
                known => return known,
            }
            if rest.starts_with(b"ID3") {
                unknown = SoundError::NeedsConverting("MP3");
            }
            rest = tags::after_id3v2_or_padding(rest).ok_or(unknown)?;
        }
    }

    pub(super) fn is_wav(bytes: &[u8]) -> bool {
        has_mark(bytes, 8, b"WAVE")
    }

    #[inline(never)]
    fn parse_untagged(bytes: &'a [u8]) -> Result<Self, SoundError> {
        if Self::is_wav(bytes) {
            Ok(wav::parse_with_data(bytes)?.0)
        } else if has_mark(bytes, 0, b"Creative Voice File") {
            voc::parse(bytes)
        } else {
            Err(other_kind(bytes))
        }
    }

    /// The sound without a copy, if it is mono or stereo PCM in one piece, and 8-bit or else
    /// little-endian 16-bit at an even address.
    pub fn in_place(&self) -> Option<Sound<'a>> {
        let (&Body::Whole(data), 1 | 2) = (&self.body, self.channels) else { return None };
        let (samples, rate_hz, channels) = (self.decoded_samples(), self.rate_hz, self.channels());
        let sound = match self.encoding {
            Encoding::Plain(Sample::U8, _) => {
                Sound::from_u8(data.get(..samples)?, rate_hz, channels)
            }
            Encoding::Plain(Sample::I16, order) if order.is_native() => {
                let bytes = data.get(..samples * size_of::<i16>())?;
                Sound::from_i16(bytemuck::try_cast_slice(bytes).ok()?, rate_hz, channels)
            }
            _ => return None,
        };
        Some(self.with_loop(sound))
    }

    /// Whether it needs no decoding first: it is [`encoded`](Self::encoded), or a module.
    pub fn plays_where_it_lies(&self) -> bool {
        #[cfg(feature = "music")]
        if self.is_module() {
            return true;
        }
        self.encoded().is_some()
    }

    /// The room that [`decode`](Self::decode) needs. A small VOC file of silences and repeats can
    /// ask for any amount.
    pub fn decoded_samples(&self) -> usize {
        #[cfg(feature = "music")]
        if self.is_module() {
            return 0;
        }
        self.frames.saturating_mul(self.channels().count())
    }

    /// Writes the sound as 16-bit mono or stereo to the start of `memory`.
    ///
    /// Wider samples are rounded, and floats beyond full scale are clipped. More than two channels
    /// are folded down to stereo: the centre and surrounds at -3 dB, without the subwoofer, and
    /// scaled so that nothing clips.
    pub fn decode<'m>(&self, memory: &'m mut [i16]) -> Result<Sound<'m>, SoundError> {
        self.decode_reporting(memory, &mut |_| ControlFlow::Continue(()))
    }

    /// Like [`decode`](Self::decode), and tells `progress` the samples written so far, every few
    /// thousand. If that breaks, decoding ends with [`SoundError::Stopped`].
    pub fn decode_reporting<'m>(
        &self,
        memory: &'m mut [i16],
        progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Sound<'m>, SoundError> {
        let (needed, available) = (self.decoded_samples(), memory.len());
        let samples = memory.get_mut(..needed).ok_or(SoundError::TooBig { needed, available })?;

        let mut sink = Sink::new(samples, self.channels, self.speakers, progress);
        match self.body {
            Body::Whole(data) => self.encoding.decode(data, &mut sink),
            Body::Blocks(file) => voc::join(file, self, &mut sink),
            #[cfg(feature = "music")]
            Body::Module(_) => return Err(SoundError::IsModule),
        }
        if sink.is_stopped() {
            return Err(SoundError::Stopped);
        }
        Ok(self.with_loop(Sound::from_i16(samples, self.rate_hz, self.channels())))
    }

    /// Whether the file ends before the samples that its header promises. The rest still play.
    pub fn is_cut_off(&self) -> bool {
        self.is_cut_off
    }

    /// The whole frames that are present.
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// Frames per second; never 0.
    pub fn rate_hz(&self) -> u32 {
        self.rate_hz
    }

    /// The channels of the sound, after any folding down.
    pub fn channels(&self) -> Channels {
        if self.channels == 1 { Channels::Mono } else { Channels::Stereo }
    }

    /// How the samples are stored, in words for people: `16-bit`, `IMA ADPCM`.
    pub fn encoding_name(&self) -> &'static str {
        self.encoding.name()
    }

    /// As much of the loop as is present.
    pub(super) fn present_loop(&self) -> Range<usize> {
        self.loop_frames.start..self.loop_frames.end.min(self.frames)
    }

    #[inline(never)]
    pub(super) fn with_loop<'s>(&self, sound: Sound<'s>) -> Sound<'s> {
        let frames = self.present_loop();
        if frames.is_empty() { sound } else { sound.with_loop_points(frames) }
    }
}

/// Names a file that is neither WAV nor VOC.
fn other_kind(bytes: &[u8]) -> SoundError {
    use SoundError::{NeedsConverting, UnknownKind, Unsupported};
    match bytes.first_chunk() {
        Some(b"OggS") if has_mark(bytes, 28, b"OpusHead") => Unsupported("Opus"),
        Some(b"OggS") => NeedsConverting("Ogg"),
        Some(b"fLaC") => NeedsConverting("FLAC"),
        Some(b".snd") => Unsupported("Sun AU"),
        Some(b"MThd") => Unsupported("MIDI"),
        Some(b"\x30\x26\xB2\x75") => Unsupported("WMA"),
        _ => match bytes {
            [0xFF, 0xFB | 0xFA | 0xF3 | 0xF2 | 0xE3, ..] => NeedsConverting("MP3"),
            [0xFF, 0xFD | 0xFC | 0xF5, ..] => NeedsConverting("MP2"),
            [0xFF, 0xF1 | 0xF9, ..] => NeedsConverting("AAC"),
            _ if has_mark(bytes, 8, b"AIF") => NeedsConverting("AIFF"),
            _ if has_mark(bytes, 4, b"ftyp") => NeedsConverting("M4A"),
            _ => UnknownKind,
        },
    }
}

#[inline(never)]
fn has_mark(bytes: &[u8], offset: usize, mark: &[u8]) -> bool {
    bytes.get(offset..).is_some_and(|rest| rest.starts_with(mark))
}
