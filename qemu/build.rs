//! Builds the kernel and `SB16.EXE`, checks that a 386 can run them, and packs them. Builds the
//! page's module too.

#[path = "build/compile.rs"]
mod compile;
#[path = "build/exe.rs"]
mod exe;
#[path = "build/image.rs"]
mod image;
#[path = "build/linked.rs"]
mod linked;
#[path = "build/plugin.rs"]
mod plugin;
#[path = "build/scan.rs"]
mod scan;
#[path = "build/stack.rs"]
mod stack;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, thread};

use anyhow::{Context, Result};
use linked::Linked;

fn main() -> ExitCode {
    let Err(error) = build() else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn build() -> Result<()> {
    // Not `env!`: checkouts that share a target directory share this script's binary.
    let package = env::var_os("CARGO_MANIFEST_DIR").context("CARGO_MANIFEST_DIR is not set")?;
    let workspace = Path::new(&package).parent().context("no workspace")?;
    let out = PathBuf::from(env::var_os("OUT_DIR").context("OUT_DIR is not set")?);
    // Relative, or a target directory that has moved would watch its old checkout.
    for input in ["Cargo.toml", "Cargo.lock", "src", "boot", "dos", "web/Cargo.toml", "web/src"] {
        println!("cargo::rerun-if-changed=../{input}");
    }

    plugin::build(&out)?;

    // Tests, clippy and rustdoc each get an `OUT_DIR`, and so would each build the same kernel.
    let kernel_dir = env::var_os("SB16_KERNEL_DIR").map_or(out.join("target"), PathBuf::from);
    compile::require_rust_src()?;
    // Each keeps only one processor busy for most of its time. Cargo locks a folder, so they have two.
    let (programs, module) = thread::scope(|scope| {
        let module = scope.spawn(|| compile::module(workspace, &kernel_dir.join("page")));
        (compile::programs(workspace, &kernel_dir), module.join().expect("it does not panic"))
    });
    let [kernel, stub, program] = programs?;
    for (bytes, has_own_stack) in [(&kernel, true), (&stub, false), (&program, true)] {
        let elf = object::File::parse(&**bytes)?;
        scan::check(&elf)?;
        if has_own_stack {
            stack::check(&elf)?;
        }
    }
    let image = image::Image::cut(&Linked::parse(&kernel)?)?;
    let exe = exe::join(&Linked::parse(&stub)?, &Linked::parse(&program)?)?;

    let outputs = [
        ("boot-sector.bin", image.boot_sector),
        ("hard-disk.bin", image.hard_disk_start),
        ("sb16.sys", image.system_file),
        ("kernel.elf", kernel),
        ("sb16.exe", exe),
        ("page.wasm", module?),
        // For the tests that make it crash.
        ("stub.elf", stub),
        ("program.elf", program),
    ];
    Ok(outputs.into_iter().try_for_each(|(name, bytes)| fs::write(out.join(name), bytes))?)
}
