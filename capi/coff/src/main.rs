//! `sb16-coff LINKED.ELF libsb16.a`: turns the C library into an archive that DJGPP's linker takes.
//!
//! The library has been linked whole by `djgpp.ld`, with its relocations kept. So its own names are
//! resolved and gone, and cannot clash with those of DJGPP's libc or libgcc.

mod archive;
mod coff;
mod library;
#[path = "../../../qemu/build/scan.rs"]
mod scan;

use std::{env, fs};

use anyhow::{Context, Result, bail};

fn main() -> Result<()> {
    let [input, output] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        bail!("usage: sb16-coff LINKED.ELF libsb16.a");
    };
    let bytes = fs::read(input).with_context(|| format!("cannot read {input}"))?;
    let elf = object::File::parse(&*bytes)?;
    scan::check(&elf)?;

    let library = library::Library::read(&elf)?;
    let names: Vec<_> = library.exports.iter().map(|export| export.name.as_str()).collect();
    let archive = archive::of_one("sb16.o", &coff::object(&library)?, &names);
    fs::write(output, archive).with_context(|| format!("cannot write {output}"))
}
