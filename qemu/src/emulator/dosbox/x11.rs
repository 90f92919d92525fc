//! An X server with no screen, for emulators that can only be steered by their hot keys.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Result;

use crate::emulator::process::{Process, Program};

const XVFB: Program = Program { name: "Xvfb", apt_packages: "xvfb", brew_package: "xorg-server" };
const XDOTOOL: Program =
    Program { name: "xdotool", apt_packages: "xdotool", brew_package: "xdotool" };

/// Ends the server when dropped.
pub struct Display {
    _server: Process,
    name: String,
    folder: PathBuf,
    timeout: Duration,
}

impl Display {
    /// Starts a server on the first free display number.
    pub fn start(folder: &Path, timeout: Duration) -> Result<Self> {
        let number_file = folder.join("display");
        let mut xvfb = XVFB.command();
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0"]);
        // Keys go to the window under the pointer, and at this size every window is under it.
        xvfb.arg("640x400x24").stdin(Stdio::null()).stdout(File::create(&number_file)?);
        let mut server = Process::spawn(XVFB, xvfb, Some(folder), timeout)?;
        let name = server.poll("its display number", || {
            Ok(fs::read_to_string(&number_file)?.strip_suffix('\n').map(|n| format!(":{n}")))
        })?;
        Ok(Self { _server: server, name, folder: folder.into(), timeout })
    }

    /// Makes an SDL program open its window here.
    pub fn host(&self, program: &mut Command) {
        program.env("DISPLAY", &self.name).env("SDL_VIDEODRIVER", "x11");
        // Emulated OpenGL takes longer to start than the PC does.
        program.env("SDL_RENDER_DRIVER", "software").env("SDL_FRAMEBUFFER_ACCELERATION", "0");
    }

    /// Presses a key and lets it go.
    pub fn press(&self, key: &str) -> Result<()> {
        self.xdotool(["key", key])
    }

    /// Presses a key for good.
    pub fn hold(&self, key: &str) -> Result<()> {
        self.xdotool(["keydown", key])
    }

    fn xdotool(&self, args: [&str; 2]) -> Result<()> {
        let mut xdotool = XDOTOOL.command();
        xdotool.args(args).env("DISPLAY", &self.name);
        Process::spawn(XDOTOOL, xdotool, Some(&self.folder), self.timeout)?.wait(|| Ok(()))
    }
}
