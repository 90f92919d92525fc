//! The commands that start, pause and stop each family of card.

use embedded_hal::delay::DelayNs;

use super::ring::Ring;
use crate::driver::chips::dma::Channel;
use crate::driver::chips::spec::ct1345::{Output, register::OUTPUT};
use crate::driver::chips::spec::dsp::{Mode, command};
use crate::driver::model::{Family, byte_us};
use crate::driver::{Card, DmaBuffer, DriverError, Ports, Volume};
use crate::{Bits, Channels};

/// The primer lasts 0.1 ms at most, but an emulator fetches it at its next audio tick.
const PRIMER_WAIT_MS: u32 = 30;

/// A ring, and the channel that carries it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub ring: Ring,
    pub channel: Channel,
    pub paused: bool,
}

impl<P: Ports, D: DelayNs> Card<P, D> {
    /// Sets the rate and the channels. On an SB Pro, `buffer` must hold silence.
    pub(crate) fn prepare(
        &mut self,
        transfer: Transfer,
        buffer: &DmaBuffer,
    ) -> Result<(), DriverError> {
        let (family, format) = (self.family(), transfer.ring.format);
        if family == Family::Sb16 {
            // Drivers proven on real cards set both directions, even for playback alone.
            let rate = (format.rate_hz as u16).to_be_bytes();
            self.dsp.send(command::OUTPUT_RATE, &rate)?;
            return self.dsp.send(command::INPUT_RATE, &rate);
        }
        self.dsp.send(command::TIME_CONSTANT, &[(256 - byte_us(format)) as u8])?;
        if format.channels == Channels::Stereo {
            // Switching to stereo restarts a real card's alternation, so there only the second
            // primer counts. DOSBox starts on the left and never restarts: it needs an even number.
            for _ in 0..2 {
                self.dsp.write_mixer(OUTPUT, Output::UNFILTERED.bits());
                self.dsp.write_mixer(OUTPUT, (Output::STEREO | Output::UNFILTERED).bits());
                self.prime_stereo(transfer.channel, buffer)?;
            }
        } else if family == Family::Pro && family.is_high_speed(format) {
            self.dsp.write_mixer(OUTPUT, Output::UNFILTERED.bits());
        }
        Ok(())
    }

    /// An SB Pro sends its first byte to the right, so it is given a silent one.
    fn prime_stereo(&mut self, channel: Channel, silence: &DmaBuffer) -> Result<(), DriverError> {
        const BYTES: usize = 4;
        let dsp = &mut self.dsp;
        channel.start(&mut dsp.ports, silence.physical_address(), BYTES);
        let sent = dsp.send(command::PLAY_ONCE, &[0, 0]);
        // A dead channel is the watchdog's to name.
        for _ in 0..PRIMER_WAIT_MS {
            let is_fetched = channel.position(&mut dsp.ports, BYTES) != 0;
            dsp.delay.delay_ms(1);
            if is_fetched {
                break;
            }
        }
        channel.mask(&mut dsp.ports);
        dsp.acknowledge_blindly();
        sent
    }

    /// Lets the DAC be heard. The switch pops, so an SB Pro is turned down meanwhile.
    pub(crate) fn connect_output(&mut self) -> Result<(), DriverError> {
        if self.family() == Family::Sb16 {
            return Ok(());
        }
        self.set_voice(Volume::QUIETEST);
        let connected = self.dsp.set_speaker(true);
        self.set_voice(Volume::FULL);
        connected
    }

    /// With no mixer chip to fade, only the DSP's own ramp keeps the output from popping.
    pub(crate) fn disconnect_output(&mut self, transfer: Transfer) -> Result<(), DriverError> {
        match self.family() {
            Family::Pro | Family::Sb16 => return Ok(()),
            family if family.is_high_speed(transfer.ring.format) => self.dsp.reset()?,
            _ => self.set_paused(transfer, true)?,
        }
        self.dsp.set_speaker(false)
    }

