//! Music formats that are known only by name.

/// Each line is a signature's offset, its length, the name's length, the signature and the name.
/// One string takes a third of the room of a table of slices.
const SIGNATURES: &[u8] = b"\
    \x00\x10\x02Extended Module:XM\
    \x00\x04\x02IMPMIT\
    \x00\x04\x03MTM\x10MTM\
    \x14\x08\x03!Scream!STM\
    \x14\x08\x03BMOD2STMSTM\
    \x00\x03\x03MMDMED\
    \x00\x04\x03MED\x04MED\
    \x00\x08\x03OKTASONGOKT\
    \x00\x04\x03FAR\xFEFAR\
    \x00\x0A\x03MAS_UTrackULT\
    \x2C\x04\x03PTMFPTM\
    \x00\x04\x03DMDLMDL\
    \x00\x04\x03DBM0DBM\
    \x00\x04\x03DDMFDMF\
    \x00\x04\x03PSM PSM\
    \x00\x04\x03PSM\xFEPSM\
    \x00\x04\x03GDM\xFEGDM\
    \x00\x03\x03AMFAMF\
    \x00\x03\x03MO3MO3\
    \x00\x04\x04MThdMIDI\
    \x00\x04\x03CTMFCMF\
    \x00\x04\x03MUS\x1AMUS\
    \x00\x06\x03RAD byRAD\
    \x00\x04\x0APP20packed MOD\
    \x00\x04\x0AXPKFpacked MOD\
    \x00\x08\x0AziRCONiapacked MOD";

/// The name of the file's format, if it is one of these.
#[inline(never)]
pub(super) fn name(bytes: &[u8]) -> Option<&'static str> {
    let mut lines = SIGNATURES;
    while let [offset, signature, name, rest @ ..] = lines {
        let (signature, rest) = rest.split_at_checked(usize::from(*signature))?;
        let (name, rest) = rest.split_at_checked(usize::from(*name))?;
        if bytes.get(usize::from(*offset)..).is_some_and(|there| there.starts_with(signature)) {
            return str::from_utf8(name).ok();
        }
        lines = rest;
    }
    is_669(bytes).then_some("669")
}

/// Text may start with its two-letter signature too, so the counts and first break must fit.
fn is_669(bytes: &[u8]) -> bool {
    bytes.first_chunk::<0x1F1>().is_some_and(|header| {
        matches!(header, [b'i', b'f', ..] | [b'J', b'N', ..])
            && header[0x6E] <= 64
            && header[0x6F] <= 128
            && header[0xF1] < 16
            && header[0x171] < 64
    })
}
