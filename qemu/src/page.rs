//! The page: one HTML file that holds its scripts, its WebAssembly module and a disk image.
//!
//! Users' names and text are only ever inside the image, so none of them can become markup.

use std::io::Write;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::GzEncoder};
use serde_json::{Map, json};

const MODULE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/page.wasm"));

/// Files of `web/page/`, each with its name.
macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../web/page/", $name)))),*] };
}

const TEMPLATE: &str = include_str!("../../web/page/index.html");
/// These take the place of `/* NAME */` in the template.
const INLINED: [(&str, &str); 2] = sources!["style.css", "needs.js"];
/// These import each other as `#NAME`.
const SCRIPTS: [(&str, &str); 9] = sources![
    "dom.js",
    "editor.js",
    "files.js",
    "glyphs.js",
    "keys.js",
    "main.js",
    "pc.js",
    "screen.js",
    "worklet.js"
];

/// The page that boots `image`, which is a floppy's or a hard disk's.
pub fn build(image: &[u8], is_floppy: bool) -> Result<String> {
    // A page that is opened from a file may not load scripts from anything but such addresses.
    let imports = Map::from_iter(SCRIPTS.map(|(name, text)| {
        let address = format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(text));
        (format!("#{name}"), address.into())
    }));
    let mut page = TEMPLATE.to_owned();
    for (name, text) in INLINED {
        page = page.replace(&format!("/* {name} */"), text);
    }
    Ok(page
        .replace("{{imports}}", &json!({ "imports": imports }).to_string())
        .replace("{{medium}}", if is_floppy { "floppy" } else { "hard disk" })
        .replace("{{module}}", &packed(MODULE)?)
        .replace("{{image}}", &packed(image)?))
}

/// Gzip, in Base64.
fn packed(bytes: &[u8]) -> Result<String> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    Ok(BASE64_STANDARD.encode(encoder.finish()?))
}
