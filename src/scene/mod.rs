//! Scene files: plain text that says what to play and when. One parser serves host and kernel.
//!
//! ```
//! use sb16::scene::{self, Scene, Sequencer};
//! use sb16::{Channels, sound::Sound};
//!
//! let scene = Scene::parse(b"output rate=8000\nat 0.5 play CLICK.WAV psd=100")?;
//! let (mut engine, mut mixer) = scene::SETTINGS.build()?;
//! engine.set_format(scene.format())?;
//!
//! let click = Sound::from_i16(&[30_000], 8_000, Channels::Mono);
//! let mut sequencer = Box::new(Sequencer::new());
//! sequencer.load(&mut engine, scene, |engine, _name| engine.load(click))?;
//! sequencer.start(&mut engine)?;
//!
//! let frames = loop {
//!     match sequencer.update(&mut engine) {
//!         Some(frames) => break frames,
//!         None => mixer.fill_i16(&mut [0; 1024]),
//!     }
//! };
//! assert_eq!(frames, 4000 + 1 + 100);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod action;
mod check;
mod cues;
mod fates;
mod header;
mod layout;
mod names;
mod plan;
mod player;
mod progress;
mod sequencer;
mod statement;
mod units;
mod warning;

use core::ops::{ControlFlow, RangeInclusive};

pub use check::check;
pub use player::{Memory, Player};
pub use sequencer::Sequencer;
pub use warning::Warning;

use crate::engine::{Engine, Gain, Settings, Time};
use crate::text::{self, Cause, Decimal};
use crate::{Format, LineError};
use action::Action;
use header::Header;
use layout::Layout;
use plan::Plan;
use progress::Pass;
use statement::Statement;

/// The `PSDMAX` that scenes are written for.
pub const PSDMAX: usize = 16_384;

/// An engine that plays any scene on time, with the plugins that ship.
pub const SETTINGS: Settings<PSDMAX, VOICES> = Settings::new(Format::CD)
    .commands(510)
    .updates(838)
    .virtual_voices(VIRTUAL_VOICES)
    .spatial_sounds(SPATIAL_SOUNDS)
    .groups(cues::MAX_GROUPS as u8)
    // Each playing of a module takes the place of one more sound.
    .sounds((cues::MAX_SOUNDS + VOICES) as u16);

const VOICES: usize = 32;
const VIRTUAL_VOICES: usize = 16;
const SPATIAL_SOUNDS: usize = VOICES + VIRTUAL_VOICES + cues::MAX_BUSY_SPATIAL_STARTS;

/// The mixer for a [`Player`].
pub type Mixer = crate::mixer::PsdMixer<PSDMAX>;

/// The queues for a [`Player`].
pub type Queues = crate::mixer::Queues<512, 840>;

/// The output rates that a scene may ask for.
pub const RATES_HZ: RangeInclusive<u32> = 5_000..=44_100;

/// A cause, and the offset of the line that has it.
type Fault<'t> = (usize, Cause<'t>);

/// The longest scene file.
pub const MAX_BYTES: usize = 256 * 1024;

/// A scene file whose every line is well formed. It borrows the text and keeps little else.
#[derive(Clone, Copy, Debug)]
pub struct Scene<'t> {
    text: &'t [u8],
    format: Format,
    /// Multiplies the master gain.
    gain: Option<Gain>,
}

impl<'t> Scene<'t> {
    const EMPTY: Self = Self { text: &[], format: Format::CD, gain: None };

    /// Checks each line on its own, and that the rooms and doors fit together. [`Sequencer::load`] checks
    /// the events against each other, the sounds and the plugins.
    pub fn parse(file: &'t [u8]) -> Result<Self, LineError> {
        Self::parse_reporting(file, &mut progress::ignore)
    }

