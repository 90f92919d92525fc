//! What the default disk plays: the tour, the reference room, a module, and sounds made from formulas.

mod band;
mod sounds;
mod wave;

use anyhow::Result;
use sb16::{Bits, Channels, Format};

use crate::audio::Audio;
use crate::audio::convert::Shrink;
use crate::host::file::File;
use wave::{RATE_HZ, Wave};

const TOUR: &[u8] = include_bytes!("../../../boot/demo/DEMO.SCN");

/// The reference room.
pub const ROOM: &[u8] = include_bytes!("../../../boot/demo/ROOM.SCN");

/// The tour, and what no screen needs. They give way to the user's files.
pub const TOUR_ONLY: [&str; 3] = [crate::disk::DEMO, "BAND.MOD", "SHAKER.WAV"];

/// Leaves room for two sounds at once.
const PEAK: f64 = 20_000.0;

/// The scenes and their sounds.
pub fn files() -> Result<Vec<File>> {
    // ADPCM would blunt the sounds that are all attack, and they are short anyway.
    let small =
        |name, wave| Shrink { adpcm: true, ..Shrink::default() }.apply(&wav(name, RATE_HZ, wave)?);
    Ok(vec![
        File { name: crate::disk::DEMO.into(), bytes: TOUR.into() },
        File { name: "ROOM.SCN".into(), bytes: ROOM.into() },
        File { name: "BAND.MOD".into(), bytes: band::module()? },
        small("TUNE.WAV", sounds::tune())?,
        small("BELL.WAV", sounds::bell())?,
        small("ENGINE.WAV", sounds::engine())?,
        small("WALK.WAV", sounds::walk())?,
        small("PLUCK.WAV", sounds::pluck(0, 0.9))?,
        wav("STEP.WAV", RATE_HZ, sounds::step(1))?,
        wav("CLAP.WAV", RATE_HZ, sounds::clap())?,
        wav("SHAKER.WAV", 2 * RATE_HZ, sounds::shaker())?,
    ])
}

fn wav(name: &str, rate_hz: u32, wave: Wave) -> Result<File> {
    let samples = wave.with_peak(PEAK).0.iter().map(|level| level.round() as i16).collect();
    let audio = Audio { format: Format::new(rate_hz, Bits::Sixteen, Channels::Mono), samples };
    Ok(File { name: name.into(), bytes: audio.to_wav()? })
}
