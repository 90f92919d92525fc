//! Disk images: mounted, browsed and read.

#![no_main]

use sb16_boot::fat::{Kind, Volume};

/// A damaged folder can hold itself.
const DEEPEST: usize = 2;

fn visit(volume: &Volume, folder: &str, depth: usize) {
    let Ok(entries) = volume.browse(folder) else { return };
    for (kind, entry) in entries.take(6) {
        let path = format!("{folder}/{}", entry.name());
        match kind {
            Kind::Folder if depth < DEEPEST => visit(volume, &path, depth + 1),
            _ => drop(volume.read(&path)),
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok((volume, _)) = Volume::mount(&mut bytes.to_vec()) {
        visit(&volume, "", 0);
    }
});
