//! Seeded calls with any arguments. A panic, even of an overflow check, would end the process.

use std::ffi::c_int;

use fastrand::Rng;
use sb16_capi::*;

use crate::support::{Library, fill, play};

const CALLS: usize = 31;

struct Player {
    random: Rng,
    handles: Vec<c_int>,
}

impl Player {
    /// Mostly sensible, so that calls get far.
    fn number(&mut self) -> c_int {
        match self.random.u8(..12) {
            0 => self.random.i32(..),
            1 => self.random.choice([c_int::MIN, -1, c_int::MAX]).unwrap(),
            2 | 3 => 0,
            4..8 => self.random.i32(0..200),
            _ => self.random.i32(0..6) * SB16_ONE,
        }
    }

    /// Leaves most as they were.
    fn vary(&mut self, options: [&mut c_int; 5]) {
        for option in options {
            if self.random.u8(..4) == 0 {
                *option = self.number();
            }
        }
    }

    fn play(&mut self, sound: sb16_sound, group: sb16_group) -> sb16_voice {
        play(sound, |how| {
            how.flags = self.random.i32(0..32);
            how.group = if self.random.bool() { group } else { SB16_MASTER };
            let sb16_options { priority, gain_q16, pan_q16, pitch_q16, low_pass_hz, .. } = how;
            self.vary([priority, gain_q16, pan_q16, pitch_q16, low_pass_hz]);
            let sb16_options { offset_ms, fade_ms, loop_start, loop_end, psd_frames, .. } = how;
            self.vary([offset_ms, fade_ms, loop_start, loop_end, psd_frames]);
            let sb16_options { x_q16, y_q16, z_q16, near_q16, far_q16, .. } = how;
            self.vary([x_q16, y_q16, z_q16, near_q16, far_q16]);
        })
    }

    fn call(&mut self, which: usize) -> c_int {
        let [a, b, c, d, e, f, g] = [(); 7].map(|()| self.number());
        let recent = &self.handles[self.handles.len().saturating_sub(12)..];
        let [handle, other] = [(); 2].map(|()| *self.random.choice(recent).unwrap());
        let mut bytes = vec![0; self.random.usize(..3000)];
        self.random.fill(&mut bytes);
        let (start, len) = (bytes.as_ptr().cast(), bytes.len());
        match which {
            // SAFETY: the pointer and the length are a slice's.
            0 => unsafe { sb16_load_pcm(start, len, a, 8 << (b & 1), 1 + (c & 1)) },
            // SAFETY: the same.
            1 => unsafe { sb16_load_file(start, len).max(sb16_load_pcm(start, len, 8000, 8, 1)) },
            2 => sb16_unload(handle),
            3 => sb16_play(handle),
            4..8 => self.play(handle, other),
            8 => sb16_tell(handle).min(sb16_is_playing(handle)).min(0),
            9 => sb16_seek(handle, a),
            10 => sb16_leave_loop(handle),
            11 => sb16_set_psd(handle, a),
            12 => sb16_add_group(handle),
            13 => sb16_stop(handle, a),
            14 => sb16_pause(handle, a).max(sb16_resume(other, b)),
            15 => sb16_set_gain(handle, a, b).max(sb16_set_gain(other, sb16_gain_from_db(c), d)),
            16 => sb16_set_pan(handle, a, b),
            17 => sb16_set_pitch(handle, a, b),
            18 => sb16_set_low_pass(handle, a, b),
            19 => sb16_move_source(handle, a, b, c, d),
            20 => sb16_set_source(handle, a, b, c),
            21 => sb16_set_cone(handle, a, b, c, d),
            22 => sb16_move_listener(a, b, c, d).max(sb16_turn_listener(e, f)),
            23 => sb16_set_listener(a, b, c, d).max(sb16_tilt_listener(e, f, g)),
            24 => sb16_add_room(a, b, c, d, e, f, g),
            25 => sb16_add_door(a, b, if g & 1 == 0 { a } else { c }, d, e, f),
            26 => sb16_open_door(handle, a, b),
            27 => sb16_add_wall(a, b, c, d, e).max(sb16_set_air(f)),
            28 if self.random.u8(..8) == 0 => sb16_reset(handle),
            28 => sb16_query(a).min(0),
            _ => sb16_update().min(fill(&mut vec![[0; 2]; len / 4])),
        }
    }
}

#[test]
fn no_argument_panics() {
    let seeds = std::env::var("SB16_C_SEEDS").map_or(20, |seeds| seeds.parse().unwrap());
    let (mut library, mut has_worked) = (Library::closed(), [false; CALLS]);
    for seed in 0..seeds {
        let mut player = Player { random: Rng::with_seed(seed), handles: vec![SB16_MASTER] };
        let rate_hz = player.random.choice([1000, 22_050, 48_000, 768_000]).unwrap();
        let (size, lead_ms) = (player.random.i32(1..=3), player.number().max(0));
        let config = sb16_config { rate_hz, size, lead_ms, ..SB16_CONFIG_DEFAULTS };
        assert_eq!(library.open_with(config), SB16_OK);
        for _ in 0..3000 {
            let which = player.random.usize(..CALLS);
            let result = player.call(which);
            assert!(result >= SB16_ERROR_FILE, "seed {seed}: call {which} gave {result}");
            has_worked[which] |= result >= 0;
            player.handles.extend(Some(result).filter(|&handle| handle > 0));
        }
        sb16_close();
    }
    assert_eq!(has_worked, [true; CALLS]);
}
