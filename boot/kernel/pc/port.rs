//! I/O ports of the motherboard's own chips. DOS programs share this file.

/// A byte-wide port.
#[derive(Clone, Copy)]
pub struct Port(u16);

impl Port {
    /// Only for ports that every PC has and that cannot start a transfer to memory.
    pub const fn new(address: u16) -> Self {
        Self(address)
    }

    /// Reads it.
    pub fn read(self) -> u8 {
        // SAFETY: the ports that are made cannot touch memory.
        let value = unsafe { x86::io::inb(self.0) };
        recover();
        value
    }

    /// Writes it.
    pub fn write(self, value: u8) {
        // SAFETY: as for `read`.
        unsafe { x86::io::outb(self.0, value) };
        recover();
    }
}

/// Spends one ISA bus cycle, about a microsecond: old chips need that between accesses.
fn recover() {
    // SAFETY: port 0x80 only feeds the POST code display.
    unsafe { x86::io::outb(0x80, 0) };
}
