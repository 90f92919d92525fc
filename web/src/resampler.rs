//! Brings the card's other rates up to the page's, as one streamed voice with the mixer's sinc.

use alloc::{boxed::Box, collections::VecDeque};

use sb16::engine::{Engine, Mixer, Play, Resample};
use sb16::mixer::{Feed, Feeder};
use sb16::signal::BLOCK_FRAMES;
use sb16::{Channels, Format};
use sb16_boot::engine_size::COMPACT;

use crate::speaker::Frame;

/// A block is mixed once the ring is full. That is enough for it and for the sinc's reach.
const RING_FRAMES: usize = 2 * BLOCK_FRAMES;

pub struct Resampler {
    engine: Engine,
    mixer: Mixer,
    feed: &'static Feed<{ 2 * RING_FRAMES }>,
    /// Once a sound has begun.
    feeder: Option<Feeder>,
}

impl Resampler {
    pub fn new() -> Self {
        // The screens' own kind of engine, which adds no code.
        let (mut engine, mixer) = COMPACT.build().expect("the settings are sound");
        engine.set_format(Format::CD).expect("any engine can play that");
        Self { engine, mixer, feed: Box::leak(Box::default()), feeder: None }
    }

    /// Forgets the sound so far.
    pub fn reset(&mut self) {
        self.feeder = None;
    }

    /// Takes a frame, which has the same rate as all since the last reset.
    pub fn push(&mut self, frame: Frame, rate_hz: u32, output: &mut VecDeque<Frame>) {
        let feeder = self.feeder.get_or_insert_with(|| {
            let feeder = self.feed.open(rate_hz, Channels::Stereo);
            let _is_the_only_voice = self.engine.play(Play::new(&feeder).resample(Resample::Sinc));
            feeder
        });
        while feeder.write(&frame) == 0 {
            let mut block = [[0; 2]; BLOCK_FRAMES];
            self.engine.update();
            self.mixer.fill_i16(block.as_flattened_mut());
            output.extend(block);
        }
    }
}
