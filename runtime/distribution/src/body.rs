//! Reading no more than a limit.

use std::io::Read;

use anyhow::{Result, ensure};

use crate::Progress;

/// Manifests, tokens and signatures are a few KB. Registries need not accept a manifest past 4 MiB.
const DOCUMENT_LIMIT: u64 = 4 << 20;
/// Small enough for a progress bar to move on a slow link.
const CHUNK: u64 = 64 << 10;

/// Refuses before the first byte when `size` is known.
pub fn read(mut reader: impl Read, size: Option<u64>, limit: u64, progress: Progress) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    loop {
        let done = bytes.len() as u64;
        ensure!(done.max(size.unwrap_or(0)) <= limit, "It is larger than the limit of {limit} bytes.");
        progress(done, size);
        if reader.by_ref().take(CHUNK).read_to_end(&mut bytes)? == 0 {
            return Ok(bytes);
        }
    }
}

pub fn read_document(reader: impl Read) -> Result<Vec<u8>> {
    read(reader, None, DOCUMENT_LIMIT, &mut |_, _| ())
}

pub fn read_text(reader: impl Read) -> Result<String> {
    Ok(String::from_utf8(read_document(reader)?)?.trim_start_matches('\u{feff}').into())
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    #[test]
    fn the_limit_holds_with_and_without_a_stated_size() {
        assert_eq!(read(&b"four"[..], None, 4, &mut |_, _| ()).unwrap(), b"four");
        assert!(read(io::repeat(0), None, 4, &mut |_, _| ()).is_err());
        assert!(read(io::repeat(0), Some(5), 4, &mut |_, _| panic!("began to read")).is_err());
    }
}
