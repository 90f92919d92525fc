use std::f64::consts::TAU;

use sb16::Format;
use sb16_boot::level::STEPS;
use sb16_boot::spectrum::{BANDS, FRAMES, bands};

#[test]
fn a_tone_lights_one_band_to_its_level_and_a_higher_one_a_higher_band() {
    let mut last_band = None;
    for bin in [2.0, 9.0, 26.0, 70.0, 245.0] {
        // 20 dB below full scale is ten steps from the top.
        let sample = |frame| (3277.0 * (TAU * bin * frame as f64 / FRAMES as f64).sin()) as i16;
        let frames = Vec::from_iter((0..FRAMES).map(|frame| [sample(frame); 2]));
        let lit = bands(bytemuck::cast_slice(&frames), Format::CD);
        let band = (0..BANDS).max_by_key(|&band| lit[band]).unwrap();
        assert!(usize::from(lit[band]).abs_diff(STEPS - 10) <= 1, "{lit:?}");
        assert!((0..BANDS).all(|other| other.abs_diff(band) <= 1 || lit[other] == 0), "{lit:?}");
        assert!(last_band.replace(band) < Some(band));
    }
}
