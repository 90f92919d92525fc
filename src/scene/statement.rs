//! The grammar: what each kind of line may say.

use super::error::Cause;
use super::line::{Line, Range, Setting};
use super::{PSDMAX, RATES_HZ};
use crate::mixer::{Gain, Pan, Pitch};
use crate::text::Decimal;
use crate::{Bits, Channels, Format};

const SECONDS: Range = Range::number(0, 86_400, "a number of seconds from 0 to 86400");
const RATE: Range = Range::whole(
    *RATES_HZ.start() as i32,
    *RATES_HZ.end() as i32,
    "a whole number from 5000 to 44100",
);
const VOICES: Range = Range::whole(1, 32, "a whole number from 1 to 32");
const GAIN: Range = Range::number(0, 8, "a number from 0 to 8");
const PAN: Range = Range::number(-1, 1, "a number from -1 to 1");
const PITCH: Range = Range {
    least: Decimal::millionths(15_625),
    ..Range::number(0, 16, "a number from 0.015625 to 16")
};
const PSD: Range = Range::whole(0, PSDMAX as i32 - 1, "a whole number of frames from 0 to 16383");
const PRIORITY: Range = Range::whole(0, 255, "a whole number from 0 to 255");
const LOOP: Range = Range::whole(0, i32::MAX, "a start and an end frame, as in 100,2000");

pub(super) enum Statement<'t> {
    Blank,
    /// A keyword and the rest of its line, for [`Header::read`].
    Header(&'static str, Line<'t>),
    /// A time in seconds, and what happens then.
    Event(Decimal, Action<'t>),
}

impl<'t> Statement<'t> {
    pub fn parse(line: &'t [u8]) -> Result<Self, Cause<'t>> {
        let mut line = Line::new(line);
        if line.is_blank() {
            return Ok(Self::Blank);
        }
        match line.keyword(&["at", "output", "mixer"])? {
            "at" => {
                let seconds = Setting::new("the time", line.word("the time")?).number(SECONDS)?;
                Ok(Self::Event(seconds.unwrap_or(Decimal::ZERO), Action::parse(line)?))
            }
            keyword => Ok(Self::Header(keyword, line)),
        }
    }
}

/// What holds for the whole scene, wherever in the file it is said.
#[derive(Clone, Copy, Debug)]
pub(super) struct Header {
    pub format: Format,
    pub voice_limit: Option<usize>,
    pub limiter: bool,
    has_output: bool,
    has_mixer: bool,
}

impl Default for Header {
    fn default() -> Self {
        Self {
            format: Format::CD,
            voice_limit: None,
            limiter: false,
            has_output: false,
            has_mixer: false,
        }
    }
}

impl Header {
    pub fn read<'t>(&mut self, keyword: &'static str, line: Line<'t>) -> Result<(), Cause<'t>> {
        let seen = if keyword == "output" {
            let [rate, bits, channels] = line.settings(&["rate", "bits", "channels"])?;
            let widths = [("8", Bits::Eight), ("16", Bits::Sixteen)];
            let layouts = [("1", Channels::Mono), ("2", Channels::Stereo)];
            self.format = Format::new(
                rate.count(RATE)?.map_or(Format::CD.rate_hz, |rate| rate as u32),
                bits.choice("8 or 16", &widths)?.unwrap_or(Format::CD.bits),
                channels.choice("1 or 2", &layouts)?.unwrap_or(Format::CD.channels),
            );
            &mut self.has_output
        } else {
            let [voices, limiter] = line.settings(&["voices", "limiter"])?;
            self.voice_limit = voices.count(VOICES)?;
            self.limiter = limiter.switch()?.unwrap_or(false);
            &mut self.has_mixer
        };
        if core::mem::replace(seen, true) { Err(Cause::Twice(keyword)) } else { Ok(()) }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Action<'t> {
    Play(PlayLine<'t>),
    /// Something done to the voice of this name.
    Voice(&'t str, VoiceAction),
    Master(Gain),
    Say(&'t str),
    End,
}

#[derive(Clone, Copy)]
pub(super) enum VoiceAction {
    Set(Tuning),
    Pause,
    Resume,
    Stop,
}

#[derive(Clone, Copy)]
pub(super) struct PlayLine<'t> {
    pub file: &'t str,
    /// What later lines call the voice: `as`, or else the file's name.
    pub name: &'t str,
    pub tuning: Tuning,
    pub priority: Option<u8>,
    pub looped: bool,
    pub loop_points: Option<[usize; 2]>,
}

/// What `play` may give and `set` may change.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    pub gain: Option<Gain>,
    pub pan: Option<Pan>,
    pub pitch: Option<Pitch>,
    pub psd: Option<usize>,
}

impl Tuning {
    fn read<'t>([gain, pan, pitch, psd]: [Setting<'t>; 4]) -> Result<Self, Cause<'t>> {
        Ok(Self {
            gain: read_gain(gain)?,
            pan: pan.number(PAN)?.map(|pan| Pan::from_q16(pan.q16())),
            pitch: pitch.number(PITCH)?.map(|pitch| Pitch::from_q16(pitch.q16() as u32)),
            psd: psd.count(PSD)?,
        })
    }
}

fn read_gain(setting: Setting) -> Result<Option<Gain>, Cause> {
    Ok(setting.number(GAIN)?.map(|gain| Gain::from_q16(gain.q16() as u32)))
}

impl<'t> Action<'t> {
    fn parse(mut line: Line<'t>) -> Result<Self, Cause<'t>> {
        const VOICE: &str = "the voice's name";
        let known = &["play", "set", "pause", "resume", "stop", "master", "say", "end"];
        let action = match line.keyword(known)? {
            "play" => return PlayLine::parse(line).map(Self::Play),
            "set" => {
                let name = line.word(VOICE)?;
                let settings = line.settings(&["gain", "pan", "pitch", "psd"])?;
                if !settings.iter().any(|setting| setting.is_given()) {
                    return Err(Cause::Missing("gain, pan, pitch or psd"));
                }
                return Ok(Self::Voice(name, VoiceAction::Set(Tuning::read(settings)?)));
            }
            "master" => {
                let [gain] = line.settings(&["gain"])?;
                return read_gain(gain)?.map(Self::Master).ok_or(Cause::Missing("gain"));
            }
            "pause" => Self::Voice(line.word(VOICE)?, VoiceAction::Pause),
            "resume" => Self::Voice(line.word(VOICE)?, VoiceAction::Resume),
            "stop" => Self::Voice(line.word(VOICE)?, VoiceAction::Stop),
            "say" => Self::Say(line.word("the caption, in quotation marks,")?),
            _ => Self::End,
        };
        line.settings(&[]).map(|[]| action)
    }
}

impl<'t> PlayLine<'t> {
    fn parse(mut line: Line<'t>) -> Result<Self, Cause<'t>> {
        let file = line.word("the sound's file name")?;
        let [gain, pan, pitch, psd, name, repeat, priority] =
            line.settings(&["gain", "pan", "pitch", "psd", "as", "loop", "priority"])?;
        let loop_points = if repeat.is_bare() { None } else { repeat.numbers(LOOP)? };
        Ok(Self {
            file,
            name: name.name()?.unwrap_or(file),
            tuning: Tuning::read([gain, pan, pitch, psd])?,
            priority: priority.count(PRIORITY)?.map(|priority| priority as u8),
            looped: repeat.is_given(),
            loop_points: loop_points.map(|points| points.map(|frame| frame.times(1) as usize)),
        })
    }
}
