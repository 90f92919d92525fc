//! Writes an `ar` archive, with the index that a linker needs, and no date or owner.

const MAGIC: &[u8] = b"!<arch>\n";

/// An archive of one object file, which defines `symbols`.
pub fn of_one(name: &str, object: &[u8], symbols: &[&str]) -> Vec<u8> {
    let index = |object_at: usize| {
        let mut index = (symbols.len() as u32).to_be_bytes().to_vec();
        index.extend((object_at as u32).to_be_bytes().repeat(symbols.len()));
        index.extend(symbols.iter().flat_map(|symbol| symbol.bytes().chain([0])));
        member("", &index)
    };
    [MAGIC, &index(MAGIC.len() + index(0).len()), &member(name, object)].concat()
}

fn member(name: &str, bytes: &[u8]) -> Vec<u8> {
    let (name, size) = (format!("{name}/"), bytes.len());
    let header = format!("{name:<16}{0:<12}{0:<6}{0:<6}{1:<8}{size:<10}`\n", 0, 644);
    [header.as_bytes(), bytes, &b"\n"[..size % 2]].concat()
}
