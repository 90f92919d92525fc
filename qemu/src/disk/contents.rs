//! What goes on a disk: the files given, the sounds that their scenes name, and the demo.
//! The same goes in a folder for DOS.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use sb16::scene::Scene;

use super::fit::Choices;
use super::medium::{Medium, Room};
use super::usage::{Usage, describe};
use super::{AUTORUN, hard_disk};
use crate::audio::convert::{self, Budget, OverBudget, Shrink};
use crate::host::file::{File, find, same_name};
use crate::host::{input, interrupt, terminal};
use crate::kernel::{SYSTEM_FILE, memory};
use crate::scene::{self, Piece};
use crate::{demo, dos};

const DEMO_LABEL: &str = "the demo";

/// The user's files. Every scene among them has been checked and has its sounds.
#[derive(Default)]
pub struct Contents {
    /// Under their own names, though any sound that must be converted is by now a WAV.
    files: Vec<File>,
    /// For each scene, the names of the files that it needs.
    scenes: Vec<Vec<String>>,
    /// The sounds that must keep their rates, by their names as WAVs.
    fixed_rates: Vec<String>,
}

/// A finished disk.
pub struct Disk {
    /// Its bytes.
    pub image: Vec<u8>,
    /// A table of what fills it.
    pub usage: String,
    /// The memory that a PC needs to play the most demanding of the user's scenes and sounds.
    pub megabytes: usize,
    /// With this much, it still plays, but with fewer delay lines.
    pub least_megabytes: usize,
}

impl Contents {
    /// The files and folders at `paths`, `autorun` as the scene that plays at boot, and the sounds that the
    /// scenes name.
    pub fn gather(paths: &[PathBuf], autorun: Option<&Path>) -> Result<Self> {
        let mut named = Vec::new();
        for path in paths {
            named.extend(input::list(path)?);
        }
        let mut contents = Self::default();
        for (name, path) in &named {
            let file = File { name: name.clone(), bytes: input::read(path)? };
            contents.add(as_given(file, &mut Budget::beside(&contents.files, ""))?)?;
        }
        if let Some(path) = autorun {
            contents.add(File { name: AUTORUN.into(), bytes: scene::text(path)? })?;
            named.push((AUTORUN.into(), path.into()));
        }
        let given = contents.files.len();
        for (name, path) in named.iter().filter(|(name, _)| scene::is_scene(name.as_ref())) {
            contents.add_sounds_of(name, path, given)?;
        }
        if let Some(settings) = find(&contents.files, sb16::config::FILE_NAME) {
            scene::parse_config(&settings.bytes)?;
        }
        contents.files.iter().for_each(scene::warn_if_cut_off);
        Ok(contents)
    }

    /// Checks the scene at `path`, which the disk calls `name`, and puts its sounds beside it.
    /// A scene in the root may take them from the first `given` files.
    fn add_sounds_of(&mut self, name: &str, path: &Path, given: usize) -> Result<()> {
        let folder = name.trim_end_matches(|letter| letter != '/');
        let given = if folder.is_empty() { &self.files[..given] } else { &[] };
        let (_, mut files) = Piece::load(path, given, Budget::beside(&self.files, folder))?;
        files.iter_mut().for_each(|file| file.name.insert_str(0, folder));

        let as_wav = |sound| convert::wav_name(&format!("{folder}{sound}"));
        self.fixed_rates.extend(looped_by_frame(&scene::text(path)?).map(as_wav));
        self.scenes.push(files.iter().map(|file| file.name.clone()).collect());
        files.into_iter().try_for_each(|file| self.add(file))
    }

    fn add(&mut self, file: File) -> Result<()> {
        match find(&self.files, &file.name) {
            Some(twin) => {
                ensure!(twin.bytes == file.bytes, "two different files are named {}", file.name)
            }
            None => self.files.push(file),
        }
        Budget::beside(&self.files, "").check()
    }

    /// The 1.44 MB floppy if the files fit on it, and otherwise a hard disk that just holds them.
    pub fn smallest_medium(&self, choices: Choices) -> Result<Medium> {
        let demo = demo_for(choices)?;
        let room =
            Medium::FLOPPY.room_beside(self.files.iter().chain(&demo).map(|file| &*file.name));
        let fits = room.is_ok_and(|room| self.forecast(room, &demo, choices).excess() == 0);
        Ok(if fits { Medium::FLOPPY } else { Medium::HardDisk(self.megabytes_needed(choices)) })
    }

