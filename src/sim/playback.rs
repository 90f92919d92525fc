//! A transfer: samples fetched at the card's rate, and an interrupt after each block.

use core::time::Duration;

use super::card::{Card, IRQ_8_BIT, IRQ_16_BIT};
use super::dma::{Dma, Fetched};
use super::world::{MICROSECOND, Picos, SECOND, World, duration};
use super::{Fault, Model, Rule};
use crate::{Bits, Channels, Format};

/// The SB16's rates are whole 256ths of one frame in 22 us: steps of 177.6 Hz up to 45,454 Hz.
const SHORTEST_PERIOD: Picos = 22 * MICROSECOND;
const SB16_RATES_HZ: core::ops::RangeInclusive<u16> = 4_800..=45_454;
/// About 23 kHz, the most that an older DSP plays outside high-speed mode.
const SHORTEST_NORMAL_PERIOD: Picos = 44 * MICROSECOND;

const FIFO_SAMPLES: u32 = 16;

/// One frame as it leaves the converter. Mono is the same on both sides, and 8-bit samples are
/// made signed and shifted up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// When it was played, since boot.
    pub at: Duration,
    /// The left sample.
    pub left: i16,
    /// The right sample.
    pub right: i16,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Rate {
    TimeConstant(u8),
    Hz(u16),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Transfer {
    pub bits: Bits,
    pub signed: bool,
    /// `None` for the older commands, which leave it to the mixer chip.
    pub stereo: Option<bool>,
    pub auto_init: bool,
    pub high_speed: bool,
    /// A timed silence, with no DMA.
    pub silent: bool,
    pub paused: bool,
    /// An SB16 waiting for its last interrupt to be acknowledged.
    pub halted: bool,
    pub block_samples: u32,
    pub samples_done: u32,
    /// From one sample to the next, whichever side each is for.
    pub period: Picos,
    pub next_at: Picos,
    pub left_sample: Option<i16>,
}

impl Transfer {
    /// One block of unsigned bytes.
    pub fn new(block_samples: u32) -> Self {
        Self {
            bits: Bits::Eight,
            signed: false,
            stereo: None,
            auto_init: false,
            high_speed: false,
            silent: false,
            paused: false,
            halted: false,
            block_samples,
            samples_done: 0,
            period: 0,
            next_at: 0,
            left_sample: None,
        }
    }
}

impl Card {
    pub fn start(&mut self, mut transfer: Transfer, world: &mut World) {
        // A single-cycle command is the documented way out of the older auto-init mode.
        let interrupts = self.dsp.transfer.is_some_and(|old| old.auto_init)
            && (transfer.auto_init || self.model.is_sb16());
        world.report_if(interrupts, Rule::StartWhilePlaying);
        world.report_if(self.unchecked_writes.contains(&true), Rule::ResourcesNotReadBack);
        let odd_block = transfer.block_samples % 2 == 1;
        world.report_if(transfer.stereo == Some(true) && odd_block, Rule::LengthInFrames);
        if transfer.stereo.is_none() && self.mixer.is_stereo() && !transfer.silent {
            self.mixer.right_is_next &= self.model != Model::ProClone;
            world.report_if(self.model.is_sb16(), Rule::ProStereoOnSb16);
        }
        if world.has(Fault::EarlyIrq) && self.model.is_sb16() && transfer.auto_init {
            transfer.samples_done = FIFO_SAMPLES.min(transfer.block_samples - 1);
        }
        transfer.period = self.period(&transfer, world);
        transfer.next_at = world.now + transfer.period;
        self.dsp.transfer = Some(transfer);
    }

    fn period(&self, transfer: &Transfer, world: &mut World) -> Picos {
        let sides = if transfer.stereo == Some(true) { 2 } else { 1 };
        match self.dsp.rate {
            None => SHORTEST_NORMAL_PERIOD,
            Some(Rate::Hz(hz)) => {
                world.report_if(!SB16_RATES_HZ.contains(&hz), Rule::RateOutOfRange);
                let hz = Picos::from(hz.clamp(*SB16_RATES_HZ.start(), *SB16_RATES_HZ.end()));
                let steps = (hz * 256 * SHORTEST_PERIOD + SECOND / 2) / SECOND;
                256 * SHORTEST_PERIOD / steps / sides
            }
            Some(Rate::TimeConstant(constant)) => {
                let period = (256 - Picos::from(constant)) * MICROSECOND;
                let fast = transfer.high_speed || self.model.is_sb16();
                let shortest = if fast { SHORTEST_PERIOD } else { SHORTEST_NORMAL_PERIOD };
                // The byte that primes stereo has no pitch to get wrong.
                let heard = transfer.block_samples > 1;
                world.report_if(period < shortest && heard, Rule::RateOutOfRange);
                period.max(shortest) / sides
            }
        }
    }

    fn is_stereo(&self, transfer: &Transfer) -> bool {
        transfer.stereo.unwrap_or_else(|| self.mixer.is_stereo() && !self.model.is_sb16())
    }

    fn channel(&self, transfer: &Transfer) -> Option<u8> {
        self.wiring.dma16.filter(|_| transfer.bits == Bits::Sixteen).or(self.wiring.dma8)
    }

    pub fn streaming_channel(&self) -> Option<u8> {
        let transfer = self.dsp.transfer.as_ref()?;
        self.channel(transfer).filter(|_| transfer.auto_init && !transfer.paused)
    }

    pub fn format(&self) -> Option<Format> {
        let transfer = self.dsp.transfer.as_ref().filter(|transfer| !transfer.paused)?;
        let channels = if self.is_stereo(transfer) { Channels::Stereo } else { Channels::Mono };
        let frame = transfer.period * channels.count() as Picos;
        Some(Format::new(((SECOND + frame / 2) / frame) as u32, transfer.bits, channels))
    }

    /// Plays up to `end`. If a block ends first, leaves the clock there and returns true.
    #[inline]
    pub fn play_until(&mut self, end: Picos, dma: &mut Dma, world: &mut World) -> bool {
        match self.dsp.transfer {
            Some(ref transfer) if transfer.next_at <= end => self.play(*transfer, end, dma, world),
            _ => false,
        }
    }

    fn play(
        &mut self,
        mut transfer: Transfer,
        end: Picos,
        dma: &mut Dma,
        world: &mut World,
    ) -> bool {
        let irq = if transfer.bits == Bits::Sixteen { IRQ_16_BIT } else { IRQ_8_BIT };
        transfer.halted &= self.pending & irq != 0;
        let stopped = world.has(Fault::CardStops) || world.has(Fault::DspDead);
        let waits = stopped || transfer.paused || transfer.halted;
        let fetches = !transfer.silent && !world.has(Fault::NoDma);
        while transfer.next_at <= end && transfer.samples_done < transfer.block_samples {
            world.now = transfer.next_at;
            if waits || fetches && self.play_sample(&mut transfer, dma, world).is_none() {
                // Only a port access or a fault can end the wait, and neither comes before `end`.
                transfer.next_at = end + transfer.period;
                break;
            }
            transfer.next_at += transfer.period;
            transfer.samples_done += 1;
        }
        let block_ended = transfer.samples_done == transfer.block_samples;
        if block_ended {
            // A handler that was itself entered late gets half a block's grace.
            let grace = transfer.period * Picos::from(transfer.block_samples) / 2;
            let overdue = self.irq_taken_at.is_some_and(|at| world.now - at > grace);
            world.report_if(overdue, Rule::IrqNotAcknowledged);
            let half_played =
                self.channel(&transfer).is_some_and(|number| dma.is_half_done(number));
            let single_stereo = transfer.stereo == Some(true) && !transfer.auto_init;
            world.report_if(single_stereo && half_played, Rule::LengthInFrames);
            transfer.halted = self.model.is_sb16() && self.pending & irq != 0;
            transfer.samples_done = 0;
            self.pending |= irq;
        }
        self.dsp.transfer = (transfer.auto_init || !block_ended).then_some(transfer);
        block_ended
    }

    /// `None` if the 8237 did not answer.
    fn play_sample(
        &mut self,
        transfer: &mut Transfer,
        dma: &mut Dma,
        world: &mut World,
    ) -> Option<()> {
        let channel = self.channel(transfer)?;
        let mut fetched = dma.fetch(channel, world)?;
        if transfer.bits == Bits::Sixteen && channel < 4 {
            fetched = match (fetched, dma.fetch(channel, world)?) {
                (Fetched::Data(low), Fetched::Data(high)) => Fetched::Data(high << 8 | low),
                (Fetched::Rubbish(why), _) | (_, Fetched::Rubbish(why)) => Fetched::Rubbish(why),
            };
        }
        let sample = match fetched {
            Fetched::Data(data) => {
                let word = if transfer.bits == Bits::Eight { data << 8 } else { data };
                let sample = (if transfer.signed { word } else { word ^ 0x8000 }).cast_signed();
                if sample != 0 {
                    self.check_audible(world);
                }
                sample
            }
            // Harmless with the speaker off, which is how a probe may use it.
            Fetched::Rubbish(why) => {
                world.report_if(self.speaker_is_on(), why);
                i16::MAX
            }
        };

        if !self.is_stereo(transfer) {
            self.emit(sample, sample, world);
            return Some(());
        }
        let is_right = match transfer.stereo {
            Some(_) => transfer.left_sample.is_some(),
            None => self.mixer.right_is_next,
        };
        self.mixer.right_is_next = !is_right;
        if is_right {
            let is_primer = transfer.block_samples == 1;
            world.report_if(transfer.left_sample.is_none() && !is_primer, Rule::StereoNotPrimed);
            self.emit(transfer.left_sample.take().unwrap_or(0), sample, world);
        } else {
            transfer.left_sample = Some(sample);
        }
        Some(())
    }

    fn check_audible(&self, world: &mut World) {
        world.report_if(self.dsp.rate.is_none(), Rule::RateNotSet);
        world.report_if(self.dsp.speaker_on.is_none() && !self.model.is_sb16(), Rule::SpeakerOff);
        world.report_if(self.mixer.has_default_volume(), Rule::VolumeNotSet);
    }

    fn speaker_is_on(&self) -> bool {
        self.model.is_sb16() || self.dsp.speaker_on == Some(true)
    }

    pub fn play_directly(&mut self, byte: u8, world: &World) {
        let sample = (i16::from(byte) - 0x80) << 8;
        self.emit(sample, sample, world);
    }

    fn emit(&mut self, left: i16, right: i16, world: &World) {
        let (left, right) = if self.speaker_is_on() { (left, right) } else { (0, 0) };
        self.frames.push(Frame { at: duration(world.now), left, right });
    }
}
