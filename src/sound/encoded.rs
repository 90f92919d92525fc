//! Samples that are made only as they are played: decoded from a file, or played from a module.

use core::{fmt, ptr};

use super::SoundFile;
use super::adpcm::Bookmark;
use super::encoding::Encoding;
use super::file::Body;
use super::pcm::Sound;
#[cfg(feature = "music")]
use crate::music::{self, Module};

/// The samples of a sound that takes no memory beyond its file.
#[derive(Clone, Copy)]
pub struct Encoded<'a>(Source<'a>);

#[derive(Clone, Copy)]
enum Source<'a> {
    /// The decoders are reached through a pointer, so that a program that plays no such file has none.
    File(&'a SoundFile<'a>, fn(&SoundFile, Run)),
    #[cfg(feature = "music")]
    Module(&'a Module<'a>),
}

/// Some frames of one channel.
pub(crate) struct Run<'r> {
    pub channel: usize,
    pub first_frame: usize,
    pub out: &'r mut [i16],
    /// Where the last run of this channel left off. It is left `overlap` frames short of this one's end.
    pub bookmark: &'r mut Bookmark,
    pub overlap: usize,
}

impl<'a> Encoded<'a> {
    pub(super) const fn frames(self) -> usize {
        match self.0 {
            Source::File(file, _) => file.frames,
            #[cfg(feature = "music")]
            Source::Module(module) => module.frames(),
        }
    }

    /// Any run can be asked for, but one that goes on from the last is quickest.
    pub(crate) fn decode(self, run: Run) {
        match self.0 {
            Source::File(file, decode) => decode(file, run),
            #[cfg(feature = "music")]
            Source::Module(_) => run.out.fill(0),
        }
    }

    /// Fills `samples` with all of it, a frame at a time.
    pub(crate) fn decode_all(self, samples: &mut [i16], channels: usize) {
        let mut bookmarks = [Bookmark::START; 2];
        for (first_frame, frame) in samples.chunks_mut(channels).enumerate() {
            for (channel, (out, bookmark)) in frame.chunks_mut(1).zip(&mut bookmarks).enumerate() {
                self.decode(Run { channel, first_frame, out, bookmark, overlap: 0 });
            }
        }
    }

    /// The instructions for each sample, and on average the samples that a jump must pass over.
    pub(crate) fn cost(self) -> (u32, u32) {
        match self.0 {
            Source::File(SoundFile { encoding: Encoding::Adpcm(adpcm), .. }, _) => {
                (24, adpcm.block_frames() as u32 / 2)
            }
            _ => (36, 0),
        }
    }

    #[cfg(feature = "music")]
    pub(crate) fn module(self) -> Option<&'a Module<'a>> {
        let Source::Module(module) = self.0 else { return None };
        Some(module)
    }

    fn address(self) -> *const () {
        match self.0 {
            Source::File(file, _) => ptr::from_ref(file).cast(),
            #[cfg(feature = "music")]
            Source::Module(module) => ptr::from_ref(module).cast(),
        }
    }
}

impl PartialEq for Encoded<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl Eq for Encoded<'_> {}

impl fmt::Debug for Encoded<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Encoded").field("frames", &self.frames()).finish()
    }
}

impl SoundFile<'_> {
    /// The sound without a copy, decoded by each voice as it plays. It loops forward, and can seek.
    ///
    /// It gives `None` for more than two channels, Creative ADPCM, a VOC file of several blocks, and
    /// a module. [`in_place`](Self::in_place) is cheaper to play, where it can be had.
    pub fn encoded(&self) -> Option<Sound<'_>> {
        let (Body::Whole(_), Encoding::Plain(..) | Encoding::Adpcm(_), 1 | 2) =
            (&self.body, self.encoding, self.channels)
        else {
            return None;
        };
        // A bookmark counts no further.
        u32::try_from(self.frames).ok()?;
        let samples = Encoded(Source::File(self, decode));
        Some(self.with_loop(Sound::from_encoded(samples, self.rate_hz, self.channels())))
    }
}

fn decode(file: &SoundFile, run: Run) {
    match (&file.body, file.encoding) {
        (Body::Whole(data), Encoding::Adpcm(adpcm)) => adpcm.decode_run(data, run),
        (Body::Whole(data), Encoding::Plain(sample, order)) => {
            let width = sample.bytes();
            let mut offset = (run.first_frame * file.channels + run.channel) * width;
            for out in run.out {
                *out = order.read(data, offset, width).map_or(0, |bits| sample.to_i16(bits));
                offset += file.channels * width;
            }
        }
        _ => run.out.fill(0),
    }
}

#[cfg(feature = "music")]
impl<'a> Sound<'a> {
    /// A module as a stereo sound, which loops where the song does. Only an
    /// [`Engine`](crate::engine::Engine) can play it.
    pub fn from_module(module: &'a Module<'a>) -> Self {
        let samples = Encoded(Source::Module(module));
        Self::from_encoded(samples, music::RATE_HZ, crate::Channels::Stereo)
            .with_loop_points(module.loop_start()..module.frames())
    }

    /// The module that it plays, if it is one.
    pub fn module(&self) -> Option<&'a Module<'a>> {
        let super::Samples::Encoded(samples) = self.samples() else { return None };
        samples.module()
    }
}
