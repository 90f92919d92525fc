//! Getting a scene and its sounds from the disk, and the engine ready to play them.

use core::cell::RefCell;
use core::fmt::Display;

use sb16::engine::{Engine, Play, Playable, Quality, Resample, Time};
use sb16::music::Tracker;
use sb16::scene::Scene;
use sb16::sound::SoundError;
use sb16::{Format, LineError};

use super::loading::Loading;
use super::{Context, Failed, Path, Warning, split_path};
use crate::disk::{self, Streaming};
use crate::engine_size::{COMPACT_LINES, EngineSize, VOICES};
use crate::hardware::{Hardware, LogLine};
use crate::profile::Profile;
use crate::sounds::{self, LoadError, Loaded, Unrolling};
use crate::text::clipped;

/// 46 ms at 44.1 kHz. With longer halves, a scene could not be planned far enough ahead.
pub const LONG_HALF_FRAMES: usize = 2048;
/// As long at half the rate, so that keys are heard as soon.
const SHORT_HALF_FRAMES: usize = 1024;

/// A scene is planned as far ahead as the engine allows, until the user takes part in it.
const SCENE_LEAD_FRAMES: usize = 8192;
/// Live sound has one half to be planned while the other is mixed.
const LIVE_LEAD_HALVES: usize = 2;

/// The format and quality to play at. The card may grant less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Output {
    /// The scene's own format, at full quality.
    #[default]
    AsWritten,
    /// The rate and quality that this PC is fast enough for.
    Affordable,
    /// This format, at full quality.
    Exactly(Format),
}

