//! The part of the OCI distribution protocol that moves one artifact.

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use ureq::http::{Method, StatusCode};

use crate::http::{Client, Fetched, follow};
use crate::reference::{Reference, is_digest};
use crate::{Progress, body, login};

pub const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";

pub struct Repository<'a> {
    reference: &'a Reference,
    actions: &'static str,
    client: Client,
}

impl<'a> Repository<'a> {
    pub fn for_pulling(reference: &'a Reference) -> Self {
        Self { reference, actions: "pull", client: Client::new() }
    }

    pub fn for_pushing(reference: &'a Reference) -> Self {
        Self { actions: "pull,push", ..Self::for_pulling(reference) }
    }

    pub fn manifest(&mut self) -> Result<Vec<u8>> {
        let Reference { tag, digest, .. } = self.reference;
        let path = format!("manifests/{}", digest.as_ref().unwrap_or(tag));
        let answer = self.send(Method::GET, &path, &[("accept", MANIFEST_TYPE)], &[])?;
        let expected = digest.as_deref().or(answer.header("docker-content-digest")).map(str::to_owned);
        let manifest = body::read_document(answer.into_reader())?;
        expected.map_or(Ok(()), |expected| check(&manifest, &expected))?;
        Ok(manifest)
    }

    pub fn blob(&mut self, digest: &str, size: u64, limit: u64, progress: Progress) -> Result<Vec<u8>> {
        ensure!(is_digest(digest), "Its manifest does not give a SHA-256 digest.");
        let answer = self.send(Method::GET, &format!("blobs/{digest}"), &[], &[])?;
        let blob = body::read(answer.into_reader(), Some(size), limit, progress)?;
        check(&blob, digest)?;
        Ok(blob)
    }

    pub fn put_blob(&mut self, blob: &[u8]) -> Result<()> {
        let started = self.send(Method::POST, "blobs/uploads/", &[], &[])?;
        let location = started.header("location").context("The registry does not say where to upload.")?;
        let mut url = follow(&started.url, location)?;
        url.query_pairs_mut().append_pair("digest", &digest(blob));
        self.send(Method::PUT, url.as_str(), &[("content-type", "application/octet-stream")], blob).map(drop)
    }

    pub fn put_manifest(&mut self, manifest: &[u8]) -> Result<()> {
        let path = format!("manifests/{}", self.reference.tag);
        self.send(Method::PUT, &path, &[("content-type", MANIFEST_TYPE)], manifest).map(drop)
    }

    /// Logs in when the registry itself asks, which it does again when a token has expired.
    fn send(&mut self, method: Method, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Result<Fetched> {
        let Reference { api, registry, .. } = self.reference;
        let url = api.join(path)?;
        let mut answer = self.client.send(method.clone(), &url, headers, body)?;
        if answer.status() == StatusCode::UNAUTHORIZED && answer.url.origin() == api.origin() {
            let challenge = answer.header("www-authenticate").unwrap_or_default();
            let authorization = login::authorization(&self.client, self.reference, self.actions, challenge)?;
            self.client = self.client.authorized(api, authorization);
            answer = self.client.send(method, &url, headers, body)?;
        }
        match answer.status() {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                answer.success().context(login::refusal(registry))
            }
            _ => answer.success(),
        }
    }
}

pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().fold("sha256:".into(), |text, byte| format!("{text}{byte:02x}"))
}

fn check(bytes: &[u8], expected: &str) -> Result<()> {
    ensure!(
        digest(bytes) == expected,
        "What the registry sent does not have the digest {expected}. It is damaged or was changed."
    );
    Ok(())
}
