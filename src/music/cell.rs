//! What a pattern tells one channel on one row, in terms that both formats share.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Effect {
    #[default]
    None,
    // These act on every tick.
    Arpeggio,
    SlideUp,
    SlideDown,
    Portamento,
    PortamentoAndVolume,
    Vibrato,
    FineVibrato,
    VibratoAndVolume,
    Tremolo,
    Tremor,
    VolumeSlide,
    Retrigger,
    NoteCut,
    NoteDelay,
    // These act on a row's first tick.
    FineSlideUp,
    FineSlideDown,
    FineVolumeUp,
    FineVolumeDown,
    Volume,
    Offset,
    Pan,
    CoarsePan,
    Finetune,
    Glissando,
    VibratoWave,
    TremoloWave,
    // These act on the song.
    Speed,
    Tempo,
    GlobalVolume,
    Jump,
    Break,
    Loop,
    RowDelay,
    TickDelay,
    /// S3M's `Sxy`, which names its effect only once its memory has been recalled.
    Special,
}

impl Effect {
    pub fn acts_on_every_tick(self) -> bool {
        (Self::Arpeggio as u8..=Self::NoteDelay as u8).contains(&(self as u8))
    }

    pub fn is_portamento(self) -> bool {
        matches!(self, Self::Portamento | Self::PortamentoAndVolume)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cell {
    /// A MOD's period, an S3M's note, [`Cell::KEY_OFF`], or 0 for none.
    pub key: u16,
    /// From 1, or 0 for none.
    pub instrument: u8,
    /// S3M's volume column plus 1, or 0 for none.
    pub volume: u8,
    pub effect: Effect,
    pub parameter: u8,
}

impl Cell {
    pub const KEY_OFF: u16 = u16::MAX;

    pub fn has_note(&self) -> bool {
        self.key != 0 && self.key != Self::KEY_OFF
    }
}
