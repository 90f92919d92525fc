//! The PSD lab: one sound, with its right side delayed by as much as the user likes.

mod picture;

use sb16::engine::{Engine, EngineError, Gain, Group, Pitch, Play, Playable, Time, VoiceId};
use sb16::mixer::MixerError;
use sb16::scene::PSDMAX;
use sb16::{Bits, Channels, Format};

use super::{Key, Keys, Next, Page, Screen, clipped, cycle};
use crate::context::{Context, Failed, Output, Path};
use crate::disk::{Kind, Listed};
use crate::engine_size::VOICES;

const FIRST_SOUND: &str = "PLUCK.WAV";
const LONGEST_DELAY: u16 = PSDMAX as u16 - 1;
/// The delays that the arrows step through, in frames.
const DELAYS: [u16; 25] = [
    0,
    2,
    4,
    6,
    9,
    13,
    20,
    30,
    45,
    65,
    100,
    140,
    200,
    300,
    441,
    660,
    1000,
    1500,
    2205,
    3300,
    4410,
    6600,
    8820,
    12_000,
    LONGEST_DELAY,
];
const RATES_HZ: [u32; 5] = [8000, 11_025, 22_050, 32_000, 44_100];
/// Stacked voices make a major chord, in quarters of the sound's own pitch.
const CHORD: [u32; 8] = [4, 6, 5, 2, 8, 3, 10, 12];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Knob {
    Sound,
    #[default]
    Delay,
    Voices,
    Rate,
    Bits,
    Channels,
}

const KNOBS: [(Knob, &str); 6] = [
    (Knob::Sound, "Sound"),
    (Knob::Delay, "Delay"),
    (Knob::Voices, "Voices"),
    (Knob::Rate, "Rate"),
    (Knob::Bits, "Bits"),
    (Knob::Channels, "Channels"),
];

pub struct Lab {
    knob: Knob,
    /// Among the sounds in the home folder.
    sound_index: usize,
    sound_count: usize,
    sound_name: heapless::String<64>,
    sound: Option<Playable>,
    delay_frames: u16,
    is_bypassed: bool,
    voice_count: usize,
    voices: heapless::Vec<VoiceId, VOICES>,
    /// What the card is asked for.
    format: Format,
}

impl Default for Lab {
    fn default() -> Self {
        Self {
            knob: Knob::default(),
            sound_index: 0,
            sound_count: 0,
            sound_name: heapless::String::new(),
            sound: None,
            delay_frames: 200,
            is_bypassed: false,
            voice_count: 1,
            voices: heapless::Vec::new(),
            format: Format::CD,
        }
    }
}

impl Lab {
    /// Starts afresh with the sound and format that are set.
    fn restart(&mut self, context: &mut Context) -> Result<(), Failed> {
        self.sound = None;
        self.voices.clear();
        context.stop_for_new_sound()?;
        let mut path = Path::new();
        each_sound(context, &mut |index, entry| {
            if index == self.sound_index {
                (path, self.sound_name) = (clipped(&entry.dos_name), clipped(&entry.name));
            }
        });
        if path.is_empty() {
            return Err(context.fail(
                "Nothing to play",
                &"Copy a sound or a module to the folder of SB16.SYS or SB16.EXE.",
            ));
        }
        let output = Output::Exactly(self.format);
        self.sound = Some(context.prepare_full(&path, &self.sound_name, output)?);
        self.retune(context)?;
        context.start()
    }

    /// Brings the voices into line with the knobs.
    fn retune(&mut self, context: &mut Context) -> Result<(), Failed> {
        match self.send_changes(&mut context.engine) {
            // Keys that repeat faster than the mixer runs: the next one sends it all again.
            Ok(()) | Err(EngineError::Mixer(MixerError::QueueFull)) => Ok(()),
            Err(error) => Err(context.bad_sound(&self.sound_name, &error)),
        }
    }