    /// Like [`parse`](Self::parse), and tells `report` the percentage that is done. If that breaks,
    /// the result is an error.
    pub fn parse_reporting(
        file: &'t [u8],
        report: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Self, LineError> {
        let text = text::body(file);
        // One after the other, as an event, a header and a plan together would take over 4 KB of stack.
        let format = match check_lines(text, Pass::new(report, 0..90, text.len())) {
            Ok(()) => read_header(text, Pass::new(report, 90..100, text.len()))
                .and_then(|(format, layout)| check_plan(text, &layout).map(|()| format)),
            Err(fault) => read_header(&text[..fault.0], Pass::new(&mut progress::ignore, 0..0, 0))
                .and(Err(fault)),
        };
        let format = format.map_err(|(offset, cause)| LineError::new(text, offset, cause))?;
        Ok(Self { text, format, gain: None })
    }

    /// The output that the scene asks for.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The same scene for a card that cannot give it the format that it asks for.
    #[must_use]
    pub fn with_format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// The same scene with its master gain multiplied by `gain`, which is at most 1, throughout.
    #[must_use]
    pub fn with_gain(self, gain: Gain) -> Self {
        Self { gain: Some(Gain::from_q16(gain.q16().min(Gain::UNITY.q16()))), ..self }
    }

    /// Whether it turns the limiter on, and so cannot clip.
    pub fn has_limiter(&self) -> bool {
        self.with_header(|header| header.limiter)
    }

    /// Gives `engine` the scene's rooms, doors, walls, air, reverb times and listener, in place of its
    /// own. Sounds play on, and the scene's events are left out, so a level can be kept as a scene file.
    pub fn set_world(&self, engine: &mut Engine) {
        self.with_header(|header| header.set_world(self.text, engine));
    }

    fn with_header<R>(&self, read: impl FnOnce(&Header<'t>) -> R) -> R {
        let mut header = const { Header::new() };
        let _was_checked = header.read_text(self.text, Pass::new(&mut progress::ignore, 0..0, 0));
        read(&header)
    }

    /// The file name in each `play` line, as it was typed.
    pub fn sounds(&self) -> impl Iterator<Item = &'t str> + use<'t> {
        text::lines(self.text).filter_map(|(_, line)| match Statement::parse(line) {
            Ok(Statement::Event(_, Action::Play(play))) => Some(play.file),
            _ => None,
        })
    }

    /// A time in whole frames.
    fn frames(&self, seconds: Decimal) -> u32 {
        u32::try_from(seconds.times(self.format.rate_hz)).unwrap_or(u32::MAX)
    }

    fn time(&self, seconds: Decimal) -> Time {
        Time::frames(self.frames(seconds).into())
    }

    /// The action on the line that starts at `offset`.
    #[inline(always)]
    fn action_at<'s>(&self, offset: usize, place: &'s mut Statement<'t>) -> Option<&'s Action<'t>> {
        place.read(text::lines(self.text.get(offset..)?).next()?.1).ok()?;
        let Statement::Event(_, action) = place else { return None };
        if let Action::Master(own, _) = action {
            let factor_q16 = self.gain.unwrap_or(Gain::UNITY).q16();
            let product_q32 = u64::from(own.q16()) * u64::from(factor_q16);
            *own = Gain::from_q16((product_q32 >> 16) as u32);
        }
        Some(action)
    }
}

/// Finds the first line that is not well formed, but for the settings of the header.
#[inline(never)]
fn check_lines<'t>(text: &'t [u8], mut pass: Pass) -> Result<(), Fault<'t>> {
    let mut statement = Statement::Blank;
    for (offset, line) in text::lines(text) {
        let within = pass.reach(offset).and_then(|()| text::check_size(offset, line, MAX_BYTES));
        within.and_then(|()| statement.read(line)).map_err(|cause| (offset, cause))?;
    }
    Ok(())
}

#[inline(never)]
fn read_header<'t>(text: &'t [u8], pass: Pass) -> Result<(Format, Layout), Fault<'t>> {
    let mut header = const { Header::new() };
    header.read_text(text, pass).map(|()| (header.format, header.layout))
}

#[inline(never)]
fn check_plan<'t>(text: &'t [u8], layout: &Layout) -> Result<(), Fault<'t>> {
    Plan::new().read(text, layout, &mut Err)
}
