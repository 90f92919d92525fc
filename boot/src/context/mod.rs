//! What every screen works with: the disk, the engine and the card.

mod card;
mod levels;
mod loading;
mod prepare;
mod stream;

use core::fmt::Display;

pub use card::CardInfo;
pub(crate) use card::Fm;
pub use prepare::LONG_HALF_FRAMES;
pub(crate) use prepare::Output;
use sb16::config::Config;
use sb16::driver::{Blaster, DmaBuffer, Pnp, Volume};
use sb16::engine::{Engine, Status};
use sb16::scene::Sequencer;
use sb16::spatial::Registry;

pub(crate) use stream::Going;

use self::loading::Loading;
use crate::disk::Disk;
use crate::display::{COLUMNS, Platform};
use crate::hardware::{Hardware, Key, LogLine, StreamStatus};
use crate::text::clipped;

/// Where a file is on the disk.
pub(crate) type Path = heapless::String<160>;

/// The folder, which is empty or ends in a slash, and the name in it.
pub fn split_path(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// Proof that [`Context::fail`] has been told what went wrong, or that Esc has stopped a load.
#[derive(Debug)]
pub(crate) struct Failed(());

/// A line for the foot of the panel.
pub(crate) type Warning = heapless::String<{ 2 * COLUMNS }>;

/// What went wrong, for the user.
pub(crate) struct Failure {
    pub heading: &'static str,
    pub text: heapless::String<512>,
}

/// One thing plays at a time: prepare it, then start it.
pub struct Context<'h> {
    /// Takes the screens' own sounds and changes.
    pub(crate) engine: Engine,
    /// Plays the scene that was prepared.
    pub(crate) sequencer: &'h mut Sequencer<'static>,
    pub(crate) disk: &'h dyn Disk,
    /// What `SB16.CFG` says, with the changes made on the doctor's mixer page.
    pub(crate) config: Config,

    pub(crate) hardware: &'h mut dyn Hardware,
    pub(crate) card: Option<CardInfo>,
    /// What the last search was told.
    pub(crate) given: Option<Blaster>,
    /// Whether a card has gone over to its SB Pro mode while it played.
    pub(crate) has_fallen_back: bool,
    /// While no stream has it.
    ring: Option<DmaBuffer>,
    pub(crate) volume: Volume,
    pub(crate) stream: StreamStatus,
    pub(crate) status: Status,
    pub(crate) failure: Option<Failure>,
    /// About a sound that was loaded since the last `prepare`.
    pub(crate) warning: Warning,
    /// The first Plug and Play card that was found, and its port.
    pnp: Option<(u16, Pnp)>,
    loading: Loading,
    /// Of the scene that was prepared; empty for live sound.
    name: Path,
    half_frames: usize,
    is_playing: bool,
    now: u64,
    /// The scene's length, once all of it has been mixed.
    length: Option<u64>,
}

impl<'h> Context<'h> {
    /// Silent, and with no card yet. `hardware` has the mixer of `engine`.
    pub fn new(
        hardware: &'h mut dyn Hardware,
        ring: DmaBuffer,
        engine: Engine,
        sequencer: &'h mut Sequencer<'static>,
        disk: &'h dyn Disk,
        config: Config,
    ) -> Self {
        sequencer.set_plugins(&Registry::BUILT_IN, config.plugins);
        Self {
            status: engine.status(),
            loading: Loading::begin(hardware),
            engine,
            sequencer,
            disk,
            config,
            hardware,
            card: None,
            given: None,
            has_fallen_back: false,
            ring: Some(ring),
            pnp: None,
            volume: config.volume,
            stream: StreamStatus::default(),
            failure: None,
            warning: Warning::new(),
            name: Path::new(),
            half_frames: 0,
            is_playing: false,
            now: 0,
            length: None,
        }
    }

    /// Has the shell show and log a failure.
    pub(crate) fn fail(&mut self, heading: &'static str, text: &dyn Display) -> Failed {
        self.failure = Some(Failure { heading, text: clipped(text) });
        Failed(())
    }

    pub(crate) fn platform(&self) -> &'static Platform {
        self.hardware.platform()
    }

    /// Whether `key` is being held.
    pub(crate) fn is_down(&self, key: Key) -> bool {
        self.hardware.is_down(key)
    }

    /// Writes a line to the log.
    pub(crate) fn note(&mut self, text: &dyn Display) {
        self.hardware.log(LogLine::Note(&clipped::<128>(text)));
    }
}