    fn send_changes(&mut self, engine: &mut Engine) -> Result<(), EngineError> {
        let Some(sound) = self.sound else { return Ok(()) };
        let delay = self.heard_delay().into();
        // Unrelated voices add in power; the limiter catches the peaks.
        let gain = Gain::from_q16((((1 << 16) / self.voice_count as u32).isqrt()) << 8);
        engine.set_gain(Group::MASTER, gain, Time::ZERO)?;
        engine.set_limiter(self.voice_count > 1)?;
        while let Some(&voice) = self.voices.get(self.voice_count..).and_then(<[_]>::last) {
            engine.stop(voice, Time::ZERO)?;
            self.voices.pop();
        }
        self.voices.iter().try_for_each(|&voice| engine.set_psd(voice, delay))?;
        for index in self.voices.len()..self.voice_count {
            // Each round of the chord is 0.4% sharper, as in a choir.
            let quarter_q16 = (1 << 14) + 64 * (index / CHORD.len()) as u32;
            let pitch = Pitch::from_q16(CHORD[index % CHORD.len()] * quarter_q16);
            let play = Play::new(sound).looped().psd(delay).pitch(pitch);
            let _has_room = self.voices.push(engine.play(play)?);
        }
        Ok(())
    }

    fn heard_delay(&self) -> u16 {
        if self.is_bypassed { 0 } else { self.delay_frames }
    }

    /// Turns the chosen knob a step, and says whether the stream must start again.
    fn turn(&mut self, is_up: bool) -> bool {
        let format = &mut self.format;
        match self.knob {
            Knob::Sound => self.sound_index = cycle(self.sound_index, self.sound_count, is_up),
            Knob::Delay => {
                let now = self.delay_frames;
                let above = DELAYS.iter().find(|&&delay| delay > now);
                let below = DELAYS.iter().rfind(|&&delay| delay < now);
                self.set_delay(*if is_up { above } else { below }.unwrap_or(&now));
            }
            Knob::Voices if is_up => self.voice_count = VOICES.min(self.voice_count + 1),
            Knob::Voices => self.voice_count = 1.max(self.voice_count - 1),
            Knob::Rate => {
                let index = RATES_HZ.iter().position(|&hz| hz >= format.rate_hz).unwrap_or(0);
                format.rate_hz = RATES_HZ[cycle(index, RATES_HZ.len(), is_up)];
            }
            Knob::Bits if format.bits == Bits::Eight => format.bits = Bits::Sixteen,
            Knob::Bits => format.bits = Bits::Eight,
            Knob::Channels if format.channels == Channels::Mono => {
                format.channels = Channels::Stereo
            }
            Knob::Channels => format.channels = Channels::Mono,
        }
        !matches!(self.knob, Knob::Delay | Knob::Voices)
    }

    fn set_delay(&mut self, frames: u16) {
        (self.delay_frames, self.is_bypassed) = (frames.min(LONGEST_DELAY), false);
    }
}

impl Page for Lab {
    fn title(&self) -> &str {
        "PSD lab"
    }

    fn keys(&self, _: &Context) -> Keys {
        &[
            ("↑↓", "Choose"),
            ("←→", "Change"),
            (", .", "One frame less, more"),
            ("Space", "PSD on, off"),
        ]
    }

    /// Starts on the first sound that plays, so that a bad file cannot lock the lab.
    fn open(&mut self, context: &mut Context) -> Result<(), Failed> {
        if self.sound_name.is_empty() {
            self.format.rate_hz = context.profile().rate_hz;
            self.sound_count = each_sound(context, &mut |index, entry| {
                if entry.name == FIRST_SOUND {
                    self.sound_index = index;
                }
            });
        }
        for _ in 1..self.sound_count {
            if self.restart(context).is_ok() {
                return Ok(());
            }
            self.sound_index = cycle(self.sound_index, self.sound_count, true);
        }
        self.restart(context)
    }

    fn press(&mut self, key: Key, context: &mut Context) -> Result<Next, Failed> {
        match key {
            Key::Up | Key::Down => {
                self.knob = KNOBS[cycle(self.knob as usize, KNOBS.len(), key == Key::Down)].0;
            }
            Key::Left | Key::Right if self.turn(key == Key::Right) => self.restart(context)?,
            Key::Char(',') => self.set_delay(self.delay_frames.saturating_sub(1)),
            Key::Char('.') => self.set_delay(self.delay_frames + 1),
            Key::Char(' ') => self.is_bypassed ^= true,
            _ => {}
        }
        self.retune(context).map(|()| Next::Stay)
    }

    fn draw(&self, screen: &mut Screen, context: &Context) {
        self.draw_knobs(screen, context);
        self.draw_ears(screen, context);
    }
}

/// Shows `visit` each sound in the home folder with its index, and counts them.
fn each_sound(context: &Context, visit: &mut dyn FnMut(usize, Listed)) -> usize {
    let mut count = 0;
    let _has_none_if_unreadable = context.disk.browse("./", &mut |entry| {
        if entry.kind == Kind::Sound {
            visit(count, entry);
            count += 1;
        }
    });
    count
}
