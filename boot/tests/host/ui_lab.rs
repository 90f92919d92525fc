//! The PSD lab.

use sb16_boot::hardware::Key::{Down, Left, Right, Up};

use crate::ui_rig::{Rig, ramp, wav};

fn lab() -> Rig {
    let sound = wav(&ramp(20_000), 2);
    let mut rig =
        Rig::new(&[("BAD.WAV", b"ID3"), ("RAMP.WAV", &sound), ("A long name.wav", &sound)]);
    rig.type_in("3").shows(&["Sound RAMP.WAV"]);
    rig
}

/// The ramp rises by one in each frame, so the difference between the sides is the delay.
fn delay(rig: &mut Rig) -> i32 {
    let [left, right] = rig.run_ms(500).sound().map(|side| i32::from(side[side.len() - 1]));
    (left - right).rem_euclid(20_000)
}

#[test]
fn the_delay_that_is_shown_is_the_delay_that_is_heard() {
    let mut rig = lab();
    assert_eq!(delay(rig.shows(&["200 frames, 4.54 ms", "PSD on", "but wide"])), 200);
    assert_eq!(delay(rig.press(&[Right]).type_in("..,").shows(&["301 frames, 6.83 ms"])), 301);
    assert_eq!(delay(rig.type_in(" ").shows(&["PSD off", "No delay"])), 0);
    assert_eq!(delay(rig.type_in(" ")), 301);
    assert_eq!(
        delay(rig.press(&[Right; 30]).type_in(".").shows(&["16383 frames, 371.50 ms", "An echo"])),
        16_383
    );
    assert_eq!(delay(rig.press(&[Left; 30]).type_in(",").shows(&["◄ 0 frames"])), 0);
}

#[test]
fn voices_stack_up_to_the_limit_and_come_off_again() {
    let mut rig = lab();
    rig.press(&[Down]);
    for (key, status) in [(Right, "Voices 32 Underruns"), (Left, "Voices 1 Underruns")] {
        (0..40).for_each(|_| _ = rig.press(&[key]).run_ms(30));
        rig.run_ms(300).shows(&[status]);
    }
    assert_eq!(delay(&mut rig), 200);
}

#[test]
fn the_format_can_be_switched() {
    let mut rig = lab();
    rig.press(&[Down, Down, Left, Left])
        .shows(&["Format 22050 Hz 16-bit stereo", "200 frames, 9.07 ms"]);
    assert_eq!(delay(&mut rig), 400, "each frame is two of the sound's");
    rig.press(&[Down, Right, Down, Right]).shows(&["Format 22050 Hz 8-bit mono", "In mono"]);
}

#[test]
fn a_bad_sound_is_named_and_the_next_one_plays() {
    let mut rig = lab();
    rig.press(&[Up, Left]).shows(&["Cannot play the sound", "BAD.WAV: "]);
    assert_eq!(delay(rig.type_in(" ").press(&[Left]).shows(&["◄ A long name.wav"])), 200);
    Rig::new(&[]).type_in("3").shows(&["Copy a sound or a module"]);
}
