//! An instrument's sample, where it lies in the file.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Encoding {
    #[default]
    Signed8,
    Unsigned8,
    Signed16,
    Unsigned16,
}

impl Encoding {
    /// Turns frames into bytes.
    pub fn shift(self) -> u32 {
        u32::from(matches!(self, Self::Signed16 | Self::Unsigned16))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sample {
    /// Where it starts in the file.
    pub offset: u32,
    pub frames: u32,
    pub loop_start: u32,
    /// 0 if it does not loop.
    pub loop_end: u32,
    /// A MOD's finetune nibble, or an S3M's rate for middle C in Hz.
    pub tuning: u16,
    pub volume: u8,
    pub encoding: Encoding,
}

impl Sample {
    /// The offset just past its last byte.
    pub fn end(&self) -> u32 {
        self.offset.saturating_add(self.frames << self.encoding.shift())
    }

    /// Keeps what lies within a file of this size.
    pub fn trim(&mut self, file_bytes: u32) {
        let held = file_bytes.saturating_sub(self.offset) >> self.encoding.shift();
        self.frames = self.frames.min(held);
        self.loop_end = self.loop_end.min(self.frames);
        if self.loop_start >= self.loop_end {
            (self.loop_start, self.loop_end) = (0, 0);
        }
    }
}
