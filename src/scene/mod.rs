//! Scene files: plain text that says what to play and when. One parser serves host and kernel.
//!
//! ```
//! use sb16::scene::{Mixer, Player, Queues, Scene};
//! use sb16::{Channels, signal::BLOCK_FRAMES, sound::Sound};
//!
//! let scene = Scene::parse(b"output rate=8000\nat 0.5 play CLICK.WAV psd=100")?;
//! let mut player = Player::new(scene, |_name| {
//!     Ok::<_, &str>(Sound::from_i16(&[30_000], 8_000, Channels::Mono))
//! })?;
//!
//! let mixer = Mixer::new_in(Box::leak(Box::new_uninit()));
//! let mut control = mixer.connect(Box::leak(Box::new(Queues::new())));
//! mixer.set_format(scene.format())?;
//!
//! let frame_bytes = scene.format().frame_bytes();
//! let mut block = vec![0; BLOCK_FRAMES * frame_bytes];
//! let mut pcm = Vec::new();
//! let frames = loop {
//!     if let Some(frames) = player.pump(&mut control) {
//!         break frames;
//!     }
//!     mixer.fill(&mut block);
//!     pcm.extend_from_slice(&block);
//! };
//! pcm.truncate(frames as usize * frame_bytes);
//! assert_eq!(frames, 4000 + 1 + 100);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cues;
mod error;
mod line;
mod player;
mod statement;

use core::ops::RangeInclusive;

pub use error::SceneError;
pub use player::Player;

use crate::{Format, text};
use error::Cause;
use statement::{Action, Header, Statement};

/// The `PSDMAX` that scenes are written for.
pub const PSDMAX: usize = 16_384;

/// The mixer that scenes are written for.
pub type Mixer = crate::mixer::PsdMixer<PSDMAX>;

/// Queues that hold all that a scene may ask for at once.
pub type Queues = crate::mixer::Queues<512>;

/// The output rates that a scene may ask for.
pub const RATES_HZ: RangeInclusive<u32> = 5_000..=44_100;

/// The longest scene file.
pub const MAX_BYTES: usize = 256 * 1024;

/// A scene file whose every line is well formed. It borrows the text and keeps little else.
#[derive(Clone, Copy, Debug)]
pub struct Scene<'t> {
    text: &'t [u8],
    header: Header,
}

impl<'t> Scene<'t> {
    /// Checks each line on its own. [`Player::new`] checks them against each other and the sounds.
    pub fn parse(file: &'t [u8]) -> Result<Self, SceneError<'t>> {
        let text = text::body(file);
        let mut header = Header::default();
        for (offset, line) in text::lines(text) {
            let fail = |cause| SceneError::new(text, offset, cause);
            if offset + line.len() > MAX_BYTES {
                return Err(fail(Cause::TooMany { what: "bytes", most: MAX_BYTES }));
            }
            if let Statement::Header(kind, line) = Statement::parse(line).map_err(fail)? {
                header.read(kind, line).map_err(fail)?;
            }
        }
        Ok(Self { text, header })
    }

    /// The output that the scene asks for.
    pub fn format(&self) -> Format {
        self.header.format
    }

    /// The same scene for a card that cannot give it the format that it asks for.
    #[must_use]
    pub fn with_format(mut self, format: Format) -> Self {
        self.header.format = format;
        self
    }

    /// The file name in each `play` line, as it was typed.
    pub fn sounds(&self) -> impl Iterator<Item = &'t str> + use<'t> {
        text::lines(self.text).filter_map(|(_, line)| match Statement::parse(line) {
            Ok(Statement::Event(_, Action::Play(play))) => Some(play.file),
            _ => None,
        })
    }

    /// The action on the line that starts at `offset`.
    fn action_at(&self, offset: usize) -> Option<Action<'t>> {
        match Statement::parse(text::lines(self.text.get(offset..)?).next()?.1) {
            Ok(Statement::Event(_, action)) => Some(action),
            _ => None,
        }
    }
}
