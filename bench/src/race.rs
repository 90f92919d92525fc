//! Times contenders in turns, so that a busy machine slows none of them more than another.

use std::hint::black_box;
use std::time::{Duration, Instant};

use crate::workload::{BUFFER_FRAMES, Contender, LAP_BUFFERS};

const LAPS: usize = 36;

/// Short enough to fit between two of the system's interruptions.
const STRETCH_BUFFERS: usize = 7;

/// Nanoseconds a frame for each contender. Every stretch of the lap counts, each at its best.
pub fn race(contenders: impl IntoIterator<Item = Box<dyn Contender>>) -> Vec<f64> {
    let unbeaten = [Duration::MAX; LAP_BUFFERS / STRETCH_BUFFERS];
    let mut field = Vec::from_iter(contenders.into_iter().map(|contender| (contender, unbeaten)));
    let mut out = [[0; 2]; BUFFER_FRAMES];
    for lap in 0..=LAPS {
        for (contender, bests) in &mut field {
            contender.prepare();
            for (stretch, best) in bests.iter_mut().enumerate() {
                let first = lap * LAP_BUFFERS + stretch * STRETCH_BUFFERS;
                let start = Instant::now();
                for index in first..first + STRETCH_BUFFERS {
                    contender.mix(index, black_box(&mut out));
                }
                // In the first lap, delay lines and tails are still filling.
                if lap > 0 {
                    *best = start.elapsed().min(*best);
                }
            }
            assert!(out.iter().any(|&frame| frame != [0; 2]), "a contender is silent");
        }
    }
    let lap_frames = (LAP_BUFFERS * BUFFER_FRAMES) as f64;
    let per_frame =
        |bests: &[Duration]| bests.iter().sum::<Duration>().as_nanos() as f64 / lap_frames;
    field.iter().map(|(_, bests)| per_frame(bests)).collect()
}