impl Context<'_> {
    /// The rate and quality for the disk's own scenes and screens.
    pub(crate) fn profile(&mut self) -> Profile {
        let mut profile = Profile::default();
        self.hardware.with_mixer(&mut |mixer| {
            profile =
                Profile::choose(&self.config, |voices, hz| mixer.affordable_quality(voices, hz));
        });
        profile
    }

    /// [Prepares](Self::prepare) the scene file at `path`.
    pub(crate) fn prepare_file(&mut self, path: &str, output: Output) -> Result<(), Failed> {
        self.forget_text();
        let text = self.disk.read_text(path).map_err(|error| self.bad_scene(path, &error))?;
        self.prepare(path, text, output)
    }

    /// Stops the card and lets go of the scene, so that the disk can read another text.
    pub(crate) fn forget_text(&mut self) {
        self.stop();
        self.sequencer.forget_engine();
    }

    /// Stops the card, frees every sound, and loads a scene into a new engine.
    /// For live sound alone, `name` and `text` are empty.
    pub(crate) fn prepare(
        &mut self,
        name: &str,
        text: &'static [u8],
        output: Output,
    ) -> Result<(), Failed> {
        self.prepare_on(None, name, text, output)
    }

    /// Readies the full engine for live sound, with the one at `path` loaded. If that does not fit
    /// beside it, the engine is the compact one.
    pub(crate) fn prepare_full(
        &mut self,
        path: &str,
        name: &str,
        output: Output,
    ) -> Result<Playable, Failed> {
        self.prepare_on(Some(EngineSize::Full), "", b"", output)?;
        let mut loaded = self.load(path, name);
        if loaded.is_err() && self.failure.take().is_some() {
            self.prepare("", b"", output)?;
            loaded = self.load(path, name);
        }
        Ok(loaded?.0)
    }

    /// Stops the card, and fails if there is none.
    pub(crate) fn stop_for_new_sound(&mut self) -> Result<(), Failed> {
        self.stop();
        if self.card.is_none() {
            return Err(self.fail("No sound card", &"Nothing can play. Ask the card doctor why."));
        }
        Ok(())
    }

    fn prepare_on(
        &mut self,
        size: Option<EngineSize>,
        name: &str,
        text: &'static [u8],
        output: Output,
    ) -> Result<(), Failed> {
        self.stop_for_new_sound()?;
        self.loading = Loading::begin(self.hardware);
        let what = format_args!("{name}\nReading its lines");
        let scene = Scene::parse_reporting(text, &mut |percent| {
            self.loading.report(self.hardware, &what, percent, 100)
        });
        if self.loading.is_stopped() {
            return Err(Failed(()));
        }
        let scene = scene.map_err(|error| self.bad_scene(name, &error))?;
        let (mut format, mut quality) = (scene.format(), Quality::Full);
        match output {
            Output::AsWritten => {}
            Output::Affordable => Profile { rate_hz: format.rate_hz, quality, .. } = self.profile(),
            Output::Exactly(wanted) => format = wanted,
        }
        let format = self.grant(format);
        self.half_frames =
            if output == Output::AsWritten { LONG_HALF_FRAMES } else { half_frames_for(format) };
        (self.name, self.now, self.length) = (clipped(&name), 0, None);

        let size = size.unwrap_or_else(|| EngineSize::for_scene(&scene));
        self.load_scene(name, scene, format, size, Unrolling::Allowed)?;
        self.engine.set_lead(Some(Time::frames(SCENE_LEAD_FRAMES as u64)));
        if self.sequencer.is_empty() {
            self.go_live();
        }
        let started =
            self.engine.set_quality(quality).and_then(|()| self.sequencer.start(&mut self.engine));
        started.map_err(|error| self.bad_scene(name, &error))
    }

    /// Plans no further ahead than it must from now on, so that keys are heard soon.
    pub(crate) fn go_live(&mut self) {
        self.engine.set_lead(Some(Time::frames((LIVE_LEAD_HALVES * self.half_frames) as u64)));
    }

    /// Loads the scene and its sounds into a new engine, so that nothing is left of what played before.
    fn load_scene(
        &mut self,
        name: &str,
        scene: Scene<'static>,
        format: Format,
        size: EngineSize,
        mut unrolling: Unrolling,
    ) -> Result<(), Failed> {
        let mut rebuilt = Ok(());
        self.hardware
            .with_mixer(&mut |mixer| rebuilt = size.rebuild(&mut self.engine, mixer, format));
        if rebuilt.is_err() && size == EngineSize::Full {
            return self.load_compact(name, scene, format);
        }
        rebuilt.map_err(|error| self.bad_scene(name, &error))?;
        self.sequencer.forget_engine();
        self.warning.clear();
        let Self { sequencer, engine, disk, hardware, loading, warning, .. } = self;
        let (folder, _) = split_path(name);
        let (mut number, mut has_module) = (0_u32, false);
        // The sequencer calls back for two reasons, but never for both at once.
        let shared = RefCell::new((&mut *loading, &mut **hardware));
        let report = |what: &dyn Display, done, total| {
            let (loading, hardware) = &mut *shared.borrow_mut();
            loading.report(*hardware, what, done, total)
        };
        let mut load = |engine: &mut Engine, file: &'static str| {
            number += 1;
            let what = format_args!("{name}\nSound {number}: {file}");
            let mut progress = |done, total| report(&what, done, total);
            // Finding many files takes long too, even if none has to be decoded.
            if progress(0, 0).is_break() {
                return Err(SoundError::Stopped.into());
            }
            let beside: Path = clipped(&format_args!("{folder}{file}"));
            let mut load = |path: &str| {
                sounds::load(
                    *disk,
                    engine,
                    path,
                    &mut unrolling,
                    Streaming::AsLastResort,
                    &mut progress,
                )
            };
            let (sound, info) = match load(&beside) {
                Err(LoadError::Disk(disk::Error::NotFound)) => load(file),
                loaded => loaded,
            }?;
            has_module |= info.module_channels != 0;
            if let Some(text) = info.warning {
                *warning = warn(shared.borrow_mut().1, file, text);
            }
            Ok::<_, LoadError>(sound)
        };
        let what = format_args!("{name}\nChecking its events");
        let loaded = sequencer
            .load_reporting(engine, scene, &mut load, &mut |percent| report(&what, percent, 100));
        if loading.is_stopped() {
            return Err(Failed(()));
        }
        let is_short_of_memory = matches!(
            loaded.as_ref().map_err(LineError::sound_error),
            Err(Some(LoadError::Memory(_)))
        );
        let lacks_trackers =
            has_module && loaded.is_ok() && engine.free_bytes() < tracker_bytes(&scene);
        // A loop that plays forward, or fewer sounds at once, is better than a scene that does not play.
        if unrolling == Unrolling::CausedShortage || lacks_trackers && unrolling != Unrolling::Off {
            return self.load_scene(name, scene, format, size, Unrolling::Off);
        }
        if size == EngineSize::Full && (is_short_of_memory || lacks_trackers) {
            return self.load_compact(name, scene, format);
        }
        if lacks_trackers {
            self.warning = warn(self.hardware, name, "memory is short, so a module may not play");
        }
        loaded.map_err(|error| self.bad_scene(name, &error))
    }

    fn load_compact(
        &mut self,
        name: &str,
        scene: Scene<'static>,
        format: Format,
    ) -> Result<(), Failed> {
        self.load_scene(name, scene, format, EngineSize::Compact, Unrolling::Allowed)?;
        let cause = format_args!(
            "memory is short, so only {COMPACT_LINES} sounds can have a position, send or psd at once"
        );
        self.warning = warn(self.hardware, name, &clipped::<80>(&cause));
        Ok(())
    }

    /// Like [`Self::load`], for a sound that can be done without. A bad file is only a warning.
    pub(crate) fn load_optional(&mut self, path: &str) -> Result<Option<Playable>, Failed> {
        if !self.disk.has(path) {
            return Ok(None);
        }
        let loaded = self.load(path, path);
        let Some(failure) = self.failure.take() else { return Ok(Some(loaded?.0)) };
        self.warning = clipped(&failure.text);
        self.hardware.log(LogLine::Warning(&self.warning));
        Ok(None)
    }

    /// Loads one more sound, which lasts until the next `prepare`. The user knows it as `name`.
    pub(crate) fn load(&mut self, path: &str, name: &str) -> Result<Loaded, Failed> {
        self.load_as(path, name, Streaming::Never)
    }

    /// Readies the engine to play just the sound at `path`, once. A stream starts near `frame`.
    ///
    /// The rate is the sound's own, or less if the PC cannot hold that. It gives the best resampler
    /// that the PC can hold there.
    pub(crate) fn prepare_sound(
        &mut self,
        path: &str,
        name: &str,
        frame: usize,
    ) -> Result<(Loaded, Resample), Failed> {
        const LEAST_RATE_HZ: u32 = 11_025;
        self.prepare("", b"", Output::AsWritten)?;
        let (sound, info) = self.load_as(path, name, Streaming::From(frame))?;
        let mut wanted = Format::new(
            self.config.rate_hz.unwrap_or(info.rate_hz),
            Format::CD.bits,
            Format::CD.channels,
        );
        let (format, resample) = loop {
            let format = self.grant(wanted);
            let mut can_hold = |resample| {
                let (play, mut answer) = (Play::new(sound).resample(resample), false);
                self.hardware.with_mixer(&mut |mixer| {
                    answer = mixer.can_hold(&self.engine, &play, format.rate_hz)
                });
                answer
            };
            if can_hold(Resample::Sinc) {
                break (format, Resample::Sinc);
            }
            if can_hold(Resample::Linear)
                || self.config.rate_hz.is_some()
                || format.rate_hz / 2 < LEAST_RATE_HZ
            {
                break (format, Resample::Linear);
            }
            wanted.rate_hz = format.rate_hz / 2;
        };
        self.engine.set_format(format).map_err(|error| self.bad_sound(name, &error))?;
        self.half_frames = half_frames_for(format);
        self.go_live();
        Ok(((sound, info), resample))
    }

    fn load_as(&mut self, path: &str, name: &str, streaming: Streaming) -> Result<Loaded, Failed> {
        let mut progress = |done, total| self.loading.report(self.hardware, &name, done, total);
        let loaded = sounds::load(
            self.disk,
            &mut self.engine,
            path,
            &mut Unrolling::Allowed,
            streaming,
            &mut progress,
        );
        if self.loading.is_stopped() {
            return Err(Failed(()));
        }
        let (sound, info) = loaded.map_err(|error| self.bad_sound(name, &error))?;
        if let Some(text) = info.warning {
            self.warning = warn(self.hardware, name, text);
        }
        Ok((sound, info))
    }

    /// [Fails](Self::fail) with why the sound called `name` cannot be played.
    pub(crate) fn bad_sound(&mut self, name: &str, cause: &dyn Display) -> Failed {
        self.fail("Cannot play the sound", &format_args!("{name}: {cause}"))
    }

    fn bad_scene(&mut self, name: &str, cause: &dyn Display) -> Failed {
        self.fail("Cannot play the scene", &format_args!("{name}: {cause}"))
    }
}

/// Room for every voice that the scene can use to play a module, which takes two trackers.
fn tracker_bytes(scene: &Scene) -> usize {
    scene.sounds().take(VOICES).count() * 2 * size_of::<Tracker>()
}

/// For the disk's own screens.
fn half_frames_for(format: Format) -> usize {
    if format.rate_hz <= 32_000 { SHORT_HALF_FRAMES } else { LONG_HALF_FRAMES }
}

/// Logs a warning, and words it for the screen, where a long name would crowd out the cause.
fn warn(hardware: &mut dyn Hardware, name: &str, cause: &str) -> Warning {
    hardware.log(LogLine::Warning(&clipped::<256>(&format_args!("{name}: {cause}"))));
    clipped(&format_args!("{name:.40}: {cause}"))
}
