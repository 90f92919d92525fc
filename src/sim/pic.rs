//! The two 8259s, as far as a sound driver meets them: masks, requests and in-service bits.

const CASCADE: u16 = 1 << 2;
const SLAVE: u16 = 0xFF00;
const BY_PRIORITY: [u8; 15] = [0, 1, 8, 9, 10, 11, 12, 13, 14, 15, 3, 4, 5, 6, 7];

/// Each mask has a bit per line, with the slave in the high byte.
#[derive(Debug, Default)]
pub(super) struct Pics {
    requested: u16,
    spurious: u16,
    in_service: u16,
    masked: u16,
    shows_in_service: [bool; 2],
    setup_words_due: [u8; 2],
}

impl Pics {
    pub fn request(&mut self, line: u8) {
        self.requested |= 1 << line;
    }

    pub fn withdraw(&mut self, line: u8) {
        self.requested &= !(1 << line);
    }

    pub fn glitch(&mut self, line: u8) {
        self.spurious |= 1 << line;
    }

    /// Ends the interrupt in service and takes the next: its line, and whether it is real.
    pub fn take(&mut self) -> Option<(u8, bool)> {
        let cut_off = if self.masked & CASCADE == 0 { 0 } else { SLAVE };
        let real = self.requested & !self.masked & !cut_off;
        self.in_service = 0;
        let line = BY_PRIORITY.into_iter().find(|line| (real | self.spurious) >> line & 1 != 0)?;
        let bit = 1 << line;
        self.in_service = real & bit | if line < 8 { 0 } else { CASCADE };
        self.requested &= !(real & bit);
        self.spurious &= !bit;
        Some((line, real & bit != 0))
    }

    pub fn read(&self, port: u16) -> u8 {
        let chip = usize::from(port >> 7);
        let slave_asks = self.requested & !self.masked & SLAVE != 0;
        let register = match port & 1 {
            1 => self.masked,
            _ if self.shows_in_service[chip] => self.in_service,
            _ => self.requested | if slave_asks { CASCADE } else { 0 },
        };
        register.to_le_bytes()[chip]
    }

    pub fn write(&mut self, port: u16, value: u8) {
        let chip = usize::from(port >> 7);
        let lines = 0xFF << (8 * chip);
        match (port & 1, value) {
            (1, _) if self.setup_words_due[chip] > 0 => self.setup_words_due[chip] -= 1,
            (1, _) => self.masked = self.masked & !lines | u16::from(value) << (8 * chip),
            (_, 0x0A | 0x0B) => self.shows_in_service[chip] = value == 0x0B,
            (_, 0x20 | 0x60..=0x67) => self.in_service &= !lines,
            (_, 0x11) => {
                self.setup_words_due[chip] = 3;
                self.masked &= !lines;
                self.requested &= !lines;
            }
            _ => {}
        }
    }
}
