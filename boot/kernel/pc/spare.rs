//! The memory for decoded sounds, which is used again for each scene.

use core::ptr::NonNull;

use sb16_boot::arena::Arena;

/// The mixer wants its sounds for ever, and a 4 MB machine cannot give it that.
pub struct Spare([NonNull<[u8]>; 2]);

impl Spare {
    pub fn new(regions: [&'static mut [u8]; 2]) -> Self {
        Self(regions.map(NonNull::from))
    }

    /// # Safety
    ///
    /// An earlier arena, and all that it gave out, must not be used again.
    pub unsafe fn reclaim(&mut self) -> Arena<'static> {
        // SAFETY: the regions were ours for good, and the caller has done with them.
        Arena::new(self.0.map(|mut region| unsafe { region.as_mut() }))
    }
}
