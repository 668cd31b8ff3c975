//! Making any number of packs out of the one that is committed.

/// As `puppet/src/lib.rs` reserves it.
const BLANK_MANIFEST: [u8; 4096] = [b'~'; 4096];

/// `None` if the manifest does not fit.
pub fn with_manifest(puppet: &[u8], manifest: &str) -> Option<Vec<u8>> {
    let length = BLANK_MANIFEST.len();
    let start = puppet.windows(length).position(|bytes| bytes == BLANK_MANIFEST)?;
    let padding = vec![b' '; length.checked_sub(manifest.len())?];
    Some([&puppet[..start], manifest.as_bytes(), &padding, &puppet[start + length..]].concat())
}
