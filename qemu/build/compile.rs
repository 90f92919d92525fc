//! Runs Cargo for the kernel, `SB16.EXE` and the page, apart from the build that runs this script.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};

/// Settings of the outer build that must not reach the kernel's, as prefixes of their variables.
const OUTER_SETTINGS: [&str; 10] = [
    "CARGO_BUILD_",
    "CARGO_CFG_",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_FEATURE_",
    "CARGO_INCREMENTAL",
    "CARGO_PROFILE_",
    "CLIPPY_",
    "RUSTC_WORKSPACE_WRAPPER",
    "RUSTC_WRAPPER",
    "RUSTFLAGS",
];

/// These make the kernel smaller and no slower.
const SIZE_FLAGS: [&str; 7] = [
    // Inlining little but what is marked for it takes a tenth off.
    "-Cllvm-args=-inline-threshold=25",
    // No padding before functions and loops.
    "-Cllvm-args=-align-all-functions=1",
    "-Cllvm-args=-align-loops=1",
    // A copy of more than two words is a `rep movs`, and no block is doubled to spare a jump.
    "-Cllvm-args=-max-store-memcpy=2",
    "-Cllvm-args=-tail-dup-placement=false",
    // A panic gives its message, file and line, but no column and no `{:?}`.
    "-Zlocation-detail=file,line",
    "-Zfmt-debug=none",
];

/// A browser has no use for symbols.
const MODULE_FLAGS: [&str; 3] = ["-Cdebuginfo=0", "-Cstrip=symbols", "-Zfmt-debug=none"];

/// Builds under `target_dir`, and returns the ELF files of the kernel, the DOS stub and the DOS program.
pub fn programs(workspace: &Path, target_dir: &Path) -> Result<[Vec<u8>; 3]> {
    let arguments = [
        "--package=sb16-boot",
        "--package=sb16-dos",
        "--features=sb16-boot/kernel,sb16-dos/program",
        "--target=boot/i386-sb16.json",
        "-Zjson-target-spec",
        "-Zbuild-std=core",
    ];
    build(workspace, target_dir, &arguments, &SIZE_FLAGS).context("the kernel did not build")?;
    let read = |name| fs::read(target_dir.join("i386-sb16/kernel").join(name));
    Ok([read("sb16-kernel")?, read("sb16-stub")?, read("sb16-exe")?])
}

/// Likewise the page's WebAssembly module.
pub fn module(workspace: &Path, target_dir: &Path) -> Result<Vec<u8>> {
    let arguments = [
        "--package=sb16-web",
        "--features=module",
        "--target=wasm32-unknown-unknown",
        "-Zbuild-std=core,alloc",
    ];
    build(workspace, target_dir, &arguments, &MODULE_FLAGS).context("the page did not build")?;
    Ok(fs::read(target_dir.join("wasm32-unknown-unknown/kernel/sb16-page.wasm"))?)
}

fn build(workspace: &Path, target_dir: &Path, arguments: &[&str], flags: &[&str]) -> Result<()> {
    let mut cargo = Command::new(env::var_os("CARGO").context("CARGO is not set")?);
    for (name, _) in env::vars_os() {
        if OUTER_SETTINGS.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    let status = cargo
        .current_dir(workspace)
        .args(["build", "--locked", "--profile=kernel"])
        .args(arguments)
        .arg("-Zbuild-std-features=compiler-builtins-mem,optimize_for_size")
        .args(["-Ztrim-paths", "--config=profile.kernel.trim-paths=true"])
        .arg("--target-dir")
        .arg(target_dir)
        // A shared build directory would be locked by the outer build.
        .env("CARGO_BUILD_BUILD_DIR", target_dir)
        // This also overrides the flags in every Cargo configuration file.
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1F"))
        .env("RUSTC_BOOTSTRAP", "1")
        .env("DEFMT_LOG", "info")
        .stdout(io::stderr())
        .status()
        .context("cannot run Cargo")?;
    ensure!(status.success(), "Cargo failed");
    Ok(())
}

pub fn require_rust_src() -> Result<()> {
    let rustc = env::var_os("RUSTC").context("RUSTC is not set")?;
    let output = Command::new(rustc).arg("--print=sysroot").stderr(Stdio::inherit()).output()?;
    let sysroot = String::from_utf8(output.stdout)?;
    // The toolchain of this build need not be the one that rustup picks elsewhere.
    let toolchain = env::var("RUSTUP_TOOLCHAIN").map(|name| format!(" --toolchain {name}"));
    ensure!(
        Path::new(sysroot.trim_end()).join("lib/rustlib/src/rust/library/core").is_dir(),
        "the kernel needs Rust's library source. Install it with: rustup component add rust-src{}",
        toolchain.unwrap_or_default()
    );
    Ok(())
}
