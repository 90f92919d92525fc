//! Builds the plugin through which `sb16 bench` sees what QEMU runs.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const FOLDER: &str = "src/bench/guest";

/// Writes `plugin-1.so` and `plugin-2.so`: no one version of the interface suits every QEMU.
pub fn build(out: &Path) -> Result<()> {
    for module in ["plugin", "cache", "meter", "op"] {
        println!("cargo::rerun-if-changed={FOLDER}/{module}.rs");
    }
    let source = format!("{FOLDER}/plugin.rs");
    let system = env::var("CARGO_CFG_TARGET_OS")?;
    for version in ["1", "2"] {
        let plugin = out.join(format!("plugin-{version}.so"));
        // A DLL would have to be linked against QEMU itself, so `sb16 bench` is refused there.
        if system == "windows" {
            fs::write(plugin, [])?;
            continue;
        }
        let mut rustc = Command::new(env::var_os("RUSTC").context("RUSTC is not set")?);
        rustc.args([&source, "--edition=2024", "--crate-type=cdylib", "-O", "-Cstrip=symbols"]);
        rustc.args(["-Cpanic=abort", "-Ccodegen-units=1", "--target", &env::var("TARGET")?]);
        if system == "macos" {
            rustc.arg("-Clink-arg=-Wl,-undefined,dynamic_lookup");
        }
        rustc.env("QEMU_PLUGIN_VERSION", version);
        let status = rustc.arg("-o").arg(plugin).status()?;
        ensure!(status.success(), "the QEMU plugin did not build");
    }
    Ok(())
}
