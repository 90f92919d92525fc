//! From starting the card to stopping it.

use sb16::Format;
use sb16::driver::DriverError;
use sb16::engine::{Gain, Group, Time};

use super::{Context, Failed};
use crate::hardware::{LogLine, StreamStatus};
use crate::level;
use crate::text::{clipped, milliseconds};

/// Halves that pass between mixing a scene's last frame and stopping the card: two to play the
/// ring out, and three of silence that push it through an emulator's buffers.
const TAIL_HALVES: u32 = 5;
/// One to mix a fade, and two to play it.
const FADE_HALVES: u32 = 3;

/// What becomes of the sound that plays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Going {
    /// It needs nothing.
    On,
    /// The card has changed its format. A scene is timed in frames, so it must start again.
    Again,
}

impl Context<'_> {
    /// Plays what was prepared.
    pub(crate) fn start(&mut self) -> Result<(), Failed> {
        self.try_start().map_err(|error| self.bad_card(error))
    }

    pub(crate) fn try_start(&mut self) -> Result<(), DriverError> {
        // Before the card starts, so that a slow log cannot make commands late.
        if !self.name.is_empty() {
            self.hardware.log(LogLine::SceneStarted { name: &self.name, format: self.format() });
        }
        self.stream = StreamStatus::default();
        let update = &mut || _ = self.sequencer.update(&mut self.engine);
        update();
        self.hardware.start(self.half_frames, update)?;
        self.is_playing = true;
        Ok(())
    }

    /// Fades out whatever plays, and stops the card.
    pub(crate) fn stop(&mut self) {
        if self.is_playing {
            let frame = self.now;
            // A fade spares the listener a click; the card stops with or without it.
            let _ = self.engine.set_gain(Group::MASTER, Gain::ZERO, Time::ZERO);
            // A fault of the card no longer matters, as nothing more is to be played.
            let _ = self.stop_after(FADE_HALVES);
            if !self.name.is_empty() {
                self.hardware.log(LogLine::SceneStopped { frame });
            }
        }
    }

    /// Lets a scene that [has ended](Self::has_ended) play out, and stops the card.
    pub(crate) fn finish(&mut self) -> Result<(), Failed> {
        let frames = self.length.unwrap_or(self.now);
        match self.stop_after(TAIL_HALVES) {
            Ok(()) | Err(DriverError::FellBack) => {}
            Err(error) => return Err(self.bad_card(error)),
        }
        if !self.name.is_empty() {
            self.hardware.log(LogLine::SceneEnded {
                frames,
                underruns: self.stream.underruns,
                late: self.status.late_commands,
                shed: self.status.shed.times + self.engine.tracing_lag().1,
            });
        }
        Ok(())
    }

    /// [Finishes](Self::finish) what has ended, and says whether anything had.
    pub(crate) fn finish_if_ended(&mut self) -> Result<bool, Failed> {
        if self.has_ended() { self.finish().map(|()| true) } else { Ok(false) }
    }

    /// Whether the card is playing.
    pub(crate) fn is_playing(&self) -> bool {
        self.is_playing
    }

    /// Whether the card is playing, and the scene and every live sound have been mixed to the end.
    pub(crate) fn has_ended(&self) -> bool {
        self.is_playing && self.length.is_some()
    }

    /// What the card was granted at the last `prepare`.
    pub(crate) fn format(&self) -> Format {
        self.engine.format()
    }

    /// The frames that each interrupt mixes.
    pub(crate) fn half_frames(&self) -> usize {
        self.half_frames
    }

    /// The frames mixed since the start.
    pub(crate) fn now(&self) -> u64 {
        self.now
    }

    /// The same in milliseconds.
    pub(crate) fn now_ms(&self) -> u32 {
        milliseconds(self.now, self.format().rate_hz)
    }

    /// The steps that the left and right meters light.
    pub(crate) fn levels(&self) -> [u8; 2] {
        if self.is_playing { self.stream.peaks.map(level::lit_steps) } else { [0; 2] }
    }

    /// Keeps the mixer's queue full.
    pub(crate) fn plan(&mut self) {
        if self.is_playing {
            self.length = self.sequencer.update(&mut self.engine);
        }
    }

    /// The same, and keeps the card going.
    pub(crate) fn update(&mut self) -> Result<Going, Failed> {
        if !self.is_playing {
            return Ok(Going::On);
        }
        self.plan();
        if let Some(text) = self.disk.take_warning(&self.engine) {
            self.warning = clipped(&text);
            self.hardware.log(LogLine::Warning(text));
        }
        let watched = match self.watch() {
            Err(DriverError::FellBack) if !self.sequencer.is_empty() => return Ok(Going::Again),
            Err(DriverError::FellBack) => {
                let format = self.grant(self.format());
                let _any_card_rate_will_do = self.engine.set_format(format);
                self.try_start()
            }
            watched => watched,
        };
        watched.map(|()| Going::On).map_err(|error| self.bad_card(error))
    }

    /// The format nearest to `wanted` that the card plays.
    pub(super) fn grant(&mut self, wanted: Format) -> Format {
        self.hardware.with_stream(|stream| stream.card().grant(wanted)).unwrap_or(wanted)
    }

    /// Says at the foot of the panel that the card has fallen back.
    pub(crate) fn show_fallback(&mut self) {
        self.warning = clipped(&"16-bit sound failed, so the card plays 8 bits in its SB Pro mode");
    }

    /// The frames that the card takes in a second of the PC's timer. It must be playing.
    pub(crate) fn measure_rate(&mut self) -> Result<u32, DriverError> {
        /// An emulator takes the first few at once.
        const SETTLING_HALVES: u32 = 4;
        const SPAN: u32 = 12;

        // The sum of SPAN overlapping spans, which evens out the lateness of single interrupts.
        let mut sum_us = 0_u32;
        self.wait_for_halves(SETTLING_HALVES)?;
        for half in 0..2 * SPAN {
            self.wait_for_halves(1)?;
            let now_us = self.hardware.now_us();
            sum_us = sum_us.wrapping_add(if half < SPAN { now_us.wrapping_neg() } else { now_us });
        }
        let frames = u64::from(SPAN * SPAN) * self.half_frames as u64;
        Ok((frames * 1_000_000 / u64::from(sum_us.max(1))) as u32)
    }

    fn stop_after(&mut self, halves: u32) -> Result<(), DriverError> {
        let played = self.wait_for_halves(halves);
        self.is_playing = false;
        played.and(self.hardware.stop())
    }

    fn wait_for_halves(&mut self, halves: u32) -> Result<(), DriverError> {
        self.watch()?;
        let first = self.stream.halves;
        while self.stream.halves.wrapping_sub(first) < halves {
            self.hardware.wait();
            self.watch()?;
        }
        Ok(())
    }

    fn watch(&mut self) -> Result<(), DriverError> {
        let watched = self.hardware.watch(&mut || _ = self.sequencer.update(&mut self.engine));
        if let Err(DriverError::FellBack) = watched {
            self.hardware.log(LogLine::Warning("watchdog: fell back to the SB Pro mode"));
            self.has_fallen_back = true;
            self.refresh_card();
            self.show_fallback();
        }
        self.stream = watched.inspect_err(|_| self.is_playing = false)?;
        self.now = self.engine.now();
        self.status = self.engine.status();
        Ok(())
    }

    fn bad_card(&mut self, error: DriverError) -> Failed {
        self.fail(
            "The card does not play",
            &format_args!("{error}.\nThe card doctor can say more."),
        )
    }
}
