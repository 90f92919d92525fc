//! Gives the kernel its linker scripts, and writes the table of capital letters.

use std::path::Path;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=kernel.ld");
    let package = env::var("CARGO_MANIFEST_DIR").expect("Cargo sets it");
    println!("cargo::rustc-link-arg-bins=-T{package}/kernel.ld");
    println!("cargo::rustc-link-arg-bins=-Tdefmt.x");
    println!("cargo::rustc-link-arg-bins=--nmagic");
    // Routines that have come out alike are kept once.
    println!("cargo::rustc-link-arg-bins=--icf=all");

    let out = env::var_os("OUT_DIR").expect("Cargo sets it");
    let runs = format!("{:?}", runs_of_capitals());
    fs::write(Path::new(&out).join("capitals.rs"), runs).expect("OUT_DIR can be written");
}

/// See `CAPITALS` in `src/fat/case.rs`.
fn runs_of_capitals() -> Vec<(u32, u8, u8, i32)> {
    let mut runs = Vec::new();
    for capital in ('\0'..=char::MAX).filter(|letter| letter.to_lowercase().ne([*letter])) {
        let small = capital.to_lowercase().next().expect("a letter stays a letter");
        let (code, distance) = (u32::from(capital), small as i32 - capital as i32);
        if let Some((first, span, step, run_distance)) = runs.last_mut()
            && let gap @ (1 | 2) = code - *first - u32::from(*span)
            && (*span == 0 || gap == u32::from(*step))
            && distance == *run_distance
        {
            *step = gap as u8;
            *span = u8::try_from(code - *first).expect("no alphabet is that long");
        } else {
            runs.push((code, 0u8, 1u8, distance));
        }
    }
    runs
}
