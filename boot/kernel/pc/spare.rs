//! The memory for decoded sounds, which is used again for each scene.

use core::ptr::NonNull;

use sb16_boot::arena::Arena;

/// The mixer wants its sounds for ever, and a 4 MB machine cannot give it that.
pub struct Spare([NonNull<[u8]>; 2]);

impl Spare {
    pub fn new(regions: [&'static mut [u8]; 2]) -> Self {
        Self(regions.map(NonNull::from))
    }

    /// For [`Hardware::reclaim_memory`](sb16_boot::hardware::Hardware::reclaim_memory) alone.
    pub fn reclaim(&mut self) -> Arena<'static> {
        // SAFETY: the regions were ours for good. The stage, which keeps the only arena, asks for
        // another once it has reset the mixer, and the player and screens then replace their sounds.
        Arena::new(self.0.map(|mut region| unsafe { region.as_mut() }))
    }
}
