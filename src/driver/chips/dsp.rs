//! Conversation with the chips on a card. Every wait is bounded.

use embedded_hal::delay::DelayNs;

use super::spec::ct1745::{self, IrqStatus};
use super::spec::dsp::{self, command, port};
use crate::driver::{DriverError, Ports, Version};

/// A DSP that is well answers within these.
const QUICK_POLLS: u32 = 500;
/// Then the wait goes by the clock, as boards differ in what a port read takes: 0.1 s in all.
const SLOW_POLLS: u32 = 500;
const SLOW_POLL_US: u32 = 200;
/// Switching the speaker can outlast one round of polls.
const SPEAKER_WAITS: u32 = 3;
/// Creative's cards need 3; the rest is margin for clones and for a hasty delay.
const RESET_PULSE_US: u32 = 100;

/// The DSP at one base port, and the mixer chip beside it.
#[derive(Debug)]
pub(crate) struct Dsp<P, D> {
    pub ports: P,
    pub delay: D,
    pub base: u16,
}

impl<P: Ports, D: DelayNs> Dsp<P, D> {
    /// Ends whatever the DSP was doing, on every model and in every mode.
    pub fn reset(&mut self) -> Result<(), DriverError> {
        self.write(port::RESET, 1);
        self.delay.delay_us(RESET_PULSE_US);
        self.write(port::RESET, 0);
        self.delay.delay_us(dsp::READY_AFTER_US);
        // Some cards give up one stale byte first.
        let ready = (0..2).map_while(|_| self.receive()).any(|byte| byte == dsp::READY);
        if ready { Ok(()) } else { Err(DriverError::NoAnswer(self.base)) }
    }

    pub fn version(&mut self) -> Result<Version, DriverError> {
        self.send(command::VERSION, &[])?;
        let mut reply = || self.receive().ok_or(DriverError::NoReply(command::VERSION));
        // If the stale byte before a reset's answer looked like it, the true one still waits.
        let major = match reply()? {
            dsp::READY => reply()?,
            major => major,
        };
        Ok(Version { major, minor: reply()? })
    }

    pub fn set_speaker(&mut self, on: bool) -> Result<(), DriverError> {
        let command = if on { command::SPEAKER_ON } else { command::SPEAKER_OFF };
        self.send(command, &[])?;
        let done = (0..SPEAKER_WAITS).find_map(|_| self.poll(port::WRITE, 0));
        done.ok_or(DriverError::DspBusy(command))
    }

    /// For cards before the SB16, which have one IRQ and cannot say whether it is pending.
    pub fn acknowledge_blindly(&mut self) {
        self.read(port::ACKNOWLEDGE_8);
    }

    pub fn pending_irqs(&mut self) -> IrqStatus {
        IrqStatus::from_bits_truncate(self.read_mixer(ct1745::register::IRQ_STATUS))
    }

    /// Acknowledges whatever is pending, and says whether anything was.
    ///
    /// The card is asked, because the format does not tell: 16-bit sound on an 8-bit channel
    /// raises the 16-bit IRQ on a real card and the 8-bit one in QEMU.
    pub fn acknowledge(&mut self) -> bool {
        let pending = self.pending_irqs();
        if pending.contains(IrqStatus::DMA_8) {
            self.read(port::ACKNOWLEDGE_8);
        }
        if pending.contains(IrqStatus::DMA_16) {
            self.read(port::ACKNOWLEDGE_16);
        }
        !pending.is_empty()
    }

    pub fn read_mixer(&mut self, register: u8) -> u8 {
        self.write_and_settle(ct1745::port::INDEX, register);
        self.read(ct1745::port::DATA)
    }

    pub fn write_mixer(&mut self, register: u8, value: u8) {
        self.write_and_settle(ct1745::port::INDEX, register);
        self.write_and_settle(ct1745::port::DATA, value);
    }

    pub fn send(&mut self, command: u8, arguments: &[u8]) -> Result<(), DriverError> {
        for &byte in [command].iter().chain(arguments) {
            // The busy bit flickers even when idle, so nothing may come between poll and write.
            self.poll(port::WRITE, 0).ok_or(DriverError::DspBusy(command))?;
            self.write(port::WRITE, byte);
        }
        Ok(())
    }

    fn receive(&mut self) -> Option<u8> {
        self.poll(port::READ_STATUS, dsp::STATUS_BIT)?;
        Some(self.read(port::READ))
    }

    fn poll(&mut self, offset: u16, wanted: u8) -> Option<()> {
        let is_ready = (0..QUICK_POLLS + SLOW_POLLS).any(|polls| {
            if polls >= QUICK_POLLS {
                self.delay.delay_us(SLOW_POLL_US);
            }
            self.read(offset) & dsp::STATUS_BIT == wanted
        });
        is_ready.then_some(())
    }

    fn write_and_settle(&mut self, offset: u16, value: u8) {
        self.write(offset, value);
        self.delay.delay_us(ct1745::SETTLE_US);
    }

    fn read(&mut self, offset: u16) -> u8 {
        self.ports.read(self.base + offset)
    }

    fn write(&mut self, offset: u16, value: u8) {
        self.ports.write(self.base + offset, value);
    }
}
