//! Strings that C reads where they lie.

use core::ffi::c_char;
use core::fmt::{self, Write};

const BYTES: usize = 200;

/// Its last byte is always 0.
pub(crate) struct Text([u8; BYTES]);

impl Text {
    pub const EMPTY: Self = Self([0; BYTES]);

    pub fn set(&mut self, text: &dyn fmt::Display) {
        let mut written = heapless::String::<{ BYTES - 1 }>::new();
        let _cut_short = write!(written, "{text}");
        *self = Self::EMPTY;
        self.0.iter_mut().zip(written.bytes()).for_each(|(to, from)| *to = from);
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.0.as_ptr().cast()
    }
}
