//! `pack sign` and `pack publish`.

use std::path::Path;

use anyhow::{Result, ensure};
use tapgate_distribution::{SigningKey, is_outdated, signature_path};

use super::{build, sdk};
use crate::output::print;

pub fn sign(pack: &Path, key_file: &Path) -> Result<()> {
    let (path, pack) = build::component(pack)?;
    let key = if key_file.exists() {
        SigningKey::open(key_file)?
    } else {
        let key = SigningKey::create(key_file)?;
        print(&format!(
            "Made a new secret key, {}. Back it up: owners can upgrade your packs only with this key.",
            key_file.display()
        ))?;
        key
    };
    let path = signature_path(&path);
    sdk::write(&path, &key.sign(&pack.wasm)?)?;
    print(&format!("Signed with the public key {}\n{}", key.public_key(), path.display()))
}

pub fn publish(pack: &Path, reference: &str) -> Result<()> {
    let (path, pack) = build::component(pack)?;
    match &pack.signature {
        Some(signature) => ensure!(
            !is_outdated(signature, &pack.wasm),
            "The signature beside {} is not of this build. Run `tapgate pack sign` again.",
            path.display()
        ),
        None => {
            print("The pack is not signed, so owners cannot tell who made it. `tapgate pack sign` signs it.")?
        }
    }
    let pinned = tapgate_distribution::publish(&pack, reference)?;
    print(&format!("Published {reference}. This reference installs exactly this build:\n{pinned}"))
}
