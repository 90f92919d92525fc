//! Gives the stub and the program their linker scripts.

fn main() {
    let package = std::env::var("CARGO_MANIFEST_DIR").expect("Cargo sets it");
    for (binary, script) in [("sb16-stub", "stub/stub.ld"), ("sb16-exe", "program/program.ld")] {
        println!("cargo::rerun-if-changed={script}");
        println!("cargo::rustc-link-arg-bin={binary}=-T{package}/{script}");
    }
    println!("cargo::rustc-link-arg-bins=--nmagic");
}
