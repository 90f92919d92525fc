//! Writes `sb16.h` from the source, and holds the committed one to it.

use std::path::Path;
use std::{env, fs};

/// cbindgen's text in strict C89, with short comments on one line.
fn generate(package: &Path) -> String {
    let config = cbindgen::Config::from_file(package.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(package.join("src/lib.rs"));
    let mut text = Vec::new();
    builder.generate().unwrap().write(&mut text);
    let text = String::from_utf8(text).unwrap().replace('`', "");

    let mut lines: Vec<String> = Vec::new();
    for line in text.lines() {
        if let [.., opening, only] = &mut lines[..]
            && (opening.trim(), line.trim()) == ("/**", "*/")
        {
            *opening += &format!("{} */", only.trim().trim_start_matches('*'));
            lines.pop();
        } else {
            lines.push(positional(line).unwrap_or(line.to_owned()));
        }
    }
    lines.join("\n") + "\n"
}

/// C89 has neither compound literals nor designators: `(T){ .a = 1, .b = 2 }` becomes `{ 1, 2 }`.
fn positional(line: &str) -> Option<String> {
    let (head, fields) = line.strip_suffix(" }")?.split_once("){ ")?;
    let values = fields.split(", ").map(|field| Some(field.split_once(" = ")?.1));
    let values = values.collect::<Option<Vec<_>>>()?.join(", ");
    Some(format!("{} \\\n    {{ {values} }}", head.rsplit_once(" (")?.0))
}

#[test]
fn the_committed_header_is_that_of_the_source() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (path, header) = (package.join("sb16.h"), generate(package));
    if env::var_os("SB16_WRITE_HEADER").is_some() {
        fs::write(&path, &header).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap() == header;
    assert!(is_current, "sb16.h is stale. Run: SB16_WRITE_HEADER=1 cargo test -p sb16-capi header");
}
