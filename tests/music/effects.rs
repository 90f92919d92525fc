//! A small module for each effect, and for each kind of file, against openmpt123.

use crate::reference::compare;
use crate::song::Song;

macro_rules! cases {
    ($write:expr; $($name:ident: $patterns:literal,)*) => {$(
        #[test]
        fn $name() {
            let name = concat!(module_path!(), stringify!($name)).replace("::", "-");
            super::compare(&name, &$write(super::Song::new(4, $patterns)));
        }
    )*};
}

mod protracker {
    cases! { |song: super::Song| song.to_mod();
        notes: "C-2 1; E-2; G#3; B-3 3; C-2 2;;;;; D-2 4;;;;",
        arpeggio: "C-2 1 047; 0C3; ; D-2 3 037",
        slides: "C-2 1 104; 100; 203; 120; 1FF; 210",
        portamento: "C-2 1; G-2 308; 300; 300; 300; C-2 320;",
        glissando: "C-2 1 E31; G-2 306; 300; 300; 300",
        vibrato: "C-3 1 448; 400; 40F; 4A0; ; C-3 400",
        vibrato_waves: "C-3 1 E41; 488; 400; E42; 400; 400; E44; C-3 400; C-3 400",
        portamento_and_volume: "C-2 1; G-2 304; 504; 520; 500",
        vibrato_and_volume: "C-3 1 468; 604; 620; 600",
        tremolo: "C-3 1 C20; 744; 700; 707; E72; 700; 700",
        pan: "C-3 1 800; 840; 880; 8C0; 8FF; E82; E8C",
        pan_of_7_bits: "C-3 1 800; 820; 840; 870",
        offset: "C-3 2 908;; C-3 2 900;; C-3;; C-3 4 904;; C-3 2 920;",
        volume: "C-3 1; C20; C7F; C00; 3; C10; C-3",
        volume_slides: "C-3 1 A04; A00; A20; A0F; A42; EA8; EB4",
        fine_slides: "C-2 1; E18; E1F; E24; E10",
        finetune: "C-2 1; C-2 1 E57; C-2 1 E58; C-2 1 E5F; C-2 1",
        retrigger: "C-3 2 E92; E93;; E91",
        note_cut: "C-3 1 EC3; C-3 1 EC0; C-3 1 EC9;",
        note_delay: "C-3 1; G-3 3 ED3; C-2 1 ED0; E-3 ED9;;",
        sample_swap: "C-3 4;; 1;;; 3;",
        speed: "C-3 1 F03; D-3; E-3 F0A; F-3 F01; G-3",
        tempo: "C-3 1; FFA;;; F53;; F20",
        jump: "C-3 1; D-3 | B02; E-3 / F-3 / G-3; A-3",
        pattern_break: "C-3 1; D-3 | D02; E-3 / F-3; G-3; A-3; B-3",
        pattern_loop: "C-3 1; D-3 E60; E-3; F-3 E62; G-3",
        nested_loops: "C-3 1 | E60; D-3 E60; E-3 E61; F-3 | E62; G-3",
        row_delay: "C-3 1 A02 | EE2; E14 | EE1; G-3",
        right_channel: "| C-3 1;; | C20",
    }
}

