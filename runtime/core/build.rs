//! Lists what `cargo xtask bundle` put in `bundled/`, for the crate to embed.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=bundled");
    let mut names = Vec::new();
    for entry in fs::read_dir("bundled")? {
        names.extend(entry?.file_name().to_string_lossy().strip_suffix(".wasm").map(str::to_owned));
    }
    // Models favour the tools that are listed first.
    names.sort_by_key(|name| (name != "ui", name != "apps", name.clone()));
    let path = |name: &str, ending: &str| {
        format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/bundled/{name}.{ending}")"#)
    };
    let packs = names.iter().map(|name| {
        format!("(include_bytes!({}), include_str!({})),", path(name, "wasm"), path(name, "json"))
    });
    Ok(fs::write(
        Path::new(&env::var("OUT_DIR")?).join("bundled.rs"),
        format!("&[{}]", packs.collect::<String>()),
    )?)
}
