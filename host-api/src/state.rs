//! The pack's own store, holding values as JSON. Needs `uses(state)`.

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use crate::host::state::Scope;
use crate::{Error, Result, host};

pub fn get<T: DeserializeOwned>(scope: Scope, key: &str) -> Result<Option<T>> {
    host::state::get(scope, key)?.map(|bytes| decode(key, &bytes)).transpose()
}

pub fn set(scope: Scope, key: &str, value: &impl Serialize) -> Result<()> {
    let bytes =
        serde_json::to_vec(value).map_err(|error| Error::failed(format!("Cannot store {key}: {error}.")))?;
    host::state::write(scope, &[(key.into(), Some(bytes))])
}

pub fn delete(scope: Scope, key: &str) -> Result<()> {
    host::state::write(scope, &[(key.into(), None)])
}

/// Every entry whose key starts with `prefix`, in the order of their keys.
pub fn scan<T: DeserializeOwned>(scope: Scope, prefix: &str) -> Result<Vec<(String, T)>> {
    let mut entries: Vec<(String, T)> = Vec::new();
    loop {
        let page = host::state::scan(scope, prefix, entries.last().map_or("", |(key, _)| key), u32::MAX)?;
        if page.is_empty() {
            return Ok(entries);
        }
        for (key, bytes) in page {
            let value = decode(&key, &bytes)?;
            entries.push((key, value));
        }
    }
}

fn decode<T: DeserializeOwned>(key: &str, bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes)
        .map_err(|error| Error::failed(format!("What is stored as {key} has another shape: {error}.")))
}
