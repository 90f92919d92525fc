//! What each Plug and Play card says about itself: its serial identifier and resource data.

use alloc::vec::Vec;

use crate::sim::Model;

pub(super) const KEY_START: u8 = 0x6A;

/// One step of the generator behind both the key and the identifier's checksum.
pub(super) fn shift(state: u8, bit: u8) -> u8 {
    state >> 1 | (state ^ state >> 1 ^ bit) << 7
}

/// "CTL", "ESS", and "ZZZ" for a maker that does not exist.
const CREATIVE: [u8; 2] = [0x0E, 0x8C];
const ESS: [u8; 2] = [0x16, 0x73];
const NOBODY: [u8; 2] = [0x6B, 0x5A];

const VERSION: u8 = 1;
const DEVICE: u8 = 2;
const IRQ: u8 = 4;
const DMA: u8 = 5;
const ALTERNATIVE: u8 = 6;
const END_OF_ALTERNATIVES: u8 = 7;
const PORTS: u8 = 8;
const END: u8 = 15;
const NAME: u8 = 0x82;

const IDENTIFIER_BYTES: usize = 9;

struct Rom(Vec<u8>);

impl Rom {
    fn new(maker: [u8; 2], product: u16, name: &str) -> Self {
        let mut bytes = [&maker[..], &product.to_be_bytes(), &[0x21, 0x43, 0x65, 0x10]].concat();
        let bits = bytes.iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1));
        bytes.push(bits.fold(KEY_START, shift));
        let mut rom = Self(bytes);
        rom.tag(VERSION, &[0x10, 0x10]).name(name);
        rom
    }

    fn tag(&mut self, kind: u8, body: &[u8]) -> &mut Self {
        self.0.push(kind << 3 | body.len() as u8);
        self.0.extend(body);
        self
    }

    fn name(&mut self, name: &str) -> &mut Self {
        self.0.extend([NAME, name.len() as u8, 0].iter().chain(name.as_bytes()));
        self
    }

    fn device(&mut self, maker: [u8; 2], product: u16, name: &str) -> &mut Self {
        self.tag(DEVICE, &[&maker[..], &product.to_be_bytes(), &[0]].concat()).name(name)
    }

    fn irq(&mut self, lines: &[u8]) -> &mut Self {
        self.tag(IRQ, &lines.iter().fold(0_u16, |mask, line| mask | 1 << line).to_le_bytes())
    }

    fn dma(&mut self, channels: &[u8]) -> &mut Self {
        let mask = channels.iter().fold(0, |mask, channel| mask | 1 << channel);
        self.tag(DMA, &[mask, if mask < 0x10 { 0x08 } else { 0x12 }])
    }

    fn ports(&mut self, lowest: u16, highest: u16, step: u8, count: u8) -> &mut Self {
        let body = [&[1][..], &lowest.to_le_bytes(), &highest.to_le_bytes(), &[step, count]];
        self.tag(PORTS, &body.concat())
    }

    fn finish(mut self) -> Vec<u8> {
        self.0.push(END << 3 | 1);
        let sum = self.0[IDENTIFIER_BYTES..].iter().fold(0_u8, |sum, &byte| sum.wrapping_add(byte));
        self.0.push(sum.wrapping_neg());
        self.0
    }
}

/// Audio, then a game port. The audio offers its usual settings, then any, then any with one DMA
/// channel.
pub(super) fn sound_card(model: Model) -> Vec<u8> {
    let (card, audio, usual_second, second) = match model {
        Model::Ess1868 => return ess_card(model),
        Model::Vibra16X => (0x00F0, 0x0043, 3, model.byte_channels()),
        Model::Awe64 => (0x00C1, 0x0042, 5, model.word_channels()),
        // An AWE32's card id is the ViBRA16X's device id, to catch a driver that confuses them.
        _ => (0x0043, 0x0031, 5, model.word_channels()),
    };
    let mut rom = Rom::new(CREATIVE, card, "Software sound card");
    rom.device(CREATIVE, audio, "Audio");
    rom.tag(ALTERNATIVE, &[0]).irq(&[5]).dma(&[1]).dma(&[usual_second]);
    rom.ports(0x220, 0x220, 1, 16).ports(0x330, 0x330, 1, 2).ports(0x388, 0x388, 1, 4);
    rom.tag(ALTERNATIVE, &[1]).irq(model.irqs()).dma(model.byte_channels()).dma(second);
    rom.ports(0x220, 0x280, 0x20, 16).ports(0x300, 0x330, 0x30, 2).ports(0x388, 0x388, 1, 4);
    rom.tag(ALTERNATIVE, &[2]).irq(model.irqs()).dma(model.byte_channels());
    rom.ports(0x220, 0x280, 0x20, 16).tag(END_OF_ALTERNATIVES, &[]);
    rom.device(CREATIVE, 0x7002, "Game").ports(0x200, 0x200, 1, 8);
    rom.finish()
}

/// A control device, then the audio, which cannot go without its FM and MIDI ports.
fn ess_card(model: Model) -> Vec<u8> {
    let mut rom = Rom::new(ESS, 0x1868, "Software sound card");
    rom.device(ESS, 0x0000, "Control").ports(0x800, 0xFF8, 8, 8);
    rom.device(ESS, 0x1868, "Audio");
    rom.dma(model.byte_channels()).dma(model.byte_channels()).irq(model.irqs());
    rom.ports(0x220, 0x240, 0x20, 16).ports(0x388, 0x388, 1, 4).ports(0x300, 0x330, 0x30, 2);
    rom.finish()
}

/// Its identifier wins the isolation, so a driver meets it first.
pub(super) fn network_card() -> Vec<u8> {
    let mut rom = Rom::new(NOBODY, 0x0001, "Software network card");
    rom.device(NOBODY, 0x0001, "Network").irq(&[3, 5, 7, 9, 10, 11]).ports(0x220, 0x380, 0x20, 32);
    rom.finish()
}
