//! Which app an APK installs, from the binary XML of its manifest.

use std::fs::File;
use std::io::Read;

use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, RECOMMENDED_BUFFER_SIZE, ZipArchive};

use crate::apps::is_package;

/// The largest apps' manifests have about a megabyte.
const LARGEST_MANIFEST: u64 = 16 << 20;

const DOCUMENT: usize = 0x0003;
const STRING_POOL: usize = 0x0001;
const START_ELEMENT: usize = 0x0102;
const UTF8_FLAG: usize = 0x100;
const NO_STRING: usize = 0xffff_ffff;

/// `None` unless the file is an APK that names one package beyond doubt. It blocks.
pub fn package_of_apk(file: File) -> Option<String> {
    let mut buffer = vec![0; RECOMMENDED_BUFFER_SIZE];
    let archive = ZipArchive::from_file(file, &mut buffer).ok()?;
    let (mut entries, mut manifests) = (archive.entries(&mut buffer), Vec::new());
    while let Some(entry) = entries.next_entry().ok()? {
        if entry.file_path().as_ref() == b"AndroidManifest.xml" {
            manifests.push((entry.wayfinder(), entry.compression_method()));
        }
    }
    let [(place, method)] = manifests[..] else { return None };
    let (entry, mut manifest) = (archive.get_entry(place).ok()?, Vec::new());
    let content: Box<dyn Read> = if method == CompressionMethod::DEFLATE {
        Box::new(DeflateDecoder::new(entry.reader()))
    } else {
        Box::new(entry.reader())
    };
    content.take(LARGEST_MANIFEST).read_to_end(&mut manifest).ok()?;
    package_of_manifest(&manifest)
}

/// Each chunk begins with its type, the size of its header and its whole size.
fn package_of_manifest(manifest: &[u8]) -> Option<String> {
    let mut rest =
        manifest.get(number(manifest, 2, 2)?..).filter(|_| number(manifest, 0, 2) == Some(DOCUMENT))?;
    let mut pool = None;
    loop {
        let (chunk, after) = rest.split_at_checked(number(rest, 4, 4).filter(|size| *size >= 8)?)?;
        match number(chunk, 0, 2)? {
            STRING_POOL if pool.replace(chunk).is_some() => return None,
            START_ELEMENT => return package_of_root(chunk.get(number(chunk, 2, 2)?..)?, pool?),
            _ => rest = after,
        }
    }
}

/// An element has its namespace, its name, and the start, size and count of its attributes. Each of those has its
/// namespace, its name, its text, and a typed value whose last four bytes are that text again.
fn package_of_root(element: &[u8], pool: &[u8]) -> Option<String> {
    let (start, size, count) = (number(element, 8, 2)?, number(element, 10, 2)?, number(element, 12, 2)?);
    let text = |attribute: &[u8], at: usize| string(pool, number(attribute, at, 4)?);
    let attributes = element.get(start..)?.chunks_exact(size.max(1)).take(count);
    let mut named = attributes.filter(|attribute| {
        number(attribute, 0, 4) == Some(NO_STRING) && text(attribute, 4).is_some_and(|name| name == "package")
    });
    let attribute = named.next().filter(|_| named.next().is_none())?;
    let package = text(attribute, 16).filter(|package| is_package(package))?;
    text(attribute, 8).is_none_or(|raw| raw == package).then_some(package)
}

/// A pool has its count of strings, of styles, its flags and the start of its strings, and then each one's offset.
fn string(pool: &[u8], index: usize) -> Option<String> {
    if index >= number(pool, 8, 4)? {
        return None;
    }
    let offset = number(pool, number(pool, 2, 2)?.checked_add(index.checked_mul(4)?)?, 4)?;
    let string = pool.get(number(pool, 20, 4)?..)?.get(offset..)?;
    if number(pool, 16, 4)? & UTF8_FLAG == 0 {
        let units = string.get(2..2 + 2 * number(string, 0, 2).filter(|length| *length < 0x8000)?)?;
        let units = units.as_chunks().0.iter().copied().map(u16::from_le_bytes);
        return char::decode_utf16(units).collect::<Result<_, _>>().ok();
    }
    // Its length in characters and then in bytes, each in one byte or, with the top bit set, in two.
    let length = |at: usize| match number(string, at, 1)? {
        short @ ..0x80 => Some((short, at + 1)),
        high => Some(((high & 0x7f) << 8 | number(string, at + 1, 1)?, at + 2)),
    };
    let (bytes, start) = length(length(0)?.1)?;
    String::from_utf8(string.get(start..start + bytes)?.into()).ok()
}

/// Little-endian.
fn number(bytes: &[u8], at: usize, width: usize) -> Option<usize> {
    Some(bytes.get(at..)?.get(..width)?.iter().rfold(0, |number, byte| number << 8 | usize::from(*byte)))
}
