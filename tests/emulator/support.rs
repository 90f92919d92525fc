//! A folder to work in as a user would, test sounds, and comparisons that say where they fail.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use sb16::{Bits, Format};
use sb16_tool::audio::Audio;
use tempfile::TempDir;

/// A temporary folder in which commands run.
pub struct Desk(TempDir);

impl Desk {
    /// Its path, and so that of every emulator's files, has a comma, a space and quotes in it.
    pub fn new() -> Self {
        let desk = Self(TempDir::with_prefix("sb16 'test', \"desk\" ").unwrap());
        fs::create_dir(desk.path("tmp")).unwrap();
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn write_wav(&self, name: &str, audio: &Audio) {
        self.write(name, audio.to_wav().unwrap());
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn read_wav(&self, name: &str) -> Audio {
        Audio::load(&self.path(name)).unwrap()
    }

    /// The names in a folder, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A command line, split as a shell would, to run here with no display.
    pub fn command(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let program = if words[0] == "sb16" { env!("CARGO_BIN_EXE_sb16") } else { &words[0] };
        let mut command = Command::new(program);
        command.args(&words[1..]).current_dir(&self.0).env("TMPDIR", self.path("tmp"));
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    /// Runs a command that must succeed, and gives what it printed.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let (succeeded, printed) = self.finish(self.command(line));
        assert!(succeeded, "`{line}` failed:\n{printed}");
        printed
    }

    /// Runs a command that must fail and leave no file behind, and gives what it printed.
    #[track_caller]
    pub fn refused(&self, line: &str) -> String {
        let before = self.list(".");
        let (succeeded, printed) = self.finish(self.command(line));
        assert!(!succeeded && !printed.contains("panicked"), "`{line}` gave:\n{printed}");
        assert_eq!(self.list("."), before, "`{line}` left a file behind");
        printed
    }

    /// Whether `command` succeeded, and what it printed.
    #[track_caller]
    pub fn finish(&self, mut command: Command) -> (bool, String) {
        let Output { status, stdout, stderr } = match command.output() {
            Ok(output) => output,
            Err(error) => panic!("{command:?}: {error}. tests/run installs what the tests need"),
        };
        assert_eq!(self.list("tmp"), [""; 0], "{command:?} left temporary files");
        (status.success(), String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned())
    }
}

/// Full-scale white noise: a sample that is lost, repeated or moved cannot hide in it.
pub fn noise(seed: u64, format: Format, frames: usize) -> Audio {
    let mut random = fastrand::Rng::with_seed(seed);
    let mask = if format.bits == Bits::Eight { !0xFF } else { !0 };
    let samples = (0..frames * format.channels.count()).map(|_| random.i16(..) & mask).collect();
    Audio { format, samples }
}

/// Asserts that two recordings have one format and length, and samples at most `tolerance` apart.
#[track_caller]
pub fn assert_close(actual: &Audio, expected: &Audio, tolerance: u16) {
    assert_eq!(actual.format, expected.format);
    assert_eq!(actual.frames(), expected.frames(), "the lengths differ");
    let pairs = actual.samples.iter().zip(&expected.samples).enumerate();
    let mut wrong = pairs.filter(|(_, (a, b))| a.abs_diff(**b) > tolerance);
    if let Some((index, (got, wanted))) = wrong.next() {
        let channels = actual.format.channels.count();
        let (frame, channel, more) = (index / channels, index % channels, wrong.count());
        panic!("frame {frame}, channel {channel} is {got}, not {wanted}; {more} more differ");
    }
}

/// Asserts that `text` holds each of `parts`, in any letter case.
#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.to_lowercase().contains(&part.to_lowercase()), "no `{part}` in:\n{text}");
    }
}

/// The root of the mean square.
pub fn rms(samples: &[i16]) -> f64 {
    let energy: f64 = samples.iter().map(|&sample| f64::from(sample).powi(2)).sum();
    (energy / samples.len() as f64).sqrt()
}

/// The value that a screen shows after `label`.
pub fn word_after<'a>(screen: &'a str, label: &str) -> Option<&'a str> {
    screen.split_once(label)?.1.split_whitespace().next()
}

/// What `rustc` makes, with these `arguments`, of assembly for a 386 with these `options`.
pub fn assemble(desk: &Desk, source: &str, options: &str, arguments: &str) -> Vec<u8> {
    const CRATE: &str = r#"
        #![feature(no_core, rustc_attrs)]
        #![no_core]
        #![no_main]
        #[rustc_builtin_macro] macro_rules! global_asm { () => {} }
        #[rustc_builtin_macro] macro_rules! include_str { () => {} }
        global_asm!(include_str!("source.s"), options(OPTIONS));"#;
    desk.write("source.rs", CRATE.replace("OPTIONS", options));
    desk.write("source.s", source);
    desk.write("i386.json", include_str!("../../boot/i386-sb16.json"));
    desk.run(&format!(
        "env RUSTC_BOOTSTRAP=1 rustc source.rs -o out -Zunstable-options --target=i386.json {arguments}"
    ));
    desk.read("out")
}
