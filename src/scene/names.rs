//! Values by name, in any letter case.

use crate::text::Cause;

pub(super) struct Names<T, const N: usize>(heapless::Vec<(&'static str, T), N>);

impl<T, const N: usize> Names<T, N> {
    pub const fn new() -> Self {
        Self(heapless::Vec::new())
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|(_, value)| value)
    }

    pub fn get(&mut self, name: &str) -> Option<&mut T> {
        let entry = self.0.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(name));
        entry.map(|(_, value)| value)
    }

    /// Gives back what the name stood for until now. `what` names the entries if there is no room.
    pub fn set(
        &mut self,
        name: &'static str,
        value: T,
        what: &'static str,
    ) -> Result<Option<T>, Cause<'static>> {
        if let Some(known) = self.get(name) {
            return Ok(Some(core::mem::replace(known, value)));
        }
        self.0.push((name, value)).map(|()| None).map_err(|_| Cause::TooMany { what, most: N })
    }
}
