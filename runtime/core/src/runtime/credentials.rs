//! The owner's secrets, and the clients' tokens.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use subtle::ConstantTimeEq;
use tapgate_home::{Change, StoredSecret, StoredToken, check_name, check_package};

use super::Runtime;
use crate::text::quoted;
use crate::{Error, Result};

const LONGEST_SECRET: usize = 1024;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SecretSummary {
    pub name: String,
    pub app: String,
    /// Else it is in an owner-only file of the home.
    pub in_keychain: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TokenSummary {
    pub client: String,
    pub created: Timestamp,
}

impl Runtime {
    pub fn secrets(&self) -> Vec<SecretSummary> {
        let summary = |(name, secret): (&String, &StoredSecret)| SecretSummary {
            name: name.clone(),
            app: secret.app.clone(),
            in_keychain: secret.in_keychain,
        };
        self.tables().secrets.iter().map(summary).collect()
    }

    /// The host will type it into password fields of `app`, and nowhere else.
    pub async fn set_secret(&self, name: &str, app: &str, value: String) -> Result<SecretSummary> {
        check_name("A secret's", name)?;
        check_package(app)?;
        // On a disk that ignores case, the two would share a file.
        let is_twin = |other: &&String| *other != name && other.to_lowercase() == name.to_lowercase();
        if let Some(twin) = self.tables().secrets.keys().find(is_twin) {
            return Err(Error::invalid(format!(
                "There is a secret named {twin}. Use exactly that name, or a different one."
            )));
        }
        if value.is_empty() || value.len() > LONGEST_SECRET || value.contains(char::is_control) {
            return Err(Error::invalid(format!(
                "A secret is one line of 1 to {LONGEST_SECRET} bytes. Enter it again."
            )));
        }
        let in_keychain = self.host.secrets.keep(name, value, &*self.host.config.current()?).await?;
        let change = Change::secret(name.into(), Some(StoredSecret { app: app.into(), in_keychain }));
        self.host.store.administer(change, "secret set", json!({"name": name, "app": app})).await?;
        Ok(SecretSummary { name: name.into(), app: app.into(), in_keychain })
    }

    pub async fn remove_secret(&self, name: &str) -> Result<()> {
        self.host.secrets.erase(name).await?;
        self.host
            .store
            .administer(Change::secret(name.into(), None), "secret remove", json!({"name": name}))
            .await
    }

    pub fn tokens(&self) -> Vec<TokenSummary> {
        let summary = |(client, token): (&String, &StoredToken)| TokenSummary {
            client: client.clone(),
            created: Timestamp::from_millisecond(token.created_ms).unwrap_or_default(),
        };
        self.tables().tokens.iter().map(summary).collect()
    }

    /// Gives the token, of which only a hash is kept.
    pub async fn create_token(&self, client: &str) -> Result<String> {
        check_name("A client's", client)?;
        if self.tables().tokens.contains_key(client) {
            return Err(Error::invalid(format!(
                "{client} has a token. `tapgate token rotate {client}` replaces it."
            )));
        }
        self.issue_token(client, "token create").await
    }

    pub async fn rotate_token(&self, client: &str) -> Result<String> {
        self.check_has_token(client)?;
        self.issue_token(client, "token rotate").await
    }

    pub async fn revoke_token(&self, client: &str) -> Result<()> {
        self.check_has_token(client)?;
        self.host
            .store
            .administer(Change::token(client.into(), None), "token revoke", json!({"client": client}))
            .await
    }

    /// The client whose token this is now.
    pub fn token_holder(&self, token: &str) -> Option<String> {
        let sha256 = tapgate_sandbox::digest(token.as_bytes());
        let holds = |stored: &StoredToken| bool::from(stored.sha256.as_bytes().ct_eq(sha256.as_bytes()));
        self.tables().tokens.iter().find(|(_, stored)| holds(stored)).map(|(client, _)| client.clone())
    }

    async fn issue_token(&self, client: &str, command: &str) -> Result<String> {
        let mut bytes = [0; 24];
        getrandom::fill(&mut bytes)
            .map_err(|error| Error::failed(format!("The system gave no random numbers: {error}.")))?;
        let token: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        let stored = StoredToken {
            sha256: tapgate_sandbox::digest(token.as_bytes()),
            created_ms: Timestamp::now().as_millisecond(),
        };
        self.host
            .store
            .administer(Change::token(client.into(), Some(stored)), command, json!({"client": client}))
            .await?;
        Ok(token)
    }

    fn check_has_token(&self, client: &str) -> Result<()> {
        if self.tables().tokens.contains_key(client) {
            return Ok(());
        }
        Err(Error::invalid(format!("{} has no token. `tapgate token list` shows who has.", quoted(client))))
    }
}
