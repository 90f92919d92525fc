//! Makes DOS programs of C files, with DJGPP's assembler and linker but the host's compiler.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::Desk;

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/emulator/djgpp");
const CAPI: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../capi");

const COMPILE: &str = "gcc -S -O1 -m32 -march=i386 -mno-80387 -mpreferred-stack-boundary=2 \
    -std=c89 -pedantic -Wall -Wextra -Werror -ffreestanding -nostdinc -fleading-underscore \
    -fno-pic -fno-stack-protector -fcf-protection=none -fno-asynchronous-unwind-tables";

/// DJGPP's `libsb16.a`.
pub static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("capi-djgpp");
    let mut build = Command::new(format!("{CAPI}/build"));
    build.env("CARGO_TARGET_DIR", folder.ancestors().nth(2).unwrap());
    let output = build.arg("--djgpp").arg(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    folder.join("djgpp/libsb16.a")
});

/// Writes `source` as the desk's program `exe`.
pub fn link(desk: &Desk, source: &str, exe: &str) {
    desk.write("program.c", source);
    desk.write("libc.c", include_str!("libc.c"));
    desk.write("crt0.s", include_str!("crt0.s"));
    fs::copy(&*LIBRARY, desk.path("libsb16.a")).unwrap();
    let includes = [format!("-I{HERE}/include"), format!("-I{CAPI}")];
    let includes = shlex::try_join(includes.iter().map(String::as_str)).unwrap();
    for name in ["program", "libc"] {
        let elf = desk.run(&format!("{COMPILE} {includes} {name}.c -o -"));
        desk.write(&format!("{name}.s"), elf.lines().filter_map(for_coff).collect::<String>());
    }
    for name in ["crt0", "program", "libc"] {
        desk.run(&format!("i586-pc-msdosdjgpp-as {name}.s -o {name}.o"));
    }
    desk.run("i586-pc-msdosdjgpp-ld crt0.o program.o -L. -lsb16 libc.o -o program.exe");
    desk.write(exe, desk.read("program.exe"));
}

/// A line of assembly, without what only ELF has.
fn for_coff(line: &str) -> Option<String> {
    let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line, ""));
    Some(match word {
        ".type" | ".size" | ".ident" | ".local" | ".file" => return None,
        ".section" => ".data\n".to_owned(),
        ".align" => format!(".balign {rest}\n"),
        ".comm" => format!(".lcomm {}\n", rest.rsplit_once(',')?.0),
        _ => format!("{line}\n"),
    })
}
