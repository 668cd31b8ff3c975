//! Signatures that the `minisign` program reads, with keys that it can use.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use minisign::{KeyAlgorithm, KeyPair, PublicKey, SecretKey, SecretKeyBox, SignatureBox};
use tempfile::NamedTempFile;

use crate::body;

pub struct SigningKey(KeyPair);

impl SigningKey {
    /// Makes a key with no password, in a file that only its owner can read. Never replaces a file.
    pub fn create(path: &Path) -> Result<Self> {
        let create = || -> Result<Self> {
            let pair = KeyPair::generate_unencrypted_keypair(KeyAlgorithm::Ed25519)?;
            let mut file = NamedTempFile::new_in(std::path::absolute(path)?.with_file_name(""))?;
            file.write_all(&pair.sk.to_box(Some("tapgate pack signing key"))?.to_bytes())?;
            file.as_file().sync_all()?;
            file.persist_noclobber(path)?;
            Ok(Self(pair))
        };
        create().with_context(|| format!("Cannot make a key at {}", path.display()))
    }

    /// Asks for the password on the terminal, if the key has one.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> Result<Self> {
            let text = body::read_text(fs::File::open(path)?)?;
            let sk = SecretKey::from_unencrypted_box(SecretKeyBox::from_string(&text)?)
                .or_else(|_| SecretKey::from_box(text.into(), None))?;
            Ok(Self(KeyPair { pk: PublicKey::from_secret_key(&sk)?, sk }))
        };
        open().with_context(|| format!("Cannot use {} as a minisign secret key", path.display()))
    }

    /// In base64, as `minisign -P` takes it.
    pub fn public_key(&self) -> String {
        self.0.pk.to_base64()
    }

    /// The text of a `.minisig` file. Its trusted comment carries the public key, which names the publisher.
    pub fn sign(&self, wasm: &[u8]) -> Result<String> {
        let comment = format!("timestamp:{}\tkey={}", jiff::Timestamp::now().as_second(), self.public_key());
        Ok(minisign::sign(Some(&self.0.pk), &self.0.sk, wasm, Some(&comment), None)?.into_string())
    }
}

/// Whether a signature that names its key fails for this component, as it does after a rebuild.
pub fn is_outdated(signature: &str, wasm: &[u8]) -> bool {
    let verify = || -> minisign::Result<()> {
        let signature = SignatureBox::from_string(signature)?;
        let comment = signature.trusted_comment()?;
        let Some(key) = comment.split('\t').find_map(|field| field.strip_prefix("key=")) else {
            return Ok(());
        };
        minisign::verify(&PublicKey::from_base64(key)?, &signature, Cursor::new(wasm), true, false, false)
    };
    verify().is_err()
}

/// Where a component's signature lies.
pub fn signature_path(component: &Path) -> PathBuf {
    component.with_added_extension("minisig")
}
