//! Disk images: mounted, listed and read.

#![no_main]

use sb16_boot::fat::Volume;

/// A damaged folder can hold itself.
const DEEPEST: usize = 2;

fn visit(volume: &Volume, folder: &str, depth: usize) {
    let Ok(entries) = volume.list(folder) else { return };
    for entry in entries.take(6) {
        let path = format!("{folder}/{}", entry.name());
        if entry.is_folder() && depth < DEEPEST {
            visit(volume, &path, depth + 1);
        } else {
            drop(volume.read(&path));
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok((volume, _)) = Volume::mount(&mut bytes.to_vec()) {
        visit(&volume, "", 0);
    }
});
