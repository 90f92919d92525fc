//! `SB16.EXE`, as the build script made it, and the text that goes with it.

use crate::host::file::{File, find};

/// The program.
pub const EXE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/sb16.exe"));

/// The two linked files that it was joined from: the stub, and the program that is packed.
pub const PARTS: [&[u8]; 2] = [
    include_bytes!(concat!(env!("OUT_DIR"), "/stub.elf")),
    include_bytes!(concat!(env!("OUT_DIR"), "/program.elf")),
];

/// `SB16.EXE` and `README.TXT`, unless the `users` files have their names.
pub(crate) fn files_beside(users: &[File]) -> Vec<File> {
    let lines = include_str!("../../dos/README.TXT").lines().flat_map(|line| [line, "\r\n"]);
    let ours = [
        File { name: "SB16.EXE".into(), bytes: EXE.into() },
        File { name: "README.TXT".into(), bytes: String::from_iter(lines).into() },
    ];
    ours.into_iter().filter(|file| find(users, &file.name).is_none()).collect()
}

/// Whether DOS can open `path` by that very name: eight letters, a dot and three, in each part.
pub(crate) fn is_dos_path(path: &str) -> bool {
    let is_allowed =
        |letter: u8| letter.is_ascii_alphanumeric() || b"!#$%&'()-@^_`{}~".contains(&letter);
    path.split(['/', '\\']).all(|name| {
        let (stem, extension) = name.split_once('.').unwrap_or((name, ""));
        (1..=8).contains(&stem.len())
            && extension.len() <= 3
            && stem.bytes().chain(extension.bytes()).all(is_allowed)
    })
}
