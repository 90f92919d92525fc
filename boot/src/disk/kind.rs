//! What a file browser shows of a folder.

/// Those that cannot be played are listed too, so that choosing one can say what to do about it.
const SOUND_EXTENSIONS: &str = "WAV WAVE VOC MP2 MP3 FLAC FLA OGG OGA OPUS M4A AAC WMA AIF AIFF AU MID \
     MOD S3M NST WOW XM IT MTM STM 669 MED OKT ULT FAR MPTM CMF";
/// Folders that systems and archivers leave behind, and do not always mark as hidden.
const LITTER: [&str; 4] = ["System Volume Information", "$RECYCLE.BIN", "RECYCLED", "__MACOSX"];

/// What can be done with an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// It can be browsed.
    Folder,
    /// It is named `.SCN`.
    Scene,
    /// It is named as sounds are.
    Sound,
}

impl Kind {
    /// In the order in which they are listed.
    pub const ALL: [Self; 3] = [Self::Folder, Self::Scene, Self::Sound];

    /// Litter and all other files have none.
    pub fn of(name: &str, is_folder: bool) -> Option<Self> {
        if name.starts_with('.') || LITTER.iter().any(|litter| name.eq_ignore_ascii_case(litter)) {
            return None;
        }
        if is_folder {
            return Some(Self::Folder);
        }
        let (_, extension) = name.rsplit_once('.')?;
        if extension.eq_ignore_ascii_case("SCN") {
            return Some(Self::Scene);
        }
        let mut known = SOUND_EXTENSIONS.split(' ');
        known.any(|known| extension.eq_ignore_ascii_case(known)).then_some(Self::Sound)
    }
}
