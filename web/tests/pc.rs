//! The page's PC on the host, where its clock never waits. `tests/emulator/page.rs` has it in a browser.

#[path = "../../boot/tests/host/disk.rs"]
mod disk;
#[expect(dead_code, reason = "the library's tests use the rest")]
#[path = "../../tests/host/measure.rs"]
mod measure;
#[expect(dead_code, reason = "the library's tests use the rest")]
#[path = "../../tests/host/sound_files.rs"]
mod sound_files;

use std::f64::consts::TAU;

use embedded_hal::delay::DelayNs;
use measure::{Tone, decibels};
use sb16::driver::Ports;
use sb16::sim::{Machine, Model};
use sb16_boot::hardware::Bus;
use sb16_web::{Pc, RATE_HZ};
use sound_files::{data, file, pcm};

const AMPLITUDE: f64 = 16_000.0;
const TONE_HZ: f64 = 1000.0;

thread_local!(static MACHINE: Machine = Machine::new(Model::Sb16));

static BUS: Bus = Bus {
    read: |port| MACHINE.with(Machine::clone).read(port),
    write: |port, value| MACHINE.with(Machine::clone).write(port, value),
    delay_ns: |ns| MACHINE.with(Machine::clone).delay_ns(ns),
};

struct Rig {
    pc: Pc,
    screen: String,
}

impl Rig {
    fn new(files: &[(&str, &[u8])]) -> Self {
        let image = disk::disk(512, |root| {
            root.create_dir("SUB").unwrap();
            files.iter().for_each(|(path, bytes)| disk::append(&root, path, bytes));
        });
        let pc = Pc::boot(&MACHINE.with(Machine::clone), &BUS, image).unwrap();
        let mut rig = Self { pc, screen: String::new() };
        rig.listen(1.0);
        rig
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.split(' ') {
            self.pc.set_key(key, true);
            self.pc.set_key(key, false);
        }
        self
    }

    /// The left and right sides.
    fn listen(&mut self, seconds: f64) -> [Vec<i16>; 2] {
        let mut frames = vec![[0; 2]; (seconds * f64::from(RATE_HZ)) as usize];
        for quantum in frames.chunks_mut(128) {
            self.pc.run(quantum).inspect(|screen| self.screen = screen.to_string());
        }
        [0, 1].map(|side| frames.iter().map(|frame| frame[side]).collect())
    }

    /// The tone on the left, once it has settled.
    fn tone(&mut self) -> Tone {
        self.listen(0.6);
        Tone::fit(&self.listen(0.3)[0], TONE_HZ / f64::from(RATE_HZ))
    }
}

/// Two seconds of the tone.
fn wav(rate_hz: u32) -> Vec<u8> {
    const RATE_OFFSET: usize = 24;
    let sample = |frame| AMPLITUDE * (TAU * TONE_HZ * f64::from(frame) / f64::from(rate_hz)).sin();
    let samples = Vec::from_iter((0..2 * rate_hz).map(|frame| sample(frame).round() as i16));
    let mut wav = file(&[pcm(1, 16), data(&samples)]);
    wav[RATE_OFFSET..][..4].copy_from_slice(&rate_hz.to_le_bytes());
    wav
}

#[test]
fn a_tone_at_any_rate_of_the_card_keeps_its_pitch_and_level_and_stays_pure() {
    let mut rig = Rig::new(&[]);
    for rate_hz in [22_050, 5000, 44_100, 8000, 44_099, 32_000, 11_025] {
        rig.pc.add_sound("TONE.WAV", wav(rate_hz)).unwrap();
        rig.pc.show_file("TONE.WAV");
        let tone = rig.press("Enter").tone();
        assert!(rig.screen.contains(&format!("Format {rate_hz} Hz")), "{}", rig.screen);
        assert!(decibels(tone.amplitude / AMPLITUDE).abs() < 0.3, "{rate_hz}: {}", tone.amplitude);
        assert!(tone.rest_db < -60.0, "{rate_hz}: {}", tone.rest_db);
    }
}

#[test]
fn the_volume_keys_and_the_cards_mixer_are_heard_but_not_the_owners_settings() {
    let mut rig = Rig::new(&[("SB16.CFG", b"volume=-30\nrate=8000"), ("A.WAV", &wav(44_100))]);
    let level_db = |rig: &mut Rig| decibels(rig.tone().amplitude / AMPLITUDE).round();
    assert_eq!(level_db(rig.press("4 End Enter")), 0.0);
    assert_eq!(level_db(rig.press("- - - Enter")), -6.0);
    // The first slider is the master, in steps of 2 dB.
    rig.press("+ + + Escape 5").listen(5.0);
    rig.press("2 ArrowLeft ArrowLeft Escape").listen(1.0);
    assert_eq!(level_db(rig.press("4 Enter")), -4.0);
}

#[test]
fn the_doctor_passes_the_card_and_its_fm_chord_is_heard_on_the_left() {
    let mut rig = Rig::new(&[]);
    rig.press("5").listen(6.0);
    assert_eq!(rig.screen.matches("PASS").count(), 8, "{}", rig.screen);
    rig.press("3").listen(0.2);
    let [left, right] = rig.listen(0.5);
    assert!(right.iter().all(|&sample| sample == 0));
    // C, E and G each have a third of the power, so the rest is 3 dB above any one.
    for hz in [261.6, 329.6, 392.0] {
        let tone = Tone::fit(&left, hz / f64::from(RATE_HZ));
        assert!(
            tone.amplitude > 500.0 && (tone.rest_db - 3.0).abs() < 0.5,
            "{hz}: {}",
            tone.rest_db
        );
    }
    assert_eq!(MACHINE.with(Machine::broken_rules), []);
}

#[test]
fn an_added_file_takes_the_place_of_the_disks_in_any_case_and_folder() {
    let mut rig = Rig::new(&[("SUB/A.SCN", b"bad"), ("SUB/TONE.WAV", &wav(8000)), ("B.SCN", b"")]);
    assert_eq!(rig.pc.check_scene("SUB/A.SCN").errors.len(), 1);
    // A converted sound answers to its old name.
    rig.pc.add_scene("sub/a.scn", b"at 0 play .\\tone.mp3".into());
    // One that would not play replaces nothing.
    assert!(rig.pc.add_sound("SUB/TONE.WAV", wav(8000)[..30].into()).is_err());
    assert_eq!(rig.pc.scenes(), ["SUB/a.scn", "B.SCN"]);
    assert_eq!(rig.pc.check_scene("SUB/A.SCN").errors, [""; 0]);
    rig.pc.start_scene("SUB/A.SCN");
    assert!(rig.tone().amplitude > AMPLITUDE / 2.0);
}

#[test]
fn names_as_long_as_a_system_allows_open_their_own_files() {
    let mut rig = Rig::new(&[]);
    let names = ["1", "2"].map(|middle| format!("{0}{middle}{0}.wav", "é".repeat(60)));
    rig.pc.add_sound(&names[0], wav(8000)).unwrap();
    rig.pc.add_sound(&names[1], wav(11_025)).unwrap();
    for (name, rate) in names.iter().zip(["8000 Hz", "11025 Hz"]) {
        rig.pc.show_file(name);
        rig.press("Enter").listen(0.6);
        assert!(rig.screen.contains(rate), "{}", rig.screen);
    }
}
