//! Times the mixer, which tells it when to shed work, and meters what it mixes. `SB16.EXE`
//! shares this file.

use core::sync::atomic::{AtomicBool, AtomicU16, AtomicU32, Ordering::Relaxed};

use sb16::Channels;
use sb16::engine::{Engine, Gain, Mixer, Play, Time};
use sb16::scene::{Scene, Sequencer};
use sb16::signal::BLOCK_FRAMES;
use sb16::sound::Sound;
use sb16_boot::level;
use sb16_boot::sounds::LoadError;
use sb16_boot::spectrum::Snapshot;

use crate::pc::Lock;
use crate::pc::cpu::Cpu;
use crate::pc::pit::{self, Stopwatch};

static PERCENT: AtomicU32 = AtomicU32::new(0);
static PEAKS: [AtomicU16; 2] = [const { AtomicU16::new(0) }; 2];
static GAIN_Q16: AtomicU32 = AtomicU32::new(Gain::UNITY.q16());
/// Whether the sound is to be paused, and whether it was in the last block.
static IS_PAUSED: AtomicBool = AtomicBool::new(false);
static WAS_PAUSED: AtomicBool = AtomicBool::new(false);
static SNAPSHOT: Lock<Snapshot> = Lock::new(Snapshot::new());
static IS_SNAPSHOT_WANTED: AtomicBool = AtomicBool::new(false);

/// Gives what has been kept of the sound, and has more kept.
pub fn take_snapshot(snapshot: &mut Snapshot) {
    SNAPSHOT.try_with(|kept| {
        snapshot.clone_from(kept);
        kept.clear();
    });
    IS_SNAPSHOT_WANTED.store(true, Relaxed);
}

#[inline(never)]
fn keep(block: &[u8]) {
    SNAPSHOT
        .try_with(|kept| IS_SNAPSHOT_WANTED.store(kept.extend_from_slice(block).is_ok(), Relaxed));
}

/// The loudest samples seen in the last half, left and right.
pub fn peaks() -> [u16; 2] {
    PEAKS.each_ref().map(|peak| peak.load(Relaxed))
}

/// Turns down all that is mixed from now on.
pub fn set_gain(gain: Gain) {
    GAIN_Q16.store(gain.q16(), Relaxed);
}

/// Plays silence in place of the mixer, or goes on with it.
pub fn set_paused(is_paused: bool) {
    IS_PAUSED.store(is_paused, Relaxed);
}

/// Ends any pause with no fade, for a new sound.
pub fn forget_pause() {
    set_paused(false);
    WAS_PAUSED.store(false, Relaxed);
}

/// The share of its playing time that the last half took to mix.
pub fn percent() -> u32 {
    PERCENT.load(Relaxed)
}

/// Fills a whole half. Interrupts must be on.
pub fn fill(mixer: &mut Mixer, cpu: Cpu, half: &mut [u8]) {
    let block_bytes = BLOCK_FRAMES * mixer.format().frame_bytes();
    fill_blocks(mixer, cpu, |mix| half.chunks_mut(block_bytes).for_each(mix));
}

/// `blocks` hands each block of a half to its argument. Timing them one by one lets the mixer hear
/// of an overload while the half can still be saved.
pub fn fill_blocks(mixer: &mut Mixer, cpu: Cpu, blocks: impl FnOnce(&mut dyn FnMut(&mut [u8]))) {
    let (format, gain) = (mixer.format(), Gain::from_q16(GAIN_Q16.load(Relaxed)));
    let block_counts = pit::COUNTS_PER_SECOND * BLOCK_FRAMES as u32 / format.rate_hz;
    let (mut busy, mut available, mut peaks) = (0, 0, [0; 2]);
    let is_paused = IS_PAUSED.load(Relaxed);
    let is_pausing = is_paused | WAS_PAUSED.load(Relaxed);
    cpu.preserving_vectors(|| {
        let mut stopwatch = Stopwatch::start();
        blocks(&mut |block| {
            if is_pausing && (is_paused | WAS_PAUSED.load(Relaxed)) {
                level::fill_pausing(mixer, block, WAS_PAUSED.load(Relaxed), is_paused);
                WAS_PAUSED.store(is_paused, Relaxed);
                // Its time says nothing of the mixer's speed.
                stopwatch.lap();
                return level::turn_down(block, format.bits, gain);
            }
            mixer.fill(block);
            if IS_SNAPSHOT_WANTED.load(Relaxed) {
                keep(block);
            }
            level::turn_down(block, format.bits, gain);
            level::raise_peaks(&mut peaks, block, format);
            let counts = stopwatch.lap();
            mixer.report_load(counts, block_counts);
            (busy, available) = (busy + counts, available + block_counts);
        });
    });
    PERCENT.store(busy / (available / 100).max(1), Relaxed);
    PEAKS.iter().zip(peaks).for_each(|(shared, peak)| shared.store(peak, Relaxed));
}

/// Mixes a few blocks of plain voices and of a room unheard, so that the mixer knows the machine's
/// speed before the first scene.
pub fn calibrate(engine: &mut Engine, mixer: &mut Mixer, sequencer: &mut Sequencer, cpu: Cpu) {
    const PLAIN_VOICES: usize = 24;
    const ROOM: &[u8] =
        b"room size=9,7,3 absorption=0.1\nwall from=3,0 to=3,5\nlistener position=1,2,1\n\
        at 0 play A position=4,1,1 loop\nat 0 move A to=8,5,1 over=2\n\
        at 0 play B position=8,1,2 loop\nat 0 move B to=4,4,1 over=2\nat 0.04 end";
    /// Even, so that the scene can start at once: it waits for an even block.
    const BLOCKS: usize = 6;
    /// Not zeros, which a 386 or 486 multiplies sooner.
    static SAMPLES: [i16; (BLOCKS + 1) * BLOCK_FRAMES] = [-999; _];

    let sound = Sound::from_i16(&SAMPLES, mixer.format().rate_hz, Channels::Mono);
    let time =
        |mixer: &mut Mixer| (0..BLOCKS).for_each(|_| fill(mixer, cpu, &mut [0; 4 * BLOCK_FRAMES]));
    for _ in 0..PLAIN_VOICES {
        let _always_fits = engine.play(Play::new(sound).looped().gain(Gain::from_percent(90)));
    }
    time(mixer);
    if let Ok(room) = Scene::parse(ROOM)
        && engine.reset().is_ok()
        && sequencer.load(engine, room, |_, _| Ok::<_, LoadError>(sound)).is_ok()
        && sequencer.start(engine).is_ok()
    {
        engine.set_lead(Some(Time::frames(SAMPLES.len() as u64)));
        sequencer.update(engine);
        time(mixer);
    }
}
