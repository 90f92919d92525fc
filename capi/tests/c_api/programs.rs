//! C programs, linked with the library that `capi/build` writes.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use crate::twins::{self, assert_same};

const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");
const WARNINGS: [&str; 6] =
    ["-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"];

static BUILT: LazyLock<&Path> = LazyLock::new(|| {
    let folder = Path::new(concat!(env!("CARGO_TARGET_TMPDIR"), "/capi-host"));
    let mut build = Command::new(Path::new(PACKAGE).join("build"));
    output(
        build.env("CARGO_TARGET_DIR", folder.ancestors().nth(2).unwrap()).arg("--host").arg(folder),
    );
    folder
});

#[track_caller]
fn output(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn run(compiler: &str, standard: &str, source: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    let mut compile = Command::new(compiler);
    compile.current_dir(*BUILT).arg(standard).args(WARNINGS).arg(Path::new(PACKAGE).join(source));
    output(compile.args(["-Iinclude", "-Lhost", "-lsb16", "-o"]).arg(&program));
    output(&mut Command::new(program))
}

#[test]
fn the_example_is_short_and_gives_the_bits_that_rust_gives() {
    assert!(include_str!("../../example.c").lines().count() < 40);
    let heard = run("cc", "-std=c89", "example.c");
    assert_same(&heard, &twins::example());

    let lean = |frames: &[[u8; 4]]| -> i64 {
        let power = |low, high| i64::from(i16::from_le_bytes([low, high])).pow(2);
        frames.iter().map(|&[a, b, c, d]| power(c, d) - power(a, b)).sum()
    };
    let (first, last) = heard.as_chunks().0.split_at(22_050);
    assert!(lean(first) < 0 && lean(last) > 0, "it does not go from left to right");
}

#[test]
fn every_call_gives_the_bits_that_rust_gives() {
    assert_same(&run("cc", "-std=c89", "tests/c_api/tour.c"), &twins::tour());
}

#[test]
fn it_serves_c_plus_plus_too() {
    assert_same(&run("g++", "-std=c++98", "example.c"), &twins::example());
}

#[test]
fn only_the_headers_names_are_global() {
    let listing = output(Command::new("nm").arg("-g").arg(BUILT.join("host/libsb16.a")));
    twins::assert_exports_the_header(&String::from_utf8(listing).unwrap());
}
