//! Tells sounds, text and other files apart.

use sb16::sound::{SoundError, SoundFile};

use super::decode;

const EXTENSIONS: [&str; 15] = [
    "WAV", "VOC", "MP3", "MP2", "FLAC", "OGG", "OGA", "AIFF", "AIF", "AIFC", "M4A", "M4B", "AAC",
    "MOD", "S3M",
];

/// Whether `bytes` start as some kind of sound file does, even one that cannot be played.
pub fn is_sound(bytes: &[u8]) -> bool {
    !matches!(SoundFile::parse(bytes), Err(SoundError::UnknownKind | SoundError::Empty))
}

/// Whether `name` ends as those of the sounds that can be played do.
pub fn is_named_as_sound(name: &str) -> bool {
    let is_known = |end: &str| EXTENSIONS.iter().any(|known| end.eq_ignore_ascii_case(known));
    name.rsplit_once('.').is_some_and(|(_, end)| is_known(end))
}

/// The kind of a sound that starts after junk, such as the end of a frame.
pub(super) fn buried(bytes: &[u8]) -> Option<&'static str> {
    // An archive or a film may hold a sound, but is not one.
    let is_other = infer::get(bytes).is_some_and(|kind| !kind.mime_type().starts_with("audio/"));
    if is_other { None } else { decode::kind(bytes) }
}

/// Whether `bytes` are text in some encoding, even one that scenes may not use.
pub fn is_text(bytes: &[u8]) -> bool {
    /// Bell, backspace, DOS's Ctrl-Z and escape, all of which occur in text files.
    const TEXT_CONTROLS: &[u8] = b"\x07\x08\x1A\x1B";
    let start = &bytes[..bytes.len().min(4096)];
    let is_control =
        |byte: &u8| *byte < b' ' && !byte.is_ascii_whitespace() && !TEXT_CONTROLS.contains(byte);
    let controls = start.iter().filter(|byte| is_control(byte)).count();
    // UTF-16 has a zero beside every plain letter, and always on the same side.
    let is_utf_16 = |side: usize| {
        let pairs = start.as_chunks::<2>().0;
        let letters = pairs.iter().filter(|pair| pair[side] == 0 && !is_control(&pair[1 - side]));
        letters.count() > pairs.len() / 2
    };
    // A tenth of compressed data is control characters.
    let is_plain = controls <= 1 + start.len() / 100 && !is_sound(bytes);
    is_plain && !infer::archive::is_pdf(bytes) || is_utf_16(0) || is_utf_16(1)
}

/// What a file that is not text is, in words that can follow "it is".
pub fn name_of_kind(bytes: &[u8]) -> String {
    match (SoundFile::parse(bytes), infer::get(bytes)) {
        (Err(SoundError::NeedsConverting(kind) | SoundError::Unsupported(kind)), _) => {
            format!("{kind} audio")
        }
        (_, Some(kind)) => {
            format!("a .{} file ({})", kind.extension().to_uppercase(), kind.mime_type())
        }
        _ if is_sound(bytes) => "a sound".into(),
        _ => match buried(bytes) {
            Some(kind) => format!("{kind} audio"),
            None => "binary data of no known kind".into(),
        },
    }
}

/// Whether `bytes` are worth [reading as a sound](super::readable), wherever in them it starts.
pub fn holds_sound(bytes: &[u8]) -> bool {
    is_sound(bytes) || !is_text(bytes) && buried(bytes).is_some()
}
