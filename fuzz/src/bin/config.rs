//! `SB16.CFG`.

#![no_main]

use sb16::config::Config;
use sb16::spatial::Registry;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match Config::parse(bytes, &Registry::BUILT_IN) {
        Ok(Config { blaster: Some(blaster), .. }) => {
            assert_eq!(blaster.to_string().parse().ok(), Some(blaster));
        }
        Ok(_) => {}
        Err(error) => assert!(error.to_string().starts_with("line ")),
    }
});