mod scream_tracker {
    cases! { |song: super::Song| song.to_s3m(false);
        notes: "C-4 1; E-4; G#6; B-5 3; C-4 2;;;;; D-4 4;;; ^^^;",
        volume_column: "C-5 1 v32; v64; v0; 3; C-5 v10",
        speed: "C-5 1 A03; D-5 A00; E-5 A28; F-5 A01; G-5",
        tempo: "C-5 1; TFA;;; T53;; T21",
        jump: "C-5 1; D-5 | B02; E-5 / F-5 / G-5; A-5",
        pattern_break: "C-5 1; D-5 | C02; E-5 / F-5; G-5; A-5; B-5",
        volume_slides: "C-5 1 D04; D00; D30; DF8; D4F; D0F; DF0; D23",
        slides: "C-4 1 F04; F00; E03; FF8; EF4; FEF; EE8",
        portamento: "C-4 1; G-4 G08; G00; G00; G00; C-4 G20;",
        vibrato: "C-5 1 H48; H00; H0F; HA0; ; U8F; U00",
        vibrato_waves: "C-5 1 S31; H88; H00; S32; H00; H00",
        tremor: "C-5 1 I21; I00; I00; I13; I00",
        arpeggio: "C-4 1 J47; J00; JC3; ; D-4 3 J37",
        vibrato_and_volume: "C-5 1 H68; K04; K20; K00",
        portamento_and_volume: "C-4 1; G-4 G04; L04; L20; L00",
        offset: "C-5 2 O08;; C-5 2 O00;; C-5;; C-5 4 O04;; C-5 2 O20;",
        retrigger: "C-5 2 Q02; Q43; Q00; QC4; Q76; QF6; C-5 2 Q63; QE6",
        tremolo: "C-5 1 v32; R48; R00; R8F; R00",
        global_volume: "C-5 1; V20; V41; V08; V40",
        pan: "C-5 1 S80; S84; S8C; S8F; X00; X40; X70",
        note_cut: "C-5 1 SC3; C-5 1 SC0; C-5 1 SC9;",
        note_delay: "C-5 1; G-5 3 SD3; C-4 1 SD0; E-5 SD9;;",
        finetune: "C-4 1; C-4 1 S2F; C-4 1 S20; C-4 1",
        pattern_loop: "C-5 1; D-5 SB0; E-5; F-5 SB2; G-5; A-5 SB1;",
        row_delay: "C-5 1 D02 | SE2; FF4 | SE1; G-5 S63;",
        shared_memory: "C-5 1 D02; E00; J00; F00",
    }
}

const TUNE: &str = "C-2 1; E-2 A04; G-2 4 C30; 448; 400; C-3 2;";

#[test]
fn a_mod_of_any_channels_has_their_level_and_pans() {
    for channels in [2, 6, 8, 10, 32] {
        let last_but_one = "|".repeat(channels - 2);
        let rows: Vec<_> = TUNE.split(';').map(|row| format!("{last_but_one}{row}")).collect();
        compare("channels.mod", &Song::new(channels, &rows.join(";")).to_mod());
    }
}

#[test]
fn a_mod_of_15_instruments_plays() {
    let mut song = Song::new(4, "C-2 1; E-2 C20; G-2 2;; C-3 1;");
    song.instruments.truncate(2);
    compare("15.mod", &song.to_mod_signed(""));
}

#[test]
fn startrekker_keeps_eight_channels_in_two_patterns() {
    let mut song = Song::new(4, ";;; / C-2 1; E-2; G-2; / ;; / C-3 1;;");
    song.orders = vec![0, 2];
    compare("flt8.mod", &song.to_mod_signed("FLT8"));
}

#[test]
fn an_s3m_plays_16_bits_signed_samples_and_mono() {
    let song = Song::new(4, "C-4 1; E-5 D04; G-6 4 v40; H48; H00; C-5 2;");
    compare("16.s3m", &song.to_s3m(true));

    let mut mono = song.to_s3m(false);
    mono[51] &= 0x7F;
    compare("mono.s3m", &mono);

    let mut song = Song::new(4, "C-4 1; E-5 D04; G-6;");
    song.instruments.truncate(1);
    for is_16_bit in [false, true] {
        let mut signed = song.to_s3m(is_16_bit);
        signed[42] = 1;
        let width = 1 + usize::from(is_16_bit);
        signed.iter_mut().rev().step_by(width).take(64).for_each(|byte| *byte ^= 0x80);
        compare("signed.s3m", &signed);
    }
}

#[test]
fn an_s3m_passes_over_markers_in_its_orders() {
    let mut song = Song::new(4, "C-4 1; E-4 / G-4; C-5");
    song.orders = vec![254, 1, 254, 254, 0, 1, 255, 0];
    compare("markers.s3m", &song.to_s3m(false));
}
