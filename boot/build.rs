//! Gives the kernel its linker scripts.

fn main() {
    println!("cargo::rerun-if-changed=kernel.ld");
    let package = std::env::var("CARGO_MANIFEST_DIR").expect("Cargo sets it");
    println!("cargo::rustc-link-arg-bins=-T{package}/kernel.ld");
    println!("cargo::rustc-link-arg-bins=-Tdefmt.x");
    println!("cargo::rustc-link-arg-bins=--nmagic");
}