    /// The size of a hard disk that holds the files.
    pub fn megabytes_needed(&self, choices: Choices) -> usize {
        /// The kernel's megabyte, the FATs, the demo and `SB16.EXE`.
        const OTHER_MEGABYTES: usize = 3;
        /// What a file can lose in its last cluster and in a folder of its own.
        const SLACK: usize = 32 << 10;
        let size = |file| self.allowed(choices.shrink, file).size_of(file) + SLACK;
        let megabytes = self.files.iter().map(size).sum::<usize>().div_ceil(1 << 20);
        (megabytes + OTHER_MEGABYTES)
            .clamp(*hard_disk::MEGABYTES.start(), *hard_disk::MEGABYTES.end())
    }

    /// A bootable disk. If the files do not fit, the error says which choices would make them.
    pub fn build(&self, medium: Medium, choices: Choices) -> Result<Disk> {
        let mut demo = demo_for(choices)?;
        give_way(&mut demo, &self.files);
        let room = medium.room_beside(self.files.iter().chain(&demo).map(|file| &*file.name))?;
        if self.forecast(room, &demo, choices).excess() > 0 {
            let mut rest = demo.clone();
            rest.retain(|file| !demo::TOUR_ONLY.contains(&&*file.name));
            if self.forecast(room, &rest, choices).excess() == 0 {
                terminal::note("The tour is left off to make room. The other screens still work.");
                demo = rest;
            }
        }
        self.check_fit(medium, room, &demo, choices)?;

        let mut files = self.shrunk(choices.shrink)?;
        let decoded_bytes = self.most_decoded(&files);
        let mut usage = Usage::of(room);
        for (index, given) in self.files.iter().enumerate() {
            rename_converted(&mut files, index);
            usage.add(describe(&files[index], &given.name), [files[index].bytes.len()]);
        }
        give_way(&mut demo, &files);
        usage.add(DEMO_LABEL.into(), demo.iter().map(|file| file.bytes.len()));
        files.extend(demo);
        let file_bytes = match medium {
            // The kernel takes back the room of its own file.
            Medium::Floppy(_) => usage.bytes() - SYSTEM_FILE.len(),
            // It keeps a file's entry and its bytes, not whole clusters.
            Medium::HardDisk(_) => files.iter().map(|file| file.bytes.len() + 256).sum(),
        };
        let [compact, megabytes] = memory::megabytes_for(file_bytes + decoded_bytes)?;
        let least_megabytes = match medium {
            Medium::Floppy(_) => compact,
            // Its files are read only as far as they leave room for the full engine.
            Medium::HardDisk(_) => compact.max(memory::megabytes_for(file_bytes)?[1]),
        };
        if !choices.no_demo {
            add_dos_program(medium, &mut files, &mut usage);
        }
        Ok(Disk {
            image: medium.build(&files)?,
            usage: usage.to_string(),
            megabytes,
            least_megabytes,
        })
    }

    /// The files for a folder under DOS: the program, the user's and the demo.
    pub fn for_dos(&self, choices: Choices) -> Result<Vec<File>> {
        let mut files = self.shrunk(choices.shrink)?;
        (0..files.len()).for_each(|index| rename_converted(&mut files, index));
        let mut demo = demo_for(choices)?;
        give_way(&mut demo, &files);
        Ok([dos::files_beside(&files), files, demo].concat())
    }

    fn shrunk(&self, shrink: Shrink) -> Result<Vec<File>> {
        self.files.iter().map(|file| self.allowed(shrink, file).apply(file)).collect()
    }

    /// Works from sizes alone, so that a refusal comes before any resampling.
    fn check_fit(&self, medium: Medium, room: Room, demo: &[File], choices: Choices) -> Result<()> {
        let usage = self.forecast(room, demo, choices);
        let excess @ 1.. = usage.excess().div_ceil(1024) else { return Ok(()) };
        let larger = match medium {
            Medium::Floppy(_) => "A CD holds more, as does `sb16 image --format hd`.",
            Medium::HardDisk(_) => "Without --size, the disk is as large as they need.",
        };
        let advice = match &choices.remedies(|it| self.forecast(room, demo, it).excess() == 0)[..] {
            [] => "No option makes them fit: shorten the largest, or leave some off.".into(),
            ways => format!("To make them fit, add one of these lines:\n  {}", ways.join("\n  ")),
        };
        bail!("the files are {excess} KB too big for {medium}\n{usage}\n{larger}\n{advice}")
    }

