//! A scene with its sounds, checked as the kernel checks it, and mixed as the kernel mixes it.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use sb16::Format;
use sb16::scene::{Mixer, Player, Queues, Scene};
use sb16::signal::Loops;
use sb16::sound::{Sound, Wav};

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
    player: Box<Player<'static>>,
    sounds: Vec<File>,
    cut_off_sounds: Vec<&'static str>,
}

impl Piece {
    /// Reads the scene at `path`. Its sounds are those among `given`, or else beside it.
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

    /// Checks the scene `text`, and gets each of its sounds from `read`. Errors start with `name`.
    pub fn new(
        name: &str,
        text: Vec<u8>,
        mut read: impl FnMut(&str) -> Result<Vec<u8>>,
    ) -> Result<Self> {
        let scene = Scene::parse(text.leak()).map_err(|error| anyhow!("{name}: {error}"))?;
        let (mut sounds, mut cut_off_sounds) = (Vec::new(), Vec::new());
        let load = |sound: &'static str| -> Result<Sound<'static>> {
            let bytes = read(sound)?;
            let wav = Wav::parse(bytes.clone().leak())?;
            sounds.push(File { name: sound.into(), bytes });
            cut_off_sounds.extend(wav.is_cut_off().then_some(sound));
            match wav.in_place() {
                Some(sound) => Ok(sound),
                None => Ok(wav.decode(vec![0; wav.decoded_samples()].leak())?),
            }
        };
        let player = Box::new(Player::new(scene, load).map_err(|e| anyhow!("{name}: {e}"))?);
        Ok(Self { name: name.into(), format: scene.format(), player, sounds, cut_off_sounds })
    }

    /// The output that the scene asks for.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The files of the sounds that the scene names.
    pub fn into_sounds(self) -> Vec<File> {
        self.sounds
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
        let mixer = Mixer::new_in(Box::leak(Box::new_uninit()));
        let mut control = mixer.connect(Box::leak(Box::new(Queues::new())));
        mixer.set_loops(Loops::detect());
        mixer.set_format(self.format)?;

        let frame_bytes = self.format.frame_bytes();
        let mut block = vec![0; FILL_FRAMES * frame_bytes];
        let mut pcm = Vec::new();
        let frames = loop {
            if let Some(frames) = self.player.pump(&mut control) {
                break frames;
            }
            interrupt::check()?;
            self.check_length(control.now())?;
            mixer.fill(&mut block);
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
