//! The ways in which a run of samples can be stored.

use super::adpcm::Adpcm;
use super::creative::{Codes, Decoder};
use super::sample::{ByteOrder, Sample};
use super::sink::Sink;

#[derive(Clone, Copy, Debug)]
pub(super) enum Encoding<'a> {
    Plain(Sample, ByteOrder),
    Adpcm(Adpcm<'a>),
    Creative(Codes),
    /// By the name of its format.
    #[cfg(feature = "music")]
    Module(&'static str),
}

impl Encoding<'_> {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Plain(sample, _) => sample.name(),
            Self::Adpcm(adpcm) => adpcm.name(),
            Self::Creative(_) => "Creative ADPCM",
            #[cfg(feature = "music")]
            Self::Module(name) => name,
        }
    }

    /// The samples, of all channels together, that [`decode`](Self::decode) finds in so many bytes.
    pub fn samples_in(&self, bytes: usize) -> usize {
        match self {
            Self::Plain(sample, _) => bytes / sample.bytes(),
            Self::Adpcm(adpcm) => adpcm.samples_in(bytes),
            Self::Creative(codes) => codes.samples_in(bytes, true),
            #[cfg(feature = "music")]
            Self::Module(_) => 0,
        }
    }

    #[inline(never)]
    pub fn decode(&self, data: &[u8], sink: &mut Sink) {
        match *self {
            Self::Plain(sample, order) => {
                for bytes in data.chunks_exact(sample.bytes()) {
                    if sink.is_stopped() {
                        return;
                    }
                    sink.push(sample.to_i16(order.read(bytes, 0, bytes.len()).unwrap_or(0)));
                }
            }
            Self::Adpcm(adpcm) => adpcm.decode(data, sink),
            Self::Creative(codes) => Decoder::default().decode(codes, data, true, sink),
            #[cfg(feature = "music")]
            Self::Module(_) => {}
        }
    }
}
