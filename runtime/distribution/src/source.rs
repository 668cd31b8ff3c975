//! Telling files, URLs and registry references apart, and reading the first two.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ureq::http::{Method, StatusCode};
use url::Url;

use crate::http::Client;
use crate::reference::Reference;
use crate::{Download, Progress, artifact, body, signature_path};

/// Reads a file (with `FILE.minisig`), an https URL (with `URL.minisig`) or an OCI reference.
/// A component of more than `limit` bytes is refused as soon as that is known.
pub fn fetch(source: &str, limit: u64, progress: Progress) -> Result<Download> {
    match Source::parse(source)? {
        Source::File(path) => read_file(path, limit, progress),
        Source::Url(url) => download(&url, limit, progress).with_context(|| cannot_download(&url)),
        Source::Registry(reference) => {
            artifact::pull(&reference, limit, progress).with_context(|| format!("Cannot pull {reference}"))
        }
    }
}

/// Downloads any file of at most `limit` bytes.
pub fn get(url: &str, limit: u64, progress: Progress) -> Result<Vec<u8>> {
    let url = url.parse().context("That is not a valid URL")?;
    let answer = Client::new().send(Method::GET, &url, &[], &[]);
    answer.and_then(|answer| answer.success()?.read(limit, progress)).with_context(|| cannot_download(&url))
}

/// Without the address's credentials and query.
fn cannot_download(url: &Url) -> String {
    format!("Cannot download {}{}", url.origin().ascii_serialization(), url.path())
}

/// Reads a component and the signature beside it.
pub fn read_file(path: &Path, limit: u64, progress: Progress) -> Result<Download> {
    let mut read = || {
        let metadata = path.metadata()?;
        ensure!(
            metadata.is_file(),
            "It is not a file. Give the .wasm file that `tapgate pack build` prints."
        );
        body::read(File::open(path)?, Some(metadata.len()), limit, progress)
    };
    let wasm = read().with_context(|| format!("Cannot read {}", path.display()))?;
    let path = signature_path(path);
    let signature = match File::open(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => opened.map_err(Into::into).and_then(body::read_text).map(Some),
    };
    Ok(Download { wasm, signature: signature.with_context(|| format!("Cannot read {}", path.display()))? })
}

#[derive(Debug)]
enum Source<'a> {
    File(&'a Path),
    Url(Url),
    Registry(Reference),
}

impl<'a> Source<'a> {
    fn parse(source: &'a str) -> Result<Self> {
        match source.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase()).as_deref() {
            Some("http" | "https") => {
                return Ok(Self::Url(source.parse().context("That is not a valid URL")?));
            }
            Some("oci") => return Ok(Self::Registry(source.parse()?)),
            Some(scheme) => bail!("Packs do not come from {scheme}:// addresses. {FORMS}"),
            None if Path::new(source).exists() => return Ok(Self::File(Path::new(source))),
            None => {}
        }
        // A tag, a digest or a port marks a reference, so that a mistyped path is never sent anywhere.
        match source.parse() {
            Ok(reference) if source.contains(':') && !source.ends_with(".wasm") => {
                Ok(Self::Registry(reference))
            }
            _ => bail!("There is no file {source}. {FORMS}"),
        }
    }
}

const FORMS: &str = "Give a .wasm file, an https URL, or a registry reference such as HOST/NAME:TAG.";

fn download(url: &Url, limit: u64, progress: Progress) -> Result<Download> {
    let client = Client::new();
    let component = client.send(Method::GET, url, &[], &[])?.success()?;
    let wasm = component.read(limit, progress)?;
    let mut url = url.clone();
    url.set_path(&format!("{}.minisig", url.path()));
    let signature = client.send(Method::GET, &url, &[], &[]).and_then(|answer| match answer.status() {
        // Object stores say "forbidden" of a file that is not there.
        StatusCode::NOT_FOUND | StatusCode::FORBIDDEN => Ok(None),
        _ => body::read_text(answer.success()?.into_reader()).map(Some),
    });
    Ok(Download { wasm, signature: signature.context("Its .minisig file cannot be read")? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistyped_path_is_not_a_reference() {
        for path in [
            "",
            "pack",
            "pack.wasm",
            "packs/pack",
            "packs/pack:1",
            "my.packs/pack",
            "my.packs/pack.wasm",
            "my.packs/pack:1.wasm",
            "./pack:1",
            "../packs/pack:1",
            "/packs/pack:1",
            "C:/packs/pack",
            r"C:\packs\pack.wasm",
        ] {
            assert!(Source::parse(path).unwrap_err().to_string().starts_with("There is no file"), "{path}");
        }
    }

    #[test]
    fn a_tag_a_port_or_the_scheme_marks_a_reference() {
        for source in ["registry.example/a/b:1.0", "localhost:5000/b", "oci://registry.example/b"] {
            assert!(matches!(Source::parse(source), Ok(Source::Registry(_))), "{source}");
        }
    }
}