    /// Starts round the ring, with an IRQ after each half.
    pub(crate) fn play(
        &mut self,
        transfer: Transfer,
        buffer: &DmaBuffer,
    ) -> Result<(), DriverError> {
        let Transfer { ring, channel, .. } = transfer;
        channel.start(&mut self.dsp.ports, buffer.physical_address(), ring.bytes());
        if self.family() < Family::Sb16 {
            channel.take_wrapped(&mut self.dsp.ports);
        }
        self.send_play(ring).inspect_err(|_| channel.mask(&mut self.dsp.ports))
    }

    /// A DSP 1.xx stops after each block, while the 8237 keeps its place in the ring.
    pub(crate) fn play_next_block(&mut self, transfer: Transfer) {
        if self.family() == Family::Sb1 {
            // If the DSP takes no command, the watchdog finds the card stopped.
            let _ = self.send_play(transfer.ring);
            if transfer.paused {
                let _ = self.set_paused(transfer, true);
            }
        }
    }

    fn send_play(&mut self, ring: Ring) -> Result<(), DriverError> {
        let (family, format) = (self.family(), ring.format);
        // The DSP counts single samples, whatever the width of the DMA channel.
        let samples = ring.half_bytes() / usize::from(format.bits.count() / 8);
        let [low, high] = ((samples - 1) as u16).to_le_bytes();
        match family {
            Family::Sb1 => self.dsp.send(command::PLAY_ONCE, &[low, high]),
            Family::Sb16 => {
                let (command, mut mode) = match format.bits {
                    Bits::Eight => (command::PLAY_8, Mode::empty()),
                    Bits::Sixteen => (command::PLAY_16, Mode::SIGNED),
                };
                mode.set(Mode::STEREO, format.channels == Channels::Stereo);
                self.dsp.send(command, &[mode.bits(), low, high])
            }
            _ => {
                self.dsp.send(command::BLOCK_SIZE, &[low, high])?;
                let fast = family.is_high_speed(format);
                self.dsp.send(if fast { command::PLAY_HIGH_SPEED } else { command::PLAY_AUTO }, &[])
            }
        }
    }

    pub(crate) fn set_paused(
        &mut self,
        transfer: Transfer,
        paused: bool,
    ) -> Result<(), DriverError> {
        let Transfer { ring: Ring { format, .. }, channel, .. } = transfer;
        if self.family().is_high_speed(format) {
            // The DSP hears no command, but it waits for a byte that does not come.
            let ports = &mut self.dsp.ports;
            if paused {
                channel.mask(ports)
            } else {
                channel.unmask(ports)
            }
            return Ok(());
        }
        let command = match (format.bits, paused) {
            (Bits::Eight, true) => command::PAUSE_8,
            (Bits::Eight, false) => command::RESUME_8,
            (Bits::Sixteen, true) => command::PAUSE_16,
            (Bits::Sixteen, false) => command::RESUME_16,
        };
        self.dsp.send(command, &[])
    }

    /// Leaves the card idle, and frees the channel that it was `playing` from even on an error.
    pub(crate) fn halt(&mut self, playing: Option<Channel>) -> Result<(), DriverError> {
        if playing.is_some() {
            // A reset takes the DAC to its centre in one step.
            for volume in Volume::FULL.fade() {
                self.set_voice(volume);
            }
        }
        // A DSP that is only paused misbehaves on later commands; one that is reset never does.
        let reset = self.dsp.reset();
        if let Some(channel) = playing {
            channel.mask(&mut self.dsp.ports);
            self.set_voice(Volume::FULL);
        }
        match self.family() {
            // An IRQ line left high would never make another edge. On older cards, waiting for the
            // answer to the reset has lowered it.
            Family::Sb16 => _ = self.dsp.acknowledge(),
            Family::Pro => self.dsp.write_mixer(OUTPUT, Output::empty().bits()),
            _ => {}
        }
        reset
    }
}
