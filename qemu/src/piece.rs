//! A scene with its sounds, checked as the kernel checks it, and mixed as the kernel mixes it.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use sb16::Format;
use sb16::config::{self, Config};
use sb16::scene::{Memory, Mixer, Player, Scene};
use sb16::sound::{Sound, SoundFile};
use sb16::spatial::Registry;

use crate::audio::Audio;
use crate::floppy::File;
use crate::{input, interrupt};

/// A render is held in memory: an hour of CD audio takes 635 MB.
const MAX_SECONDS: u64 = 3600;

/// Well inside the player's lead, so that no command is late.
const FILL_FRAMES: usize = 1024;

/// A scene that is ready to play.
///
/// The mixer wants sounds that outlive any interrupt, so their memory is never given back.
pub struct Piece {
    name: String,
    format: Format,
    mixer: &'static mut Mixer,
    player: Player,
    files: Vec<File>,
    cut_off_sounds: Vec<&'static str>,
}

impl Piece {
    /// Reads the scene at `path`. Its sounds, and any `SB16.CFG`, are among `given` or beside it.
    pub fn load(path: &Path, given: &[File]) -> Result<Self> {
        let read = |name: &str| match input::find(given, name) {
            Some(file) => Ok(file.bytes.clone()),
            None => input::read_beside(path, name),
        };
        let piece = Self::new(&path.display().to_string(), input::read(path)?, read)?;
        for sound in &piece.cut_off_sounds {
            eprintln!("sb16: warning: {sound} is cut off; what there is of it will play");
        }
        Ok(piece)
    }

    /// Checks the scene `text`, and gets its sounds and settings from `read`. Errors start with `name`.
    pub fn new(
        name: &str,
        text: Vec<u8>,
        mut read: impl FnMut(&str) -> Result<Vec<u8>>,
    ) -> Result<Self> {
        let scene = Scene::parse(text.leak()).map_err(|error| anyhow!("{name}: {error}"))?;
        let mixer = Mixer::new_in(Box::leak(Box::new_uninit()));
        let memory = Box::leak(Box::new(Memory::new()));
        let mut player = Player::new(mixer, Box::leak(Box::default()), memory);

        let (mut files, mut cut_off_sounds) = (Vec::new(), Vec::new());
        if let Ok(bytes) = read(config::FILE_NAME) {
            player.set_plugins(&Registry::BUILT_IN, parse_config(&bytes)?.plugins);
            files.push(File { name: config::FILE_NAME.into(), bytes });
        }
        let load = |sound: &'static str| -> Result<Sound<'static>> {
            let bytes = read(sound)?;
            let wav = SoundFile::parse(bytes.clone().leak())?;
            files.push(File { name: sound.into(), bytes });
            cut_off_sounds.extend(wav.is_cut_off().then_some(sound));
            match wav.in_place() {
                Some(sound) => Ok(sound),
                None => Ok(wav.decode(vec![0; wav.decoded_samples()].leak())?),
            }
        };
        player.load(scene, load).map_err(|error| anyhow!("{name}: {error}"))?;
        Ok(Self { name: name.into(), format: scene.format(), mixer, player, files, cut_off_sounds })
    }

    /// The output that the scene asks for.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The files of the sounds that the scene names, and of its settings.
    pub fn into_files(self) -> Vec<File> {
        self.files
    }

    /// Refuses a scene that is known to be too long to record.
    pub fn require_end(&self) -> Result<()> {
        ensure!(
            !self.player.is_endless(),
            "{} never ends: a sound is left looping or paused. Add a line such as `at 10 end`",
            self.name
        );
        self.check_length(self.player.end_frame().unwrap_or(0))
    }

    /// Mixes the whole scene.
    pub fn render(mut self) -> Result<Audio> {
        self.require_end()?;
        self.player.start(self.mixer)?;

        let frame_bytes = self.format.frame_bytes();
        let mut block = vec![0; FILL_FRAMES * frame_bytes];
        let mut pcm = Vec::new();
        let frames = loop {
            if let Some(frames) = self.player.pump() {
                break frames;
            }
            interrupt::check()?;
            self.check_length((pcm.len() / frame_bytes) as u64)?;
            self.mixer.fill(&mut block);
            pcm.extend_from_slice(&block);
        };
        pcm.truncate(usize::try_from(frames)? * frame_bytes);
        Ok(Audio::from_pcm(self.format, &pcm))
    }

    fn check_length(&self, frames: u64) -> Result<()> {
        let most = MAX_SECONDS * u64::from(self.format.rate_hz);
        ensure!(frames <= most, "{} is longer than the limit of {MAX_SECONDS} seconds", self.name);
        Ok(())
    }
}

/// Reads the text of an `SB16.CFG`.
pub fn parse_config(text: &[u8]) -> Result<Config> {
    Config::parse(text, &Registry::BUILT_IN).map_err(|e| anyhow!("{}: {e}", config::FILE_NAME))
}