    fn forecast(&self, room: Room, demo: &[File], Choices { no_demo, shrink }: Choices) -> Usage {
        let mut usage = Usage::of(room);
        for file in &self.files {
            let is_converted =
                convert::is_wav(file) && !same_name(&file.name, &convert::wav_name(&file.name));
            let label = format!("{}{}", file.name, if is_converted { ", as a WAV" } else { "" });
            usage.add(label, [self.allowed(shrink, file).size_of(file)]);
        }
        usage.add(DEMO_LABEL.into(), demo.iter().filter(|_| !no_demo).map(|f| f.bytes.len()));
        usage
    }

    /// As much of `shrink` as may be done to `file`.
    fn allowed(&self, shrink: Shrink, file: &File) -> Shrink {
        let name = convert::wav_name(&file.name);
        let is_fixed = self.fixed_rates.iter().any(|fixed| same_name(fixed, &name));
        Shrink { rate: shrink.rate.filter(|_| !is_fixed), ..shrink }
    }

    /// The most memory that one scene or one sound takes once it is decoded.
    fn most_decoded(&self, files: &[File]) -> usize {
        let decoded = |file: &File| memory::decoded_bytes(&file.bytes);
        let scene = |names: &Vec<String>| {
            names.iter().filter_map(|name| find(files, name)).map(decoded).sum()
        };
        self.scenes.iter().map(scene).chain(files.iter().map(decoded)).max().unwrap_or(0)
    }
}

fn demo_for(choices: Choices) -> Result<Vec<File>> {
    if choices.no_demo { Ok(Vec::new()) } else { demo::files() }
}

/// Adds it if there is room. It is listed next to the kernel, where the loader looks for it to pass it by.
fn add_dos_program(medium: Medium, files: &mut Vec<File>, usage: &mut Usage) {
    let mut program = dos::files_beside(files);
    let sizes = Vec::from_iter(program.iter().map(|file| file.bytes.len()));
    program.extend_from_slice(files);
    if medium.holds(&program) {
        usage.add("SB16.EXE, for DOS".into(), sizes);
        *files = program;
    } else {
        terminal::note(
            "SB16.EXE is left off to make room. The disk boots without it, and `sb16 dos` writes it.",
        );
    }
}

/// The sounds of `play` lines with `loop=START,END`. Another rate would move those frames.
fn looped_by_frame(scene: &[u8]) -> impl Iterator<Item = &str> {
    let has_frames = |line: &&[u8]| {
        String::from_utf8_lossy(line).to_lowercase().replace([' ', '\t'], "").contains("loop=")
    };
    let lines = scene.split(|byte| b"\r\n".contains(byte)).filter(has_frames);
    let sounds = lines.filter_map(|line| Scene::parse(line).ok()).flat_map(|line| line.sounds());
    sounds.map(|name| name.trim_start_matches(['.', '/', '\\']))
}

/// One bad sound does not keep the other files off the disk.
fn as_given(file: File, budget: &mut Budget) -> Result<File> {
    if !convert::is_sound(&file.bytes) && !convert::is_named_as_sound(&file.name) {
        return Ok(file);
    }
    convert::readable(file.clone(), budget).or_else(|error| {
        interrupt::check()?;
        ensure!(!error.is::<OverBudget>(), "{}: {error}", file.name);
        terminal::warn(format!("{} will not play: {error:#}", file.name));
        Ok(file)
    })
}

/// Gives a file that has become a WAV a name to match, unless another file has it.
fn rename_converted(files: &mut [File], index: usize) {
    let wav = convert::wav_name(&files[index].name);
    if convert::is_wav(&files[index]) && find(files, &wav).is_none() {
        files[index].name = wav;
    }
}

/// Takes out of `demo` the files whose names the user's have.
fn give_way(demo: &mut Vec<File>, files: &[File]) {
    for file in demo.extract_if(.., |file| find(files, &file.name).is_some()) {
        terminal::warn(format!("your {} takes the place of the demo's", file.name));
    }
}
