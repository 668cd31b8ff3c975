//! Reading the files that people write.

use std::io::Read;
use std::path::Path;

use anyhow::{Result, bail, ensure};

/// Refuses a file of more than `limit` bytes.
pub fn read(file: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(file)?.take(limit + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= limit,
        "It is larger than {} MiB. Check that it is the right file.",
        limit >> 20
    );
    Ok(bytes)
}

pub fn read_text(file: &Path, limit: u64) -> Result<String> {
    match encoding_rs::UTF_8.decode(&read(file, limit)?) {
        (text, _, false) => Ok(text.into()),
        _ => bail!("It is not UTF-8 text. Save it as UTF-8."),
    }
}
