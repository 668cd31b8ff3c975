//! `pack new`: a Rust pack that builds as it is.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::sdk;
use crate::output::print;

/// Stands for the pack's name in the template.
const PLACEHOLDER: &str = "packname";
const TEMPLATE: [(&str, &str); 3] = [
    ("Cargo.toml", include_str!("template/Cargo.toml.in")),
    ("src/lib.rs", include_str!("template/lib.rs")),
    (".gitignore", "/target\n"),
];
const SDK_FOLDER: &str = "sdk";
/// The most that `pack install` accepts.
const LONGEST_NAME: usize = 24;

pub fn run(folder: &Path) -> Result<()> {
    let name = name_after(folder)?;
    for path in TEMPLATE.iter().map(|(path, _)| *path).chain([SDK_FOLDER]).map(|path| folder.join(path)) {
        ensure!(
            path.symlink_metadata().is_err(),
            "{} already exists, so nothing was written. Choose a new folder.",
            path.display()
        );
    }
    for (path, text) in TEMPLATE {
        sdk::write(&folder.join(path), &text.replace(PLACEHOLDER, &name))?;
    }
    sdk::write_all(&folder.join(SDK_FOLDER))?;
    print(&format!(
        "Made the pack {name} in {}, with the tools {name}_hello and {name}_tap_center.\n\
         They are in src/lib.rs. Run `tapgate pack test` in that folder to try them.",
        folder.display()
    ))
}

/// The folder's name in lower-case letters and digits, from its first letter.
fn name_after(folder: &Path) -> Result<String> {
    let path = folder.canonicalize().unwrap_or_else(|_| folder.into());
    let mut name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    name.retain(|character| character.is_ascii_alphanumeric());
    let start = name.find(|character: char| character.is_ascii_alphabetic()).with_context(|| {
        format!(
            "A pack is named after its folder. Choose one with letters a to z, unlike {}.",
            folder.display()
        )
    })?;
    Ok(name[start..].chars().take(LONGEST_NAME).collect())
}
