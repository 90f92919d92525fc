//! A scene with its sounds, checked as the kernel checks it, and mixed as the kernel mixes it.

mod find;

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use sb16::Format;
use sb16::config::{self, Config};
use sb16::scene::{Memory, Mixer, Player, Scene};
use sb16::sound::{Sound, SoundFile};
use sb16::spatial::Registry;

use crate::audio::{Audio, convert};
use crate::host::file::File;
use crate::host::{input, interrupt, progress};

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
}

impl Piece {
    /// Reads the scene at `path`. Its sounds, and any `SB16.CFG`, are among `given` or beside it.
    /// They are returned too, with any MP3, FLAC or Ogg as a WAV of the same name.
    pub fn load(path: &Path, given: &[File]) -> Result<(Self, Vec<File>)> {
        let settings = find::file(path, given, config::FILE_NAME)?;
        let mut files = Vec::from_iter(settings.clone());
        let read = |name: &str| {
            let file = convert::readable(find::sound(path, given, name)?)?;
            files.push(file.clone());
            Ok(file.bytes)
        };
        let (name, text) = (path.display().to_string(), text(path)?);
        Ok((Self::new(&name, text, settings.map(|file| file.bytes), read)?, files))
    }

    /// Checks the scene `text`, and gets its sounds from `read`. Errors start with `name`.
    pub fn new(
        name: &str,
        text: Vec<u8>,
        settings: Option<Vec<u8>>,
        mut read: impl FnMut(&str) -> Result<Vec<u8>>,
    ) -> Result<Self> {
        let scene = Scene::parse(text.leak()).map_err(|error| anyhow!("{name}: {error}"))?;
        let mixer = Mixer::new_in(Box::leak(Box::new_uninit()));
        let memory = Box::leak(Box::new(Memory::new()));
        let mut player = Player::new(mixer, Box::leak(Box::default()), memory);

        if let Some(bytes) = settings {
            player.set_plugins(&Registry::BUILT_IN, parse_config(&bytes)?.plugins);
        }
        let load = |sound| read(sound).and_then(playable).map_err(|error| format!("{error:#}"));
        player.load(scene, load).map_err(|error| anyhow!("{name}: {error}"))?;
        Ok(Self { name: name.into(), format: scene.format(), mixer, player })
    }

    /// The scene file's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The output that the scene asks for.
    pub fn format(&self) -> Format {
        self.format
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
        let bar = progress::show(format!("Mixing {}", self.name), self.player.end_frame());
        let frames = loop {
            if let Some(frames) = self.player.pump() {
                break frames;
            }
            interrupt::check()?;
            self.check_length((pcm.len() / frame_bytes) as u64)?;
            self.mixer.fill(&mut block);
            pcm.extend_from_slice(&block);
            bar.inc(FILL_FRAMES as u64);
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

/// Whether a file's name marks it as a scene.
pub fn is_scene(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("scn"))
}

/// The scene at `path`. If that is a sound, a scene that plays it once.
pub fn text(path: &Path) -> Result<Vec<u8>> {
    let bytes = input::read(path)?;
    if is_scene(path) || !convert::is_sound(&bytes) {
        return Ok(bytes);
    }
    let name = input::file_name(path)?;
    ensure!(
        !name.contains(|letter: char| letter.is_control() || "\"\\".contains(letter)),
        "a scene cannot name {name:?}; rename it"
    );
    Ok(format!("at 0 play \"{name}\"\n").into())
}

fn playable(bytes: Vec<u8>) -> Result<Sound<'static>> {
    let file = SoundFile::parse(bytes.leak())?;
    convert::check_size(file.decoded_samples())?;
    file.in_place().map_or_else(|| Ok(file.decode(vec![0; file.decoded_samples()].leak())?), Ok)
}

/// Says so if `file` is a sound that is cut off.
pub fn warn_if_cut_off(file: &File) {
    if SoundFile::parse(&file.bytes).is_ok_and(|sound| sound.is_cut_off()) {
        eprintln!("sb16: warning: {} is cut off; what there is of it will play", file.name);
    }
}

/// Reads the text of an `SB16.CFG`.
pub fn parse_config(text: &[u8]) -> Result<Config> {
    Config::parse(text, &Registry::BUILT_IN).map_err(|e| anyhow!("{}: {e}", config::FILE_NAME))
}
