//! Plays a scene once, from starting the card to stopping it.

use core::fmt::Display;

use sb16::Format;
use sb16::mixer::{Command, Gain};
use sb16_boot::ui::Playback;

use crate::audio::Audio;
use crate::console::{Console, Failure};
use crate::pc::keyboard::{self, KeyCode};
use crate::pc::{interrupts, pit};

/// Halves that pass between mixing a scene's last frame and stopping the card: two to play the
/// ring out, and three of silence that push it through an emulator's buffers.
const TAIL_HALVES: u32 = 5;
/// A half lasts 0.41 s at the lowest rate.
const WATCHDOG_SECONDS: u32 = 3;
const TICKS_PER_REDRAW: u32 = pit::TICKS_PER_SECOND / 10;
const VOICES: usize = 32;

/// Plays the scene called `name` to its end, or until Esc is pressed.
pub fn give(
    name: &str,
    format: Format,
    audio: &mut Audio,
    console: &mut Console,
) -> Result<(), Failure> {
    audio.rewind().map_err(|error| card_failure(&error))?;
    // Before the card starts, so that a slow log cannot make commands late.
    let (rate, bits, channels) = (format.rate_hz, format.bits.count(), format.channels.count());
    defmt::info!("scene started: {=str} rate={} bits={} channels={}", name, rate, bits, channels);
    audio.start().map_err(|error| card_failure(&error))?;

    let now = pit::ticks();
    let mut performance = Performance {
        name,
        format,
        audio,
        console,
        halves: 0,
        last_half_tick: now,
        redraw_tick: None,
    };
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
            "scene ended: frames={} underruns={} late={}",
            frames,
            playback.underruns,
            playback.late_commands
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
    /// The halves that the card has played, and when that number last changed.
    halves: u32,
    last_half_tick: u32,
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

        self.watch_card()?;
        let halves_at_end = self.halves;
        while self.halves.wrapping_sub(halves_at_end) < TAIL_HALVES {
            interrupts::wait();
            self.watch_card()?;
        }
        Ok(ending)
    }

    /// Fails if the card has stopped asking for sound.
    fn watch_card(&mut self) -> Result<(), Failure> {
        let halves = self.audio.poll().halves;
        if halves != self.halves {
            (self.halves, self.last_half_tick) = (halves, pit::ticks());
        }
        if ticks_since(self.last_half_tick) > WATCHDOG_SECONDS * pit::TICKS_PER_SECOND {
            return Err(card_failure(&format_args!(
                "the card gave no interrupt on IRQ {} for {WATCHDOG_SECONDS} seconds; check that \
                 its IRQ and DMA channels are free, and kept for ISA in the BIOS setup",
                self.audio.irq
            )));
        }
        Ok(())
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
        underruns: audio.poll().underruns,
        late_commands: status.late_commands,
    }
}

fn ticks_since(tick: u32) -> u32 {
    pit::ticks().wrapping_sub(tick)
}

fn card_failure(cause: &dyn Display) -> Failure {
    Failure::new("The card does not play", cause)
}
