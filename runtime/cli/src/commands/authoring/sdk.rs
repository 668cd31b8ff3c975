//! The SDK and the WIT, as this program was built with them.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// Each file's path in the repository, and its text.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sdk.rs"));

/// Writes `host-api` and `wit` into the folder.
pub fn write_all(folder: &Path) -> Result<()> {
    FILES.iter().try_for_each(|(path, text)| write(&folder.join(path), text))
}

/// Writes the `.wit` files into the folder.
pub fn write_wit(folder: &Path) -> Result<()> {
    let mut files = FILES.iter().filter_map(|(path, text)| Some((path.strip_prefix("wit/")?, text)));
    files.try_for_each(|(name, text)| write(&folder.join(name), text))
}

/// Makes the file's folder too.
pub fn write(path: &Path, text: &str) -> Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    written.with_context(|| format!("Cannot write {}", path.display()))
}
