//! Decodes the defmt frames that the kernel sends over COM1.

use std::fmt;
use std::io::{ErrorKind, Read};
use std::sync::LazyLock;

use anyhow::{Result, bail};
use defmt_decoder::{DecodeError, StreamDecoder, Table};
use defmt_parser::Level;

use crate::kernel;

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    // The ELF reader needs aligned bytes: the heap gives those, and `include_bytes!` does not.
    let elf = kernel::ELF.to_vec();
    let table = Table::parse(&elf).expect("the kernel's defmt table is well formed");
    table.expect("the kernel is linked with a defmt table")
});

/// One message from the kernel.
pub struct Line {
    pub level: Level,
    pub message: String,
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:5} {}", self.level.as_str().to_uppercase(), self.message)
    }
}

/// The lines received so far, and the serial line that brings more.
pub struct Log {
    serial: Box<dyn Read>,
    decoder: Box<dyn StreamDecoder>,
    pub lines: Vec<Line>,
    /// Print each line as it arrives.
    pub echo: bool,
}

impl Log {
    /// `serial` must not block: it is a growing file or a non-blocking socket.
    pub fn new(serial: impl Read + 'static) -> Self {
        let decoder = TABLE.new_stream_decoder();
        Self { serial: Box::new(serial), decoder, lines: Vec::new(), echo: false }
    }

    /// Takes in whatever has arrived.
    pub fn update(&mut self) -> Result<()> {
        let mut bytes = Vec::new();
        if let Err(error) = self.serial.read_to_end(&mut bytes)
            && error.kind() != ErrorKind::WouldBlock
        {
            return Err(error.into());
        }
        self.decoder.received(&bytes);
        loop {
            let line = match self.decoder.decode() {
                Ok(frame) => Line {
                    level: frame.level().unwrap_or(Level::Info),
                    message: frame.display_message().to_string(),
                },
                Err(DecodeError::UnexpectedEof) => return Ok(()),
                Err(DecodeError::Malformed) => {
                    bail!("cannot decode the kernel's log. Did another sb16 write this disk?")
                }
            };
            if self.echo {
                eprintln!("{line}");
            }
            self.lines.push(line);
        }
    }
}
