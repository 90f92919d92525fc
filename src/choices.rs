//! Names in a message.

use core::fmt;

/// Shown as `a, b or c`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Choices(pub &'static [&'static str]);

impl fmt::Display for Choices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, choice) in self.0.iter().enumerate() {
            let before = match index {
                0 => "",
                _ if index + 1 == self.0.len() => " or ",
                _ => ", ",
            };
            write!(f, "{before}{choice}")?;
        }
        Ok(())
    }
}
