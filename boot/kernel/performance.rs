//! Plays a scene once, from starting the card to stopping it.

use core::fmt::Display;

use sb16::Format;
use sb16::mixer::{Command, Gain, Quality};
use sb16_boot::ui::Playback;

use crate::audio::Audio;
use crate::console::{Console, Failure};
use crate::load;
use crate::pc::keyboard::{self, KeyCode};
use crate::pc::{interrupts, pit};

/// Halves that pass between mixing a scene's last frame and stopping the card: two to play the
/// ring out, and three of silence that push it through an emulator's buffers.
const TAIL_HALVES: u32 = 5;
const TICKS_PER_REDRAW: u32 = pit::TICKS_PER_SECOND / 10;
const VOICES: usize = 32;

/// Plays the scene called `name` to its end, or until Esc is pressed.
pub fn give(
    name: &str,
    format: Format,
    quality: Quality,
    audio: &mut Audio,
    console: &mut Console,
) -> Result<(), Failure> {
    audio.rewind(quality).map_err(|error| card_failure(&error))?;
    // Before the card starts, so that a slow log cannot make commands late.
    let (rate, bits, channels) = (format.rate_hz, format.bits.count(), format.channels.count());
    defmt::info!("scene started: {=str} rate={} bits={} channels={}", name, rate, bits, channels);
    audio.start().map_err(|error| card_failure(&error))?;

    let mut performance = Performance { name, format, audio, console, redraw_tick: None };
    let played = performance.play();
    let stopped = audio.stop();
    let ending = played?;
    stopped.map_err(|error| card_failure(&error))?;

    let (Ending::Finished { frames } | Ending::Escaped { frames }) = ending;
    let playback = Playback { frames, voices: 0, ..figures(format, audio) };
    console.playback = Some(playback);
    console.show(name, audio.player.caption(), &[("Any key", "Play again")]);
    match ending {
        Ending::Finished { .. } => defmt::info!(
            "scene ended: frames={} underruns={} late={} shed={}",
            frames,
            playback.underruns,
            playback.late_commands,
            playback.shed.times + audio.player.director().blocks_behind()
        ),
        Ending::Escaped { .. } => defmt::info!("scene stopped by Esc at frame {}", frames),
    }
    Ok(())
}

enum Ending {
    Finished { frames: u64 },
    Escaped { frames: u64 },
}

struct Performance<'a> {
    name: &'a str,
    format: Format,
    audio: &'a mut Audio,
    console: &'a mut Console,
    /// When the screen was last drawn.
    redraw_tick: Option<u32>,
}

impl Performance<'_> {
    fn play(&mut self) -> Result<Ending, Failure> {
        let ending = loop {
            if let Some(frames) = self.audio.player.pump() {
                break Ending::Finished { frames };
            }
            if keyboard::take_key() == Some(KeyCode::Escape) {
                // A fade spares the listener a click; the card stops with or without it.
                let _ = self.audio.player.control().send(Command::Master(Gain::ZERO));
                break Ending::Escaped { frames: self.audio.player.control().now() };
            }
            self.watch_card()?;
            self.redraw(self.audio.player.caption());
            interrupts::wait();
        };

        let halves_at_end = self.audio.progress().halves;
        while self.audio.progress().halves.wrapping_sub(halves_at_end) < TAIL_HALVES {
            interrupts::wait();
            match (self.watch_card(), &ending) {
                // Whoever pressed Esc has no more use for the card.
                (Err(_), Ending::Escaped { .. }) => break,
                (watched, _) => watched?,
            }
        }
        Ok(ending)
    }

    fn watch_card(&mut self) -> Result<(), Failure> {
        self.audio.watch().map_err(|error| card_failure(&error))
    }

    fn redraw(&mut self, caption: &str) {
        if self.redraw_tick.is_none_or(|tick| ticks_since(tick) >= TICKS_PER_REDRAW) {
            self.console.playback = Some(figures(self.format, self.audio));
            self.console.show(self.name, caption, &[("Esc", "Stop")]);
            self.redraw_tick = Some(pit::ticks());
        }
    }
}

fn figures(format: Format, audio: &mut Audio) -> Playback {
    let status = audio.player.control().status();
    Playback {
        format,
        frames: audio.player.control().now(),
        voices: status.voices,
        voice_limit: VOICES,
        underruns: audio.progress().underruns,
        late_commands: status.late_commands,
        load_percent: load::percent(),
        shed: status.shed,
        tracer_stride: audio.player.director().stride(),
    }
}

fn ticks_since(tick: u32) -> u32 {
    pit::ticks().wrapping_sub(tick)
}

fn card_failure(cause: &dyn Display) -> Failure {
    Failure::new("The card does not play", cause)
}
