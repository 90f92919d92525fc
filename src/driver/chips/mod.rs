//! The DSP, the mixer chip and the 8237s: their registers, and how to talk to them.

pub(super) mod dma;
pub(super) mod dsp;
pub(super) mod spec;
