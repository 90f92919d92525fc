//! The files that are written on request: `SB16.CFG`, and a recording.

use core::fmt::Display;

use sb16::config::{self, Config};
use sb16::driver::Blaster;
use sb16::driver::analogue::Levels;
use sb16::spatial::Registry;
use sb16::{Format, LineError};

use super::{Disk, Error};
use crate::display::{COLUMNS, Screen, Style, notice};
use crate::hardware::{Hardware, Key};
use crate::text::clipped;

const RECORDING: &str = "RECORD.WAV";

/// What there is to save.
#[derive(Clone, Copy)]
pub enum Saving<'a> {
    /// The card's wiring, if it is known, and its mixer's levels.
    Settings(Option<Blaster>, &'a Levels),
    /// 16-bit samples.
    Recording(Format, &'a [i16]),
}

/// What became of a file, for the foot of the panel.
pub type Receipt = heapless::String<{ COLUMNS - 4 }>;

/// Takes the bytes of a file, a part at a time.
pub type Output<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), Error>;

/// A disk that files can be saved on.
pub trait Writable: Disk {
    /// Makes `path` hold what `fill` gives. The old file goes only once the new is whole.
    fn write(
        &self,
        path: &str,
        fill: &mut dyn FnMut(Output) -> Result<(), Error>,
    ) -> Result<(), Error>;
}

/// Does the work of [`Disk::save`]. Settings go to the home folder, and a recording to the first.
pub fn save(disk: &impl Writable, what: Saving, hardware: &mut dyn Hardware) -> Receipt {
    let (folder, name, question) = match what {
        Saving::Settings(..) => ("", config::FILE_NAME, "Replace its BLASTER and mixer lines"),
        Saving::Recording(..) => (disk.first_folder(), RECORDING, "Replace it"),
    };
    let path = clipped::<160>(&format_args!("{folder}{name}"));
    let exists = disk.has(&path);
    if exists && !is_agreed(hardware, &format_args!("{path} is already there.\n{question}?")) {
        return clipped(&format_args!(" {name} is as it was "));
    }
    let written = disk.write(&path, &mut |output| match what {
        Saving::Settings(line, levels) => {
            let old = if exists { disk.read_text(&path)? } else { &[] };
            write_settings(old, line, levels, output)
        }
        Saving::Recording(format, samples) => write_wav(format, samples, output),
    });
    match written {
        Ok(()) => clipped(&format_args!(" Saved {path} ")),
        Err(error) => clipped(&format_args!(" Cannot save {name}: {error} ")),
    }
}

fn is_agreed(hardware: &mut dyn Hardware, question: &dyn Display) -> bool {
    let (text, keys) = (clipped::<256>(question), &[("Y", "Replace"), ("N", "Keep")]);
    // A key that was pressed before the question is no answer. Ctrl-Break repeats Esc for ever.
    while hardware.take_key().is_some_and(|key| key != Key::Escape) {}
    Screen::with_blank(&mut |screen| {
        notice(screen, hardware.platform(), "Save", Style::Accent, &text, keys);
        hardware.show(screen);
    });
    loop {
        match hardware.take_key() {
            Some(Key::Char('y')) => return true,
            Some(Key::Char('n') | Key::Escape) => return false,
            _ => hardware.wait(),
        }
    }
}

/// Keeps the lines of `old` that say anything else.
fn write_settings(
    old: &[u8],
    line: Option<Blaster>,
    levels: &Levels,
    output: Output,
) -> Result<(), Error> {
    let is_replaced = |read: Result<Config, LineError>| {
        read.is_ok_and(|it| {
            line.is_some() && it.blaster.is_some() || it.levels != Levels::default()
        })
    };
    let lines = old.split_inclusive(|&byte| byte == b'\n').map(|text| {
        // DOS's editors may end a file with Ctrl-Z.
        text.strip_suffix(b"\x1A").unwrap_or(text).trim_ascii_end()
    });
    for text in lines.filter(|text| !is_replaced(Config::parse(text, &Registry::BUILT_IN))) {
        output(text)?;
        output(b"\r\n")?;
    }
    let mut write_line =
        |text: &dyn Display| output(clipped::<512>(&format_args!("{text}\r\n")).as_bytes());
    line.iter().try_for_each(|line| write_line(&format_args!("SET BLASTER={line:#}")))?;
    write_line(levels)
}

/// Gives `output` a WAV file of 16-bit samples.
pub fn write_wav(format: Format, samples: &[i16], output: Output) -> Result<(), Error> {
    const PCM: u32 = 1;
    let (data_bytes, frame_bytes) = (size_of_val(samples) as u32, format.frame_bytes() as u32);
    let id = |letters: &[u8; 4]| u32::from_le_bytes(*letters);
    let header = [
        id(b"RIFF"),
        36 + data_bytes,
        id(b"WAVE"),
        id(b"fmt "),
        16,
        PCM | (format.channels.count() as u32) << 16,
        format.rate_hz,
        format.rate_hz * frame_bytes,
        frame_bytes | 16 << 16,
        id(b"data"),
        data_bytes,
    ];
    output(header.map(u32::to_le_bytes).as_flattened())?;
    output(bytemuck::cast_slice(samples))
}
