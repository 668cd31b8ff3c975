//! Passwords that the host types, and that no model or pack sees.

use std::collections::HashMap;

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use tapgate_shared::text::quoted;

use crate::config::Config;
use crate::error::{Error, Result};
use crate::folder::{Home, write_whole};
use crate::store::{Store, StoredSecret};

/// A run this long of a secret gives away too much of it, and is too long to turn up by chance in a field.
const TELLING_RUN: usize = 4;

pub struct Secrets {
    home: Home,
    store: Arc<Store>,
    /// Values by name, for as long as they may be on a screen: an app can be made to show its password field.
    revealable: Mutex<HashMap<String, String>>,
}

impl Secrets {
    pub fn new(home: Home, store: Arc<Store>) -> Self {
        Self { home, store, revealable: Mutex::default() }
    }

    /// Whether it went into the system's keychain, and not a file of the home.
    pub async fn keep(&self, name: &str, value: String, config: &Config) -> Result<bool> {
        let (account, path, keychain) = (self.account(name), self.file(name)?, config.keychain);
        self.revealable.lock().entry(name.into()).and_modify(|known| known.clone_from(&value));
        tokio::task::spawn_blocking(move || {
            if keychain && entry(&account).and_then(|entry| entry.set_password(&value)).is_ok() {
                return remove_file(&path).map(|()| true);
            }
            write_whole(&path, value.as_bytes()).map(|()| false)
        })
        .await?
    }

    pub async fn erase(&self, name: &str) -> Result<()> {
        let (stored, account, path) = (self.stored(name)?, self.account(name), self.file(name)?);
        tokio::task::spawn_blocking(move || {
            match stored.in_keychain.then(|| entry(&account).and_then(|entry| entry.delete_credential())) {
                None | Some(Ok(()) | Err(keyring::Error::NoEntry)) => remove_file(&path),
                Some(Err(error)) => Err(Error::failed(format!(
                    "The keychain kept the secret: {error}. Unlock it and try again."
                ))),
            }
        })
        .await?
    }

    pub fn stored(&self, name: &str) -> Result<StoredSecret> {
        self.store.tables().secrets.get(name).cloned().ok_or_else(|| {
            Error::invalid(format!(
                "`secret` {} is not stored. The phone's owner can run `tapgate secret set NAME --app PACKAGE`.",
                quoted(&name.chars().take(64).collect::<String>())
            ))
        })
    }

    /// The value, which is masked wherever it shows from now on.
    pub async fn value(&self, name: &str) -> Result<String> {
        let (stored, account, path) = (self.stored(name)?, self.account(name), self.file(name)?);
        let reading = tokio::task::spawn_blocking(move || {
            if stored.in_keychain {
                entry(&account).and_then(|entry| entry.get_password()).map_err(|error| error.to_string())
            } else {
                std::fs::read_to_string(path).map_err(|error| error.to_string())
            }
        });
        let value = reading.await?.map_err(|cause| {
            Error::failed(format!("The secret {name} cannot be read: {cause}. Its owner can unlock the keychain, or set it again."))
        })?;
        self.revealable.lock().insert(name.into(), value.clone());
        Ok(value)
    }

    /// Learns the secrets of this app, which an earlier host may have typed.
    pub async fn recall(&self, app: &str) {
        for (name, _) in self.store.tables().secrets.iter().filter(|(_, secret)| secret.app == app) {
            let known = self.revealable.lock().contains_key(name);
            if !known && let Err(error) = self.value(name).await {
                tracing::warn!("{error}");
                // Asking a locked keychain at every reading of the screen would bury the owner in prompts.
                self.revealable.lock().insert(name.clone(), String::new());
            }
        }
    }

    pub fn any(&self) -> bool {
        !self.revealable.lock().is_empty()
    }

    /// Turns each whole secret in `text` into bullets, and says whether there was one.
    pub fn mask(&self, text: &mut String) -> bool {
        let mut masked = false;
        for secret in self.revealable.lock().values().filter(|secret| !secret.is_empty()) {
            if text.contains(secret) {
                *text = text.replace(secret, &"•".repeat(secret.chars().count()));
                masked = true;
            }
        }
        masked
    }

    /// As [`Self::mask`], for a field, where a secret may have been edited to get it past that.
    pub fn mask_field(&self, text: &mut String) -> bool {
        let tells = |secret: &String| {
            let characters: Vec<char> = secret.chars().collect();
            let mut runs = characters.windows(TELLING_RUN.min(characters.len()).max(1));
            runs.any(|run| text.contains(&run.iter().collect::<String>()))
        };
        let told = self.revealable.lock().values().any(tells);
        if told {
            *text = "•".repeat(text.chars().count());
        }
        told
    }

    fn account(&self, name: &str) -> String {
        format!("{name} ({})", self.home.first_path())
    }

    fn file(&self, name: &str) -> Result<PathBuf> {
        Ok(self.home.folder("secrets")?.join(name))
    }
}

fn entry(account: &str) -> keyring::Result<keyring::Entry> {
    keyring::Entry::new("tapgate", account)
}

fn remove_file(path: &std::path::Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(Home::unwritable(path, &error)),
        _ => Ok(()),
    }
}
