//! Samples that each stand alone, brought to 16 bits with integer arithmetic.

use audio_codec_algorithms::{decode_alaw, decode_ulaw};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    pub fn is_native(self) -> bool {
        (self == Self::Little) == cfg!(target_endian = "little")
    }

    /// The number in the `width` bytes at `offset`; of more than four, its top 32 bits.
    #[inline(never)]
    pub fn read(self, bytes: &[u8], offset: usize, width: usize) -> Option<u32> {
        let bytes = bytes.get(offset..)?.get(..width)?.iter();
        let append = |number: u32, &byte| number << 8 | u32::from(byte);
        Some(match self {
            Self::Little => bytes.rev().take(4).fold(0, append),
            Self::Big => bytes.take(4).fold(0, append),
        })
    }
}

/// Widths in between, such as 12 bits, fill the next size from the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sample {
    U8,
    I16,
    I24,
    /// 24 bits in the low three bytes of four, as ALSA records them.
    I24In32,
    I32,
    F32,
    F64,
    ALaw,
    MuLaw,
}

impl Sample {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::ALaw | Self::MuLaw => 1,
            Self::I16 => 2,
            Self::I24 => 3,
            Self::I24In32 | Self::I32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::U8 => "8-bit",
            Self::I16 => "16-bit",
            Self::I24 | Self::I24In32 => "24-bit",
            Self::I32 => "32-bit",
            Self::F32 | Self::F64 => "float",
            Self::ALaw => "A-law",
            Self::MuLaw => "mu-law",
        }
    }

    /// Converts what [`ByteOrder::read`] gives.
    #[inline(never)]
    pub fn to_i16(self, bits: u32) -> i16 {
        match self {
            Self::U8 => (bits as i16 - 0x80) << 8,
            Self::I16 => bits as i16,
            Self::I24 | Self::I24In32 => round(bits << 8),
            Self::I32 => round(bits),
            Self::F32 => from_float(bits, 8),
            Self::F64 => from_float(bits, 11),
            Self::ALaw => decode_alaw(bits as u8),
            Self::MuLaw => decode_ulaw(bits as u8),
        }
    }
}

fn round(q31: u32) -> i16 {
    (q31.cast_signed().saturating_add(1 << 15) >> 16) as i16
}

/// Takes the top 32 bits of an IEEE 754 number, in which 1 is full scale. Not-a-number is silence.
fn from_float(bits: u32, exponent_bits: u32) -> i16 {
    let bias = (1 << (exponent_bits - 1)) - 1;
    let exponent = (bits << 1 >> (32 - exponent_bits)).cast_signed() - bias;
    let fraction_q31 = bits << (1 + exponent_bits) >> 1;
    let magnitude = match exponent {
        ..-16 => 0,
        -16..0 => {
            let q16 = (1 << 31 | fraction_q31) >> (15 - exponent);
            q16.div_ceil(2).cast_signed()
        }
        _ if exponent > bias && fraction_q31 != 0 => 0,
        _ => 1 << 15,
    };
    if bits >> 31 == 1 { -magnitude as i16 } else { magnitude.min(i16::MAX.into()) as i16 }
}
