//! DOSBox-X's own DOS on a 4 MB 386 with no FPU. Its drive C is a folder of the desk.

pub mod crashing;
pub mod tools;

use std::fs;

use sb16_tool::audio::Audio;
use sb16_tool::emulator::{DEFAULT_TIMEOUT, search_path};

use crate::support::Desk;

/// What manages the memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Manager {
    None,
    Xms,
    /// DOS runs in virtual 8086 mode, with VCPI.
    Emm386,
}

impl Manager {
    pub const ALL: [Self; 3] = [Self::None, Self::Xms, Self::Emm386];

    fn settings(self) -> &'static str {
        match self {
            Self::None => "xms=false\nems=false\numb=false",
            Self::Xms => "xms=true\nems=false",
            Self::Emm386 => "xms=true\nems=emm386\nvcpi=true\nemm386 startup active=true",
        }
    }
}

/// Runs `lines` as a batch file in the desk's folder `C`, and gives all that the card has played.
/// `settings` are more for DOSBox-X, such as `[dosbox]\nmemsize=2`.
pub fn run(desk: &Desk, manager: Manager, settings: &str, lines: &[&str]) -> Audio {
    /// Puts Esc in the BIOS's queue, which cuts short the recorder's wait at the end.
    const ESCAPE: &[u8] = b"\xB4\x05\xB9\x1B\x01\xCD\x16\xC3";
    let _was_not_there = fs::remove_dir_all(desk.path("captures"));
    fs::create_dir(desk.path("captures")).unwrap();
    let lines = lines.join("\r\n");
    desk.write("C/RUN.BAT", format!("@echo off\r\ncls\r\n{lines}\r\nC:\\ESCAPE\r\n"));
    desk.write("C/ESCAPE.COM", ESCAPE);
    let (common, manager) = (include_str!("dos.conf"), manager.settings());
    let start = "[autoexec]\nmount c C\nc:\ndx-capture /a /-v command /c RUN.BAT\nexit";
    desk.write("dos.conf", format!("{common}[dos]\n{manager}\n{settings}\n{start}\n"));

    let limit = DEFAULT_TIMEOUT.as_secs();
    let mut dosbox = desk.command(&format!("timeout -s KILL {limit} dosbox-x -conf dos.conf"));
    dosbox.env("PATH", search_path("dosbox-x")).env("HOME", desk.path("."));
    dosbox
        .env_remove("XDG_CONFIG_HOME")
        .envs([("SDL_VIDEODRIVER", "dummy"), ("SDL_AUDIODRIVER", "dummy")]);
    let (has_ended, log) = desk.finish(dosbox);
    assert!(has_ended, "DOSBox-X did not get through:\n{lines}\n{log}");

    desk.read_wav(&format!("captures/{}", desk.list("captures")[0]))
}

/// A text file that a DOS program has written.
pub fn read_text(desk: &Desk, name: &str) -> String {
    String::from_utf8_lossy(&desk.read(&format!("C/{name}"))).into_owned()
}

/// Takes `expected`'s length from the start of `recording`, lined up by the first sound of each.
pub fn take_like(recording: &mut Audio, expected: &Audio) -> Audio {
    let first_sound = |audio: &Audio| audio.samples.iter().position(|&sample| sample != 0);
    let lead =
        first_sound(recording).expect("the card was silent") - first_sound(expected).unwrap();
    let end = recording.samples.len().min(lead + expected.samples.len());
    Audio { format: recording.format, samples: recording.samples.drain(..end).skip(lead).collect() }
}
