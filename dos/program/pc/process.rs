//! What DOS gives a program as it starts.

use core::mem::MaybeUninit;
use core::slice;

use super::dos::{Path, decode};
use super::near;

pub struct Process {
    /// For the engine.
    pub memory: &'static mut [MaybeUninit<u8>],
    /// More, under 640 KB.
    pub low_memory: &'static mut [MaybeUninit<u8>],
    /// Linear addresses.
    pub(super) psp: usize,
    pub(super) environment: usize,
}

impl Process {
    /// What was typed after the program's name.
    pub fn command_line(&self) -> Path {
        // SAFETY: it is the second half of the PSP, which stays.
        let [length, text @ ..] = unsafe { near::<[u8; 128]>(self.psp + 0x80).read() };
        decode(&text[..text.len().min(length.into())])
    }

    /// The value of an environment variable.
    pub fn variable(&self, name: &str) -> Option<Path> {
        let mut lines = self.strings().take_while(|line| !line.is_empty());
        lines.find_map(|line| line.strip_prefix(name.as_bytes())?.strip_prefix(b"=")).map(decode)
    }

    /// It follows the variables, and the two bytes of a count of one.
    pub fn program_path(&self) -> Path {
        decode(self.strings().skip_while(|line| !line.is_empty()).nth(2).unwrap_or_default())
    }

    fn strings(&self) -> impl Iterator<Item = &[u8]> {
        // SAFETY: the block's size, in paragraphs, is in the control block before it. It stays.
        let block = unsafe {
            let paragraphs = near::<u16>(self.environment - 13).read_unaligned();
            slice::from_raw_parts(near::<u8>(self.environment), 16 * usize::from(paragraphs))
        };
        block.split(|&byte| byte == 0)
    }
}
