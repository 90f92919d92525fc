//! The lines of the log.

use sb16_boot::hardware::LogLine;

pub use super::serial::send_text;

pub fn write(line: LogLine) {
    match line {
        LogLine::Screen { title } => defmt::info!("screen: {=str}", title),
        LogLine::SceneStarted { name, format } => defmt::info!(
            "scene started: {=str} rate={} bits={} channels={}",
            name,
            format.rate_hz,
            format.bits.count(),
            format.channels.count()
        ),
        LogLine::SceneEnded { frames, underruns, late, shed } => defmt::info!(
            "scene ended: frames={} underruns={} late={} shed={}",
            frames,
            underruns,
            late,
            shed
        ),
        LogLine::SceneStopped { frame } => {
            defmt::info!("scene stopped by Esc at frame {}", frame)
        }
        LogLine::LoadingStopped => defmt::info!("loading stopped by Esc"),
        LogLine::Note(text) => defmt::info!("{=str}", text),
        LogLine::Warning(text) => defmt::warn!("{=str}", text),
        LogLine::Failure(text) => defmt::error!("{=str}", text),
    }
}
