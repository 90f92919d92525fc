//! MOD and S3M files, and playing them.

#![no_main]

use sb16::music::{Cursor, Module, Tracker};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(module) = Module::parse(bytes) else { return };
    assert!(Module::is_module(bytes) && module.title().len() <= 28);
    assert!(module.loop_start() < module.frames() && (1..=32).contains(&module.channels()));

    // The title, which nothing else reads, chooses how to play.
    let mut tracker = Tracker::new(&module, !u32::from(bytes[0]));
    let mut at = Cursor { frame: 0, phase_q15: 0, step_q15: 0, is_looped: bytes[1] & 1 == 0 };
    for &choice in &bytes[2..20] {
        at.step_q15 = ((256 << 15) >> (choice & 15)) - u32::from(choice);
        match choice >> 4 & 7 {
            1 => at.frame = module.frames() - 1,
            2 => at.frame /= 2,
            3 => {
                at.frame = (at.frame + 200_000).min(1_000_000) % module.frames();
                tracker.seek(at.frame);
            }
            _ => {}
        }
        let [mut left, mut right] = [[0; 256]; 2];
        tracker.render(at, &mut left, (choice < 128).then_some(&mut right));
        assert!(tracker.order() < module.orders() && tracker.row() < 64 && tracker.cost() > 0);
        assert!(tracker.channel(choice.into()).volume <= 64);

        let moved_q15 = at.phase_q15 + 256 * at.step_q15;
        (at.frame, at.phase_q15) = (at.frame + (moved_q15 >> 15) as usize, moved_q15 & 0x7FFF);
        if at.is_looped && at.frame >= module.frames() {
            let lap = module.frames() - module.loop_start();
            at.frame = module.loop_start() + (at.frame - module.frames()) % lap;
        }
    }
});
